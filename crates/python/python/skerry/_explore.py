"""The report of `skerry explore`, in a notebook."""

import html
import os
import subprocess
import sys
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse

from . import _options, _samples
from ._options import Seed
from ._samples import Table

#: A column that numbers a frame's rows. The command takes it for an identifier, and so skips no row as empty.
KEY = "frame_row_id"


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """What `explore` found. A notebook shows it as the report."""

    #: Each row's results: a frame of the kind that was given, or else a structured array. A name that the
    #: given frame has too starts with `new_`.
    rows: Table
    #: What was done and found, in a few lines.
    summary: str
    #: The report, as one page that needs no network.
    html: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report."""
        Path(path).write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        # Without a base, its links would lead to the notebook's own address.
        page = html.escape(self.html.replace("<head>", '<head><base href="about:srcdoc">', 1))
        style = "width:100%;height:80vh;border:0"
        return f'<iframe srcdoc="{page}" sandbox="allow-scripts allow-downloads" style="{style}"></iframe>'


def explore(
    frame: Table,
    *,
    n_clusters: int | None = None,
    color: str | None = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> Exploration:
    """Run `skerry explore` on a pandas or Polars frame, or on an array.

    `n_clusters` fixes the number of segments, and `color` names a column that the map must offer to be
    coloured by. `n_jobs` is a number of threads.
    """
    threads = max(1, (os.cpu_count() or 1) + 1 + n_jobs) if n_jobs and n_jobs < -1 else n_jobs
    threads, frame = (
        None if threads == -1 else threads,
        frame.to_frame() if hasattr(frame, "to_frame") else frame,
    )
    given = {"clusters": n_clusters, "color": color, "seed": _options.seed(random_state), "threads": threads}
    with TemporaryDirectory() as name:
        folder = Path(name)
        arguments = [*_write(frame, folder), "--output=report.html", "--rows=rows.csv"]
        arguments += [f"--{option}={value}" for option, value in given.items() if value is not None]
        # The command limits the memory of its whole process, so it gets one of its own.
        program = f"import sys; sys.path[:] = {[str(Path(path).absolute()) for path in sys.path]!r}\n"
        program += "from skerry.__main__ import main; main()"
        done = subprocess.run(
            [sys.executable, "-c", program, "explore", *arguments],
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode != 0:
            message = done.stderr.rpartition("error: ")[2].strip()
            raise (MemoryError if "memory" in message.partition(":")[0] else ValueError)(message)
        summary = done.stderr.removesuffix("Wrote report.html.\n").strip()
        return Exploration(
            _read(folder / "rows.csv", frame), summary, (folder / "report.html").read_text("utf-8")
        )


def _write(frame: Table, folder: Path) -> list[str]:
    """Writes the table, and gives the arguments that read it."""
    if hasattr(frame, "write_csv"):
        frame.with_row_index(KEY).select(*frame.columns, KEY).write_csv(folder / "frame.csv")
    elif hasattr(frame, "to_csv"):
        # A header of numbers could be read as a row.
        named = frame.rename(columns=lambda name: name if isinstance(name, str) else f"column {name}")
        named.assign(**{KEY: range(len(frame))}).to_csv(folder / "frame.csv", index=False)
        # Categories that are numbered would pass for measurements.
        numbered = [
            name
            for name, kind in named.dtypes.items()
            if kind == "category" and kind.categories.dtype.kind in "iuf"
        ]
        return ["frame.csv", f"--keep={KEY}", *(f"--drop={name}" for name in numbered)]
    elif sparse.issparse(frame):
        sparse.save_npz(folder / "array.npz", _samples.matrix(frame), compressed=False)
        return ["array.npz"]
    else:
        np.save(folder / "array.npy", _samples.matrix(frame))
        return ["array.npy"]
    return ["frame.csv", f"--keep={KEY}"]


def _read(path: Path, frame: Table) -> Table:
    def unused(name: str) -> str:
        return unused(f"new_{name}") if name in frame.columns else name

    if hasattr(frame, "write_csv"):
        import polars

        return polars.read_csv(path, infer_schema_length=None).drop(KEY).rename(unused)
    if hasattr(frame, "to_csv"):
        import pandas

        rows = pandas.read_csv(path, index_col=KEY).reindex(range(len(frame)))
        return rows.set_axis(frame.index).rename(columns=unused)
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")
