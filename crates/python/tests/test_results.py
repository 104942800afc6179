"""Each attribute and method means what it means in scikit-learn or SciPy."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn import cluster, decomposition, manifold, metrics, mixture, neighbors
from sklearn.feature_extraction.image import grid_to_graph

import skerry


def assert_same_partition(first, second):
    assert metrics.adjusted_rand_score(first, second) == 1


def assert_same(ours, theirs, names, **tolerance):
    for name in names.split():
        assert_allclose(getattr(ours, name), getattr(theirs, name), err_msg=name, **tolerance)


@pytest.mark.parametrize("options", [{}, {"n_components": 2}, {"n_components": 0.95}, {"whiten": True}])
def test_pca(options, X):
    ours, theirs = skerry.PCA(**options).fit(X), decomposition.PCA(**options).fit(X)
    names = "components_ mean_ explained_variance_ explained_variance_ratio_ singular_values_ noise_variance_"
    assert_same(ours, theirs, names + " n_components_ n_samples_", atol=1e-9)
    scores = ours.transform(X)
    assert_allclose(scores, theirs.transform(X), atol=1e-9)
    assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores), atol=1e-9)
    if not ours.whiten:
        assert_allclose(ours.get_precision(), theirs.get_precision(), atol=1e-9)
        assert_allclose(ours.score_samples(X), theirs.score_samples(X))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_truncated_svd(form, X):
    ours, theirs = (
        skerry.TruncatedSVD(3).fit(form(X)),
        decomposition.TruncatedSVD(3, algorithm="arpack").fit(X),
    )
    assert_same(
        ours, theirs, "components_ explained_variance_ explained_variance_ratio_ singular_values_", atol=1e-8
    )


def test_kmeans(X, rng):
    weights, start = rng.uniform(size=len(X)), X[:4]
    ours, theirs = (
        kind(4, init=start, tol=0).fit(X, sample_weight=weights) for kind in (skerry.KMeans, cluster.KMeans)
    )
    order = np.argsort(theirs.cluster_centers_[:, 0])
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_[order])
    assert_array_equal(order[ours.labels_], theirs.labels_)
    assert_allclose(ours.transform(X), theirs.transform(X)[:, order])
    assert_allclose(
        [ours.inertia_, ours.score(X, sample_weight=weights)], [theirs.inertia_, -theirs.inertia_]
    )


@pytest.mark.parametrize("form", ["full", "tied", "diag", "spherical"])
def test_gaussian_mixture(form, X):
    first = skerry.GaussianMixture(3, covariance_type=form).fit(X[:60])
    start = {"weights_init": first.weights_, "means_init": first.means_, "precisions_init": first.precisions_}
    kinds = skerry.GaussianMixture, mixture.GaussianMixture
    ours, theirs = (kind(3, covariance_type=form, tol=1e-10, **start).fit(X) for kind in kinds)
    assert_same(
        ours, theirs, "weights_ means_ covariances_ precisions_ precisions_cholesky_ lower_bound_", atol=1e-7
    )
    for method in "predict", "predict_proba", "score_samples", "score", "bic", "aic":
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-6, err_msg=method)
    rows, labels = ours.sample(300)
    assert_array_equal(ours.predict(rows), labels)


@pytest.mark.filterwarnings("ignore:GaussianMixture did not converge")
def test_a_warm_start_goes_on(X):
    warm = skerry.GaussianMixture(6, max_iter=2, tol=0, warm_start=True)
    assert warm.fit(X).lower_bound_ < warm.fit(X).lower_bound_


@pytest.mark.parametrize(
    "method", ["single", "complete", "average", "weighted", "ward", "centroid", "median"]
)
def test_linkage(method, X):
    theirs = hierarchy.linkage(X, method)
    assert_allclose(skerry.linkage(X, method), theirs)
    assert_allclose(skerry.linkage(pdist(X), method), theirs)


def test_scipy_takes_the_tree(blobs):
    X, groups = blobs[0][:80], blobs[1][:80]
    tree = skerry.linkage(X, "average", "cityblock", optimal_ordering=True)
    assert_allclose(tree, hierarchy.linkage(X, "average", "cityblock", optimal_ordering=True))
    assert_same_partition(hierarchy.fcluster(tree, 3, "maxclust"), groups)
    assert sorted(hierarchy.dendrogram(tree, no_plot=True)["leaves"]) == list(range(80))


def test_agglomerative_clustering(X):
    exact = skerry.linkage(X, "ward")[-5, 2]
    chain = sparse.eye_array(len(X), k=1)
    for options in (
        {"n_clusters": None, "distance_threshold": exact},
        {"connectivity": chain},
        {"linkage": "average"},
    ):
        kinds = skerry.AgglomerativeClustering, cluster.AgglomerativeClustering
        ours, theirs = (kind(compute_distances=True, **options).fit(X) for kind in kinds)
        assert_allclose(ours.distances_, theirs.distances_)
        assert_array_equal(ours.children_, np.sort(theirs.children_))
        if ours.n_clusters:
            assert_same_partition(ours.labels_, theirs.labels_)
        else:
            assert ours.n_clusters_ == 6
    assert skerry.AgglomerativeClustering(None, distance_threshold=0).fit([[0], [0], [1]]).n_clusters_ == 3


def test_birch_whole_and_in_pieces(blobs):
    X, groups = blobs
    whole, pieces = skerry.Birch(threshold=1).fit(X), skerry.Birch(threshold=1).fit(X[groups == 0])
    for group in 1, 2:
        pieces.partial_fit(X[groups == group])
    for birch in whole, pieces:
        assert_same_partition(birch.predict(X), groups)
        assert_array_equal(birch.subcluster_labels_[birch.transform(X).argmin(axis=1)], birch.predict(X))
    assert len(set(pieces.set_params(n_clusters=2).partial_fit().predict(X))) == 2


@pytest.mark.parametrize("options", [{}, {"metric": "minkowski", "p": 3}, {"metric": "precomputed"}])
def test_dbscan(options, X):
    X = squareform(pdist(X)) if "precomputed" in options.values() else X
    ours, theirs = (kind(1.2, **options).fit(X) for kind in (skerry.DBSCAN, cluster.DBSCAN))
    assert_same(ours, theirs, "core_sample_indices_ components_")
    assert_array_equal(ours.labels_ == -1, theirs.labels_ == -1)
    assert_same_partition(*(fit.labels_[ours.core_sample_indices_] for fit in (ours, theirs)))


def test_hdbscan(X):
    kinds = skerry.HDBSCAN, cluster.HDBSCAN
    ours, theirs = (kind(20, store_centers="centroid", copy=True).fit(X) for kind in kinds)
    assert_same_partition(ours.labels_, theirs.labels_)
    assert_allclose(ours.probabilities_, theirs.probabilities_)
    assert_allclose(np.sort(ours.centroids_, axis=0), np.sort(theirs.centroids_, axis=0))
    assert_same_partition(ours.dbscan_clustering(1.8), theirs.dbscan_clustering(1.8))


def test_optics(X):
    options = {"min_samples": 0.05, "cluster_method": "dbscan", "eps": 3}
    ours, theirs = (kind(**options).fit(X[:200]) for kind in (skerry.OPTICS, cluster.OPTICS))
    assert_same(ours, theirs, "ordering_ reachability_ core_distances_ predecessor_")
    assert_same_partition(ours.labels_, theirs.labels_)
    assert skerry.OPTICS(min_samples=20).fit(X).cluster_hierarchy_[-1].tolist() == [0, len(X) - 1]


def test_spectral_clustering_with_more_clusters_than_eigenvectors():
    track = np.arange(200.0)[:, None]
    labels = skerry.SpectralClustering(4, n_components=2).fit_predict(track)
    assert len(set(labels)) == 4 and np.count_nonzero(np.diff(labels)) == 3


@pytest.mark.parametrize("estimator", [skerry.SpectralClustering(3), skerry.Leiden(0.1)])
def test_graphs_in_each_form(estimator, blobs):
    X, groups = blobs
    lists = skerry.KNeighborsTransformer(n_neighbors=15).fit_transform(X)
    forms = {
        "nearest_neighbors": X,
        "precomputed_nearest_neighbors": lists,
        "precomputed": (lists + lists.T) > 0,
    }
    for affinity, given in forms.items():
        assert_same_partition(estimator.set_params(affinity=affinity).fit_predict(given), groups)


@pytest.mark.parametrize("estimator", [skerry.SpectralClustering(3), skerry.Leiden(0.1)])
def test_a_graph_is_made_symmetric(estimator, blobs):
    X, groups = blobs
    estimator.set_params(affinity="precomputed")
    with pytest.warns(UserWarning, match="not symmetric"):
        assert_same_partition(estimator.fit_predict(neighbors.kneighbors_graph(X, 15)), groups)
    kernel = metrics.pairwise.rbf_kernel(X, gamma=0.2)
    with warnings.catch_warnings(action="error"):
        assert_same_partition(estimator.fit_predict(kernel + np.triu(kernel) * 1e-15), groups)


def test_an_infinite_radius_and_p_among_the_metrics_parameters(X):
    search = skerry.NearestNeighbors(radius=np.inf, metric_params={"p": 3}).fit(X[:30])
    assert_allclose(
        search.radius_neighbors_graph(mode="distance").toarray(), squareform(pdist(X[:30], "minkowski", p=3))
    )
    assert (search.effective_metric_, search.effective_metric_params_) == ("minkowski", {"p": 3})


@pytest.mark.parametrize("kind", [skerry.TSNE, skerry.UMAP])
def test_maps_in_each_form(kind, X):
    X = X[:300]
    lists = skerry.KNeighborsTransformer(n_neighbors=90).fit_transform(X)
    maps = [kind(metric="precomputed").fit_transform(given) for given in (lists, squareform(pdist(X)))]
    maps += [kind().fit_transform(X), kind(init=X[:, :2] / 1e4).fit_transform(X)]
    assert min(manifold.trustworthiness(X, places) for places in maps) > 0.93


def test_umap_takes_umap_learns_lists(X):
    distances, indices = neighbors.NearestNeighbors(n_neighbors=15).fit(X).kneighbors(X)
    places = skerry.UMAP(precomputed_knn=(indices, distances)).fit_transform(X)
    assert manifold.trustworthiness(X, places) > 0.93


@pytest.mark.parametrize("estimator", [skerry.DBSCAN(2), skerry.HDBSCAN(20), skerry.Leiden(0.1)])
def test_clusters_take_new_rows(estimator, blobs):
    X, groups = blobs
    assert metrics.adjusted_rand_score(estimator.fit(X[:500]).predict(X[500:]), groups[500:]) > 0.9
    with pytest.raises(ValueError, match="keep_model=False"):
        estimator.set_params(keep_model=False).fit(X).predict(X)


def test_a_deferred_map_keeps_the_seed_that_it_drew(X):
    fits = [
        skerry.UMAP(keep_model=keep, random_state=np.random.RandomState(1)).fit(X) for keep in ("auto", True)
    ]
    assert_array_equal(*(fit.transform(X[:50] + 0.1) for fit in fits))


@pytest.mark.parametrize("kind", [skerry.DBSCAN, skerry.HDBSCAN])
def test_a_deferred_model_is_that_of_the_fit(kind, X):
    X /= 3
    deferred, stale, kept = kind().fit(X), kind().fit(X), kind(keep_model=True).fit(X)
    new = X + 0.2
    assert_array_equal(deferred.set_params(min_samples=99).predict(new), kept.predict(new))
    X *= X[::-1]
    assert_array_equal(deferred.predict(new), kept.predict(new))
    with pytest.raises(ValueError, match="rows have been changed"):
        stale.predict(new)


@pytest.mark.parametrize("kind", [skerry.TSNE, skerry.UMAP])
def test_maps_take_new_rows(kind, blobs):
    X, groups = blobs
    fit = kind().fit(X[:300])
    nearest = neighbors.KNeighborsClassifier(1).fit(fit.embedding_, groups[:300])
    assert nearest.score(fit.transform(X[300:]), groups[300:]) == 1


@pytest.mark.parametrize("metric", ["minkowski", "cosine", "manhattan"])
def test_nearest_neighbors(metric, X):
    kinds = skerry.NearestNeighbors, neighbors.NearestNeighbors
    ours, theirs = (
        kind(metric=metric, radius=0.01 if metric == "cosine" else 2).fit(X[:400]) for kind in kinds
    )
    for queries in None, X[400:]:
        assert_allclose(ours.kneighbors(queries), theirs.kneighbors(queries), atol=1e-12)
        for method in "kneighbors_graph", "radius_neighbors_graph":
            graphs = (getattr(fit, method)(queries, mode="distance").toarray() for fit in (ours, theirs))
            assert_allclose(*graphs, atol=1e-12)
        found = (fit.radius_neighbors(queries, sort_results=True)[1] for fit in (ours, theirs))
        assert all(np.array_equal(*pair) for pair in zip(*found, strict=True))


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
@pytest.mark.parametrize("k", [1, 4])
def test_kneighbors_transformer(mode, k, X):
    ours, theirs = (
        kind(mode=mode, n_neighbors=k)
        for kind in (skerry.KNeighborsTransformer, neighbors.KNeighborsTransformer)
    )
    expected = theirs.fit_transform(X)
    for graph in ours.fit_transform(X), ours.transform(X):
        assert type(graph) is type(expected)
        assert_same(graph, expected, "data indices indptr")


def test_scores(blobs, rng):
    X, groups = blobs
    words, other = np.array(["b", "a", "c"])[groups], np.where(rng.random(600) < 0.3, -1, groups)
    for name in "silhouette_score", "silhouette_samples", "davies_bouldin_score", "calinski_harabasz_score":
        assert_allclose(getattr(skerry, name)(X, words), getattr(metrics, name)(X, words), err_msg=name)
    for name in "adjusted_rand_score", "normalized_mutual_info_score":
        assert_allclose(
            getattr(skerry, name)(words, other), getattr(metrics, name)(words, other), err_msg=name
        )
    assert_allclose(skerry.trustworthiness(X, X[:, :2]), manifold.trustworthiness(X, X[:, :2]))
    assert skerry.dbcv_score(X, groups) > 0 > skerry.dbcv_score(X, rng.permutation(groups))
    kept = other >= 0
    assert_allclose(skerry.silhouette_score(X, other), metrics.silhouette_score(X[kept], other[kept]))
    assert_array_equal(np.isnan(skerry.silhouette_samples(X, other)), ~kept)


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-6), (np.float32, 0.02)])
def test_probabilistic_pca_of_columns_in_unlike_units(whiten, dtype, tolerance, rng):
    X = rng.normal(size=(500, 6)) * [1e4, 1e3, 300, 0.1, 0.1, 0.1]
    ours, theirs = (
        skerry.PCA(3, whiten=whiten).fit(X.astype(dtype)),
        decomposition.PCA(3, svd_solver="full").fit(X),
    )
    assert_allclose(ours.noise_variance_, theirs.noise_variance_, tolerance)
    assert_allclose(ours.score_samples(X), theirs.score_samples(X), tolerance)
    assert_allclose(ours.get_precision(), theirs.get_precision(), atol=100 * tolerance)


def test_a_deferred_model_notices_rows_that_were_all_moved(X):
    moved = X.copy()
    fitted = skerry.DBSCAN(1.5).fit(moved)
    moved += 8
    with pytest.raises(ValueError, match="changed since"):
        fitted.predict(X)


def test_a_threshold_cuts_falling_heights_as_in_scikit_learn():
    X = np.random.RandomState(42).randn(100, 50)
    options = {"n_clusters": None, "distance_threshold": 10, "connectivity": grid_to_graph(10, 10)}
    ours, theirs = (module.AgglomerativeClustering(**options).fit(X) for module in (skerry, cluster))
    assert_same_partition(ours.labels_, theirs.labels_)


def test_a_cut_of_hdbscan_is_of_the_tree_that_was_fitted(X):
    fitted = skerry.HDBSCAN().fit(X)
    before = fitted.dbscan_clustering(1.5)
    assert_array_equal(fitted.set_params(min_samples=60).dbscan_clustering(1.5), before)
