"""The manual's examples run."""

import re
from pathlib import Path


def test_the_examples_run_one_after_another(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "python.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["labels"].max() >= 8 and names["sizes"].sum() == 200_000 and "segment" in names["frame"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["digits.skerry", "report.html"]
