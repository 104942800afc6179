"""The hdbscan package's DBCV of two moons and a blob, with noise, labelled well and badly."""

import numpy as np
from hdbscan.validity import validity_index
from sklearn.datasets import make_moons

from store import store

random = np.random.default_rng(0)
moons, sides = make_moons(80, noise=0.05, random_state=0)
points = np.vstack([moons, random.normal([3, 1], 0.2, (25, 2)), random.uniform(-1, 3, (6, 2))])
rows = np.round(points * 4096) / 4096
good = np.concatenate([sides, [2] * 25, [-1] * 6])
bad = np.digitize(rows[:, 0], [0.5, 2.2])
store("dbcv", rows=rows, labels=[good, bad], scores=[validity_index(rows, each) for each in (good, bad)])
