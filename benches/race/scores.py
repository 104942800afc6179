"""How good a result is, computed here in float64 and in the same way for Skerry and every peer.

A job's scorer takes the rows, a result, the reference peer's result and the case's options.
It returns `{name: (value, slack)}`. Higher is better, and a result passes when no value is
more than its slack below the reference's. A result of the wrong form raises ValueError.
"""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist, pdist
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, spearmanr
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

from datasets import Matrix

Array = np.ndarray
Scores = dict[str, tuple[float, float]]


def expect(holds: bool, what: str) -> None:
    if not holds:
        raise ValueError(f"expected {what}")


def dense(x: Matrix) -> Array:
    return x if isinstance(x, np.ndarray) else x.toarray()


def scatter(x: Matrix) -> float:
    """The sum of squared distances from the mean."""
    if isinstance(x, np.ndarray):
        return x.var(0).sum() * len(x)
    return x.power(2).sum() - x.shape[0] * np.square(x.mean(0)).sum()


def sample(x: Matrix, size: int) -> Array:
    return np.random.default_rng(0).permutation(x.shape[0])[:size]


def nearest(x: Matrix, rows: Array, k: int) -> tuple[Array, Array]:
    distances, indices = NearestNeighbors(n_neighbors=k + 1).fit(x).kneighbors(x[rows])
    return distances[:, 1:], indices[:, 1:]


def pca(x: Matrix, projected: Array, _: Array, components: int) -> Scores:
    """The share of the variance that the projection explains."""
    expect(projected.shape == (x.shape[0], components), f"{components} components a row")
    basis = np.linalg.qr(projected - projected.mean(0))[0]  # centred, so the rows' mean drops out
    return {"variance": (((x.T @ basis) ** 2).sum() / scatter(x), 1e-4)}


def recall(x: Matrix, found: Array, k: int) -> float:
    """The share of distinct found neighbours that are no farther than the true k-th one."""
    expect(found.shape == (x.shape[0], k), f"{k} neighbours a row")
    rows = sample(x, 2000)
    limits = nearest(x, rows, k)[0][:, -1] * (1 + 1e-5)
    near = ((dense(x[np.setdiff1d(found[r], r).astype(int)]), dense(x[r])) for r in rows)
    hits = [
        (np.linalg.norm(others - row, axis=1) <= limit).sum()
        for (others, row), limit in zip(near, limits, strict=True)
    ]
    return np.mean(hits) / k


def knn(x: Matrix, found: Array, _: Array, neighbors: int, **__: object) -> Scores:
    return {"recall": (recall(x, found, neighbors), 2e-4)}


def ann(x: Array, found: Array, _: Array, neighbors: int, **__: object) -> Scores:
    return {"recall": (recall(x, found, neighbors), 0.005)}


def layout(x: Array, y: Array) -> tuple[float, float]:
    """Local and global faithfulness: 15-neighbour overlap, and rank correlation of distances."""
    expect(y.shape == (len(x), 2) and np.isfinite(y).all(), "two finite coordinates a row")
    rows, few = sample(x, 5000), sample(x, 1000)
    shared = [
        len(np.intersect1d(a, b))
        for a, b in zip(nearest(x, rows, 15)[1], nearest(y, rows, 15)[1], strict=True)
    ]
    return np.mean(shared) / 15, spearmanr(pdist(x[few]), pdist(y[few])).statistic


def divergence(x: Array, y: Array, perplexity: float = 30) -> float:
    """The mean over sampled rows of KL(p_j|i || n q_ij), with exact neighbours and exact kernel sums."""
    rows = sample(x, 3000)
    distances, indices = nearest(x, rows, int(3 * perplexity))
    squared = distances**2 - distances[:, :1] ** 2
    low, high = np.full((len(rows), 1), -40.0), np.full((len(rows), 1), 40.0)
    for _ in range(60):
        middle = (low + high) / 2
        log_p = -np.exp(middle) * squared
        log_p -= logsumexp(log_p, axis=1, keepdims=True)
        wide = -(np.exp(log_p) * log_p).sum(1, keepdims=True) > np.log(perplexity)
        low, high = np.where(wide, middle, low), np.where(wide, high, middle)
    mass = np.mean([(1 / (1 + cdist(y[[r]], y, "sqeuclidean"))).sum() - 1 for r in rows])
    log_q = -np.log1p(((y[indices] - y[rows, None]) ** 2).sum(2)) - np.log(mass)
    return (np.exp(log_p) * (log_p - log_q)).sum(1).mean()


