"""A model that is made only when it is needed. Its index can cost as much as the fit."""

import zlib
from functools import cached_property
from typing import Any

from . import _native
from ._samples import Samples


class Deferred:
    """Makes the model of a `fit` by fitting again, which gives the same bits. It pickles as that model."""

    def __init__(self, name: str, samples: Samples, options: dict[str, Any], fit: dict[str, Any]) -> None:
        self.call, self.checksum = (name, samples, options | {"keep_model": True}), _checksum(samples, fit)

    @cached_property
    def model(self) -> _native.Model:
        fit = _native.fit(*self.call)
        if _checksum(self.call[1], fit) != self.checksum:
            raise ValueError("the fitted rows have been changed since: fit again, with keep_model=True")
        return fit["model"]

    def __reduce__(self) -> str | tuple[Any, ...]:
        return self.model.__reduce__()


def _checksum(samples: Samples, fit: dict[str, Any]) -> int:
    """Of the result, and of the first rows: shifting or scaling all rows can leave the result as it was."""
    first = zlib.crc32(samples.values.reshape(-1)[: max(4096, samples.stride)].data)
    return zlib.crc32(fit["labels"] if "labels" in fit else fit["embedding"], first)
