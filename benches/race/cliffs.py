"""Hunts cliffs: times each command on neighbouring shapes of awkward rows, and prints every jump."""

import argparse
import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path

import numpy as np

Rows = Callable[[np.random.Generator, int, int], np.ndarray]

COLUMNS = (1, 2, 3, 4, 6, 8, 9, 12, 16, 17, 24, 32, 40)
# The columns at which ten times the rows are timed.
GROWN_COLUMNS = (1, 3, 8, 12, 40)
JUMP = 2
# Under this, a time is mostly the start of the process.
LEAST_SECONDS = 0.02

# Each command, with its n.
COMMANDS = {
    "pca --components 1": 50_000,
    "knn --exact": 10_000,
    "kmeans --clusters 20 --restarts 1 --max-iter 30": 20_000,
    "gmm --clusters 5 --covariance full --restarts 1 --max-iter 20": 10_000,
    "dbscan": 5_000,
    "hdbscan": 5_000,
    "optics": 2_500,
    "linkage --method single": 5_000,
    "linkage --method ward": 5_000,
    "linkage --method average": 2_000,
    "birch --clusters 10": 20_000,
    "spectral --clusters 4": 2_500,
    "tsne": 1_000,
    "umap": 2_000,
}


def blobs(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    centers = 5 * random.normal(size=(10, columns))
    return centers[random.integers(10, size=rows)] + random.normal(size=(rows, columns))


def unscaled(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """An income beside columns of ordinary size."""
    return np.c_[random.normal(5e4, 2e4, rows), blobs(random, rows, columns - 1)]


def tight(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """Half of the rows in a far cluster, a hundredth as wide."""
    x = random.normal(size=(rows, columns))
    return np.where(random.random((rows, 1)) < 0.5, x, 30 + x / 100)


def tied(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    return np.round(blobs(random, rows, columns) / 2)


def sparse(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    return random.exponential(size=(rows, columns)) * (random.random((rows, columns)) < 0.1)


def skewed(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    return random.lognormal(sigma=2, size=(rows, columns))


KINDS: tuple[Rows, ...] = (blobs, unscaled, tight, tied, sparse, skewed)


def cpu_seconds(binary: str, command: str, x: np.ndarray) -> float:
    """On one thread, so that other work on the machine matters little."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        rows, before = Path(folder) / "rows.npy", used()
        np.save(rows, x.astype(np.float32))
        words = [binary, *command.split(), str(rows), "--threads", "1", "--quiet", "-o", f"{folder}/out.npy"]
        subprocess.run(words, check=True)
        return max(used() - before, LEAST_SECONDS)


def jumps(binary: str, command: str, kind: Rows) -> Iterator[str]:
    """Times that grow over `JUMP` times as fast as the input does, or fall by that factor."""
    n = COMMANDS[command]

    def time(rows: int, columns: int) -> float:
        return cpu_seconds(binary, command, kind(np.random.default_rng(columns), rows, columns))

    times = {(n, columns): time(n, columns) for columns in COLUMNS}
    pairs = list(pairwise(times))
    for columns in GROWN_COLUMNS:
        times[10 * n, columns] = time(10 * n, columns)
        pairs.append(((n, columns), (10 * n, columns)))
    pairs += pairwise((10 * n, columns) for columns in GROWN_COLUMNS)
    for small, large in pairs:
        ratio, growth = times[large] / times[small], large[0] * large[1] / (small[0] * small[1])
        if ratio > JUMP * growth or ratio < 1 / JUMP:
            shapes = " to ".join(f"{r:,} x {c} ({times[r, c]:.2f} s)" for r, c in (small, large))
            yield f"{shapes}: {ratio:.1f}x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", required=True, help="the release binary")
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'knn*' or 'hdbscan on tight'")
    arguments = parser.parse_args()
    for command in COMMANDS:
        for kind in KINDS:
            name = f"{command} on {kind.__name__}"
            if any(fnmatch(name, pattern) for pattern in arguments.patterns):
                for jump in jumps(arguments.binary, command, kind):
                    print(f"{name}: {jump}", flush=True)


if __name__ == "__main__":
    main()
