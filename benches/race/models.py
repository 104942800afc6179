"""The peers' fitted models, for timing what comes after a fit."""

import pickle
from bisect import bisect_left
from collections.abc import Callable
from functools import partial

import numpy as np

from peers import THREADS, Array, estimator

# What is saved, and what takes new rows.
Model = tuple[object, Callable[[Array], object]]
# Finds the neighbours of new rows with a given effort: ef in a graph, nprobe in inverted lists.
Search = Callable[[Array, int], Array]

LINKS, BUILD_EFFORT = 16, 200  # hnswlib's defaults, for both HNSW graphs


def calls(model: Model, new: Array) -> dict[str, Callable[[], object]]:
    """The same calls as benches/stopwatch times."""
    saved, apply = model
    timed: dict[str, Callable[[], object]] = {"one": partial(apply, new[:1]), "batch": partial(apply, new)}
    if saved is not None:
        timed |= {"save": partial(pickle.dumps, saved), "load": partial(pickle.loads, pickle.dumps(saved))}
    return timed


def pca(library: str, x: Array, components: int) -> Model:
    model = estimator(library, "decomposition", "PCA")(components).fit(x)
    return model, model.transform


def brute_force(x: Array, neighbors: int, **_: object) -> Model:
    import faiss

    index = faiss.IndexFlatL2(x.shape[1])
    index.add(x)
    return index, lambda new: index.search(new, neighbors)


def kd_tree(x: Array, neighbors: int, **_: object) -> Model:
    from pykdtree.kdtree import KDTree

    return None, partial(KDTree(x).query, k=neighbors)


def nearest_neighbors(x: Array, neighbors: int, **_: object) -> Model:
    model = estimator("sklearnex", "neighbors", "NearestNeighbors")(
        n_neighbors=neighbors, n_jobs=THREADS
    ).fit(x)
    return model, model.kneighbors


def descent(x: Array, neighbors: int) -> Model:
    import pynndescent

    index = pynndescent.NNDescent(x, n_jobs=THREADS, parallel_batch_queries=True)
    index.prepare()
    return None, partial(index.query, k=neighbors)


def small_world(x: Array, neighbors: int) -> Model:
    import faiss

    index = faiss.IndexHNSWFlat(x.shape[1], 16)
    index.add(x)
    index.hnsw.efSearch = 48  # a recall of about 0.99
    return index, lambda new: index.search(new, neighbors)


def tsne(x: Array) -> Model:
    import openTSNE

    model = openTSNE.TSNE(n_jobs=THREADS, negative_gradient_method="bh").fit(x)
    return model, model.transform


def umap(x: Array) -> Model:
    from umap import UMAP

    model = UMAP(compatibility_layout=False).fit(x)
    return model, model.transform


def kmeans(library: str, x: Array, clusters: int, **_: object) -> Model:
    model = estimator(library, "cluster", "KMeans")(clusters, n_init=1).fit(x)
    return model, model.predict


def centers(x: Array, clusters: int, **_: object) -> Model:
    import faiss

    model = faiss.Kmeans(x.shape[1], clusters)
    model.train(x)
    return model.index, model.assign


def gmm(x: Array, clusters: int, **_: object) -> Model:
    model = estimator("sklearn", "mixture", "GaussianMixture")(clusters).fit(x)
    return model, model.predict


def nearest_row(x: Array, **_: object) -> Model:
    """Where the peers have no model, their users look up the nearest training row."""
    model = estimator("sklearnex", "neighbors", "KNeighborsClassifier")(1, n_jobs=THREADS)
    return model.fit(x, np.arange(len(x)) % 10), model.predict


def hdbscan(x: Array, min_cluster_size: int, min_samples: int) -> Model:
    from hdbscan import HDBSCAN, approximate_predict

    model = HDBSCAN(min_cluster_size, min_samples - 1, prediction_data=True).fit(x)
    return model, partial(approximate_predict, model)


MODELS: dict[str, dict[str, Callable[..., Model]]] = {
    "pca": {"sklearnex": partial(pca, "sklearnex"), "sklearn": partial(pca, "sklearn")},
    "knn": {"faiss": brute_force, "pykdtree": kd_tree, "sklearnex": nearest_neighbors},
    "ann": {"pynndescent": descent, "faiss-hnsw": small_world},
    "tsne": {"opentsne": tsne},
    "umap": {"umap-learn": umap},
    "kmeans": {"sklearnex": partial(kmeans, "sklearnex"), "faiss": centers},
    "gmm": {"sklearn": gmm},
    "ward": {"sklearnex": nearest_row},
    "dbscan": {"sklearnex": nearest_row},
    "hdbscan": {"hdbscan": hdbscan},
}


def faiss_flat(x: Array, neighbors: int) -> Search:
    import faiss

    index = faiss.IndexFlatIP(x.shape[1])
    index.add(x)
    return lambda new, _: index.search(new, neighbors)[1]


def faiss_hnsw(x: Array, neighbors: int) -> Search:
    import faiss

    index = faiss.IndexHNSWFlat(x.shape[1], LINKS, faiss.METRIC_INNER_PRODUCT)
    graph = index.hnsw
    graph.efConstruction = BUILD_EFFORT
    index.add(x)

    def search(new: Array, effort: int) -> Array:
        graph.efSearch = effort
        return index.search(new, neighbors)[1]

    return search


def faiss_ivf(x: Array, neighbors: int) -> Search:
    import faiss

    lists = int(4 * len(x) ** 0.5)
    index = faiss.IndexIVFFlat(faiss.IndexFlatIP(x.shape[1]), x.shape[1], lists, faiss.METRIC_INNER_PRODUCT)
    index.train(x)
    index.add(x)

    def search(new: Array, effort: int) -> Array:
        index.nprobe = effort
        return index.search(new, neighbors)[1]

    return search


def hnswlib_graph(x: Array, neighbors: int) -> Search:
    import hnswlib

    index = hnswlib.Index("ip", x.shape[1])
    index.init_index(len(x), M=LINKS, ef_construction=BUILD_EFFORT)
    index.set_num_threads(THREADS)
    index.add_items(x)

    def search(new: Array, effort: int) -> Array:
        index.set_ef(effort)
        return index.knn_query(new, neighbors)[0]

    return search


# For rows of unit length, where the inner product ranks as distance does. Each has the name of its effort.
INDEXES: dict[str, tuple[Callable[[Array, int], Search], str | None]] = {
    "faiss-flat": (faiss_flat, None),
    "faiss-hnsw": (faiss_hnsw, "ef"),
    "faiss-ivf": (faiss_ivf, "nprobe"),
    "hnswlib": (hnswlib_graph, "ef"),
}


def least_effort(enough: Callable[[int], bool], most: int) -> int | None:
    """Doubles the effort until it is enough, then bisects, so that a peer does no more work than it must."""
    low, high = 1, 1
    while not enough(high):
        if high >= most:
            return None
        low, high = high + 1, min(2 * high, most)
    return bisect_left(range(high), True, lo=low, key=enough)
