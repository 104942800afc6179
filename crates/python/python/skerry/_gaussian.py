"""Gaussian mixtures."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from sklearn.base import DensityMixin
from sklearn.utils.validation import check_is_fitted

from . import _blocks, _options, _samples
from ._estimator import Estimator, parameters, part
from ._native import Model
from ._options import Seed
from ._samples import Matrix, Table


@parameters
class GaussianMixture(DensityMixin, Estimator):
    """A mixture of Gaussians fitted to dense rows or a Dask array, as scikit-learn's `GaussianMixture`.

    A start is `means_init` alone, or with both `weights_init` and `precisions_init`. Components are numbered
    in the order of their means' coordinates. A singular covariance is raised until it can be factored.

    Fitted: `weights_`, `means_`, `covariances_`, `precisions_`, `precisions_cholesky_`, `converged_`,
    `n_iter_`, `lower_bound_`.
    """

    n_components: int = 1
    _: KW_ONLY
    covariance_type: str = "full"
    tol: float = 1e-3
    reg_covar: float = 1e-6
    max_iter: int = 100
    n_init: int = 1
    init_params: str = "kmeans"
    weights_init: Table = None
    means_init: Table = None
    precisions_init: Table = None
    random_state: Seed = None
    warm_start: bool = False
    verbose_interval: int = 10

    _passed = {
        "n_components": "components",
        "covariance_type": "covariance",
        "tol": "tolerance",
        "reg_covar": "regularization",
        "max_iter": "max_iterations",
        "n_init": "restarts",
    }
    _unsupported = ("init_params", "verbose_interval")
    _takes_blocks = True

    weights_ = part("weights", "Each component's share of the rows.")
    means_ = part("means", "The means, one a row.")
    _covariances = part("covariances", "The covariances, each flattened to a row.")

    def fit(self, X: Table, y: object = None) -> Self:
        """Find the most likely mixture for `X`."""
        self.fit_predict(X)
        return self

    def fit_predict(self, X: Table, y: object = None) -> np.ndarray:
        """Find the most likely mixture for `X`, and give each row's most probable component."""
        is_warm = self.warm_start and self.__sklearn_is_fitted__()
        start = self._kept_model().parts["parameters"] if is_warm else self._given_start()
        X = self._begin(X)
        if not is_warm and self.means_init is not None and np.shape(self.means_init)[1] != X.shape[1]:
            raise ValueError(f"means_init has {np.shape(self.means_init)[1]} columns, but X has {X.shape[1]}")
        fit = self._fit_blocks(X, start) if _blocks.is_dask(X) else self._fit_matrix(X, start)
        self._warn_unless(fit["converged"], "did not converge: raise max_iter or tol")
        self._warn_unless(fit["clusters"] == self.n_components, f"found only {fit['clusters']} components")
        self.converged_, self.n_iter_, self.lower_bound_ = (
            fit["converged"],
            fit["iterations"],
            fit["log_likelihood"],
        )
        self._form = self.covariance_type
        self._end(fit["model"])
        return fit["labels"]

    def predict(self, X: Table) -> np.ndarray:
        """Each row's most probable component."""
        return self._apply("predict", X)[:, 0]

    def predict_proba(self, X: Table) -> np.ndarray:
        """Each row's probability of each component."""
        return self._apply("probabilities", X)

    def score_samples(self, X: Table) -> np.ndarray:
        """Each row's log-density."""
        return self._apply("log_densities", X)[:, 0]

    def score(self, X: Table, y: object = None) -> float:
        """The mean of the rows' log-densities."""
        return float(self.score_samples(X).mean(dtype=np.float64))

    def bic(self, X: Table) -> float:
        """The Bayesian information criterion on `X`. Lower is better."""
        densities = self.score_samples(X)
        return self._criterion(densities, np.log(len(densities)))

    def aic(self, X: Table) -> float:
        """Akaike's information criterion on `X`. Lower is better."""
        return self._criterion(self.score_samples(X), 2)

    def sample(self, n_samples: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Rows drawn from the mixture, in random order, and the component of each."""
        check_is_fitted(self)
        if n_samples < 1:
            raise ValueError(f"n_samples is {n_samples}, but must be 1 or more")
        drawn = self._kept_model().sample(n_samples, _options.seed(self.random_state))
        return drawn["values"], drawn["labels"]

    @property
    def covariances_(self) -> np.ndarray:
        rows, columns = self._covariances, self.n_features_in_
        if self._form in ("diag", "spherical"):
            return rows if self._form == "diag" else rows[:, 0]
        matrices = rows.reshape(-1, columns, columns)
        return matrices if self._form == "full" else matrices[0]

    @property
    def precisions_(self) -> np.ndarray:
        return _inverse(self.covariances_, self._form)

    @property
    def precisions_cholesky_(self) -> np.ndarray:
        covariances = self.covariances_
        if self._form in ("diag", "spherical"):
            return 1 / np.sqrt(covariances)
        return np.triu(np.linalg.inv(np.linalg.cholesky(covariances)).swapaxes(-1, -2))

    def _criterion(self, densities: np.ndarray, penalty: float) -> float:
        return float(
            penalty * self._kept_model().parts["free_parameters"] - 2 * densities.sum(dtype=np.float64)
        )

    def _given_start(self) -> np.ndarray | None:
        """A row for each component: its mean, or else its weight, mean and covariance."""
        if self.weights_init is None and self.precisions_init is None:
            return None if self.means_init is None else _samples.matrix(self.means_init)
        if self.weights_init is None or self.means_init is None or self.precisions_init is None:
            raise ValueError("give means_init alone, or with both weights_init and precisions_init")
        means = _samples.matrix(self.means_init)
        covariances = _inverse(np.asarray(self.precisions_init, np.float64), self.covariance_type)
        if self.covariance_type == "tied":
            covariances = np.stack([covariances] * len(means))
        return np.column_stack([self.weights_init, means, covariances.reshape(len(means), -1)])

    def _fit_matrix(self, X: Matrix, start: np.ndarray | None) -> dict[str, Any]:
        return self._fit(
            "gaussian", _samples.rows(X), start=None if start is None else _samples.start(start, X)
        )

    def _fit_blocks(self, X: _blocks.DaskArray, start: np.ndarray | None) -> dict[str, Any]:
        def model_at(table: np.ndarray) -> Model:
            samples = _samples.start(table, X)
            return self._fit("gaussian_at", samples, components=len(table), columns=X.shape[1])["model"]

        def is_done(outcome: dict[str, Any]) -> bool:
            likelihoods.append(outcome["log_likelihood"])
            return abs(likelihoods[-1] - likelihoods[-2]) < self.tol

        blocks, likelihoods = _blocks.Blocks(X, n_jobs=self.n_jobs), [-np.inf]
        # The fit of a sample checks the options, and is the start unless all the parameters are given.
        model = self._fit_matrix(blocks.sample(_options.seed(self.random_state))[0], start)["model"]
        if start is not None and start.shape[1] > X.shape[1]:
            model = model_at(start)
        _, model, iterations = blocks.iterate(model, self.max_iter, is_done, self._running()["show"])
        order = np.lexsort(model.parts["means"].T[::-1])
        model = model_at(model.parts["parameters"][order])
        return {
            "model": model,
            "labels": _blocks.apply(model, "predict", X, self.n_jobs)[:, 0],
            "clusters": len(order),
            "iterations": iterations,
            "converged": abs(likelihoods[-1] - likelihoods[-2]) < self.tol,
            "log_likelihood": blocks.sums(model).conclude({})["log_likelihood"],
        }


def _inverse(values: np.ndarray, form: str) -> np.ndarray:
    return np.linalg.inv(values) if form in ("full", "tied") else 1 / values
