"""The fuzzy set, the curve, and the quality of maps, from umap-learn."""

import numpy as np
from sklearn.neighbors import NearestNeighbors
from umap import UMAP
from umap.umap_ import find_ab_params, fuzzy_simplicial_set

from store import short, store


def fuzzy_set(indices: np.ndarray, distances: np.ndarray, connectivity: float, mix: float) -> np.ndarray:
    """The weight of each row's edge to each neighbour. umap-learn lists the row itself first."""
    own = np.arange(len(indices))[:, None]
    graph = fuzzy_simplicial_set(
        own,
        indices.shape[1] + 1,
        None,
        "euclidean",
        knn_indices=np.hstack([own, indices]),
        knn_dists=np.hstack([0 * own, distances]),
        local_connectivity=connectivity,
        set_op_mix_ratio=mix,
    )[0]
    return graph.toarray()[own, indices].astype(np.float64).round(6)


rng = np.random.default_rng(0)
# With copies of a row, tied distances, a tight group and an outlier.
points = short(rng.normal(size=(40, 3)))
points[1:4], points[4:12], points[39] = points[0], 5 + points[4:12].round() / 256, 1000
distances, indices = NearestNeighbors(n_neighbors=9).fit(points).kneighbors()
distances = distances.astype(np.float32)
settings = [(1, 1), (0, 1), (0.5, 0.25), (2, 0), (2.5, 1)]
curves = [(0, 1), (0.1, 1), (0.5, 1), (1, 1), (0.3, 2.5), (0.01, 0.5)]

# Three groups, each twice as wide as the one before.
groups = np.arange(300) % 3
rows = short(rng.normal(size=(300, 4)) * 0.5 * 2.0 ** groups[:, None] + 12 * np.eye(4)[groups])
store(
    "umap_maps",
    indices=indices,
    distances=distances,
    settings=settings,
    weights=[fuzzy_set(indices, distances, *setting) for setting in settings],
    curves=curves,
    ab=[find_ab_params(spread, min_dist) for min_dist, spread in curves],
    rows=rows,
    umap=short(UMAP(random_state=0, compatibility_layout=True).fit_transform(rows)),
    densmap=short(UMAP(random_state=0, compatibility_layout=True, densmap=True).fit_transform(rows)),
)
