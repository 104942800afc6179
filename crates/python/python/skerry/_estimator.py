"""What all the estimators share."""

import warnings
from dataclasses import dataclass
from os import PathLike
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _blocks, _native, _options, _samples
from ._deferred import Deferred
from ._samples import Matrix, Samples, Table
from ._save import save

T = TypeVar("T")


@dataclass_transform(eq_default=False)
def parameters(cls: type[T]) -> type[T]:
    """Writes the `__init__` that scikit-learn expects, which stores its arguments and does nothing else."""
    return dataclass(eq=False, repr=False)(cls)


def part(name: str, doc: str) -> Any:  # noqa: ANN401
    """A fitted attribute that the model holds. It is read-only, as a change would not reach the model."""

    def get(self: "Estimator") -> np.ndarray:
        check_is_fitted(self)
        values = self._kept_model().parts[name]
        values.flags.writeable = False
        return values

    return property(get, doc=doc)


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(BaseEstimator):
    n_jobs: int | None = None
    verbose: int = 0

    #: The native option that each parameter goes to as it is.
    _passed: ClassVar[dict[str, str]] = {}
    #: The native options, between spaces, that each other parameter is turned into.
    _converted: ClassVar[dict[str, str]] = {}
    #: The parameters that Skerry has nothing for, and that must keep their defaults.
    _unsupported: ClassVar[tuple[str, ...]] = ()
    _takes_sparse: ClassVar[bool] = False
    _takes_blocks: ClassVar[bool] = False

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to the file that `skerry apply` and Skerry's Rust crates load."""
        save(self, path)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self._takes_sparse
        relations = [getattr(self, name, None) for name in ("metric", "affinity")]
        tags.input_tags.pairwise = any(str(value).startswith("precomputed") for value in relations)
        if tags.transformer_tags:
            tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _begin(self, X: Table) -> Matrix:
        """Forgets any earlier fit, and converts the rows of the next."""
        for name in [name for name in self.__dict__ if name == "_model" or name.endswith("_")]:
            del self.__dict__[name]
        for name in self._unsupported:
            value, default = getattr(self, name), getattr(type(self), name)
            if value is not default and not (np.isscalar(value) and value == default):
                raise ValueError(
                    f"{name} is {value!r}, but Skerry's {type(self).__name__} does not support that "
                    f"parameter: leave it at {default!r}"
                )
        X = self._matrix(X, reset=True)
        self._dtype, self._was_sparse = X.dtype, not isinstance(X, np.ndarray) and sparse.issparse(X)
        return X

    def _end(self, model: _native.Model | Deferred | None) -> Self:
        self._model = model
        return self

    def _matrix(self, X: Table, reset: bool) -> Matrix:
        if _samples.is_ready(X) and "feature_names_in_" not in self.__dict__:
            if reset:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == self.n_features_in_:
                return X
        if self._takes_blocks and _blocks.is_dask(X):
            return validate_data(self, _blocks.of_rows(X), reset=reset, skip_check_array=True)
        return validate_data(self, X, reset=reset, **_samples.CONVERSION)

    def _measured(self, X: Matrix) -> tuple[Samples, str | None]:
        """What `X` holds under the estimator's metric, and Skerry's name for that."""
        name = "metric_kwds" if hasattr(self, "metric_kwds") else "metric_params"
        given = getattr(self, name, None) or {}
        if not isinstance(given, dict) or given.keys() - {"p"}:
            raise ValueError(f"{name} is {given!r}, but may hold only Minkowski's p")
        return _samples.measured(X, self.metric, given.get("p", getattr(self, "p", None)))

    def _running(self) -> dict[str, Any]:
        return {
            "n_jobs": self.n_jobs,
            "show": _options.progress(type(self).__name__) if self.verbose else None,
        }

    def _native_options(self) -> dict[str, Any]:
        options = {option: getattr(self, name) for name, option in self._passed.items()}
        if "random_state" in self.__dict__:
            options["seed"] = _options.seed(self.random_state)
        return options | self._running()

    def _fit(self, name: str, samples: Samples, **options: object) -> dict[str, Any]:
        options = self._native_options() | options
        is_deferred = samples.has_features and options.get("keep_model") == "auto"
        if is_deferred or not samples.has_features:
            options["keep_model"] = False
        try:
            fit = _native.fit(name, samples, options)
        except ValueError as error:
            shape = "n_samples={}, n_features={}".format(*samples.shape)
            raise ValueError(f"{self._reworded(error)} ({shape})") from None
        if is_deferred:
            fit["model"] = Deferred(name, samples, options, fit)
        return fit

    def _reworded(self, error: ValueError) -> str:
        """Skerry's message, with the name that the option has here."""
        option, verb, rest = str(error).partition(" is ")
        names = {"random_state": "seed"} | self._passed | self._converted
        return next((name for name in names if option in names[name].split()), option) + verb + rest

    def _kept_model(self) -> _native.Model:
        if self._model is None:
            cause = "it was fitted with keep_model=False, or to precomputed relations"
            cause = cause if hasattr(self, "keep_model") else "it takes no new rows"
            raise ValueError(f"this {type(self).__name__} holds no model: {cause}")
        return self._model.model if isinstance(self._model, Deferred) else self._model

    def _new_rows(self, X: Table) -> Matrix:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._matrix(X, reset=False).astype(self._dtype, copy=False)

    def _apply(self, method: str, X: Table) -> Any:  # noqa: ANN401
        """A row of values for each row of `X`: an array, or for a Dask array another."""
        X = self._new_rows(X)
        return self._apply_to(method, self._as_fitted(X))

    def _apply_to(self, method: str, X: Matrix) -> Any:  # noqa: ANN401
        if _blocks.is_dask(X):
            return _blocks.apply(self._kept_model(), method, X, self.n_jobs)
        return self._kept_model().apply(method, _samples.rows(X), self._running())["values"]

    def _as_fitted(self, X: Matrix) -> Matrix:
        """A model that holds the fitted rows needs new ones in their form. Those of blocks hold none."""
        if self._takes_blocks or self._was_sparse != isinstance(X, np.ndarray):
            return X
        return sparse.csr_array(X) if self._was_sparse else X.toarray()

    def _warn_unless(self, is_sound: bool, complaint: str) -> None:
        if not is_sound:
            warnings.warn(f"{type(self).__name__} {complaint}", ConvergenceWarning, stacklevel=3)


class Predictor(ClusterMixin, Estimator):
    def predict(self, X: Table) -> np.ndarray:
        """Each row's cluster, or -1 for noise. It does not depend on the other rows of `X`."""
        return self._apply("predict", X)[:, 0]


class Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    def transform(self, X: Table) -> np.ndarray:
        """Each row in the fitted space. It does not depend on the other rows of `X`."""
        return self._apply("transform", X)
