"""SciPy's dendrograms of rows without ties, and scikit-learn's constrained trees and BIRCH leaves."""

from typing import Any

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.cluster import AgglomerativeClustering, Birch
from sklearn.datasets import make_blobs
from sklearn.neighbors import kneighbors_graph

from store import short, store

METHODS = ["single", "complete", "average", "weighted", "ward", "centroid", "median"]
COUNTS = [2, 3, 7, 20]

rows = short(make_blobs(48, n_features=5, centers=3, cluster_std=3, random_state=0)[0])
distances = pdist(rows)
assert len(set(distances)) == len(distances)
values: dict[str, Any] = {"rows": rows, "counts": COUNTS}

for method in METHODS:
    tree = hierarchy.linkage(rows, method)
    # Midway between merges, so that rounding cannot move a cut.
    heights = [np.sort(tree[:, 2])[-count:][:2].mean() for count in COUNTS]
    values[method] = tree.round(12)
    values[f"{method} order"] = hierarchy.leaves_list(tree)
    values[f"{method} correlation"] = hierarchy.cophenet(tree, distances)[0]
    values[f"{method} heights"] = heights
    values[f"{method} by height"] = [hierarchy.fcluster(tree, height, "distance") for height in heights]
    if hierarchy.is_monotonic(tree):
        values[f"{method} by count"] = [hierarchy.fcluster(tree, count, "maxclust") for count in COUNTS]

for name, metric in [("manhattan", "cityblock"), ("cosine", "cosine")]:
    values[f"average {name}"] = hierarchy.linkage(rows, "average", metric).round(12)

values["cophenetic"] = hierarchy.cophenet(hierarchy.linkage(rows[:12], "centroid")).round(12)
drawing = hierarchy.dendrogram(hierarchy.linkage(rows, "ward"), 9, "lastp", no_plot=True)
links = [
    [xs[0], ys[0], xs[3], ys[3], ys[1]] for xs, ys in zip(drawing["icoord"], drawing["dcoord"], strict=True)
]
values["links"] = sorted(links, key=lambda link: link[4])

graph = kneighbors_graph(rows, 6)
values["edges"] = np.transpose(graph.nonzero())
for method in ["single", "complete", "average", "ward"]:
    fit = AgglomerativeClustering(1, linkage=method, connectivity=graph, compute_distances=True).fit(rows)
    assert fit.n_connected_components_ == 1
    values[f"{method} constrained"] = np.column_stack([np.sort(fit.children_), fit.distances_.round(12)])

stream = short(make_blobs(200, n_features=2, centers=5, random_state=1)[0])
leaves = Birch(threshold=0.6, branching_factor=6, n_clusters=None).fit(stream).subcluster_centers_
store("linkage", **values, stream=stream, leaves=leaves[np.argsort(leaves[:, 0])].round(12))
