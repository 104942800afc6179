"""Clusters of a graph."""

import warnings
from dataclasses import KW_ONLY
from typing import Any, Self

from sklearn.base import ClusterMixin

from . import _samples
from ._estimator import Estimator, Predictor, parameters
from ._options import Seed
from ._samples import Matrix, Samples, Table


class OnGraph(Estimator):
    _takes_sparse = True

    def _fit_graph(self, name: str, X: Matrix, **options: object) -> dict[str, Any]:
        samples, metric = self._related(X)
        try:
            return self._fit(name, samples, metric=metric, **options)
        except ValueError as error:
            if not str(error).startswith("the graph must be symmetric"):
                raise
        # As in scikit-learn. Rounding alone leaves a kernel's matrix short of symmetric.
        if abs(X - X.T).max() > 1e-6 * X.max():
            warnings.warn("the graph is not symmetric, so its mean with its transpose is used", stacklevel=3)
        return self._fit(name, _samples.graph((X + X.T) / 2), **options)

    def _related(self, X: Matrix) -> tuple[Samples, str | None]:
        if self.affinity == "nearest_neighbors":
            return self._measured(X)
        if self.metric != "euclidean":
            raise ValueError("metric goes with affinity='nearest_neighbors' only")
        if self.affinity == "precomputed":
            return _samples.graph(X), None
        if self.affinity == "precomputed_nearest_neighbors":
            return _samples.distances(X), None
        choices = "nearest_neighbors, precomputed, precomputed_nearest_neighbors"
        raise ValueError(f"affinity is {self.affinity!r}, but must be one of {choices}")


@parameters
class SpectralClustering(ClusterMixin, OnGraph):
    """k-means of the smoothest eigenvectors of a graph, as scikit-learn's `SpectralClustering`.

    `affinity` is "nearest_neighbors", which is the default here, "precomputed" or
    "precomputed_nearest_neighbors". There are no kernels. `n_neighbors=None` is 10, or less for few rows.

    Fitted: `labels_`.
    """

    n_clusters: int = 8
    _: KW_ONLY
    eigen_solver: None = None
    n_components: int | None = None
    random_state: Seed = None
    n_init: int = 10
    gamma: float = 1.0
    affinity: str = "nearest_neighbors"
    n_neighbors: int | None = None
    eigen_tol: float | str = "auto"
    assign_labels: str = "kmeans"
    degree: float = 3
    coef0: float = 1
    kernel_params: None = None
    metric: str = "euclidean"

    _passed = {"n_clusters": "clusters", "n_init": "restarts", "n_neighbors": "neighbors"}
    _unsupported = ("eigen_solver", "gamma", "eigen_tol", "assign_labels", "degree", "coef0", "kernel_params")

    def fit(self, X: Table, y: object = None) -> Self:
        """Find the clusters of `X`."""
        eigenvectors = self.n_clusters if self.n_components is None else self.n_components
        fit = self._fit_graph("spectral", self._begin(X), clusters=eigenvectors)
        self._warn_unless(fit["converged"], "did not converge")
        if eigenvectors != self.n_clusters:
            fit = self._fit("kmeans", _samples.rows(fit["embedding"]), seeding="k-means++")
        self.labels_ = fit["labels"]
        return self._end(None)


@parameters
class Leiden(Predictor, OnGraph):
    """Communities of the rows' neighbour graph, or of your own, by the Leiden algorithm.

    A higher `resolution` gives more communities. `objective` is "modularity" or "cpm". `n_neighbors` counts
    the row itself, and `None` is 2 log2(n), up to 30. With `affinity="precomputed"`, `X` is a symmetric
    matrix of weights, such as scanpy's connectivities; with "precomputed_nearest_neighbors", a sparse one of
    distances. `keep_model=False` saves building the index that `predict` needs.

    Fitted: `labels_` (the largest community first), `n_clusters_`, `quality_`, `n_iter_`.
    """

    resolution: float = 1.0
    _: KW_ONLY
    objective: str = "modularity"
    n_neighbors: int | None = None
    n_iterations: int = 2
    affinity: str = "nearest_neighbors"
    metric: str = "euclidean"
    random_state: Seed = None
    keep_model: bool | str = True

    _passed = {"n_neighbors": "neighbors", "n_iterations": "iterations"} | {
        name: name for name in ("resolution", "objective", "keep_model")
    }

    def fit(self, X: Table, y: object = None) -> Self:
        """Find the communities of `X`."""
        fit = self._fit_graph("leiden", self._begin(X))
        self.labels_, self.n_clusters_ = fit["labels"], fit["clusters"]
        self.quality_, self.n_iter_ = fit["quality"], fit["iterations"]
        return self._end(fit.get("model"))
