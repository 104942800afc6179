"""scikit-learn's conventions for options, as the native module takes them."""

import sys
import time
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None


def seed(random_state: Seed) -> int:
    """A generator is drawn from. `None` is 0, so that runs repeat."""
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(8), "little")
    return 0 if random_state is None else random_state


def progress(name: str) -> Callable[[str, int, int], None]:
    """Prints a line for each stage, and another for each second that it lasts."""
    shown: dict[str, float] = {}

    def show(stage: str, done: int, total: int) -> None:
        if time.monotonic() >= shown.get(stage, -np.inf) + 1:
            shown[stage] = time.monotonic()
            print(f"[{name}] {stage}: {done} of {total}", file=sys.stderr, flush=True)

    return show
