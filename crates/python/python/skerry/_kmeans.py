"""k-means."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np

from . import _blocks, _native, _options, _samples
from ._estimator import Predictor, Transformer, parameters, part
from ._options import Seed
from ._samples import Matrix, Table


def model_at(centers: np.ndarray) -> _native.Model:
    return _native.fit("kmeans_at", _samples.rows(centers), {"clusters": len(centers)})["model"]


@parameters
class KMeans(Predictor, Transformer):
    """k-means of dense rows, sparse rows or a Dask array, as scikit-learn's `KMeans`.

    `init` is "k-means++", "random" or the centres. Clusters are numbered in the order of their centres'
    coordinates, and there are fewer than `n_clusters` if the distinct rows run out. `transform` gives each
    row's distance to each centre.

    Fitted: `cluster_centers_`, `labels_`, `inertia_`, `n_iter_`.
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: str | Table = "k-means++"
    n_init: int | str = "auto"
    max_iter: int = 300
    tol: float = 1e-4
    random_state: Seed = None
    copy_x: bool = True
    algorithm: str = "lloyd"

    _passed = {"n_clusters": "clusters", "max_iter": "max_iterations", "tol": "tolerance"}
    _converted = {"init": "seeding", "n_init": "restarts"}
    _unsupported = ("algorithm",)
    _takes_sparse = _takes_blocks = True

    cluster_centers_ = part("centers", "The centres, one a row.")

    def fit(self, X: Table, y: object = None, sample_weight: Table = None) -> Self:
        """Find the clusters of `X`, in which each row counts as many times as its weight."""
        X = self._begin(X)
        if _blocks.is_dask(X):
            return self._fit_blocks(X, sample_weight)
        fit = self._fit_matrix(X, sample_weight)
        self._warn_unless(
            fit["clusters"] == self.n_clusters, f"found only {fit['clusters']} distinct clusters"
        )
        self.labels_, self.inertia_, self.n_iter_ = fit["labels"], fit["inertia"], fit["iterations"]
        return self._end(fit["model"])

    def score(self, X: Table, y: object = None, sample_weight: Table = None) -> float:
        """The negative of the inertia of `X`."""
        X = self._new_rows(X)
        squares, weights = self._apply_to("transform", X).min(axis=1) ** 2, _samples.weights(sample_weight, X)
        return -float(squares.sum(dtype=np.float64) if weights is None else squares @ weights)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _fit_matrix(self, X: Matrix, sample_weight: Table, **options: object) -> dict[str, Any]:
        if callable(self.init):
            raise ValueError("init is a function, but must be 'k-means++', 'random' or the centres")
        seeding, start = (
            (self.init, None) if isinstance(self.init, str) else ("random", _samples.start(self.init, X))
        )
        restarts = self.n_init if self.n_init != "auto" else 10 if seeding == "random" else 1
        options |= {"seeding": seeding, "start": start, "restarts": restarts}
        return self._fit("kmeans", _samples.rows(X), weights=_samples.weights(sample_weight, X), **options)

    def _fit_blocks(self, X: _blocks.DaskArray, sample_weight: Table) -> Self:
        blocks = _blocks.Blocks(X, sample_weight, self.n_jobs)
        # The fit of a sample checks the options, and is the start unless one is given.
        rows, weights = blocks.sample(_options.seed(self.random_state))
        model = self._fit_matrix(rows, weights)["model"]
        if not isinstance(self.init, str):
            model = model_at(_samples.matrix(self.init, X.dtype))
        least = self.tol * float(rows.var(axis=0).mean())
        before, model, self.n_iter_ = blocks.iterate(
            model, self.max_iter, lambda outcome: outcome["shift"] <= least, self._running()["show"]
        )
        # The last iteration again, with the clusters in order: renumbering its result would lose their radii.
        order = np.lexsort(model.parts["centers"].T[::-1])
        if (np.diff(order) != 1).any():
            model = blocks.sums(model_at(before.parts["centers"][order])).conclude({})["model"]
        self.inertia_ = blocks.sums(model).conclude({})["inertia"]
        self.labels_ = _blocks.apply(model, "predict", X, self.n_jobs)[:, 0]
        return self._end(model)
