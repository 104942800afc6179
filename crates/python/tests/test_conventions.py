"""scikit-learn's own checks, and the handling of parameters."""

import doctest
import inspect

import numpy as np
import pytest
import sklearn.utils
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from sklearn.utils._test_common.instance_generator import PER_ESTIMATOR_XFAIL_CHECKS

import skerry
from estimators import ALL, EVERYTHING

THEIRS = dict(sklearn.utils.all_estimators())
pytestmark = pytest.mark.filterwarnings("ignore")


def test_all_fifteen_are_checked():
    assert len(ALL) == 15


@pytest.mark.parametrize("kind", ALL)
def test_check_estimator(kind):
    excused = PER_ESTIMATOR_XFAIL_CHECKS.get(THEIRS.get(kind.__name__), {})
    outcomes = estimator_checks.check_estimator(kind(), expected_failed_checks=excused, on_fail=None)
    failed = {each["check_name"]: repr(each["exception"]) for each in outcomes if each["status"] == "failed"}
    assert not failed
    assert sum(each["status"] == "passed" for each in outcomes) > 35


@pytest.mark.parametrize("kind", ALL)
def test_frames_and_their_names(kind):
    checks = ["check_dataframe_column_names_consistency"]
    if hasattr(kind, "transform"):
        checks += ["check_get_feature_names_out_error", "check_transformer_get_feature_names_out"]
        checks += ["check_transformer_get_feature_names_out_pandas", "check_set_output_transform"]
        checks += ["check_set_output_transform_pandas", "check_set_output_transform_polars"]
    for check in checks:
        getattr(estimator_checks, check)(kind.__name__, kind())


@pytest.mark.parametrize("kind", [kind for kind in ALL if kind.__name__ in THEIRS])
def test_every_parameter_of_scikit_learn_is_there(kind):
    assert set(THEIRS[kind.__name__]().get_params()) <= set(kind().get_params())


# These only permit what Skerry never does, or ask for what it always does.
ALWAYS_HONOURED = {"copy", "copy_x", "low_memory", "compute_full_tree", "compute_distances"}
# Any value is true or false.
FLAGS = {"verbose", "warm_start", "compute_labels", "densmap"}
# The fit does not use them, but a query or densMAP does.
UNREAD = {"NearestNeighbors": {"n_neighbors", "radius"}, "UMAP": {"dens_lambda"}}
# Their solver draws nothing, so every seed gives the same result.
UNREAD |= {"PCA": {"random_state"}, "TruncatedSVD": {"random_state"}}


@pytest.mark.parametrize("kind", ALL)
def test_no_parameter_is_ignored(kind, X):
    for name in kind().get_params().keys() - ALWAYS_HONOURED - FLAGS - UNREAD.get(kind.__name__, set()):
        estimator = kind(**{name: "nonsense"})
        with pytest.raises((ValueError, TypeError)):
            getattr(estimator, "fit_transform", estimator.fit)(X[:40])
            pytest.fail(f"{name} is ignored")


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (skerry.KMeans(max_iter=0), "max_iter is 0, but must be"),
        (skerry.KMeans(-1), "n_clusters is -1"),
        (skerry.KMeans(601), "at least 601 rows are needed, but there are 600"),
        (
            skerry.GaussianMixture(covariance_type="round"),
            "covariance_type is 'round', but must be one of full",
        ),
        (skerry.DBSCAN(metric="canberra"), "metric is 'canberra': expected euclidean"),
        (skerry.PCA(svd_solver="arpack"), "svd_solver is 'arpack', but Skerry's PCA does not support"),
        (skerry.UMAP(densmap=True, dens_lambda=-1), "dens_lambda is -1"),
        (skerry.TSNE(n_jobs=0), "n_jobs is 0"),
    ],
)
def test_errors_name_the_parameter(estimator, message, X):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X)


def test_umap_says_that_it_is_not_supervised(blobs):
    with pytest.warns(UserWarning, match="not supervised"):
        skerry.UMAP(n_epochs=1).fit(*blobs)


def test_what_the_model_holds_cannot_be_changed_in_vain(X):
    kmeans = skerry.KMeans(3).fit(X)
    with pytest.raises(AttributeError):
        kmeans.cluster_centers_ = np.zeros((3, 5))
    with pytest.raises(ValueError, match="read-only"):
        kmeans.cluster_centers_[0] = 0


def test_a_grid_search_of_a_pipeline_finds_the_groups(X):
    pipeline = make_pipeline(StandardScaler(), skerry.PCA(2), skerry.GaussianMixture())
    search = GridSearchCV(pipeline, {"gaussianmixture__n_components": [1, 2, 3]}, cv=3, error_score="raise")
    assert search.fit(X).best_params_ == {"gaussianmixture__n_components": 3}


def test_everything_is_documented():
    assert dir(skerry) == sorted(skerry.__all__)
    assert all(inspect.getdoc(item) for item in EVERYTHING)
    assert doctest.testmod(skerry) == (0, 2)
