"""t-SNE's affinities, divergence and gradient on some digits, and the divergences that whole runs reach."""

import numpy as np
from scipy.spatial.distance import squareform
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.manifold._t_sne import _joint_probabilities_nn, _kl_divergence
from sklearn.neighbors import kneighbors_graph

from store import short, store

FEW, PERPLEXITY = 24, 4

rows = short(PCA(6, svd_solver="full").fit_transform(load_digits().data[:250]))
graph = kneighbors_graph(rows[:FEW], 3 * PERPLEXITY, mode="distance")
graph.data **= 2
affinities = _joint_probabilities_nn(graph, PERPLEXITY, 0).toarray()
start = short(3 * np.random.default_rng(0).normal(size=(FEW, 2)))
divergence, gradient = _kl_divergence(start.ravel(), squareform(affinities), 1, FEW, 2)
runs = [
    (n, perplexity, TSNE(perplexity=perplexity, angle=0.0, random_state=0).fit(rows[:n]).kl_divergence_)
    for n, perplexity in [(FEW, PERPLEXITY), (len(rows), 10), (len(rows), 30)]
]

store(
    "tsne",
    rows=rows,
    affinities=affinities.round(9),
    start=start,
    divergence=divergence,
    gradient=gradient,
    runs=runs,
)
