"""Time the library beside its peers on what the race leaves out: other shapes, floats, metrics and calls.

Both sides time their own computation, so that starting a process does not hide what small inputs cost.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import cache, partial
from pathlib import Path

import numpy as np

import datasets
from cases import EXACT, FIXED, Case
from race import time_crate

Array = np.ndarray


def beside(job: str, peers: str, **options: object) -> Case:
    return Case(job, data="", target=1, reference="", peers=peers, options=options)


# A job, the rows that it gets unless a setting says otherwise, and every peer that is the fastest somewhere.
JOBS = {
    "pca": (50_000, beside("pca", "sklearnex sklearn", components=5)),
    "knn": (20_000, beside("knn", "quitefastmst pykdtree sklearnex faiss", **EXACT)),
    "ann": (30_000, beside("ann", "rinnd pynndescent", neighbors=15)),
    "tsne": (4_000, beside("tsne", "rs:manifolds-crate")),
    "umap": (8_000, beside("umap", "rs:manifolds-crate")),
    "kmeans": (50_000, beside("kmeans", "faiss sklearnex", clusters=16, **FIXED)),
    "gmm": (5_000, beside("gmm", "sklearn", clusters=4, covariance="full", **FIXED)),
    "ward": (5_000, beside("linkage", "rs:kodama fastcluster", method="ward")),
    "average": (5_000, beside("linkage", "rs:kodama fastcluster", method="average")),
    "single": (5_000, beside("linkage", "rs:kodama quitefastmst", method="single")),
    "dbscan": (15_000, beside("dbscan", "wang-dbscan sklearnex", min_samples=10)),
    "hdbscan": (6_000, beside("hdbscan", "quitefastmst", min_cluster_size=15, min_samples=10)),
}
# Peers that refuse wide rows, or whose trees prune nothing there.
NARROW_ONLY = {("knn", "quitefastmst"), ("knn", "pykdtree"), ("dbscan", "wang-dbscan")}
NARROW = 20


@dataclass(frozen=True)
class Setting:
    data: str
    change: Callable[[Array], Array] = np.asarray
    rows: int | None = None
    cosine: bool = False
    one_thread: bool = False


def widen(x: Array) -> Array:
    return x.astype(np.float64)


SETTINGS = {
    "100-rows": Setting("customers", rows=100),
    "1000-rows": Setting("customers", rows=1000),
    "20-columns": Setting("fashion50", lambda x: x[:, :20]),
    "300-columns": Setting("fashion", lambda x: x[:, 240:540]),
    "duplicates": Setting("customers", lambda x: np.round(x) + 0),
    "cosine": Setting("fashion50", cosine=True),
    "f64-7d": Setting("customers", widen),
    "f64-50d": Setting("fashion50", widen),
    "one-thread": Setting("fashion50", one_thread=True),
}
MODEL_SETTINGS = {"7d": Setting("customers"), "50d": Setting("fashion50")}
NEW_ROWS = {"tsne": 1000, "umap": 1000, "hdbscan": 1000}
# Queries against an index of sentence embeddings, with the peers tuned to a recall.
QUERY_SETTINGS = {"384d": Setting("sentences")}
INDEXED, QUERIES, RECALL = 48_000, 2_000, 0.99


def rows_of(setting: Setting, rows: slice) -> Array:
    """From the end of the data, which the race's smaller cases never see."""
    whole = np.load(datasets.path(setting.data), mmap_mode="r")
    return np.ascontiguousarray(setting.change(whole[::-1][rows]))


def unit(x: Array) -> Array:
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def with_radius(case: Case, x: Array) -> Case:
    """DBSCAN gets a radius at which about half of the rows are core."""
    if case.job != "dbscan":
        return case
    reach = [np.sort(np.linalg.norm(x - row, axis=1))[10] for row in x[:100]]
    return replace(case, options=case.options | {"eps": max(float(np.median(reach)), 1e-3)})


def least_time(run: Callable[[], object]) -> float:
    """The fastest of the runs that fit in a third of a second."""
    times: list[float] = []
    while sum(times) < 0.3:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


