"""scikit-learn's and SciPy's scores of overlapping blobs, one of them a single row, and of their map."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn import metrics
from sklearn.datasets import make_blobs
from sklearn.manifold import trustworthiness

from store import short, store

blobs, labels = make_blobs([70, 40, 9, 1], n_features=5, cluster_std=4, random_state=0)
rows = short(blobs)
random = np.random.default_rng(0)
places = short(rows[:, :2] + random.normal(size=(len(rows), 2)))
guesses = np.where(random.random(len(rows)) < 0.6, 3 - labels, random.integers(-1, 6, len(rows)))
counts = metrics.cluster.contingency_matrix(labels, guesses)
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
)
