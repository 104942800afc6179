"""Times reading a Parquet file of 1,000,000 x 20 floats, in Skerry and in pyarrow: read_parquet.py SKERRY

Skerry's time is its whole process, which a column that the table lacks stops right after the reading.
pyarrow's is `read_table` alone: once in a new process, and again there, with memory that it has already.
Run it on an idle machine.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

PYARROW = """
import sys, timeit, pyarrow.dataset, pyarrow.parquet as pq
print(*timeit.repeat(lambda: pq.read_table(sys.argv[1]), number=1, repeat=2))
"""


def one_round(skerry: str, path: Path) -> list[float]:
    start = time.perf_counter()
    done = subprocess.run([skerry, "pca", path, "--columns", "absent"], capture_output=True, text=True)
    ours = time.perf_counter() - start
    assert "the table has 20 columns" in done.stderr, done.stderr
    return [ours, *map(float, subprocess.check_output([sys.executable, "-c", PYARROW, path]).split())]


def main(skerry: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.parquet"
        columns = np.random.default_rng(0).normal(size=(20, 1_000_000))
        pq.write_table(pa.table({f"x{at}": column for at, column in enumerate(columns)}), path)
        rounds = 1000 * np.array([one_round(skerry, path) for _ in range(9)])
    for name, times in zip(["skerry", "pyarrow, first", "pyarrow, again"], rounds.T, strict=True):
        print(f"{name:15} best {times.min():4.0f} ms, median {np.median(times):4.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
