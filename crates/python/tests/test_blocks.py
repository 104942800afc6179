"""A Dask array gives the fit of the same rows in memory."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

import skerry

pytestmark = pytest.mark.filterwarnings("ignore:GaussianMixture did not converge")


@pytest.fixture
def blocks(X):
    """Uneven blocks, of which one is empty, and more than one task merges. Their rows are split too."""
    return da.from_array(X, chunks=((200, 0, *[20] * 20), (3, 2)))


@pytest.mark.parametrize("estimator", [skerry.PCA(), skerry.PCA(0.9, whiten=True), skerry.TruncatedSVD()])
def test_pca(estimator, X, blocks):
    expected = estimator.fit_transform(X)
    rebuilt, scores = estimator.inverse_transform(expected), estimator.fit_transform(blocks)
    assert isinstance(scores, da.Array)
    assert_allclose(scores, expected, atol=1e-9)
    assert_allclose(estimator.inverse_transform(scores), rebuilt, atol=1e-9)


@pytest.mark.parametrize("options", [{}, {"max_iter": 2, "tol": 0}])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_kmeans(options, is_weighted, X, blocks, rng):
    weights = rng.uniform(size=len(X)) if is_weighted else None
    whole, pieces = (
        skerry.KMeans(5, init=X[:5], **options).fit(rows, sample_weight=weights) for rows in (X, blocks)
    )
    assert_allclose(pieces.cluster_centers_, whole.cluster_centers_)
    assert_allclose([pieces.inertia_, pieces.score(blocks)], [whole.inertia_, whole.score(X)])
    assert isinstance(pieces.labels_, da.Array)
    assert_array_equal(pieces.labels_, whole.labels_)
    assert_allclose(pieces.transform(blocks), whole.transform(X))


@pytest.mark.parametrize("form", ["full", "tied", "diag", "spherical"])
def test_gaussian_mixture(form, X, blocks):
    first = skerry.GaussianMixture(4, covariance_type=form).fit(X[:100])
    start = {"weights_init": first.weights_, "means_init": first.means_, "precisions_init": first.precisions_}
    whole, pieces = (
        skerry.GaussianMixture(4, covariance_type=form, max_iter=4, tol=0, **start).fit(rows)
        for rows in (X, blocks)
    )
    assert_allclose(pieces.means_, whole.means_)
    assert_allclose(pieces.covariances_, whole.covariances_, atol=1e-10)
    assert_allclose(pieces.predict_proba(blocks), whole.predict_proba(X), atol=1e-9)
    assert_allclose([pieces.bic(blocks), pieces.lower_bound_], [whole.bic(X), whole.lower_bound_])


@pytest.mark.parametrize("kind", [skerry.KMeans, skerry.GaussianMixture])
def test_without_a_start_a_sample_gives_one(kind, blobs, blocks, monkeypatch):
    monkeypatch.setattr(skerry._blocks, "SAMPLE_ROWS", 60)
    assert adjusted_rand_score(kind(3).fit(blocks).predict(blocks).compute(), blobs[1]) == 1


def test_a_bad_value_in_a_block_is_an_error(X):
    X[500, 1] = np.nan
    with pytest.raises(ValueError, match="column 1 is NaN"):
        skerry.PCA().fit(da.from_array(X, chunks=(100, 5)))