@cache
def stopwatch() -> str:
    """Builds benches/stopwatch, and gives its path."""
    command = "cargo build --quiet --release -p skerry-benches --bench stopwatch --message-format json"
    output = subprocess.check_output(command.split(), cwd=Path(__file__).parent, text=True)
    return next(filter(None, (json.loads(line).get("executable") for line in output.splitlines())))


def time_skerry(binary: str, case: Case, x: Array, new: Array, cosine: bool) -> dict[str, float]:
    options = case.options | dict(rows=len(x), columns=x.shape[1], float=x.dtype, cosine=cosine)
    if cosine and "eps" in options:
        options["eps"] = case.options["eps"] ** 2 / 2
    command = [binary, case.job, *(f"{key}={str(value).lower()}" for key, value in options.items())]
    lines = subprocess.check_output(command, input=x.tobytes() + new.tobytes()).decode().splitlines()
    return {call: float(seconds) for call, seconds in map(str.split, lines)}


def time_peer(case: Case, name: str, x: Array, cosine: bool) -> float:
    """Under cosine a peer gets unit rows and Euclidean distance, which is its fastest way."""
    from peers import PEERS

    rows = unit(x) if cosine else x
    if name.startswith("rs:"):
        with tempfile.TemporaryDirectory() as folder:
            np.save(file := Path(folder) / "rows.npy", rows.astype(np.float32))
            return time_crate(case, name.removeprefix("rs:"), file, least_time)[0]
    if name == "rinnd":  # It takes only float32, as the peers from crates.io do here.
        x = rows = x.astype(np.float32)
    run = partial(PEERS[case.job][name], **case.options)
    run(rows[:2000])
    return least_time(lambda: run(unit(x) if cosine else x))


def line(name: str, ours: float, peers: dict[str, float]) -> bool:
    """Prints one comparison, and says whether Skerry is ahead."""
    rival = min(peers, key=peers.__getitem__, default=None)
    beside = f"{1e3 * peers[rival]:11.3f} ms {peers[rival] / ours:8.2f}x  {rival}" if rival else ""
    print(f"{name:24}{1e3 * ours:11.4f} ms{beside}", flush=True)
    return rival is None or ours <= peers[rival]


def compare_fit(binary: str, job: str, name: str, alone: bool) -> bool:
    (rows, case), setting = JOBS[job], SETTINGS[name]
    x = rows_of(setting, slice(setting.rows or rows))
    case = with_radius(case, unit(x) if setting.cosine else x)
    peers = [p for p in case.peers.split() if x.shape[1] <= NARROW or (case.job, p) not in NARROW_ONLY]
    ours = time_skerry(binary, case, x, x[:0], setting.cosine)["fit"]
    return line(f"{job}-{name}", ours, {p: time_peer(case, p, x, setting.cosine) for p in peers if not alone})


def compare_models(binary: str, job: str, name: str, alone: bool) -> bool:
    from models import MODELS, calls

    (rows, case), setting = JOBS[job], MODEL_SETTINGS[name]
    x, new = rows_of(setting, slice(rows)), rows_of(setting, slice(rows, rows + NEW_ROWS.get(job, 10_000)))
    case = with_radius(case, x)
    ours = time_skerry(binary, case, x, new, cosine=False)
    peers: dict[str, dict[str, float]] = {call: {} for call in ours if call != "fit"}
    for peer, fit in ({} if alone else MODELS[job]).items():
        for call, run in calls(fit(x, **case.options), new).items():
            run()
            peers[call][peer] = least_time(run)
    return all([line(f"{job}-{name}-{call}", ours[call], times) for call, times in peers.items()])


def recall_of(x: Array, new: Array, k: int) -> Callable[[Array], float]:
    """Gives the share of found rows that are no farther from their query than its true k-th neighbour."""
    from sklearn.neighbors import NearestNeighbors

    x, new = widen(x), widen(new)
    limits = NearestNeighbors(n_neighbors=k).fit(x).kneighbors(new)[0][:, -1:] * (1 + 1e-5) + 1e-6

    def recall(found: Array) -> float:
        near = np.linalg.norm(x[found] - new[:, None], axis=2) <= limits
        return float(np.mean(near & (found >= 0)))  # faiss pads with -1

    return recall


