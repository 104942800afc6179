"""igraph's communities of a weighted graph with six planted groups, and their quality."""

import random

import igraph
import numpy as np
from scipy.sparse import csr_array

from store import short, store

random.seed(0)
draws = np.random.default_rng(0)
groups = np.repeat(np.arange(6), [30, 25, 20, 15, 12, 10])
chances = np.where(groups[:, None] == groups, 0.45, 0.02)
upper = np.triu(short(draws.uniform(0.5, 2, chances.shape)) * (draws.random(chances.shape) < chances), 1)
matrix = csr_array(upper + upper.T)
graph = igraph.Graph.Weighted_Adjacency(upper + upper.T, mode="undirected")
best = graph.community_leiden("modularity", "weight", n_iterations=-1)
potts = graph.community_leiden("CPM", "weight", resolution=0.15, n_iterations=-1)
store(
    "community",
    offsets=matrix.indptr,
    targets=matrix.indices,
    weights=matrix.data,
    labels=best.membership,
    modularity=graph.modularity(best.membership, "weight"),
    cpm_labels=potts.membership,
)
