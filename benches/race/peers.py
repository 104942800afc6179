"""The peers of each job that come from PyPI and Debian. Those from crates.io are in rust-peers/.

A peer takes the rows and the case's options, and returns what Skerry's command writes.
"""

import ctypes
import os
import subprocess
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, triu

import datasets
from datasets import Matrix

Array = np.ndarray
Peer = Callable[..., Array]

THREADS = len(os.sched_getaffinity(0))
PEERS: dict[str, dict[str, Peer]] = defaultdict(dict)


def peer(job: str, *names: str) -> Callable[[Peer], Peer]:
    """Register a function under each name; it gets that name as its first argument."""

    def register(run: Peer) -> Peer:
        for name in names:
            PEERS[job][name] = partial(run, name)
        return run

    return register


def estimator(library: str, module: str, name: str) -> type:
    """A scikit-learn estimator, or Intel's replacement for it."""
    return getattr(import_module(f"{library}.{module}"), name)


def without_self(found: Array) -> Array:
    """Drops the first column. Among equal rows that may hold a twin, which then takes the row's own place."""
    rows = np.flatnonzero(found[:, 0] != np.arange(len(found)))
    found[rows] = np.where(found[rows] == rows[:, None], found[rows, :1], found[rows])
    return found[:, 1:]


@peer("pca", "sklearn", "sklearnex")
def _(library: str, x: Matrix, components: int) -> Array:
    return estimator(library, "decomposition", "PCA")(components, random_state=0).fit_transform(x)


@peer("pca", "irlba")
def _(_: str, x: Matrix, components: int) -> Array:
    import scranpy

    return scranpy.run_pca(x.T, number=components, num_threads=THREADS)["components"].T


@peer("knn", "sklearn", "sklearnex")
def _(library: str, x: Matrix, neighbors: int, **_: object) -> Array:
    index = estimator(library, "neighbors", "NearestNeighbors")(n_neighbors=neighbors + 1, n_jobs=THREADS)
    return without_self(index.fit(x).kneighbors(x, return_distance=False))


@peer("knn", "faiss")
def _(_: str, x: Array, neighbors: int, **__: object) -> Array:
    import faiss

    return without_self(faiss.knn(x, x, neighbors + 1)[1])


@peer("knn", "sparse_dot_topn")
def _(_: str, x: csr_matrix, neighbors: int, **__: object) -> Array:
    """For sparse unit rows. A row that shares a column with too few others is padded with itself."""
    from sparse_dot_topn import sp_matmul_topn

    best = sp_matmul_topn(x, x.T.tocsr(), top_n=neighbors + 1, sort=True, n_threads=THREADS).tocoo()
    found = np.repeat(np.arange(x.shape[0])[:, None], neighbors + 1, axis=1)
    found[best.row, np.arange(best.nnz) - np.searchsorted(best.row, best.row)] = best.col
    return without_self(found)


@peer("knn", "pykdtree")
def _(_: str, x: Array, neighbors: int, **__: object) -> Array:
    from pykdtree.kdtree import KDTree

    return without_self(KDTree(x).query(x, neighbors + 1)[1])


@peer("knn", "quitefastmst")
def _(_: str, x: Array, neighbors: int, **__: object) -> Array:
    import quitefastmst

    return quitefastmst.knn_euclid(x, neighbors)[1]


@peer("knn", "manifolds-kmknn")
def _(_: str, x: Array, neighbors: int, **__: object) -> Array:
    import manifolds_rs

    return manifolds_rs.knn_graph(x, neighbors, ann="kmknn")[0]


@peer("ann", "pynndescent")
def _(_: str, x: Array, neighbors: int) -> Array:
    import pynndescent

    return without_self(pynndescent.NNDescent(x, n_neighbors=neighbors + 1, n_jobs=THREADS).neighbor_graph[0])


@peer("ann", "rinnd")
def _(_: str, x: Array, neighbors: int) -> Array:
    import rinnd

    # This one leaves each row out of its own list.
    return rinnd.RINND(x, n_neighbors=neighbors, graph_only=True, n_jobs=THREADS).neighbor_graph[0]


