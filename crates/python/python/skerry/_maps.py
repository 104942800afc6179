"""t-SNE and UMAP."""

import warnings
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np

from . import _samples
from ._estimator import Transformer, parameters
from ._options import Seed
from ._samples import Matrix, Samples, Table


class Map(Transformer):
    _takes_sparse = True

    def fit_transform(self, X: Table, y: object = None) -> np.ndarray:
        """Map `X`, and give each row's position."""
        return self.fit(X, y).embedding_

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]

    def _map(self, name: str, X: Matrix, samples: Samples, **options: object) -> dict[str, Any]:
        init, start = (
            (self.init, None) if isinstance(self.init, str) else ("auto", _samples.start(self.init, X))
        )
        fit = self._fit(name, samples, init=init, start=start, **options)
        self.embedding_ = fit["embedding"]
        return fit


@parameters
class TSNE(Map):
    """A t-SNE map in 1 to 3 dimensions, as scikit-learn's `TSNE`, which also places new rows.

    `perplexity=None` is 30, or less for few rows. All `max_iter` iterations are run. `init="auto"` is "pca"
    for rows and "random" for distances. `method="auto"` is the quickest of "exact", "barnes_hut" and a grid
    at each iteration. `keep_model=False` saves building the index that `transform` needs.

    Fitted: `embedding_`, `kl_divergence_`, `n_iter_`.
    """

    n_components: int = 2
    _: KW_ONLY
    perplexity: float | None = None
    early_exaggeration: float = 12.0
    learning_rate: float | str = "auto"
    max_iter: int = 500
    n_iter_without_progress: int = 300
    min_grad_norm: float = 1e-7
    metric: str = "euclidean"
    metric_params: dict[str, float] | None = None
    init: str | Table = "auto"
    random_state: Seed = None
    method: str = "auto"
    angle: float = 0.5
    keep_model: bool | str = True

    _passed = {"n_components": "dimensions", "max_iter": "iterations", "method": "repulsion"} | {
        name: name for name in ("perplexity", "early_exaggeration", "angle", "keep_model")
    }
    _unsupported = ("n_iter_without_progress", "min_grad_norm")

    def fit(self, X: Table, y: object = None) -> Self:
        """Map `X`."""
        X = self._begin(X)
        samples, metric = self._measured(X)
        rate = None if self.learning_rate == "auto" else self.learning_rate
        fit = self._map("tsne", X, samples, metric=metric, learning_rate=rate)
        self.kl_divergence_, self.n_iter_ = fit["kl_divergence"], fit["iterations"]
        return self._end(fit.get("model"))


@parameters
class UMAP(Map):
    """A UMAP or densMAP map, as umap-learn's `UMAP`. It is reproducible on any number of threads.

    `n_neighbors=None` is 15, or less for few rows. `init="auto"` is "pca" for rows and "spectral" for
    distances. Equal rows always share a position. `precomputed_knn` holds the indices and distances of each
    row's neighbours. The first `transform` fits again to index the rows, unless `keep_model=True` has done
    that in `fit`.

    Fitted: `embedding_`.
    """

    n_neighbors: int | None = None
    n_components: int = 2
    metric: str = "euclidean"
    _: KW_ONLY
    metric_kwds: dict[str, float] | None = None
    output_metric: str = "euclidean"
    n_epochs: int | None = None
    learning_rate: float = 1.0
    init: str | Table = "auto"
    min_dist: float = 0.1
    spread: float = 1.0
    low_memory: bool = True
    set_op_mix_ratio: float = 1.0
    local_connectivity: float = 1.0
    repulsion_strength: float = 1.0
    negative_sample_rate: int = 5
    a: None = None
    b: None = None
    random_state: Seed = None
    densmap: bool = False
    dens_lambda: float = 2.0
    dens_frac: float = 0.3
    dens_var_shift: float = 0.1
    precomputed_knn: tuple[Table, ...] = (None, None, None)
    keep_model: bool | str = "auto"

    _passed = {
        "n_neighbors": "neighbors",
        "n_components": "dimensions",
        "n_epochs": "epochs",
        "set_op_mix_ratio": "union_share",
        "negative_sample_rate": "negative_samples",
        "dens_frac": "density_share",
        "dens_var_shift": "density_variance_shift",
    } | {
        name: name
        for name in (
            "learning_rate",
            "min_dist",
            "spread",
            "local_connectivity",
            "repulsion_strength",
            "keep_model",
        )
    }
    _converted = {"dens_lambda": "density_weight"}
    _unsupported = ("output_metric", "a", "b")

    def fit(self, X: Table, y: object = None) -> Self:
        """Map `X`. The map is never supervised."""
        X = self._begin(X)
        # Pipelines hand their labels to every step, so they cannot be refused.
        if y is not None:
            warnings.warn(
                "Skerry's UMAP is not supervised: unlike umap-learn's, it does not use y", stacklevel=2
            )
        indices, distances, *_ = self.precomputed_knn or (None, None)
        if indices is None:
            samples, metric = self._measured(X)
        elif len(indices) == X.shape[0]:
            samples, metric = (
                _samples.neighbors(np.asarray(indices), _samples.matrix(distances, X.dtype)),
                None,
            )
        else:
            raise ValueError(f"precomputed_knn has {len(indices)} rows, but X has {X.shape[0]}")
        fit = self._map(
            "umap", X, samples, metric=metric, density_weight=self.dens_lambda if self.densmap else 0
        )
        return self._end(fit.get("model"))
