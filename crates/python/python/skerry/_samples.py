"""Arrays and sparse matrices, laid out as the native module borrows them. It checks their values."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike
from scipy import sparse
from sklearn.utils import check_array

#: An array, nested lists, a pandas or Polars frame, a SciPy sparse matrix or a Dask array.
Table: TypeAlias = Any
#: A 2-D array or a CSR matrix, of `float32` or `float64`.
Matrix: TypeAlias = Any

#: The names of the Minkowski metrics that have some, by their p.
OWN_METRICS: dict[float, tuple[str, ...]] = {
    1: ("manhattan", "cityblock", "l1"),
    2: ("euclidean",),
    np.inf: ("chebyshev",),
}
FLOATS = (np.float64, np.float32)
CONVERSION = {"accept_sparse": "csr", "dtype": FLOATS, "ensure_all_finite": False}


class Samples(NamedTuple):
    """An input, in one of the forms "rows", "sparse", "square", "condensed", "neighbors" and "graph"."""

    form: str
    values: np.ndarray
    shape: tuple[int, int]
    #: The values from the start of a row to that of the next, unless there are offsets.
    stride: int = 0
    indices: np.ndarray | None = None
    offsets: np.ndarray | None = None

    @property
    def has_features(self) -> bool:
        return self.form in ("rows", "sparse")


def is_ready(X: Table) -> bool:
    """Whether `X` is a `Matrix` already. scikit-learn's own test takes longer than a small fit."""
    return type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype in FLOATS


def matrix(X: Table, dtype: DTypeLike | None = None) -> Matrix:
    X = X if is_ready(X) else check_array(X, **CONVERSION)
    return X if dtype is None else X.astype(dtype, copy=False)


def packed(values: np.ndarray, dtype: DTypeLike | None = None) -> np.ndarray:
    """`values` in C order and aligned, with a copy only if they are not."""
    values = np.ascontiguousarray(values, dtype)
    return values if values.flags.aligned else values.copy()


def rows(X: Matrix) -> Samples:
    """Rows of features. They are copied only if the values within a row lie apart."""
    if not isinstance(X, np.ndarray):
        return _compressed("sparse", X)
    (count, columns), size = X.shape, X.itemsize
    if not X.flags.c_contiguous and X.flags.aligned and X.strides[1] == size:
        stride, rest = divmod(X.strides[0], size)
        if stride >= columns and rest == 0:
            span = as_strided(X, ((count - 1) * stride + columns,), (size,), writeable=False)
            return Samples("rows", span, X.shape, stride)
    return Samples("rows", packed(X), X.shape, columns)


def graph(X: Matrix) -> Samples:
    """A square matrix of the weights of edges."""
    return _compressed("graph", sparse.csr_array(_square(X)))


def distances(X: Matrix) -> Samples:
    """A square matrix of distances, or a sparse one of those to each row's nearest neighbours."""
    if isinstance(_square(X), np.ndarray):
        return rows(X)._replace(form="square")
    counts = np.diff(X.indptr)
    if counts.min() != counts.max():
        raise ValueError("sparse distances must list as many neighbours for every row")
    return neighbors(X.indices.reshape(len(counts), -1), X.data.reshape(len(counts), -1))


def neighbors(indices: np.ndarray, distances: np.ndarray) -> Samples:
    """Lists of neighbours in any order, which may hold the row itself."""
    if indices.shape != distances.shape:
        raise ValueError(f"the indices have the shape {indices.shape}, but the distances {distances.shape}")
    is_own = indices == np.arange(len(indices))[:, None]
    # A row goes to the end of its own list. Where copies have pushed it out, the farthest is dropped instead.
    order = np.lexsort((distances, is_own))[:, : -1 if is_own.any() else None]
    indices, distances = (np.take_along_axis(part, order, axis=1) for part in (indices, distances))
    return Samples("neighbors", packed(distances), (len(order),) * 2, order.shape[1], _unsigned(indices))


def measured(X: Matrix, metric: str, p: float | None = None) -> tuple[Samples, str | None]:
    """What `X` holds under scikit-learn's `metric` and `p`, and Skerry's name for that metric."""
    if metric == "precomputed":
        return distances(X), None
    if metric == "minkowski":
        p = 2 if p is None else p
        metric = OWN_METRICS[p][0] if p in OWN_METRICS else f"minkowski:{p}"
    elif p not in (None, 2) and metric not in OWN_METRICS.get(p, ()):
        raise ValueError(f"p is {p!r}, but goes with metric='minkowski' only")
    return rows(X), metric


def weights(sample_weight: Table, X: Matrix) -> np.ndarray | None:
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        return np.full(X.shape[0], sample_weight, X.dtype)
    return packed(check_array(sample_weight, ensure_2d=False, dtype=X.dtype, ensure_all_finite=False))


def start(values: Table, X: Matrix) -> Samples:
    """Given centres or positions, in the float of `X`."""
    values = matrix(values, X.dtype)
    return rows(values.toarray() if sparse.issparse(values) else values)


def _square(X: Matrix) -> Matrix:
    if X.shape[0] != X.shape[1]:
        raise ValueError(f"a precomputed matrix must be square, but has the shape {X.shape}")
    return X


def _compressed(form: str, X: Matrix) -> Samples:
    if max(X.nnz, *X.shape) >= 2**32:
        raise ValueError("a sparse matrix may have fewer than 2**32 rows, columns and values")
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return Samples(
        form, packed(X.data[: X.nnz]), X.shape, 0, _unsigned(X.indices[: X.nnz]), _unsigned(X.indptr)
    )


def _unsigned(indices: np.ndarray) -> np.ndarray:
    return packed(indices.view(np.uint32) if indices.dtype == np.int32 else indices, np.uint32)
