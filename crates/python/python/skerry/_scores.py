"""Scores of clusterings and maps. Those that judge the rows leave out the label -1, which is noise."""

from typing import Any

import numpy as np
from sklearn.utils import column_or_1d

from . import _native, _options, _samples
from ._options import Seed
from ._samples import Table


def silhouette_score(
    X: Table,
    labels: Table,
    *,
    metric: str = "euclidean",
    sample_size: int | None = None,
    random_state: Seed = None,
) -> float:
    """The mean silhouette, from -1 to 1, of the rows that are not noise, or of a sample of them."""
    return _judge("silhouette", X, labels, metric, sample=sample_size, seed=_options.seed(random_state))[
        "mean"
    ]


def silhouette_samples(X: Table, labels: Table, *, metric: str = "euclidean") -> np.ndarray:
    """Each row's silhouette, and NaN for noise."""
    fit = _judge("silhouette", X, labels, metric)
    scores = np.full(len(labels), np.nan, fit["scores"].dtype)
    scores[fit["rows"]] = fit["scores"]
    return scores


def davies_bouldin_score(X: Table, labels: Table) -> float:
    """The Davies-Bouldin index of the rows that are not noise. Lower is better."""
    return _judge("dispersion", X, labels)["davies_bouldin"]


def calinski_harabasz_score(X: Table, labels: Table) -> float:
    """The Calinski-Harabasz index of the rows that are not noise. Higher is better."""
    return _judge("dispersion", X, labels)["calinski_harabasz"]


def dbcv_score(
    X: Table,
    labels: Table,
    *,
    metric: str = "euclidean",
    sample_size: int | None = None,
    random_state: Seed = None,
) -> float:
    """Density-based cluster validity, from -1 to 1, which suits clusters of any shape. Higher is better."""
    return _judge("dbcv", X, labels, metric, sample=sample_size, seed=_options.seed(random_state))["score"]


def adjusted_rand_score(labels_true: Table, labels_pred: Table) -> float:
    """How far two labellings agree: 1 for the same partition, and about 0 for chance."""
    return _native.compare_labels(_numbered(labels_true), _numbered(labels_pred))[0]


def normalized_mutual_info_score(labels_true: Table, labels_pred: Table) -> float:
    """The mutual information of two labellings over the mean of their entropies, from 0 to 1."""
    return _native.compare_labels(_numbered(labels_true), _numbered(labels_pred))[1]


def trustworthiness(X: Table, X_embedded: Table, *, n_neighbors: int = 5, metric: str = "euclidean") -> float:
    """How near each row's neighbours on a map are in `X`, from 0 to 1. A random map has about 0.5."""
    X = _samples.matrix(X)
    (samples, name), places = _samples.measured(X, metric), _samples.start(X_embedded, X)
    options = {"k": n_neighbors, "metric": name, "start": places, "dimensions": places.shape[1]}
    return _native.fit("faithfulness", samples, options)["trustworthiness"]


def _judge(
    score: str, X: Table, labels: Table, metric: str = "euclidean", **options: object
) -> dict[str, Any]:
    samples, name = _samples.measured(_samples.matrix(X), metric)
    numbers = _numbered(labels)
    options |= {"labels": numbers, "clusters": numbers.max(initial=0) + 1, "metric": name}
    numbers[column_or_1d(labels) == -1] = -1
    return _native.fit(score, samples, options)


def _numbered(labels: Table) -> np.ndarray:
    """Labels of any type, as numbers from 0."""
    return np.unique(column_or_1d(labels), return_inverse=True)[1].astype(np.int32)
