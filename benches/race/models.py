"""The peers' fitted models, for timing what comes after a fit."""

import pickle
from collections.abc import Callable
from functools import partial

import numpy as np

from peers import THREADS, Array, estimator

# What is saved, and what takes new rows.
Model = tuple[object, Callable[[Array], object]]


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
