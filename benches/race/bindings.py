"""Time the Python package: each race case beside the library, and small calls beside scikit-learn."""

import argparse
import subprocess
import sys
import warnings
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from timeit import Timer
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.utils import all_estimators

import datasets
import skerry
from beyond import least_time, stopwatch, time_skerry
from cases import CASES, Case
from race import run_skerry

NAMES = {"restarts": "n_init", "covariance": "covariance_type"}
MAPS_AND_DENSITY = {"tsne": "TSNE", "umap": "UMAP", "dbscan": "DBSCAN", "hdbscan": "HDBSCAN"}
# Options under which both sides do the same work.
SMALL: dict[str, dict[str, Any]] = {
    "PCA": {},
    "TruncatedSVD": {},
    "KMeans": {"n_clusters": 3},
    "GaussianMixture": {"n_components": 3},
    "AgglomerativeClustering": {},
    "Birch": {},
    "DBSCAN": {},
    "HDBSCAN": {},
    "OPTICS": {},
    "SpectralClustering": {"n_clusters": 3, "affinity": "nearest_neighbors"},
    "TSNE": {"max_iter": 500},
    "NearestNeighbors": {},
    "KNeighborsTransformer": {},
}


def call_of(case: Case) -> Callable[[Any], object]:
    options = {NAMES.get(name, name): value for name, value in case.options.items()}
    if case.job == "pca":
        return skerry.PCA(options["components"]).fit_transform
    if case.job in ("knn", "ann"):
        search = skerry.NearestNeighbors(
            n_neighbors=options["neighbors"], recall=0.99 if case.job == "ann" else None
        )
        return lambda x: search.fit(x).kneighbors()
    if case.job in ("kmeans", "gmm"):
        return (skerry.KMeans if case.job == "kmeans" else skerry.GaussianMixture)(
            options.pop("clusters"), **options
        ).fit
    if case.job == "linkage":
        return partial(skerry.linkage, **options)
    if case.job == "leiden":
        return skerry.Leiden(affinity="precomputed").fit
    return getattr(skerry, MAPS_AND_DENSITY[case.job])(**options).fit


def race(name: str, library: str, command: str) -> None:
    case = CASES[name]
    x = datasets.read(datasets.path(case.data))
    # The stopwatch has neither sparse rows nor these two options.
    if isinstance(x, np.ndarray) and not {"diag", "complete"} & set(case.options.values()):
        rival, theirs = "library", time_skerry(library, case, x, x[:0], cosine=False)["fit"]
    else:
        rival, theirs = "command", run_skerry(case, command)[0]
    ours = least_time(partial(call_of(case), x))
    print(
        f"{name:20}{rival} {1e3 * theirs:9.1f} ms  Python {1e3 * ours:9.1f} ms {theirs / ours:5.0%}",
        flush=True,
    )


def small(name: str) -> None:
    x, ours = load_iris().data, getattr(skerry, name)(**SMALL[name])
    theirs = dict(all_estimators())[name](**SMALL[name])
    calls = {"fit": [partial(clone(each).fit, x) for each in (ours, theirs)]}
    for method in [each for each in ("predict", "kneighbors", "transform") if hasattr(theirs, each)][:1]:
        calls[method] = [partial(getattr(each.fit(x), method), x[:1]) for each in (ours, theirs)]
    for method, pair in calls.items():
        first, second = (seconds / count for count, seconds in (Timer(call).autorange() for call in pair))
        print(
            f"{name + '.' + method:36}{1e6 * first:9.1f} us beside {1e6 * second:9.1f} {second / first:6.1f}x"
        )


def importing() -> None:
    program = "import sklearn, time; t = time.time(); from skerry import *; print(time.time() - t)"
    seconds = min(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(5))
    print(f"importing every estimator after scikit-learn: {1e3 * seconds:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "patterns", nargs="*", default=["*"], help="cases, 'small-KMeans' and so on, or 'import'"
    )
    parser.add_argument("--binary", default="target/release/skerry", help="the release build of skerry")
    parser.add_argument("--stopwatch", help="a build of benches/stopwatch; by default one is made")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    runs: dict[str, Callable[[], None]] = {f"small-{name}": partial(small, name) for name in SMALL}
    for name in [*CASES, *runs, "import"]:
        if not any(fnmatch(name, pattern) for pattern in args.patterns):
            continue
        if name in CASES:
            race(name, args.stopwatch or stopwatch(), args.binary)
        else:
            runs.get(name, importing)()


if __name__ == "__main__":
    main()
