"""genieclust's labels of rows without ties."""

import genieclust
import numpy as np
from scipy.spatial.distance import pdist
from sklearn.datasets import make_blobs

from store import store

THRESHOLDS = [0.1, 0.3, 0.5, 1.0]
COUNTS = [2, 3, 5, 12, 40]

blobs = make_blobs([60, 35, 20, 4, 1], n_features=3, cluster_std=[3, 1, 2, 1, 1], random_state=0)[0]
rows = np.round(blobs * 4096) / 4096
assert len(set(pdist(rows))) == len(pdist(rows))
labels = [
    genieclust.Genie(n_clusters=count, gini_threshold=threshold).fit_predict(rows)
    for threshold in THRESHOLDS
    for count in COUNTS
]
store("genie", rows=rows, thresholds=THRESHOLDS, counts=COUNTS, labels=labels)
