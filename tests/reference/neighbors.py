"""The distances to the three nearest neighbours under every metric, from scikit-learn."""

import numpy as np
from sklearn.neighbors import NearestNeighbors
from store import short, store


def nearest(x: np.ndarray, metric: str, p: float = 2) -> np.ndarray:
    return NearestNeighbors(n_neighbors=3, metric=metric, p=p, algorithm="brute").fit(x).kneighbors()[0]


rng = np.random.default_rng(0)
rows = short(rng.normal(size=(25, 20)) * (rng.random((25, 20)) < 0.6))
places = short(rng.uniform([-1.5, -3.1], [1.5, 3.1], (25, 2)))
store(
    "neighbors",
    rows=rows,
    places=places,
    jaccard=nearest(rows != 0, "jaccard"),
    haversine=nearest(places, "haversine"),
    **{"minkowski(3.5)": nearest(rows, "minkowski", 3.5)},
    **{
        name: nearest(rows, name)
        for name in ["euclidean", "cosine", "correlation", "manhattan", "chebyshev", "hamming"]
    },
)
