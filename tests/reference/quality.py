"""scikit-learn's and SciPy's scores of overlapping blobs, one of them a single row, and of their map."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn import metrics
from sklearn.datasets import make_blobs
from sklearn.manifold import trustworthiness
from sklearn.preprocessing import normalize

from store import short, store

blobs, labels = make_blobs([70, 40, 9, 1], n_features=5, cluster_std=4, random_state=0)
rows = short(blobs)
random = np.random.default_rng(0)
places = short(rows[:, :2] + random.normal(size=(len(rows), 2)))
guesses = np.where(random.random(len(rows)) < 0.6, 3 - labels, random.integers(-1, 6, len(rows)))
counts = metrics.cluster.contingency_matrix(labels, guesses)


def by_metric(name: str, distances: np.ndarray) -> dict[str, ArrayLike]:
    """The scores that take any metric. Sums are rounded, so that the earliest of equal ones wins."""
    sums = np.round((distances * (labels[:, None] == labels)).sum(axis=1), 9)
    scores = {
        "silhouettes": metrics.silhouette_samples(distances, labels, metric="precomputed"),
        "medoids": [np.where(labels == label, sums, np.inf).argmin() for label in range(4)],
        "trustworthiness": trustworthiness(distances, places, n_neighbors=7, metric="precomputed"),
        "rank_correlation": spearmanr(squareform(distances, checks=False), pdist(places)).statistic,
    }
    return {f"{name} {score}": value for score, value in scores.items()}


def of_points(name: str, points: np.ndarray) -> dict[str, ArrayLike]:
    """The scores that need centres. scikit-learn's dot products put a lone row 1e-8 from its centre."""
    clusters = [points[labels == label] for label in range(4)]
    centers = np.array([cluster.mean(axis=0) for cluster in clusters])
    radii = np.array([np.linalg.norm(c - c.mean(axis=0), axis=1).mean() for c in clusters])
    gaps = squareform(pdist(centers)) + np.diag([np.inf] * 4)
    davies_bouldin = ((radii[:, None] + radii) / gaps).max(axis=1).mean()
    assert abs(davies_bouldin - metrics.davies_bouldin_score(points, labels)) < 1e-7
    return {
        f"{name} davies_bouldin": davies_bouldin,
        f"{name} calinski_harabasz": metrics.calinski_harabasz_score(points, labels),
    }


# On a coarser grid, distances would tie but for rounding.
angles = np.round(blobs[:, :2] * 2**16) / 2**20
levels = np.round(rows / 6)
others = by_metric("minkowski:3", squareform(pdist(rows, "minkowski", p=3)))
others |= by_metric("haversine", metrics.pairwise.haversine_distances(angles))
others |= by_metric("hamming", squareform(pdist(levels, "hamming")))
others |= by_metric("jaccard", squareform(pdist(levels != 0, "jaccard")))
for name in ["cosine", "correlation", "cityblock", "chebyshev"]:
    others |= by_metric(name, squareform(pdist(rows, name)))
others |= of_points("cosine", normalize(rows))
others |= of_points("correlation", normalize(rows - rows.mean(axis=1, keepdims=True)))
store(
    "quality",
    rows=rows,
    labels=labels,
    map=places,
    guesses=guesses,
    silhouettes=metrics.silhouette_samples(rows, labels),
    manhattan_silhouettes=metrics.silhouette_samples(rows, labels, metric="manhattan"),
    silhouette=metrics.silhouette_score(rows, labels),
    davies_bouldin=metrics.davies_bouldin_score(rows, labels),
    calinski_harabasz=metrics.calinski_harabasz_score(rows, labels),
    trustworthiness=trustworthiness(rows, places, n_neighbors=7),
    continuity=trustworthiness(places, rows, n_neighbors=7),
    rank_correlation=spearmanr(pdist(rows), pdist(places)).statistic,
    adjusted_rand=metrics.adjusted_rand_score(labels, guesses),
    mutual_information=metrics.normalized_mutual_info_score(labels, guesses),
    accuracy=counts[linear_sum_assignment(counts, maximize=True)].sum() / len(rows),
    angles=angles,
    levels=levels,
    **others,
)
