//! The invariants of each result, on each kind of hard input.

use proptest::{prelude::*, test_runner::TestCaseResult};
use skerry::{
    Error, Float,
    decomposition::Pca,
    density::Hdbscan,
    linkage::{Cut, Linkage, Method},
    mixture::{GaussianMixture, KMeans},
    neighbors::Knn,
    tsne::Tsne,
    umap::Umap,
};
use skerry_testkit::{check, data::Table, strategy::*};
use skerry_tests::{both_floats, for_all};

both_floats!(results_are_sound);

fn results_are_sound<F: Float>() {
    let (rows, columns) = (|| 8..=40, || 2..=12);
    let hard = prop_oneof![
        duplicates::<F>(rows(), columns()),
        ties(rows(), columns()),
        offsets(rows(), columns()),
        extreme_scales(rows(), columns()),
        low_rank(rows(), columns(), 2),
    ];
    for_all(60, hard, |table| match Knn::new(1).fit(&table) {
        Err(Error::ValueTooLarge { .. } | Error::SpreadTooSmall { .. }) => Ok(()),
        _ => judge(&table),
    });
}

fn judge<F: Float>(table: &Table<F>) -> TestCaseResult {
    let (rows, tolerance) = (table.rows(), F::EPSILON.as_f64().sqrt());
    let distance = |a, b| check::distance(rows.row(a), rows.row(b));
    check::exact_neighbors(rows.len(), Knn::new(4).fit(rows)?.neighbors(), distance, tolerance)?;

    // A variance that the rounding of far values could explain is given as 0.
    let pca = Pca::new(2).fit(rows)?;
    check::principal_components(rows, pca.model().components(), pca.model().explained_variance(), 1e-3)?;

    let kmeans = KMeans::new(3).restarts(1).fit(rows)?;
    check::nearest_centers(rows, kmeans.model().centers(), kmeans.labels())?;

    let fit = GaussianMixture::new(2).restarts(1).max_iterations(10).fit(rows)?;
    let model = fit.model();
    check::mixture(&Vec::from_iter(model.weights()), model.means(), model.covariances(), 0.0)?;

    let tree = Linkage::new(Method::Ward).fit(rows)?;
    check::dendrogram_cut(&tree.matrix()?, &tree.cut(Cut::Clusters(3))?, 3)?;

    let hdbscan = Hdbscan::new(3).fit(rows)?;
    check::labels(hdbscan.labels(), hdbscan.clusters())?;
    check::strengths(hdbscan.labels(), hdbscan.strengths())?;

    check::map(rows, Tsne::new().iterations(10).fit(rows)?.embedding())?;
    Ok(check::map(rows, Umap::new().epochs(10).fit(rows)?.embedding())?)
}
