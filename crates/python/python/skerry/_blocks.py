"""Rows in a Dask array. Each block gives sums that merge, and Dask does all the distributing."""

import sys
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from . import _native, _samples
from ._native import Model
from ._samples import Table

DaskArray: TypeAlias = Any

#: The rows that are gathered in one place to choose a start, and the values that they may hold.
SAMPLE_ROWS, SAMPLE_VALUES = 100_000, 10_000_000
#: The sums that one task merges.
FAN_IN = 16


def is_dask(X: Table) -> bool:
    return not isinstance(X, np.ndarray) and isinstance(
        X, getattr(sys.modules.get("dask.array"), "Array", ())
    )


def of_rows(X: DaskArray) -> DaskArray:
    """The same array as floats, in blocks of whole rows, of which none is empty."""
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise ValueError(f"expected a 2-D array of real numbers, but got a {X.ndim}-D one of {X.dtype}")
    X = X if X.dtype in _samples.FLOATS else X.astype(np.float64)
    X = X.compute_chunk_sizes() if np.isnan(X.shape[0]) else X
    if X.size == 0:
        raise ValueError(f"expected rows and columns, but got the shape {X.shape}")
    return X.rechunk((tuple(filter(None, X.chunks[0])), -1))


def apply(model: Model, method: str, X: DaskArray, n_jobs: int | None) -> DaskArray:
    """What `model` says of each row, to be computed block by block."""
    blank = _apply(np.empty((0, X.shape[1]), X.dtype), model, method, 1)
    chunks = (X.chunks[0], blank.shape[1:])
    return X.map_blocks(_apply, model, method, n_jobs or 1, chunks=chunks, meta=blank)


class Blocks:
    """The blocks of rows, with their weights. Dask runs them side by side, so each gets a thread."""

    def __init__(self, X: DaskArray, sample_weight: Table = None, n_jobs: int | None = None) -> None:
        import dask.array

        weights = [None] * X.numblocks[0]
        if sample_weight is not None:
            spread = dask.array.broadcast_to(dask.array.asarray(sample_weight), X.shape[:1])
            weights = spread.rechunk(X.chunks[:1]).astype(X.dtype).to_delayed()
        self.blocks = list(zip(X.to_delayed()[:, 0], weights, strict=True))
        self.shape, self.n_jobs = X.shape, n_jobs or 1

    def sums(self, model: Model | None) -> Model:
        """One iteration's sums under `model`, or those for PCA. They merge in a fixed order."""
        from dask import delayed

        sums = [delayed(_sum)(rows, weights, model, self.n_jobs) for rows, weights in self.blocks]
        while len(sums) > 1:
            sums = [delayed(_merge)(*sums[at : at + FAN_IN]) for at in range(0, len(sums), FAN_IN)]
        return sums[0].compute()

    def sample(self, seed: int) -> tuple[np.ndarray, np.ndarray | None]:
        """The same share of each block's rows, drawn at random, and their weights."""
        from dask import compute, delayed

        share = min(1, min(SAMPLE_ROWS, SAMPLE_VALUES / self.shape[1]) / self.shape[0])
        draws = enumerate(self.blocks)
        drawn = compute(*(delayed(_draw)(rows, weights, share, seed, at) for at, (rows, weights) in draws))
        rows, weights = zip(*drawn, strict=True)
        return np.concatenate(rows), None if weights[0] is None else np.concatenate(weights)

    def iterate(
        self,
        model: Model,
        limit: int,
        is_done: Callable[[dict[str, Any]], bool],
        show: Callable[..., None] | None,
    ) -> tuple[Model, Model, int]:
        """The last two models of up to `limit` iterations from `model`, and how many were done."""
        for done in range(1, limit + 1):
            before, outcome = model, self.sums(model).conclude({})
            model = outcome["model"]
            if show:
                show("iterations over blocks", done, limit)
            if is_done(outcome):
                break
        return before, model, done


def _apply(block: np.ndarray, model: Model, method: str, n_jobs: int) -> np.ndarray:
    return model.apply(method, _samples.rows(block), {"n_jobs": n_jobs})["values"]


def _sum(block: np.ndarray, weights: np.ndarray | None, model: Model | None, n_jobs: int) -> Model:
    samples, options = _samples.rows(block), {"weights": _samples.weights(weights, block), "n_jobs": n_jobs}
    return (model.apply("sum", samples, options) if model else _native.fit("moments", samples, options))[
        "model"
    ]


def _merge(*sums: Model) -> Model:
    return reduce(Model.merged, sums)


def _draw(
    block: np.ndarray, weights: np.ndarray | None, share: float, *key: int
) -> tuple[np.ndarray, np.ndarray | None]:
    chosen = np.sort(np.random.default_rng(key).choice(len(block), int(np.ceil(share * len(block))), False))
    return block[chosen], None if weights is None else weights[chosen]
