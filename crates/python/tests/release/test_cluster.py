"""Rows that are larger than the memory of a cluster's workers, one of which is killed."""

import os
import signal
import threading
import time

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import skerry

WORKER_BYTES = 500_000_000
BLOCKS, BLOCK_ROWS, COLUMNS, GROUPS = 40, 100_000, 40, 8
pytestmark = pytest.mark.filterwarnings("ignore:GaussianMixture did not converge")


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """The same rows in this process's memory, and in a file for each block."""
    folder, rng = tmp_path_factory.mktemp("blocks"), np.random.default_rng(0)
    centers, whole = rng.normal(size=(GROUPS, COLUMNS)), np.empty((BLOCKS * BLOCK_ROWS, COLUMNS))
    for block in np.split(whole, BLOCKS):
        block[:] = centers[rng.integers(GROUPS, size=BLOCK_ROWS)] + rng.normal(size=block.shape)
    da.to_npy_stack(folder, da.from_array(whole, chunks=(BLOCK_ROWS, COLUMNS), name=False))
    assert whole.nbytes > 2 * WORKER_BYTES
    return whole, da.from_npy_stack(folder, mmap_mode=None)


@pytest.fixture(scope="module")
def client(rows):
    options = {"memory_limit": WORKER_BYTES, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


def estimator(name, whole):
    if name == "PCA":
        return skerry.PCA(5), "components_", "transform"
    if name == "KMeans":
        return skerry.KMeans(GROUPS, init=whole[:GROUPS], max_iter=4, tol=0), "cluster_centers_", "predict"
    start = {"weights_init": np.full(GROUPS, 1 / GROUPS), "precisions_init": np.ones((GROUPS, COLUMNS))}
    options = {"covariance_type": "diag", "means_init": whole[:GROUPS], "max_iter": 3, "tol": 0}
    return skerry.GaussianMixture(GROUPS, **options, **start), "means_", "predict"


def kill_a_worker_that_holds_sums(client, process, address):
    def holds_sums(dask_scheduler):
        return any(str(task.key).startswith("_sum") for task in dask_scheduler.workers[address].has_what)

    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        if client.run_on_scheduler(holds_sums):
            return os.kill(process, signal.SIGKILL)
        time.sleep(0.01)


@pytest.mark.parametrize("name", ["PCA", "KMeans", "GaussianMixture"])
def test_the_fit_is_that_of_one_machine(name, rows, client):
    (whole, blocks), (fit, attribute, method) = rows, estimator(name, rows[0])
    expected, answers = getattr(fit.fit(whole), attribute), getattr(fit, method)(whole[-BLOCK_ROWS:])

    client.wait_for_workers(2)
    undisturbed = getattr(fit.fit(blocks), attribute)
    assert_allclose(undisturbed, expected, atol=1e-9)
    assert_allclose(getattr(fit, method)(blocks)[-BLOCK_ROWS:].compute(), answers, atol=1e-8)

    address, process = next(iter(client.run(os.getpid).items()))
    killer = threading.Thread(target=kill_a_worker_that_holds_sums, args=(client, process, address))
    killer.start()
    disturbed = getattr(fit.fit(blocks), attribute)
    assert not killer.is_alive() and process not in client.run(os.getpid).values()
    assert_array_equal(disturbed, undisturbed)