def tsne(x: Array, y: Array, _: Array) -> Scores:
    local, whole = layout(x, y)
    kl = divergence(x, y)
    return {"local": (local, 0.01), "global": (whole, 0.06), "-kl": (-kl, 0.03 * kl)}


def umap(x: Array, y: Array, _: Array, **__: object) -> Scores:
    local, whole = layout(x, y)
    return {"local": (local, 0.05 * local), "global": (whole, 0.08)}


def groups(x: Matrix, labels: Array, clusters: int) -> list[Matrix]:
    expect(len(np.unique(labels)) <= clusters, f"at most {clusters} clusters")
    return [x[labels.ravel() == label] for label in np.unique(labels)]


def kmeans(x: Matrix, labels: Array, _: Array, clusters: int, **__: object) -> Scores:
    inertia = sum(scatter(group) for group in groups(x, labels, clusters)) / x.shape[0]
    return {"-inertia": (-inertia, 0.01 * inertia)}


def gmm(x: Array, labels: Array, _: Array, clusters: int, covariance: str, **__: object) -> Scores:
    """The mean log-likelihood of the mixture that the labels imply."""
    rows, terms = x[sample(x, 20_000)], []
    for group in groups(x, labels, clusters):
        spread = np.cov(group.T, bias=True) + 1e-6 * np.eye(x.shape[1])
        spread = np.diag(np.diag(spread)) if covariance == "diag" else spread
        terms.append(np.log(len(group) / len(x)) + multivariate_normal(group.mean(0), spread).logpdf(rows))
    return {"log-likelihood": (logsumexp(terms, axis=0).mean(), 0.02 * x.shape[1])}


def linkage(x: Array, merges: Array, reference: Array, **_: object) -> Scores:
    """The share of merge heights within 0.1% of the reference's, and the agreement of a cut into 100."""
    heights = np.isclose(np.sort(merges[:, 2]), np.sort(reference[:, 2]), rtol=1e-3, atol=1e-6).mean()
    cuts = [fcluster(np.ascontiguousarray(tree), 100, "maxclust") for tree in (merges, reference)]
    return {"heights": (heights, 0.001), "cut": (adjusted_rand_score(*cuts), 0.05)}


def dbscan(x: Array, labels: Array, reference: Array, **_: object) -> Scores:
    labels, reference = labels.ravel(), reference.ravel()
    return {
        "ari": (adjusted_rand_score(reference, labels), 0.01),
        "noise": (((labels < 0) == (reference < 0)).mean(), 0.001),
    }


def hdbscan(x: Array, labels: Array, reference: Array, **_: object) -> Scores:
    return {"ari": (adjusted_rand_score(reference.ravel(), labels.ravel()), 0.03)}


def leiden(graph: sparse.csr_matrix, labels: Array, _: Array, **__: object) -> Scores:
    """Modularity, and whether every community is connected."""
    expect(labels.size == graph.shape[0], "a label a row")
    labels, edges = np.unique(labels.ravel(), return_inverse=True)[1], graph.tocoo()
    inside, total = labels[edges.row] == labels[edges.col], edges.sum()
    modularity = (
        edges.data[inside].sum() / total - np.square(np.bincount(labels[edges.row], edges.data) / total).sum()
    )
    pieces = connected_components(
        sparse.coo_matrix((edges.data[inside], (edges.row[inside], edges.col[inside])), graph.shape)
    )[0]
    return {"modularity": (modularity, 0.002), "connected": ((labels.max() + 1) / pieces, 0)}
