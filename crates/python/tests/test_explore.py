"""The report, and the command."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import skerry


def test_a_pandas_frame_gets_the_report_and_a_result_for_each_row(blobs, tmp_path):
    X, groups = blobs[0][:150], blobs[1][:150]
    frame = pd.DataFrame(X, index=range(1000, 850, -1)).assign(kind=np.array(["fir", "oak", "yew"])[groups])
    frame.iloc[7] = None
    found = skerry.explore(frame, n_clusters=3, color="kind")
    assert found.rows.index.equals(frame.index) and "kind" not in found.rows
    assert adjusted_rand_score(np.delete(found.rows["segment"], 7), np.delete(groups, 7)) == 1
    assert found._repr_html_().startswith('<iframe srcdoc="&lt;!') and "oak" in found.html
    assert repr(found) == found.summary and "150 rows" in found.summary
    found.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8").rstrip().endswith("</html>")


@pytest.mark.parametrize(("form", "kind"), [(pl.DataFrame, pl.DataFrame), (np.asarray, np.ndarray)])
def test_results_come_in_the_kind_of_table_that_was_given(form, kind, blobs):
    rows = skerry.explore(form(blobs[0][:100]), n_clusters=3).rows
    assert isinstance(rows, kind)
    assert adjusted_rand_score(rows["segment"], blobs[1][:100]) == 1


def test_a_refusal_is_an_exception(X):
    with pytest.raises(ValueError, match="height"):
        skerry.explore(pd.DataFrame(X), color="height")


def test_the_command_has_its_exit_status():
    def run(*arguments):
        return subprocess.run([sys.executable, "-m", "skerry", *arguments], capture_output=True, text=True)

    assert run("--version").stdout == f"skerry {skerry.__version__}\n"
    assert [run("kmeans", "absent.csv").returncode, run("frobnicate").returncode] == [1, 2]


def test_numbered_categories_are_not_computed_on_and_names_do_not_collide(blobs):
    frame = pd.DataFrame(blobs[0][:100]).assign(island=pd.Categorical([1, 2, 3, 400] * 25))
    found = skerry.explore(frame, n_clusters=3, n_jobs=-2)
    assert f"Used {frame.shape[1] - 1} columns" in found.html
    assert "new_island" in found.rows and "island" not in found.rows
