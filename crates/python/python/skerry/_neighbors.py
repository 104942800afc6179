"""Nearest neighbours."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _samples
from ._estimator import Estimator, parameters
from ._native import Model
from ._samples import Matrix, Table

#: Distances and indices, or the indices alone.
Found = Any


@parameters
class Search(Estimator):
    _: KW_ONLY
    n_neighbors: int = 5
    algorithm: str = "auto"
    leaf_size: int = 30
    metric: str = "minkowski"
    p: float = 2
    metric_params: dict[str, float] | None = None
    recall: float | None = None

    _passed = {"recall": "recall"}
    _converted = {"n_neighbors": "k neighbors"}
    _unsupported = ("algorithm", "leaf_size")
    _takes_sparse = True

    def fit(self, X: Table, y: object = None) -> Self:
        """Check and keep `X`, without a copy. It is indexed at the first query of other rows."""
        self._rows = X = self._begin(X)
        samples, self._metric = self._measured(X)
        if samples.has_features:
            self._fit("searchable", samples, metric=self._metric)
        self.n_samples_fit_ = X.shape[0]
        self.effective_metric_, _, p = (self._metric or self.metric).partition(":")
        self.effective_metric_params_ = {"p": float(p)} if p else {}
        # A list, so that a query changes no attribute.
        self._index: list[Model] = []
        return self._end(None)

    def kneighbors(
        self, X: Table = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Found:
        """The distances and indices of each row's nearest fitted rows, nearest first.

        Without `X`, those of each fitted row among the others. Of rows at equal distances, the earlier come
        first.
        """
        check_is_fitted(self)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        if X is None:
            samples = _samples.rows(self._rows) if self._metric else _samples.distances(self._rows)
            found = self._fit("knn", samples, metric=self._metric, k=k)
        else:
            found = self._query("nearest", self._new_rows(X), k=k)
        distances, indices = found["distances"].reshape(-1, k), found["indices"].reshape(-1, k)
        return (distances, indices) if return_distance else indices

    def kneighbors_graph(
        self, X: Table = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> Matrix:
        """`kneighbors` as a CSR matrix that holds ones, or with `mode="distance"` the distances."""
        distances, indices = self.kneighbors(X, n_neighbors)
        return self._graph_of_lists(distances, indices, mode)

    def _kept_model(self) -> Model:
        if self._metric is None:
            raise ValueError("with metric='precomputed' there is no index: call kneighbors without X")
        if not self._index:
            self._index.append(self._fit("index", _samples.rows(self._rows), metric=self._metric)["model"])
        return self._index[0]

    def _query(self, method: str, X: Matrix, **options: object) -> dict[str, Any]:
        index = self._kept_model()
        try:
            return index.apply(method, _samples.rows(self._as_fitted(X)), self._running() | options)
        except ValueError as error:
            raise ValueError(self._reworded(error)) from None

    def _graph_of_lists(self, distances: np.ndarray, indices: np.ndarray, mode: str) -> Matrix:
        return self._graph(
            distances.ravel(), indices.ravel(), np.arange(0, indices.size + 1, indices.shape[1]), mode
        )

    def _graph(self, distances: np.ndarray, indices: np.ndarray, offsets: np.ndarray, mode: str) -> Matrix:
        if mode not in ("connectivity", "distance"):
            raise ValueError(f"mode is {mode!r}, but must be one of connectivity, distance")
        values = distances if mode == "distance" else np.ones_like(distances)
        kind = sparse.csr_array if get_config().get("sparse_interface") == "sparray" else sparse.csr_matrix
        return kind((values, indices, offsets), shape=(len(offsets) - 1, self.n_samples_fit_))


@parameters
class NearestNeighbors(Search):
    """Finds the nearest rows, or those within a radius, as scikit-learn's `NearestNeighbors`.

    Searches are exact. With a `recall`, such as 0.99, those among over 10,000 wide rows find that share of
    the true neighbours, and are quicker.

    Fitted: `n_samples_fit_`, `effective_metric_`, `effective_metric_params_`.
    """

    _: KW_ONLY
    radius: float = 1.0

    def radius_neighbors(
        self,
        X: Table = None,
        radius: float | None = None,
        return_distance: bool = True,
        sort_results: bool = False,
    ) -> Found:
        """For each dense row, arrays of the distances and indices of the fitted rows within `radius`.

        They are in the order of the fitted rows, or with `sort_results` nearest first.
        """
        distances, indices, offsets = self._within(X, radius, sort_results)
        distances, indices = (
            np.fromiter(np.split(values, offsets[1:-1]), object, len(offsets) - 1)
            for values in (distances, indices)
        )
        return (distances, indices) if return_distance else indices

    def radius_neighbors_graph(
        self,
        X: Table = None,
        radius: float | None = None,
        mode: str = "connectivity",
        sort_results: bool = False,
    ) -> Matrix:
        """`radius_neighbors` as a CSR matrix that holds ones, or with `mode="distance"` the distances."""
        return self._graph(*self._within(X, radius, sort_results), mode)

    def _within(
        self, X: Table, radius: float | None, by_distance: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        check_is_fitted(self)
        rows = self._rows if X is None else self._new_rows(X)
        # Skerry takes no infinite radius.
        radius = np.minimum(self.radius if radius is None else radius, float(np.finfo(rows.dtype).max))
        found = self._query("within", rows, radius=radius)
        (queries, indices), distances = found["pairs"].T, found["distances"]
        order = np.lexsort((indices, distances, queries) if by_distance else (indices, queries))
        if X is None:
            order = order[queries[order] != indices[order]]
        return distances[order], indices[order], np.searchsorted(queries[order], np.arange(rows.shape[0] + 1))


@parameters
class KNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Search):
    """Turns rows into a sparse graph of their neighbours, as scikit-learn's `KNeighborsTransformer`.

    A fitted row is its own nearest neighbour, so `mode="distance"` lists one more than `n_neighbors`.
    `recall` and the fitted attributes are those of `NearestNeighbors`.
    """

    _: KW_ONLY
    mode: str = "distance"

    def transform(self, X: Table) -> Matrix:
        """The CSR matrix of each row's nearest fitted rows."""
        return self.kneighbors_graph(X, self.n_neighbors + (self.mode == "distance"), self.mode)

    def fit_transform(self, X: Table, y: object = None) -> Matrix:
        """`fit` and `transform` in one search, which needs no index."""
        others = self.n_neighbors - (self.mode != "distance")
        none = np.empty((self.fit(X).n_samples_fit_, 0), self._dtype)
        distances, indices = self.kneighbors(None, others) if others else (none, none.astype(np.intp))
        distances, indices = (
            np.insert(distances, 0, 0, axis=1),
            np.insert(indices, 0, range(len(indices)), axis=1),
        )
        return self._graph_of_lists(distances, indices, self.mode)

    @property
    def _n_features_out(self) -> int:
        return self.n_samples_fit_
