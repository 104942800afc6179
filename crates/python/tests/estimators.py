"""Every estimator, and the calls that take new rows."""

from sklearn.base import BaseEstimator

import skerry

EVERYTHING = [getattr(skerry, name) for name in skerry.__all__]
ALL = [item for item in EVERYTHING if isinstance(item, type) and issubclass(item, BaseEstimator)]
WITH_MODELS = [
    item for item in ALL if hasattr(item, "predict") or issubclass(item, skerry._estimator.Transformer)
]


def answer(estimator, X):
    return estimator.predict(X) if hasattr(estimator, "predict") else estimator.transform(X)


def result(estimator, X):
    """The main result of a fit, as an array."""
    if hasattr(estimator, "kneighbors"):
        return estimator.fit(X).kneighbors()[0]
    return estimator.fit_predict(X) if hasattr(estimator, "fit_predict") else estimator.fit_transform(X)
