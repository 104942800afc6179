"""What `skerry` offers."""

from ._decomposition import PCA, TruncatedSVD
from ._density import DBSCAN, HDBSCAN, OPTICS
from ._explore import Exploration, explore
from ._gaussian import GaussianMixture
from ._graphs import Leiden, SpectralClustering
from ._hierarchy import AgglomerativeClustering, Birch, linkage
from ._kmeans import KMeans
from ._maps import TSNE, UMAP
from ._neighbors import KNeighborsTransformer, NearestNeighbors
from ._save import save
from ._scores import (
    adjusted_rand_score,
    calinski_harabasz_score,
    davies_bouldin_score,
    dbcv_score,
    normalized_mutual_info_score,
    silhouette_samples,
    silhouette_score,
    trustworthiness,
)

__all__ = [
    "DBSCAN",
    "HDBSCAN",
    "OPTICS",
    "PCA",
    "TSNE",
    "UMAP",
    "AgglomerativeClustering",
    "Birch",
    "Exploration",
    "GaussianMixture",
    "KMeans",
    "KNeighborsTransformer",
    "Leiden",
    "NearestNeighbors",
    "SpectralClustering",
    "TruncatedSVD",
    "adjusted_rand_score",
    "calinski_harabasz_score",
    "davies_bouldin_score",
    "dbcv_score",
    "explore",
    "linkage",
    "normalized_mutual_info_score",
    "save",
    "silhouette_samples",
    "silhouette_score",
    "trustworthiness",
]
