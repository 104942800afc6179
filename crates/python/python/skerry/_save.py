"""Writing the file that `skerry apply` and Skerry's Rust crates load."""

from os import PathLike
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _native, _samples


def save(fitted: BaseEstimator, path: str | PathLike[str]) -> None:
    """Write a fitted estimator of Skerry's, or a `Pipeline` that ends in one, with the names of its columns.

    The steps before the last may be one of scikit-learn's `StandardScaler`, `MinMaxScaler`, `MaxAbsScaler`
    and `RobustScaler`, and then Skerry's `PCA` or `TruncatedSVD`.
    """
    steps = [
        step for _, step in getattr(fitted, "steps", [("", fitted)]) if step not in (None, "passthrough")
    ]
    for step in steps:
        check_is_fitted(step)
    names = getattr(steps[0], "feature_names_in_", [""] * steps[0].n_features_in_)
    *before, last = steps
    if not _is_ours(last):
        raise ValueError(f"cannot save {last!r}: the last step must be an estimator of Skerry's")
    stages = []
    if before and _is_ours(before[-1]) and hasattr(before[-1], "singular_values_"):
        stages.append(before.pop()._kept_model())
    if before:
        stages.append(_scaler(before.pop(), last._dtype))
    if before:
        raise ValueError(
            f"cannot save {before[-1]!r}: a pipeline has at most a scaler, then PCA, then a model"
        )
    Path(path).write_bytes(
        last._kept_model().pipeline("\n".join(name.replace("\n", " ") for name in names), stages)
    )


def _is_ours(step: BaseEstimator) -> bool:
    return hasattr(step, "_kept_model")


def _scaler(step: BaseEstimator, dtype: np.dtype) -> _native.Model:
    """The same scaler as Skerry's, which subtracts a centre and divides by a scale."""
    from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

    if type(step) is StandardScaler:
        centers, scales = step.mean_ if step.with_mean else None, step.scale_
    elif type(step) is RobustScaler:
        centers, scales = step.center_, step.scale_
    elif type(step) is MinMaxScaler and not step.clip:
        centers, scales = -step.min_ / step.scale_, 1 / step.scale_
    elif type(step) is MaxAbsScaler and not getattr(step, "clip", False):
        centers, scales = None, step.scale_
    else:
        raise ValueError(
            f"cannot save {step!r}: the steps before the model may be a StandardScaler, MinMaxScaler, "
            "MaxAbsScaler or RobustScaler that does not clip, and then Skerry's PCA or TruncatedSVD"
        )
    table = np.empty((2, step.n_features_in_), dtype)
    table[0], table[1] = 0 if centers is None else centers, 1 if scales is None else scales
    return _native.fit("scaler_at", _samples.rows(table), {})["model"]
