"""Distances to three neighbours under every metric, from scikit-learn, and spanning trees, from SciPy."""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from store import short, store


def nearest(x: np.ndarray, metric: str, p: float = 2) -> np.ndarray:
    return NearestNeighbors(n_neighbors=3, metric=metric, p=p, algorithm="brute").fit(x).kneighbors()[0]


def spanning_weights(x: np.ndarray, min_samples: int) -> np.ndarray:
    distances = cdist(x, x)
    cores = np.sort(distances)[:, min_samples - 1]
    return np.sort(minimum_spanning_tree(np.maximum(distances, np.maximum.outer(cores, cores))).data)


rng = np.random.default_rng(0)
rows = short(rng.normal(size=(25, 20)) * (rng.random((25, 20)) < 0.6))
places = short(rng.uniform([-1.5, -3.1], [1.5, 3.1], (25, 2)))
points = short(rng.normal(size=(270, 2)) + 8 * rng.integers(2, size=(270, 2)))
store(
    "neighbors",
    rows=rows,
    places=places,
    points=points,
    spanning_1=spanning_weights(points, 1),
    spanning_5=spanning_weights(points, 5),
    jaccard=nearest(rows != 0, "jaccard"),
    haversine=nearest(places, "haversine"),
    **{"minkowski(3.5)": nearest(rows, "minkowski", 3.5)},
    **{
        name: nearest(rows, name)
        for name in ["euclidean", "cosine", "correlation", "manhattan", "chebyshev", "hamming"]
    },
)
