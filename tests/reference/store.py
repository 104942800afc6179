"""Writes the values that the tests compare with. Each script beside this one makes one file."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike


def store(name: str, **values: ArrayLike) -> None:
    """Writes `<name>.json`, with one line for each value."""
    lines = [
        f'"{key}": {json.dumps(np.asarray(value).tolist(), separators=(",", ":"))}'
        for key, value in values.items()
    ]
    Path(__file__).with_name(f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def short(x: ArrayLike) -> np.ndarray:
    """Rounds to multiples of 1/256, which print briefly and are the same in both floats."""
    return np.round(np.asarray(x, dtype=np.float64) * 256) / 256
