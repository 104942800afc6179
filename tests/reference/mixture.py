"""scikit-learn's k-means and mixtures from given starts, and a sample on which its EM meets a plateau."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from store import short, store

warnings.simplefilter("ignore", ConvergenceWarning)
rng = np.random.default_rng(0)
COLUMNS = 5
rows = short(make_blobs([70, 50, 30], n_features=COLUMNS, cluster_std=[4, 5, 3], random_state=0)[0])
weights = short(rng.uniform(0.1, 3, len(rows)))
new_rows = short(rng.normal(0, 6, (6, COLUMNS)))
values: dict[str, ArrayLike] = {"rows": rows, "weights": weights, "new rows": new_rows}


def in_order(centers: np.ndarray) -> np.ndarray:
    """The clusters in Skerry's order, which is that of their coordinates."""
    return np.lexsort(centers.T[::-1])


far_start = np.vstack([rows[:3], np.full(COLUMNS, 100)])
for name, start, sample_weight in [
    ("plain", rows[:4], None),
    ("weighted", rows[:4], weights),
    ("empty", far_start, None),
]:
    kmeans = KMeans(4, init=start, n_init=1).fit(rows, sample_weight=sample_weight)
    order = in_order(kmeans.cluster_centers_)
    values |= {
        f"{name} start": start,
        f"{name} centers": kmeans.cluster_centers_[order],
        f"{name} labels": np.argsort(order)[kmeans.labels_],
        f"{name} inertia": kmeans.inertia_,
        f"{name} iterations": kmeans.n_iter_,
        f"{name} distances": kmeans.transform(new_rows)[:, order],
    }


def table(shares: np.ndarray, means: np.ndarray, covariances: np.ndarray, kind: str) -> np.ndarray:
    """A row of weight, mean and covariance for each component."""
    each = np.tile(covariances.ravel(), (3, 1)) if kind == "tied" else covariances.reshape(3, -1)
    return np.column_stack([shares, means, each])


units = {
    "full": np.tile(np.eye(COLUMNS), (3, 1, 1)),
    "tied": np.eye(COLUMNS),
    "diag": np.ones((3, COLUMNS)),
    "spherical": np.ones(3),
}
for kind, unit in units.items():
    shares = np.array([0.5, 0.25, 0.25])
    mixture = GaussianMixture(
        3, covariance_type=kind, tol=1e-4, weights_init=shares, means_init=rows[:3], precisions_init=unit / 16
    ).fit(rows)
    order = in_order(mixture.means_)
    values |= {
        f"{kind} start": table(shares, rows[:3], unit * 16, kind),
        f"{kind} parameters": table(mixture.weights_, mixture.means_, mixture.covariances_, kind)[order],
        f"{kind} labels": np.argsort(order)[mixture.predict(rows)],
        f"{kind} iterations": mixture.n_iter_,
        f"{kind} scores": [mixture.score(rows), mixture.bic(rows), mixture.aic(rows)],
        f"{kind} log-densities": mixture.score_samples(new_rows),
        f"{kind} probabilities": mixture.predict_proba(new_rows)[:, order],
    }

plateau = short(
    np.vstack(
        [
            rng.multivariate_normal([2, 4], [[5, 2], [2, 6]], 300),
            rng.multivariate_normal([0, 0], [[4, 2], [2, 3]], 100),
        ]
    )
)
values |= {
    "plateau": plateau,
    "plateau converged": GaussianMixture(2, tol=1e-12, max_iter=100_000, random_state=0)
    .fit(plateau)
    .score(plateau),
    "plateau under defaults": GaussianMixture(2, random_state=0).fit(plateau).score(plateau),
}
store("mixture", **values)
