"""scikit-learn's scalers and PCA."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.preprocessing import MinMaxScaler, Normalizer, PowerTransformer, RobustScaler, StandardScaler

from store import short, store

rng = np.random.default_rng(0)
values: dict[str, ArrayLike] = {}

for name, (rows, columns) in {"tall": (40, 6), "wide": (8, 20)}.items():
    x = short(rng.normal(size=(rows, columns)) @ rng.normal(size=(columns, columns)) + 5)
    pca, whitened = PCA(3, svd_solver="full").fit(x), PCA(3, svd_solver="full", whiten=True).fit(x)
    rebuilt = pca.inverse_transform(pca.transform(x[:4]))
    values |= {
        name: x,
        f"{name} components": pca.components_,
        f"{name} variance": pca.explained_variance_,
        f"{name} ratio": pca.explained_variance_ratio_,
        f"{name} loadings": pca.components_ * np.sqrt(pca.explained_variance_)[:, None],
        f"{name} scores": pca.transform(x[:4]),
        f"{name} whitened": whitened.transform(x[:4]),
        f"{name} rebuilt": rebuilt,
        f"{name} errors": ((x[:4] - rebuilt) ** 2).sum(axis=1),
        f"{name} counts": [PCA(share, svd_solver="full").fit(x).n_components_ for share in (0.3, 0.8, 0.95)],
    }

# Columns whose variances span 24 orders of magnitude, in no order.
graded = short(rng.normal(size=(30, 5)) @ rng.normal(size=(5, 5))) * 2.0 ** np.array([0, 30, -10, 20, 10])
# The SVD keeps the small ones accurate only if the largest columns come first.
by_size = graded[:, np.argsort(-graded.std(axis=0))]
values |= {"graded": graded, "graded variance": PCA(svd_solver="full").fit(by_size).explained_variance_}

positive = short(np.c_[rng.lognormal(1, 1, 50), rng.uniform(1, 9, 50), 20 - rng.exponential(2, 50)])
mixed = short(np.c_[positive[:, 0] - 2, -positive[:, 0], rng.poisson(1, 50), 3 - rng.exponential(4, 50)])
values |= {"positive": positive, "mixed": mixed}
scalers = {
    "standard": StandardScaler(),
    "uncentred": StandardScaler(with_mean=False),
    "unscaled": StandardScaler(with_std=False),
    "min-max": MinMaxScaler(),
    "min-max to": MinMaxScaler((-2, 3)),
    "robust": RobustScaler(),
    "robust between": RobustScaler(quantile_range=(60, 90)),
    "l1": Normalizer("l1"),
    "l2": Normalizer("l2"),
    "max": Normalizer("max"),
    "yeo-johnson": PowerTransformer(),
    "bare yeo-johnson": PowerTransformer(standardize=False),
    "box-cox": PowerTransformer("box-cox"),
    "bare box-cox": PowerTransformer("box-cox", standardize=False),
}
for name, scaler in scalers.items():
    x = positive if "box-cox" in name else mixed
    values[name] = scaler.fit(x).transform(x[:4])
    if isinstance(scaler, PowerTransformer):
        values[f"{name} lambdas"] = scaler.lambdas_

# Powers of years overflow, so the likeliest one is found on a multiple of them, which has the same.
years = 2020 - rng.geometric(0.2, size=(40, 1))
values |= {"years": years, "years lambda": stats.boxcox_normmax(years[:, 0] / 2020, method="mle")}

store("decomposition", **values)