@peer("ann", "pipnn")
def _(_: str, x: Array, neighbors: int) -> Array:
    import pipnn

    return without_self(pipnn.self_knn_graph(x, neighbors)[0].astype(np.int64))


@peer("ann", "manifolds-nndescent", "manifolds-hnsw", "manifolds-ivf")
def _(name: str, x: Array, neighbors: int) -> Array:
    import manifolds_rs

    return manifolds_rs.knn_graph(x, neighbors, ann=name.partition("-")[2])[0]


@peer("tsne", "opentsne")
def _(_: str, x: Array) -> Array:
    import openTSNE

    return np.asarray(openTSNE.TSNE(n_jobs=THREADS, random_state=0).fit(x))


@peer("tsne", "sklearn", "sklearnex")
def _(library: str, x: Array) -> Array:
    return estimator(library, "manifold", "TSNE")(n_jobs=THREADS, random_state=0).fit_transform(x)


@peer("tsne", "manifolds-barnes_hut", "manifolds-qd", "manifolds-fft_3k")
def _(name: str, x: Array) -> Array:
    import manifolds_rs

    search = "kmknn" if len(x) <= 20_000 else "nndescent"
    return manifolds_rs.TSNE(approx=name.partition("-")[2], ann=search, n_epochs=750).fit_transform(x)


@peer("tsne", "qdtsne")
def _(_: str, x: Array) -> Array:
    import scranpy

    rate = max(len(x) / 12, 200)
    return scranpy.run_tsne(
        x.T.astype(np.float64), eta=rate, leaf_approximation=True, max_iterations=750, num_threads=THREADS
    )


@peer("umap", "umap-learn", "umap-learn-adam")
def _(name: str, x: Array) -> Array:
    import umap

    # A seed would cost it its threads.
    return umap.UMAP(compatibility_layout=name == "umap-learn").fit_transform(x)


@peer("umap", "manifolds")
def _(_: str, x: Array) -> Array:
    import manifolds_rs

    small = len(x) <= 10_000
    return manifolds_rs.UMAP(
        min_dist=0.1, n_epochs=500 if small else 200, ann="kmknn" if small else "nndescent"
    ).fit_transform(x)


@peer("umap", "umappp")
def _(_: str, x: Array) -> Array:
    import scranpy

    return scranpy.run_umap(x.T.astype(np.float64), num_threads=THREADS)


@peer("kmeans", "sklearn", "sklearnex")
def _(library: str, x: Matrix, clusters: int, restarts: int, max_iter: int, tol: float) -> Array:
    model = estimator(library, "cluster", "KMeans")(
        clusters, n_init=restarts, max_iter=max_iter, tol=tol, random_state=0
    )
    return model.fit(x).labels_


@peer("kmeans", "faiss")
def _(_: str, x: Array, clusters: int, max_iter: int, **__: object) -> Array:
    import faiss

    model = faiss.Kmeans(
        x.shape[1], clusters, niter=max_iter, max_points_per_centroid=len(x), min_points_per_centroid=1
    )
    model.train(x)
    return model.assign(x)[1]


@peer("kmeans", "superkmeans")
def _(_: str, x: Array, clusters: int, max_iter: int, **__: object) -> Array:
    from superkmeans import SuperKMeans

    model = SuperKMeans(
        clusters,
        x.shape[1],
        hierarchical=False,
        iters=max_iter,
        sampling_fraction=1.0,
        max_points_per_cluster=len(x),
        early_termination=False,
    )
    return model.assign(x, model.train(x))


@peer("gmm", "sklearn")
def _(_: str, x: Array, clusters: int, covariance: str, restarts: int, max_iter: int, tol: float) -> Array:
    from sklearn.mixture import GaussianMixture

    model = GaussianMixture(
        clusters, covariance_type=covariance, n_init=restarts, max_iter=max_iter, tol=tol, random_state=0
    )
    return model.fit_predict(x)


