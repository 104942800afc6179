"""Times PCA, neighbours, Leiden and UMAP of 100,000 and 1,000,000 rows of counts: race scale SKERRY

Each row has 100 of 20,000 columns. It is drawn from one of 30 uneven groups, which favours a tenth of them.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

COLUMNS, STORED, GROUPS = 20_000, 100, 30
BAND = COLUMNS // STORED


def counts(rows: int) -> tuple[sparse.csr_array, np.ndarray]:
    """The rows and their groups. A row has one value in each band of columns, so that none repeats."""
    rng = np.random.default_rng(0)
    favoured = rng.integers(BAND, size=(GROUPS, STORED), dtype=np.int32)
    groups = rng.choice(GROUPS, rows, p=rng.dirichlet(np.full(GROUPS, 5.0)))
    reach = np.where(rng.random((rows, STORED), np.float32) < 0.5, np.int32(BAND // 10), np.int32(BAND))
    columns = (favoured[groups] + rng.integers(reach, dtype=np.int32)) % BAND
    columns += BAND * np.arange(STORED, dtype=np.int32)
    values = rng.integers(1, 6, rows * STORED, np.int8).astype(np.float32)
    offsets = STORED * np.arange(rows + 1, dtype=np.int32)
    return sparse.csr_array((values, columns.ravel(), offsets), (rows, COLUMNS)), groups


def main(skerry: str) -> None:
    for rows in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            path, result = Path(folder) / "counts.npz", Path(folder) / "groups.csv"
            matrix, groups = counts(rows)
            sparse.save_npz(path, matrix, compressed=False)
            del matrix
            command = [skerry, "leiden", str(path), "--pca", "50", "--map", "--quiet", "-o", str(result)]
            timed = subprocess.run(["time", "-f", "%e %M", *command], check=True, stderr=subprocess.PIPE)
            seconds, kibibytes = map(float, timed.stderr.split())
            found = np.loadtxt(result, delimiter=",", skiprows=1, usecols=0)
            print(
                f"{rows:,} rows: {seconds} s, {kibibytes * 1024 / path.stat().st_size:.2f} times the input's"
                f" memory, adjusted Rand index {adjusted_rand_score(groups, found):.3f}"
            )


if __name__ == "__main__":
    main(sys.argv[1])
