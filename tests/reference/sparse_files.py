"""One matrix of counts, as SciPy saves it in each of its layouts, for the tests of the command."""

from pathlib import Path

import numpy as np
from scipy import sparse

folder = Path(__file__).with_name("sparse")
folder.mkdir(exist_ok=True)
counts = np.array([[3, 0, 1, 0, 0], [0, 0, 0, 7, 2], [4, 0, 0, 0, 0], [0, 0, 1, 5, 3]])
sparse.save_npz(folder / "csr.npz", sparse.csr_array(counts.astype(np.float64)))
sparse.save_npz(folder / "csc.npz", sparse.csc_matrix(counts), compressed=False)
# One entry for each count, in no order.
rows, columns = (np.repeat(axis, counts[counts > 0]) for axis in counts.nonzero())
order = np.random.default_rng(0).permutation(len(rows))
sparse.save_npz(folder / "coo.npz", sparse.coo_array((np.ones(len(rows)), (rows[order], columns[order]))))
sparse.save_npz(folder / "dia.npz", sparse.dia_array(counts))
