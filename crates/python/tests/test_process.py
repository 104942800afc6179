"""Threads, signals, forks and memory."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import skerry
from estimators import ALL, result

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc or Linux's limits")


def python(program):
    return subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=120, check=True
    ).stdout


def seconds_to_cancel(call):
    """The timer is a Python thread, so it can fire only if the call has let go of the global lock."""
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    # A shell starts its background jobs with the signal ignored.
    earlier, began = signal.signal(signal.SIGINT, signal.default_int_handler), time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, earlier)
    return time.monotonic() - began - 0.2


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_cancels_a_fit_within_a_second(n_jobs, X):
    tsne = skerry.TSNE(max_iter=10**6, n_jobs=n_jobs)
    assert seconds_to_cancel(lambda: tsne.fit(X)) < 1
    assert tsne.set_params(max_iter=5).fit(X).n_iter_ == 5


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_cancels_a_transform_within_a_second(n_jobs, X, rng):
    tsne, new = skerry.TSNE(max_iter=50, n_jobs=n_jobs).fit(X), rng.normal(size=(2_000_000, 5))
    assert seconds_to_cancel(lambda: tsne.transform(new)) < 1


@pytest.mark.parametrize("kind", ALL)
def test_any_number_of_threads_gives_the_same_bits(kind, X):
    assert_array_equal(result(kind(n_jobs=1), X), result(kind(n_jobs=3), X))


def test_calls_run_side_by_side(X):
    expected = [skerry.KMeans(5, random_state=seed).fit(X).inertia_ for seed in range(12)]
    with ThreadPoolExecutor(4) as threads:
        fits = threads.map(lambda seed: skerry.KMeans(5, random_state=seed, n_jobs=2).fit(X), range(12))
        assert [fit.inertia_ for fit in fits] == expected


@linux_only
def test_n_jobs_sets_the_threads():
    # Names would not do: a thread sets its own once it runs, which may be after the fit.
    program = """
import os, numpy, skerry
fits = [skerry.KMeans(n_jobs=n_jobs) for n_jobs in (1, 5)]
earlier = set(os.listdir("/proc/self/task"))
for kmeans in fits:
    kmeans.fit(numpy.random.rand(9000, 3))
    print(len(set(os.listdir("/proc/self/task")) - earlier))
"""
    assert python(program).split() == ["0", "5"]


def inertia(X):
    return skerry.KMeans(3, n_jobs=2).fit(X).inertia_


@linux_only
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_child_does_not_hang(X):
    expected = inertia(X)
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply_async(inertia, (X,)).get(timeout=30) == expected


@linux_only
def test_running_out_of_memory_is_an_exception():
    program = """
import resource, numpy, skerry
X = numpy.random.rand(200_000, 9)
index = skerry.NearestNeighbors(n_jobs=1).fit(X)
resource.setrlimit(resource.RLIMIT_DATA, (8 << 30, 8 << 30))
for call in lambda: skerry.linkage(X, "weighted", n_jobs=1), lambda: index.kneighbors(X, 100_000):
    try:
        call()
    except MemoryError as error:
        print(error)
"""
    matrix, lists = python(program).splitlines()
    assert matrix.startswith("no room for a matrix")
    assert lists.endswith("bytes of memory are needed and could not be had")


def test_verbose_shows_each_stage(X, capsys):
    skerry.TSNE(max_iter=20).fit(X)
    assert capsys.readouterr().err == ""
    skerry.TSNE(max_iter=20, verbose=1).fit(X)
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) >= 2 and all(line.startswith("[TSNE] ") and " of " in line for line in lines)


def test_a_generator_gives_a_new_seed_each_time(X):
    kmeans = skerry.KMeans(20, random_state=np.random.RandomState(0))
    assert kmeans.fit(X).inertia_ != kmeans.fit(X).inertia_


def test_the_command_does_not_wait_for_scikit_learn():
    assert (
        python("import sys, skerry.__main__; print('sklearn' in sys.modules, 'dask' in sys.modules)")
        == "False False\n"
    )
