"""PCA and the truncated SVD."""

from dataclasses import KW_ONLY
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_is_fitted

from . import _blocks, _samples
from ._estimator import Transformer, parameters, part
from ._options import Seed
from ._samples import Matrix, Table


class Projection(Transformer):
    _takes_sparse = _takes_blocks = True
    _converted = {"n_components": "components share variance", "tol": "tolerance"}

    components_ = part("components", "The unit axes, one a row, from the most variance to the least.")
    _variances = part("explained_variance", "The squared singular values, over n - 1.")

    @property
    def singular_values_(self) -> np.ndarray:
        return np.sqrt(self._variances * (self.n_samples_ - 1))

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def inverse_transform(self, X: Table) -> np.ndarray:
        """The rows that have the scores `X`, and lie in the span of the components."""
        check_is_fitted(self)
        scores = _blocks.of_rows(X) if _blocks.is_dask(X) else _samples.matrix(X)
        return self._apply_to("inverse_transform", scores.astype(self._dtype, copy=False))

    def _project(self, X: Matrix, **options: object) -> Self:
        options["tolerance"] = self.tol or None
        if _blocks.is_dask(X):
            fit = _blocks.Blocks(X, n_jobs=self.n_jobs).sums(None).conclude(self._native_options() | options)
        else:
            fit = self._fit("pca", _samples.rows(X), **options)
        self._warn_unless(fit["converged"], "did not converge: raise tol")
        self.n_samples_ = X.shape[0]
        return self._end(fit["model"])


@parameters
class PCA(Projection):
    """Principal component analysis of dense rows, sparse rows or a Dask array, as scikit-learn's `PCA`.

    `n_components` is a count, a share of the variance, or `None` for all. The solver follows from the shape,
    and is exact or iterates to the relative residual `tol`. It draws nothing at random, and never writes to
    `X`.

    Fitted: `components_`, `mean_`, `explained_variance_`, `explained_variance_ratio_`, `singular_values_`,
    `noise_variance_`, `n_components_`, `n_samples_`.
    """

    n_components: int | float | None = None
    _: KW_ONLY
    copy: bool = True
    whiten: bool = False
    svd_solver: str = "auto"
    tol: float = 0.0
    iterated_power: int | str = "auto"
    n_oversamples: int = 10
    power_iteration_normalizer: str = "auto"
    random_state: Seed = None

    _passed = {"whiten": "whiten"}
    _unsupported = ("svd_solver", "iterated_power", "n_oversamples", "power_iteration_normalizer")

    mean_ = part("mean", "The mean of the fitted rows.")
    explained_variance_ = part("explained_variance", "The variance along each component.")
    explained_variance_ratio_ = part(
        "explained_variance_ratio", "Each component's share of all the variance."
    )

    def fit(self, X: Table, y: object = None) -> Self:
        """Find the components of `X`."""
        return self._fit_matrix(self._begin(X))

    def fit_transform(self, X: Table, y: object = None) -> np.ndarray:
        """Find the components of `X`, and give each row's coordinates along them."""
        X = self._begin(X)
        return self._fit_matrix(X)._apply_to("transform", X)

    def _fit_matrix(self, X: Matrix) -> Self:
        if isinstance(self.n_components, float | np.floating):
            self._project(X, share=self.n_components)
        else:
            self._project(X, components=min(X.shape) if self.n_components is None else self.n_components)
        parts, (rows, columns) = self._kept_model().parts, X.shape
        self._is_whitened, self.n_components_ = self.whiten, len(parts["components"])
        self.noise_variance_, left_out = 0.0, min(rows, columns) - self.n_components_
        if left_out > 0 and parts["explained_variance_ratio"][0] > 0:
            total = float(parts["explained_variance"][0] / parts["explained_variance_ratio"][0])
            rest = total - float(parts["explained_variance"].sum())
            # Where the difference would be mostly rounding, the rows tell what is left.
            if rest < 1e3 * np.finfo(X.dtype).eps * total and isinstance(X, np.ndarray):
                rest = float(self._apply_to("reconstruction_errors", X).sum(dtype=np.float64)) / (rows - 1)
            self.noise_variance_ = max(0.0, rest) / left_out
        return self

    def get_covariance(self) -> np.ndarray:
        """The covariance of the rows under probabilistic PCA."""
        axes, noise = self.components_, self.noise_variance_
        excess = np.maximum(self.explained_variance_ - noise, 0)
        return (axes.T * excess) @ axes + noise * np.eye(self.n_features_in_, dtype=axes.dtype)

    def get_precision(self) -> np.ndarray:
        """The inverse of that covariance."""
        axes, noise = self.components_.astype(np.float64), self.noise_variance_
        along = (axes.T / np.maximum(self.explained_variance_, noise)) @ axes
        return along + (np.eye(len(along)) - axes.T @ axes) / noise if noise > 0 else along

    def score_samples(self, X: Table) -> np.ndarray:
        """Each row's log-density under probabilistic PCA; without noise, within the components' span."""
        X = self._new_rows(X)
        X, noise = X.toarray() if sparse.issparse(X) else X, self.noise_variance_
        variances = np.maximum(self.explained_variance_, max(noise, np.finfo(X.dtype).tiny))
        squares = self._apply_to("transform", X) ** 2 * (self.explained_variance_ if self._is_whitened else 1)
        costs = (squares / variances + np.log(2 * np.pi * variances)).sum(axis=1)
        if noise > 0:
            costs += self._apply_to("reconstruction_errors", X)[:, 0] / noise
            costs += (X.shape[1] - len(variances)) * np.log(2 * np.pi * noise)
        return -costs / 2

    def score(self, X: Table, y: object = None) -> float:
        """The mean of the rows' log-densities."""
        return float(self.score_samples(X).mean())


@parameters
class TruncatedSVD(Projection):
    """The leading singular vectors of rows that are not centred, as scikit-learn's `TruncatedSVD`.

    The solver is that of `PCA`, so the result is exact or within `tol`, and draws nothing at random.

    Fitted: `components_`, `explained_variance_`, `explained_variance_ratio_`, `singular_values_`.
    """

    n_components: int = 2
    _: KW_ONLY
    algorithm: str = "randomized"
    n_iter: int = 5
    n_oversamples: int = 10
    power_iteration_normalizer: str = "auto"
    random_state: Seed = None
    tol: float = 0.0

    _passed = {"n_components": "components"}
    _unsupported = ("algorithm", "n_iter", "n_oversamples", "power_iteration_normalizer")

    def fit(self, X: Table, y: object = None) -> Self:
        """Find the components of `X`."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Table, y: object = None) -> np.ndarray:
        """Find the components of `X`, and give each row's coordinates along them."""
        X = self._begin(X)
        scores = self._project(X, center=False)._apply_to("transform", X)
        # scikit-learn reports variances about the mean here too, which the singular values do not give.
        total = float((mean_variance_axis(X, 0)[1] if sparse.issparse(X) else X.var(axis=0)).sum())
        self.explained_variance_ = np.asarray(scores.var(axis=0))
        self.explained_variance_ratio_ = self.explained_variance_ / (total or 1)
        return scores
