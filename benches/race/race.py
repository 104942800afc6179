"""Race Skerry's command line against its peers on the same rows, and score every result."""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import warnings
import zlib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import TypeVar

import numpy as np

import datasets
from cases import CASES, Case

T = TypeVar("T")
Entry = tuple[float, np.ndarray]  # seconds, result


def best_time(run: Callable[[], T]) -> tuple[float, T]:
    """The fastest of up to five runs.

    A slow job runs twice, in case the first run compiled something; a very slow one once.
    """
    times: list[float] = []
    while len(times) < 5 and sum(times) < (30 if len(times) < 2 else 5):
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return min(times), result


def time_peer(case: Case, name: str, rows: Path) -> Entry:
    """Imports and JIT compilation are not counted."""
    from peers import PEERS

    warnings.simplefilter("ignore")
    run, x = PEERS[case.job][name], datasets.read(rows)
    few = 5000 if case.job in ("umap", "ann", "kmeans", "gmm") else 500
    run(x[:few, :few] if case.job == "leiden" else x[:few], **case.options)
    seconds, result = best_time(lambda: run(x, **case.options))
    return seconds, np.asarray(result)


def time_crate(case: Case, name: str, rows: Path, repeat: Callable[[Callable[[], object]], object]) -> Entry:
    """A peer from crates.io, built for this CPU. It times its own computation."""
    manifest, target = Path(__file__).parent / "rust-peers" / "Cargo.toml", datasets.HOME / "target"
    subprocess.run(
        [
            "cargo",
            "build",
            "--quiet",
            "--release",
            "--locked",
            "--manifest-path",
            manifest,
            "--target-dir",
            target,
        ],
        env=os.environ | {"RUSTFLAGS": "-C target-cpu=native"},
        check=True,
    )
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "result.npy"
        times: list[float] = []
        command: list[str | Path] = [target / "release" / "rust-peers", case.job, name, rows, output]
        command += [f"{option}={value}" for option, value in case.options.items()]
        repeat(lambda: times.append(float(subprocess.check_output(command).split()[-1])))
        return min(times), np.load(output)


def round_trip(rows: Path, output: Path, result: np.ndarray) -> None:
    datasets.read(rows)
    np.save(output, result)


def run_peer(case: Case, name: str) -> Entry:
    """The peer's computation, in a process of its own, plus NumPy's time to read and write the files."""
    rows = datasets.path(case.data)
    if name.startswith("rs:"):
        seconds, result = time_crate(case, name.removeprefix("rs:"), rows, best_time)
    else:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            seconds, result = process.submit(time_peer, case, name, rows).result()
    with tempfile.TemporaryDirectory() as folder:
        files, _ = best_time(lambda: round_trip(rows, Path(folder) / "result.npy", result))
    return seconds + files, result


def run_skerry(case: Case, binary: str) -> Entry:
    """The whole process is counted: start, reading the input, the work, writing the result."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "result.npy"
        command = [
            binary,
            "knn" if case.job == "ann" else case.job,
            str(datasets.path(case.data)),
            "--quiet",
            "-o",
            str(output),
        ]
        for option, value in case.options.items():
            command += ["--" + option.replace("_", "-")] + ([] if value is True else [str(value)])
        seconds, _ = best_time(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))
        return seconds, np.load(output)


def without_luck(case: Case) -> Case:
    """Where the start decides the optimum, quality is that of the best of five starts."""
    return replace(case, options=case.options | {"restarts": 5}) if "restarts" in case.options else case


def reference_result(name: str, case: Case) -> np.ndarray:
    """The reference's result is kept between runs. No time ever is."""
    key = zlib.crc32(repr((case.data, case.reference, case.options)).encode())
    file = datasets.HOME / "references" / f"{name}-{key}.npy"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        np.save(file, run_peer(case, case.reference)[1])
    return np.load(file)


def race(name: str, case: Case, binary: str | None, every_peer: bool) -> tuple[bool, str]:
    import scores

    x = datasets.read(datasets.path(case.data)).astype(np.float64)
    reference = reference_result(name, without_luck(case))

    def score(result: np.ndarray) -> scores.Scores:
        return getattr(scores, case.job)(x, result.astype(np.float64), reference, **case.options)

    def show(values: dict[str, float]) -> str:
        return "  ".join(f"{key} {value:.4f}" for key, value in values.items())

    def report(who: str, entry: Entry) -> bool:
        values = {key: value for key, (value, _) in score(entry[1]).items()}
        good = all(values[key] >= floor[key] for key in floor)
        print(
            f"  {who:22}{entry[0]:9.3f} s  {show(values)}{'' if good else '  (under the floor)'}", flush=True
        )
        return good

    floor = {key: value - slack for key, (value, slack) in score(reference).items()}
    print(f"\n{name}: {x.shape[0]} x {x.shape[1]} {case.options or ''}")
    print(f"  {'floor, from ' + case.reference:35}{show(floor)}", flush=True)
    times = {}
    for peer in case.peers.split()[: None if every_peer else 1]:
        entry = run_peer(case, peer)
        report(peer, entry)
        times[peer] = entry[0]
    rival = min(times, key=times.__getitem__)
    if binary is None:
        return True, f"{name}: {rival} {times[rival]:.3f} s"
    try:
        seconds, result = run_skerry(case, binary)
        if without_luck(case) != case:
            score(result)  # the timed run must have the right form too
            result = run_skerry(without_luck(case), binary)[1]
        good, ratio = report("skerry", (seconds, result)), times[rival] / seconds
    except (OSError, subprocess.CalledProcessError, ValueError) as error:
        return False, f"{name}: no result ({error})"
    verdict = f"{name}: {ratio:.2f}x {rival} (target {case.target}x){'' if good else ', QUALITY SHORT'}"
    return good and ratio >= case.target, verdict


def main(cases: dict[str, Case]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="cases: " + " ".join(cases))
    parser.add_argument("patterns", nargs="*", default=["*"], help="cases to run, such as 'tsne-*'")
    parser.add_argument("--binary", help="the release build of skerry; without it only the peers run")
    parser.add_argument("--every-peer", action="store_true", help="not only the fastest known one")
    args = parser.parse_args()
    chosen = [name for name in cases if any(fnmatch(name, pattern) for pattern in args.patterns)]
    if not chosen:
        parser.error("no case matches")
    outcomes = [race(name, cases[name], args.binary, args.every_peer) for name in chosen]
    print("", *(line for _, line in outcomes), sep="\n")
    short = [line for met, line in outcomes if not met]
    print(f"{len(short)} of {len(outcomes)} short" + "".join(f"; {line}" for line in short))
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main(CASES))
