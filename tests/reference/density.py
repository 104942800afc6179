"""DBSCAN, HDBSCAN and OPTICS from scikit-learn, and what it lacks from the hdbscan package."""

from typing import Any

import hdbscan
import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import DBSCAN, HDBSCAN, OPTICS

from store import short, store

rng = np.random.default_rng(3)
blobs = [((0, 0), 0.3, 40), ((1.8, 0), 0.3, 30), ((6, 6), 1.0, 50), ((-4, 5), 0.5, 25), ((0, 2), 5.0, 15)]
rows = short(rng.permutation(np.vstack([rng.normal(at, spread, (n, 2)) for at, spread, n in blobs])))
weights = rng.integers(0, 9, len(rows)) / 4
values: dict[str, ArrayLike] = {"rows": rows, "weights": weights}

for name, weight in [("dbscan", None), ("weighted", weights)]:
    fit = DBSCAN(eps=0.6).fit(rows, sample_weight=weight)
    values |= {name: fit.labels_, f"{name}_cores": fit.core_sample_indices_}

# At two samples no mutual reachability distances tie, so the order in which edges are taken does not matter.
selections: dict[str, dict[str, Any]] = {
    "hdbscan": {},
    "leaf": {"cluster_selection_method": "leaf"},
    "capped": {"max_cluster_size": 40},
    "single": {"min_cluster_size": 100, "allow_single_cluster": True},
}
for name, options in selections.items():
    fit = HDBSCAN(**{"min_cluster_size": 8, "min_samples": 2, "copy": True} | options).fit(rows)
    values |= {name: fit.labels_, f"{name}_strengths": fit.probabilities_.round(10)}
# This package does not count a row among its own samples.
fit = hdbscan.HDBSCAN(8, min_samples=1, approx_min_span_tree=False).fit(rows)
values["outlier_scores"] = fit.outlier_scores_.round(10)
# scikit-learn's selection epsilon raises a TypeError under this NumPy.
fit.set_params(cluster_selection_method="leaf", cluster_selection_epsilon=1.0).fit(rows)
values |= {"epsilon": fit.labels_, "epsilon_strengths": fit.probabilities_.round(10)}

orders: dict[str, dict[str, Any]] = {
    "optics": {},
    "uncorrected": {"min_samples": 3, "predecessor_correction": False, "min_cluster_size": 6},
    "bounded": {"max_eps": 1.0, "xi": 0.1},
}
for name, options in orders.items():
    fit = OPTICS(**options).fit(rows)
    values |= {
        name: fit.labels_,
        f"{name}_ordering": fit.ordering_,
        f"{name}_predecessors": fit.predecessor_,
        f"{name}_reachability": np.nan_to_num(fit.reachability_, posinf=-1).round(10),
        f"{name}_hierarchy": fit.cluster_hierarchy_,
    }
values["cut"] = OPTICS(cluster_method="dbscan", eps=0.6).fit(rows).labels_
store("density", **values)
