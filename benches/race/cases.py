"""What is raced."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Case:
    job: str
    data: str
    target: float  # the speed-up to reach over the fastest peer
    reference: str  # the peer whose quality the product must reach
    peers: str  # the fastest known first
    options: dict = field(default_factory=dict)


EXACT = dict(neighbors=15, exact=True)
FIXED = dict(restarts=1, max_iter=30, tol=0)
SIZES = dict(min_cluster_size=100, min_samples=10)

CASES = {
    "pca-wide": Case("pca", "fashion", 1.25, "sklearn", "sklearnex sklearn", dict(components=50)),
    "pca-tall": Case("pca", "customers", 1.75, "sklearn", "sklearnex sklearn", dict(components=2)),
    "knn-2d": Case("knn", "towns", 3.5, "sklearn", "quitefastmst rs:kiddo pykdtree sklearnex sklearn", EXACT),
    "knn-7d": Case(
        "knn", "customers:200000", 6, "sklearn", "quitefastmst sklearnex rs:kiddo pykdtree sklearn", EXACT
    ),
    "knn-50d": Case("knn", "fashion50", 12, "sklearn", "sklearnex manifolds-kmknn faiss sklearn", EXACT),
    "ann-50d": Case(
        "ann",
        "fashion50",
        6,
        "pynndescent",
        "pynndescent rinnd manifolds-ivf manifolds-nndescent",
        dict(neighbors=15),
    ),
    "ann-784d": Case(
        "ann", "fashion", 4, "pynndescent", "rinnd pynndescent manifolds-nndescent", dict(neighbors=15)
    ),
    "tsne-2k": Case(
        "tsne",
        "digits",
        9,
        "opentsne",
        "rs:manifolds-crate manifolds-qd rs:bhtsne sklearnex qdtsne opentsne sklearn",
    ),
    "tsne-10k": Case(
        "tsne",
        "fashion50:10000",
        7,
        "opentsne",
        "rs:manifolds-crate rs:bhtsne-fft sklearnex qdtsne opentsne sklearn",
    ),
    "tsne-70k": Case(
        "tsne", "fashion50", 8, "opentsne", "rs:manifolds-crate sklearnex rs:bhtsne-fft qdtsne opentsne"
    ),
    "umap-2k": Case(
        "umap", "digits", 10, "umap-learn", "rs:manifolds-crate umap-learn-adam umap-learn umappp"
    ),
    "umap-70k": Case(
        "umap", "fashion50", 8, "umap-learn-adam", "umap-learn-adam rs:manifolds-crate umap-learn umappp"
    ),
    "umap-784d": Case(
        "umap", "fashion", 5, "umap-learn-adam", "umap-learn-adam rs:manifolds-crate umap-learn"
    ),
    "kmeans-7d": Case(
        "kmeans", "customers", 6, "sklearn", "faiss sklearnex sklearn rs:linfa", dict(clusters=32, **FIXED)
    ),
    "kmeans-50d": Case(
        "kmeans",
        "fashion50",
        4.5,
        "sklearn",
        "superkmeans faiss sklearnex sklearn rs:linfa",
        dict(clusters=100, **FIXED),
    ),
    "kmeans-784d": Case(
        "kmeans", "fashion", 5, "sklearnex", "superkmeans faiss sklearnex", dict(clusters=256, **FIXED)
    ),
    "gmm-7d": Case(
        "gmm",
        "customers:200000",
        20,
        "sklearn",
        "armadillo sklearn",
        dict(clusters=8, covariance="full", **FIXED),
    ),
    "gmm-50d": Case(
        "gmm", "fashion50", 16, "sklearn", "sklearn armadillo", dict(clusters=10, covariance="full", **FIXED)
    ),
    "gmm-diag": Case(
        "gmm", "fashion50", 9, "sklearn", "sklearn armadillo", dict(clusters=64, covariance="diag", **FIXED)
    ),
    "ward-7d": Case(
        "linkage",
        "customers:30000",
        70,
        "fastcluster",
        "fastcluster-vector rs:kodama fastcluster",
        dict(method="ward"),
    ),
    "ward-50d": Case(
        "linkage", "fashion50:20000", 40, "fastcluster", "rs:kodama fastcluster scipy", dict(method="ward")
    ),
    "average-50d": Case(
        "linkage", "fashion50:20000", 9, "fastcluster", "rs:kodama fastcluster scipy", dict(method="average")
    ),
    "complete-7d": Case(
        "linkage",
        "customers:12000",
        12,
        "fastcluster",
        "rs:kodama fastcluster scipy",
        dict(method="complete"),
    ),
    "single-7d": Case(
        "linkage", "customers:200000", 8, "quitefastmst", "quitefastmst", dict(method="single")
    ),
    "dbscan-2d": Case(
        "dbscan", "towns", 5, "sklearn", "wang-dbscan sklearn rs:linfa", dict(eps=0.3, min_samples=10)
    ),
    "dbscan-7d": Case(
        "dbscan",
        "customers:200000",
        20,
        "sklearn",
        "wang-dbscan sklearn sklearnex",
        dict(eps=0.25, min_samples=10),
    ),
    "dbscan-50d": Case(
        "dbscan", "fashion50:30000", 10, "sklearn", "sklearnex sklearn", dict(eps=2.5, min_samples=10)
    ),
    "hdbscan-2d": Case("hdbscan", "towns", 5, "hdbscan", "quitefastmst fast_hdbscan hdbscan", SIZES),
    "hdbscan-7d": Case(
        "hdbscan", "customers:100000", 6, "hdbscan", "quitefastmst fast_hdbscan hdbscan rs:petal", SIZES
    ),
    "text-knn": Case("knn", "sentences", 8, "sklearn", "sklearnex faiss", EXACT),
    "text-ann": Case("ann", "sentences", 2, "pynndescent", "pynndescent rinnd pipnn", dict(neighbors=15)),
    "text-umap": Case("umap", "sentences", 5, "umap-learn-adam", "umap-learn-adam rs:manifolds-crate"),
    "text-kmeans": Case(
        "kmeans", "sentences", 3, "sklearnex", "superkmeans faiss sklearnex", dict(clusters=500, **FIXED)
    ),
    "sparse-pca-terms": Case("pca", "terms", 3, "sklearn", "sklearn irlba", dict(components=50)),
    "sparse-pca-pixels": Case("pca", "pixels_on", 4, "sklearn", "sklearn irlba", dict(components=50)),
    "sparse-knn": Case("knn", "terms", 5, "sklearn", "sparse_dot_topn", EXACT),
    "sparse-kmeans": Case("kmeans", "terms", 10, "sklearn", "sklearn", dict(clusters=100, **FIXED)),
    "leiden": Case(
        "leiden", "graph", 3, "igraph", "networkit-leiden networkit-louvain igraph", dict(precomputed=True)
    ),
}
