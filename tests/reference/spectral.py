"""The spectral embedding of a neighbour graph and its clusters, from scikit-learn."""

from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.manifold import spectral_embedding

from store import short, store

rows = short(make_blobs(120, centers=[[0, 0], [4, 0], [1, 4]], random_state=0)[0])
fit = SpectralClustering(3, affinity="nearest_neighbors", random_state=0).fit(rows)
graph = fit.affinity_matrix_.tocsr()
store(
    "spectral",
    rows=rows,
    offsets=graph.indptr,
    targets=graph.indices,
    weights=graph.data,
    embedding=spectral_embedding(graph, n_components=5, drop_first=False, eigen_tol=0, random_state=0).round(
        12
    ),
    labels=fit.labels_,
)
