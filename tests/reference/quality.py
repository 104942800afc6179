"""scikit-learn's silhouettes of overlapping blobs, one of which has a single row."""

from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_samples, silhouette_score
from store import short, store

blobs, labels = make_blobs([70, 40, 9, 1], n_features=5, cluster_std=4, random_state=0)
rows = short(blobs)
store(
    "quality",
    rows=rows,
    labels=labels,
    silhouettes=silhouette_samples(rows, labels),
    silhouette=silhouette_score(rows, labels),
)
