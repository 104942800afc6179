"""A pytest plugin that runs scikit-learn's installed tests with Skerry's estimators in the place of its own.

    PYTHONPATH=crates/python/tests/release pytest -p in_their_place --pyargs sklearn.cluster.tests.test_dbscan

Many fail, as they test private functions, messages or what docs/differences.md lists, so read the failures.
Tests that name none of Skerry's estimators are left out.
"""

import inspect
import re

import sklearn.utils

import skerry

THEIRS = {
    kind: getattr(skerry, name) for name, kind in sklearn.utils.all_estimators() if name in skerry.__all__
}
# These choose among scikit-learn's methods, and most of its tests set one. Here they are let through.
METHODS = {
    "algorithm",
    "leaf_size",
    "svd_solver",
    "eigen_solver",
    "iterated_power",
    "n_iter",
    "n_oversamples",
}


def pytest_configure():
    for theirs, ours in THEIRS.items():
        ours._unsupported = tuple(set(ours._unsupported) - METHODS)
        package = inspect.getmodule(theirs).__name__.split(".")[1]
        setattr(getattr(sklearn, package), theirs.__name__, ours)


def pytest_collection_modifyitems(items):
    named = re.compile(r"\b({})\b".format("|".join(kind.__name__ for kind in THEIRS)))

    def is_ours(item):
        given = list(item.callspec.params.values()) if hasattr(item, "callspec") else []
        kinds = [each if isinstance(each, type) else type(each) for each in given]
        estimators = [kind for kind in kinds if issubclass(kind, sklearn.base.BaseEstimator)]
        if estimators:
            return any(kind in THEIRS.values() for kind in estimators)
        return named.search(inspect.getsource(item.function).partition("def ")[2])

    items[:] = filter(is_ours, items)