@peer("gmm", "armadillo")
def _(_: str, x: Array, clusters: int, covariance: str, max_iter: int, **__: object) -> Array:
    source, library = Path(__file__).with_name("armadillo.cpp"), datasets.HOME / "armadillo.so"
    if not library.exists():
        flags = "-O3 -march=native -fopenmp -DARMA_NO_DEBUG -shared -fPIC -larmadillo"
        subprocess.run(["g++", source, "-o", library, *flags.split()], check=True)
    x, labels = np.ascontiguousarray(x), np.empty(len(x), np.uint64)
    ctypes.CDLL(str(library)).mixture(
        x.ctypes, *x.shape, clusters, covariance == "full", max_iter, labels.ctypes
    )
    return labels


@peer("linkage", "fastcluster")
def _(_: str, x: Array, method: str) -> Array:
    import fastcluster

    return fastcluster.linkage(x, method, preserve_input=False)


@peer("linkage", "fastcluster-vector")
def _(_: str, x: Array, method: str) -> Array:
    import fastcluster

    return fastcluster.linkage_vector(x, method)


@peer("linkage", "scipy")
def _(_: str, x: Array, method: str) -> Array:
    from scipy.cluster.hierarchy import linkage

    return linkage(x, method)


@peer("linkage", "quitefastmst")
def _(_: str, x: Array, method: str) -> Array:
    import quitefastmst
    from fast_hdbscan.cluster_trees import mst_to_linkage_tree

    assert method == "single"
    heights, edges = quitefastmst.mst_euclid(x)
    return mst_to_linkage_tree(np.column_stack([edges, heights]))


@peer("dbscan", "sklearn", "sklearnex")
def _(library: str, x: Array, eps: float, min_samples: int) -> Array:
    return (
        estimator(library, "cluster", "DBSCAN")(eps=eps, min_samples=min_samples, n_jobs=THREADS)
        .fit(x)
        .labels_
    )


@peer("dbscan", "wang-dbscan")
def _(_: str, x: Array, eps: float, min_samples: int) -> Array:
    import dbscan

    return dbscan.DBSCAN(x.astype(np.float64), eps=eps, min_samples=min_samples)[0]


@peer("hdbscan", "hdbscan")
def _(_: str, x: Array, min_cluster_size: int, min_samples: int) -> Array:
    import hdbscan

    # This package does not count a point among its own samples; scikit-learn and Skerry do.
    model = hdbscan.HDBSCAN(min_cluster_size, min_samples - 1, approx_min_span_tree=False, core_dist_n_jobs=1)
    return model.fit_predict(x)


@peer("hdbscan", "fast_hdbscan")
def _(_: str, x: Array, min_cluster_size: int, min_samples: int) -> Array:
    import fast_hdbscan

    return fast_hdbscan.HDBSCAN(min_cluster_size=min_cluster_size, min_samples=min_samples - 1).fit_predict(x)


@peer("hdbscan", "quitefastmst")
def _(_: str, x: Array, min_cluster_size: int, min_samples: int) -> Array:
    """The fastest spanning tree, followed by the fastest cluster extraction."""
    import quitefastmst
    from fast_hdbscan.hdbscan import clusters_from_spanning_tree

    weights, edges, *_ = quitefastmst.mst_euclid(x, M=min_samples - 1)
    return clusters_from_spanning_tree(np.column_stack([edges, weights]), min_cluster_size=min_cluster_size)[
        0
    ]


@peer("leiden", "igraph")
def _(_: str, graph: csr_matrix, **__: object) -> Array:
    import random

    import igraph

    random.seed(0)
    edges = triu(graph).tocoo()
    network = igraph.Graph(graph.shape[0], np.column_stack([edges.row, edges.col]))
    return np.array(
        network.community_leiden("modularity", weights=edges.data.tolist(), n_iterations=2).membership
    )


@peer("leiden", "networkit-leiden", "networkit-louvain")
def _(name: str, graph: csr_matrix, **__: object) -> Array:
    import networkit

    edges = triu(graph).tocoo()
    ends = edges.row.astype(np.uint64), edges.col.astype(np.uint64)
    network = networkit.GraphFromCoo((edges.data.astype(np.float64), ends), graph.shape[0], weighted=True)
    method = (
        networkit.community.ParallelLeiden(network)
        if name.endswith("leiden")
        else networkit.community.PLM(network, True)
    )
    return np.array(method.run().getPartition().getVector())
