from typing import Any, final

import numpy as np

from ._samples import Samples

__version__: str

@final
class Model:
    """A model of any kind. It never changes, and pickles as its saved bytes."""

    def __new__(cls, bytes: bytes) -> Model: ...
    @property
    def parts(self) -> dict[str, Any]:
        """Its numbers, by name."""

    def apply(self, method: str, samples: Samples, options: dict[str, Any]) -> dict[str, Any]:
        """What it says of new rows; or, for the method "sum", one iteration's sums of them."""

    def sample(self, count: int, seed: int) -> dict[str, Any]:
        """Rows drawn from a Gaussian mixture."""

    def merged(self, other: Model) -> Model:
        """The sums of two blocks of rows together."""

    def conclude(self, options: dict[str, Any]) -> dict[str, Any]:
        """The model that follows from the sums of all the rows."""

    def pipeline(self, names: str, stages: list[Model]) -> bytes:
        """The saved pipeline from columns with these names, one a line, through the stages to this model."""

def fit(name: str, samples: Samples, options: dict[str, Any]) -> dict[str, Any]: ...
def compare_labels(first: np.ndarray, second: np.ndarray) -> tuple[float, float]: ...
def command(arguments: list[str]) -> int: ...
