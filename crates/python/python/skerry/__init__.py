"""Fast, reproducible clustering, PCA, t-SNE and UMAP with scikit-learn's interface.

>>> from skerry import KMeans
>>> KMeans(2).fit_predict([[0.0], [0.1], [9.0]]).tolist()
[0, 0, 1]
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import __version__ as __version__

if TYPE_CHECKING:
    from ._public import *  # noqa: F403
else:
    # The `skerry` command imports this package too, and must not wait a second for scikit-learn.
    def __getattr__(name: str) -> object:
        # Unpickling imports the modules of the package, which ask for each other here.
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module 'skerry' has no attribute {name!r}")
        public = import_module("._public", __name__)
        globals().update({name: getattr(public, name) for name in ["__all__", *public.__all__]})
        if name not in globals():
            raise AttributeError(f"module 'skerry' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return __getattr__("__all__")
