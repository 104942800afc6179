"""Dendrograms and BIRCH."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from . import _kmeans, _native, _samples
from ._estimator import Estimator, Predictor, Transformer, parameters
from ._samples import Matrix, Samples, Table


def linkage(
    y: Table,
    method: str = "single",
    metric: str = "euclidean",
    optimal_ordering: bool = False,
    *,
    n_jobs: int | None = None,
) -> np.ndarray:
    """SciPy's linkage matrix of rows, or of condensed distances, for its `dendrogram` and `fcluster`.

    `method` is one of SciPy's seven, "diana" or "genie". SciPy does the `optimal_ordering`.
    """
    if np.ndim(y) == 1:
        values = _samples.packed(_samples.matrix(np.asarray(y)[None])[0])
        samples, name = Samples("condensed", values, (0, 0)), None
    else:
        samples, name = _samples.measured(_samples.matrix(y), metric)
    tree = _native.fit("linkage", samples, {"method": method, "metric": name, "n_jobs": n_jobs})["matrix"]
    if not optimal_ordering:
        return tree
    from scipy.cluster.hierarchy import optimal_leaf_ordering

    if metric == "precomputed" and np.ndim(y) == 2:
        y = np.asarray(y)[np.triu_indices(len(y), 1)]
    return optimal_leaf_ordering(
        tree, y, {"manhattan": "cityblock", "l1": "cityblock", "l2": "euclidean"}.get(metric, metric)
    )


@parameters
class AgglomerativeClustering(ClusterMixin, Estimator):
    """A cut of a dendrogram, as scikit-learn's `AgglomerativeClustering`.

    `linkage` is any method of `skerry.linkage`, and `gini_threshold` goes with "genie". The whole tree and
    its heights are always computed. A `connectivity` must leave no rows apart.

    Fitted: `labels_`, `n_clusters_`, `children_`, `distances_`, `n_leaves_`, `n_connected_components_`.
    """

    n_clusters: int | None = 2
    _: KW_ONLY
    metric: str = "euclidean"
    memory: object = None
    connectivity: Table | Callable[[np.ndarray], Table] = None
    compute_full_tree: bool | str = "auto"
    linkage: str = "ward"
    distance_threshold: float | None = None
    compute_distances: bool = False
    gini_threshold: float | None = None

    _passed = {"n_clusters": "clusters", "linkage": "method", "gini_threshold": "gini_threshold"}
    _converted = {"distance_threshold": "height"}
    _unsupported = ("memory",)

    def fit(self, X: Table, y: object = None) -> Self:
        """Build the tree of `X`, and cut it."""
        X = self._begin(X)
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError("exactly one of n_clusters and distance_threshold must be None")
        if self.gini_threshold is not None and self.linkage != "genie":
            raise ValueError("gini_threshold goes with linkage='genie' only")
        edges = self.connectivity(X) if callable(self.connectivity) else self.connectivity
        if edges is not None:
            edges = _samples.graph((_samples.matrix(edges) != 0).astype(X.dtype))
        samples, metric = self._measured(X)
        # scikit-learn undoes a merge at exactly the threshold, and SciPy and Skerry keep it.
        height = self.distance_threshold
        if height is not None and height > 0:
            height = float(np.nextafter(X.dtype.type(height), 0))
        cut = {"clusters": X.shape[0]} if self.distance_threshold == 0 else {"height": height}
        fit = self._fit("linkage", samples, metric=metric, connectivity=edges, **cut)
        if height and (np.diff(heights := fit["matrix"][:, 2]) < 0).any():
            # Where heights fall, scikit-learn undoes as many of the last merges as are too high.
            clusters = 1 + int((heights > height).sum())
            fit = self._fit("linkage", samples, metric=metric, connectivity=edges, clusters=clusters)
        self.labels_, self.n_clusters_ = fit["labels"], fit["clusters"]
        self.children_, self.distances_ = fit["matrix"][:, :2].astype(np.intp), fit["matrix"][:, 2]
        self.n_leaves_, self.n_connected_components_ = X.shape[0], 1
        return self._end(None)

    def _reworded(self, error: ValueError) -> str:
        if "along the given edges" in str(error):
            return f"connectivity leaves some rows apart, so give it more neighbours: {error}"
        return super()._reworded(error)


@parameters
class Birch(Predictor, Transformer):
    """Ward's clusters of small groups that sum up the rows, as scikit-learn's `Birch`.

    There are at most `max_subclusters` groups: their radius starts at `threshold`, and rises when they run
    out. `n_clusters` is a count, or `None` for a cluster of each group. `transform` gives each row's distance
    to each group's centre.

    Fitted: `labels_`, `subcluster_centers_`, `subcluster_labels_`.
    """

    _: KW_ONLY
    threshold: float = 0.5
    branching_factor: int = 50
    n_clusters: int | None = 3
    compute_labels: bool = True
    max_subclusters: int = 2048

    _passed = {"threshold": "threshold", "branching_factor": "branching", "max_subclusters": "leaves"}
    _converted = {"n_clusters": "clusters"}

    def fit(self, X: Table, y: object = None) -> Self:
        """Sum up `X`, and cluster the groups."""
        X = self._begin(X)
        self._summary = None
        fit = self._cluster(X)
        if self.compute_labels:
            self.labels_ = fit["labels"]
        return self

    def partial_fit(self, X: Table = None, y: object = None) -> Self:
        """Add `X`, if it is given, to the groups so far, and cluster them again."""
        if X is not None and not self.__sklearn_is_fitted__():
            X = self._begin(X)
            self._summary = None
            groups = self._add(X)
        else:
            check_is_fitted(self)
            X = None if X is None else self._new_rows(X)
            groups = self.subcluster_centers_, self._sizes
            if X is not None:
                if self._summary is None:
                    self._add(*groups)
                groups = self._add(X)
        # With a radius of 0, the groups stay as they are.
        self._cluster(groups[0], weights=groups[1], threshold=0)
        if X is not None and self.compute_labels:
            self.labels_ = self._apply_to("predict", X)[:, 0]
        return self

    def transform(self, X: Table) -> np.ndarray:
        """Each row's distance to the centre of each group."""
        samples = _samples.rows(self._new_rows(X))
        return _kmeans.model_at(self.subcluster_centers_).apply("transform", samples, self._running())[
            "values"
        ]

    @property
    def _n_features_out(self) -> int:
        return len(self.subcluster_centers_)

    def _add(self, X: Matrix, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        fit = self._fit("birch_summary", _samples.rows(X), weights=weights, summary=self._summary, clusters=1)
        self._summary = fit["model"]
        return fit["leaf_centers"], fit["leaf_sizes"]

    def _cluster(self, X: Matrix, **options: object) -> dict[str, Any]:
        wanted = self.max_subclusters if self.n_clusters is None else self.n_clusters
        # scikit-learn warns of too few groups, and a first batch may well have too few.
        clusters = min(wanted, X.shape[0]) if isinstance(wanted, int | np.integer) else wanted
        fit = self._fit("birch", _samples.rows(X), clusters=clusters, **options)
        has_enough = self.n_clusters in (None, fit["clusters"])
        self._warn_unless(has_enough, f"found only {fit['clusters']} subclusters: lower the threshold")
        self.subcluster_centers_, self.subcluster_labels_ = fit["leaf_centers"], fit["leaf_labels"]
        self._sizes = fit["leaf_sizes"]
        self._end(fit["model"])
        return fit
