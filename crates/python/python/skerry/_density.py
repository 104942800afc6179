"""DBSCAN, HDBSCAN and OPTICS."""

from dataclasses import KW_ONLY
from typing import Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from . import _samples
from ._estimator import Estimator, Predictor, parameters
from ._samples import Table

SEARCH_PARAMETERS = ("algorithm", "leaf_size")


@parameters
class DBSCAN(Predictor):
    """Clusters of rows that have `min_samples` rows within `eps`, as scikit-learn's `DBSCAN`.

    With `eps=None` it is chosen. A border row joins its nearest core row, and so does a new row in `predict`.
    The index that `predict` needs is built at its first use, from a reference to `X`, or with
    `keep_model=True` in `fit`.

    Fitted: `labels_`, `core_sample_indices_`, `components_`, `eps_`.
    """

    eps: float | None = 0.5
    _: KW_ONLY
    min_samples: int = 5
    metric: str = "euclidean"
    metric_params: dict[str, float] | None = None
    algorithm: str = "auto"
    leaf_size: int = 30
    p: float | None = None
    keep_model: bool | str = "auto"

    _passed = {name: name for name in ("eps", "min_samples", "keep_model")}
    _unsupported = SEARCH_PARAMETERS

    def fit(self, X: Table, y: object = None, sample_weight: Table = None) -> Self:
        """Find the clusters of `X`, in which each row counts as many times as its weight."""
        X = self._begin(X)
        samples, metric = self._measured(X)
        fit = self._fit("dbscan", samples, metric=metric, weights=_samples.weights(sample_weight, X))
        self.labels_, self.core_sample_indices_, self.eps_ = fit["labels"], fit["core_rows"], fit["eps"]
        self.components_ = X.take(fit["core_rows"], axis=0)
        return self._end(fit.get("model"))


@parameters
class HDBSCAN(Predictor):
    """The most lasting clusters over all densities, as scikit-learn's `HDBSCAN`.

    `min_samples` counts the row itself. `store_centers` is `None` or "centroid". `keep_model` is as in
    `DBSCAN`.

    Fitted: `labels_`, `probabilities_`, `outlier_scores_` (GLOSH), and on request `centroids_`.
    """

    min_cluster_size: int = 5
    min_samples: int | None = None
    cluster_selection_epsilon: float = 0.0
    max_cluster_size: int | None = None
    metric: str = "euclidean"
    _: KW_ONLY
    metric_params: dict[str, float] | None = None
    alpha: float = 1.0
    algorithm: str = "auto"
    leaf_size: int = 40
    cluster_selection_method: str = "eom"
    allow_single_cluster: bool = False
    store_centers: str | None = None
    copy: bool = False
    keep_model: bool | str = "auto"

    _passed = {
        "cluster_selection_epsilon": "selection_epsilon",
        "cluster_selection_method": "selection",
    } | {
        name: name
        for name in (
            "min_cluster_size",
            "min_samples",
            "max_cluster_size",
            "allow_single_cluster",
            "keep_model",
        )
    }
    _unsupported = (*SEARCH_PARAMETERS, "alpha")

    def fit(self, X: Table, y: object = None) -> Self:
        """Find the clusters of `X`."""
        self._rows = X = self._begin(X)
        if self.store_centers not in ((None,) if self.metric == "precomputed" else (None, "centroid")):
            raise ValueError(
                f"store_centers is {self.store_centers!r}, but only centroids of rows can be stored"
            )
        samples, metric = self._measured(X)
        self._tree_options = {"metric": metric, "min_samples": self.min_samples or self.min_cluster_size}
        fit = self._fit("hdbscan", samples, metric=metric)
        self.labels_, self.probabilities_, self.outlier_scores_ = (
            fit["labels"],
            fit["strengths"],
            fit["outlier_scores"],
        )
        if self.store_centers:
            members = (self.labels_ == label for label in range(self.labels_.max() + 1))
            centroids = [np.average(X[rows], axis=0, weights=self.probabilities_[rows]) for rows in members]
            self.centroids_ = np.reshape(centroids, (-1, X.shape[1]))
        return self._end(fit.get("model"))

    def dbscan_clustering(self, cut_distance: float, min_cluster_size: int = 5) -> np.ndarray:
        """The labels of DBSCAN* at this distance. It builds the tree of the fitted rows again."""
        check_is_fitted(self)
        samples = (_samples.rows if self._tree_options["metric"] else _samples.distances)(self._rows)
        cut = (cut_distance, min_cluster_size)
        return self._fit("hdbscan", samples, cut=cut, keep_model=False, **self._tree_options)["labels"]


@parameters
class OPTICS(ClusterMixin, Estimator):
    """An order of the rows in which clusters of any density are valleys, as scikit-learn's `OPTICS`.

    Fitted: `labels_`, `ordering_`, `reachability_`, `core_distances_`, `predecessor_`, and with
    `cluster_method="xi"`, `cluster_hierarchy_`.
    """

    _: KW_ONLY
    min_samples: int | float = 5
    max_eps: float = np.inf
    metric: str = "minkowski"
    p: float = 2
    metric_params: dict[str, float] | None = None
    cluster_method: str = "xi"
    eps: float | None = None
    xi: float = 0.05
    predecessor_correction: bool = True
    min_cluster_size: int | float | None = None
    algorithm: str = "auto"
    leaf_size: int = 30
    memory: object = None

    _passed = {"cluster_method": "extraction"} | {
        name: name for name in ("max_eps", "xi", "predecessor_correction")
    }
    _unsupported = (*SEARCH_PARAMETERS, "memory")

    def fit(self, X: Table, y: object = None) -> Self:
        """Order the rows of `X`, and find the clusters."""
        X = self._begin(X)
        samples, metric = self._measured(X)
        sizes = {
            name: _count(getattr(self, name), X.shape[0]) for name in ("min_samples", "min_cluster_size")
        }
        fit = self._fit(
            "optics", samples, metric=metric, eps=self.max_eps if self.eps is None else self.eps, **sizes
        )
        self.labels_, self.ordering_, self.predecessor_ = fit["labels"], fit["ordering"], fit["predecessors"]
        self.reachability_, self.core_distances_ = fit["reachability"], fit["core_distances"]
        if self.cluster_method == "xi":
            self.cluster_hierarchy_ = fit["hierarchy"]
        return self._end(None)


def _count(size: float | None, rows: int) -> float | None:
    """A float up to 1 is a share of the rows."""
    return max(2, int(size * rows)) if isinstance(size, float) and 0 <= size <= 1 else size