def time_index(peer: str, x: Array, new: Array, k: int, recall: Callable[[Array], float]) -> dict[str, float]:
    """Times a peer at the least effort that reaches RECALL. One that never does gets no times."""
    from models import INDEXES, calls, least_effort

    build, knob = INDEXES[peer]
    search = build(x, k)
    effort = least_effort(lambda effort: recall(search(new, effort)) >= RECALL, len(x) if knob else 1)
    if effort is None:
        print(f"  {peer} does not reach a recall of {RECALL}", flush=True)
        return {}
    reached = recall(search(new, effort))
    timed = calls((None, lambda rows: search(rows, effort)), new)
    times = {call: least_time(run) for call, run in timed.items()}
    tuned = f"{peer} {knob}={effort}" if knob else peer
    shown = "".join(f"  {call} {1e3 * seconds:.3f} ms" for call, seconds in times.items())
    print(f"  {tuned:22}recall {reached:.4f}{shown}", flush=True)
    return times


def compare_queries(binary: str, job: str, name: str, alone: bool) -> bool:
    """Skerry's index is exact up to 100 neighbours, so only the peers' recall is measured."""
    from models import INDEXES

    case, setting = JOBS[job][1], QUERY_SETTINGS[name]
    x, new = rows_of(setting, slice(INDEXED)), rows_of(setting, slice(INDEXED, INDEXED + QUERIES))
    ours, k = time_skerry(binary, case, x, new, cosine=False), case.options["neighbors"]
    peers: dict[str, dict[str, float]] = {"one": {}, "batch": {}}
    if not alone:
        recall = recall_of(x, new, k)
        for peer in INDEXES:
            for call, seconds in time_index(peer, x, new, k, recall).items():
                peers[call][peer] = seconds
    return all([line(f"{job}-{name}-{call}", ours[call], times) for call, times in peers.items()])


def comparisons() -> Iterator[tuple[str, str, Setting]]:
    for job in JOBS:
        for name, setting in SETTINGS.items():
            if not (setting.cosine and job in ("pca", "gmm", "ward")):
                yield job, name, setting
        if job not in ("average", "single"):
            yield from ((job, name, setting) for name, setting in MODEL_SETTINGS.items())
    yield from (("ann", name, setting) for name, setting in QUERY_SETTINGS.items())


def run_all(binary: str, chosen: list[tuple[str, str]], alone: bool) -> list[str]:
    """In a fresh process, because libraries count the cores when they are imported."""
    warnings.simplefilter("ignore")
    behind = []
    for job, name in chosen:
        compare = (
            compare_fit if name in SETTINGS else compare_models if name in MODEL_SETTINGS else compare_queries
        )
        if not compare(binary, job, name, alone):
            behind.append(f"{job}-{name}")
    return behind


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "patterns", nargs="*", default=["*"], help="what to run, such as 'knn-*' or '*-cosine'"
    )
    parser.add_argument("--alone", action="store_true", help="time Skerry only")
    parser.add_argument("--binary", help="a build of benches/stopwatch; by default one is made")
    args = parser.parse_args()
    chosen = [c for c in comparisons() if any(fnmatch(f"{c[0]}-{c[1]}", p) for p in args.patterns)]
    if not chosen:
        parser.error("nothing matches")
    behind, cores = [], os.sched_getaffinity(0)
    for one_thread, of_models in (False, False), (True, False), (False, True):
        os.sched_setaffinity(0, {min(cores)} if one_thread else cores)
        if of_models:
            # Whether glibc keeps a freed buffer depends on what ran before, and fresh pages are slow.
            os.environ.update(MALLOC_MMAP_THRESHOLD_=str(1 << 25), MALLOC_TRIM_THRESHOLD_=str(1 << 30))
        group = [
            (job, name)
            for job, name, setting in chosen
            if (setting.one_thread, name not in SETTINGS) == (one_thread, of_models)
        ]
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            behind += process.submit(run_all, args.binary or stopwatch(), group, args.alone).result()
    print(f"{len(behind)} behind", *behind)
    return 1 if behind else 0


if __name__ == "__main__":
    sys.exit(main())
