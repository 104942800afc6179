"""A model that is made only when it is needed. Its index can cost as much as the fit."""

import zlib
from functools import cached_property
from typing import Any

from . import _native
from ._samples import Samples


class Deferred:
    """Makes the model of a `fit` by fitting again, which gives the same bits. It pickles as that model."""

    def __init__(self, name: str, samples: Samples, options: dict[str, Any], fit: dict[str, Any]) -> None:
        self.call, self.checksum = (name, samples, options | {"keep_model": True}), _checksum(fit)

    @cached_property
    def model(self) -> _native.Model:
        fit = _native.fit(*self.call)
        if _checksum(fit) != self.checksum:
            raise ValueError("the fitted rows have been changed since: fit again, with keep_model=True")
        return fit["model"]

    def __reduce__(self) -> str | tuple[Any, ...]:
        return self.model.__reduce__()


def _checksum(fit: dict[str, Any]) -> int:
    return zlib.crc32(fit["labels"] if "labels" in fit else fit["embedding"])
