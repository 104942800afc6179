"""Every container gives the same result, and arrays of floats are not copied."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.utils import get_tags

import skerry
from estimators import ALL, answer, result


def unaligned(X):
    return np.frombuffer(b"." + X.tobytes(), X.dtype, offset=1).reshape(X.shape)


FORMS = [
    np.ndarray.tolist,
    np.asfortranarray,
    unaligned,
    pd.DataFrame,
    pl.DataFrame,
    lambda X: X.astype(np.int64),
    lambda X: X.astype(">f8"),
    lambda X: np.hstack([X, X])[:, : X.shape[1]],
    lambda X: X.repeat(2, axis=0)[::2],
    lambda X: X.repeat(2, axis=1)[:, ::2],
    lambda X: X[::-1].copy()[::-1],
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ALL)
def test_dense_forms_give_the_same_bits(kind, X):
    X = np.round(10 * X[:50])
    expected = result(kind(), X)
    for form in FORMS:
        assert_array_equal(result(kind(), form(X)), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("view", [np.s_[:], np.s_[::2], np.s_[:, 3:30]])
def test_floats_are_not_copied(dtype, view, rng):
    X = rng.random((20_000, 50), dtype)[view]
    tracemalloc.start()
    centers = skerry.KMeans(2, max_iter=1).fit(X).cluster_centers_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 20
    assert centers.dtype == dtype


@pytest.mark.parametrize("kind", [kind for kind in ALL if get_tags(kind()).input_tags.sparse])
def test_sparse_forms_give_the_same_bits(kind, X):
    X = sparse.csr_array(np.where(X[:80] > -4, X[:80], 0))
    # Each value in two halves, and the columns out of order.
    order = np.lexsort((-np.tile(X.indices, 2), np.tile(X.tocoo().row, 2)))
    untidy = sparse.csr_array(
        (np.tile(X.data / 2, 2)[order], np.tile(X.indices, 2)[order], 2 * X.indptr), X.shape
    )
    wide = sparse.csr_array((X.data, X.indices.astype(np.int64), X.indptr.astype(np.int64)), X.shape)
    expected = result(kind(), X)
    for form in sparse.csr_matrix(X), X.tocsc(), X.tocoo(), untidy, wide:
        assert_array_equal(result(kind(), form), expected)
    assert untidy.nnz == 2 * X.nnz


@pytest.mark.parametrize("kind", [skerry.PCA, skerry.KMeans, skerry.UMAP, skerry.Leiden])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_model_takes_both_dense_and_sparse_rows(kind, form, X):
    fit = kind().fit(form(X[:100]))
    assert_allclose(answer(fit, sparse.csr_array(X[100:150])), answer(fit, X[100:150]), atol=1e-9)


def test_a_bad_value_is_named_by_its_place_among_all_the_rows(rng):
    X = rng.random((9000, 3))
    fit = skerry.KMeans(2).fit(X)
    X[8000, 2] = np.inf
    for call in fit.predict, fit.transform, skerry.KMeans(2).fit:
        with pytest.raises(ValueError, match="row 8000, column 2 is NaN or infinite"):
            call(X)


def test_a_damaged_sparse_matrix_is_an_error(X):
    X = sparse.csr_array(X)
    X.indices[-1] = 99
    with pytest.raises(ValueError, match="row 599"):
        skerry.PCA(2).fit(X)
