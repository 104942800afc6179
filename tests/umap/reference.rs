use skerry::{Float, Rows, neighbors::Knn, umap::Umap};
use skerry_testkit::data::blobs;
use skerry_tests::{Reference, assert_close, both_floats, widen};

both_floats!(the_curve_is_umap_learns, maps_are_as_faithful_as_umap_learns, radii_follow_as_in_umap_learn);

fn the_curve_is_umap_learns<F: Float>() {
    let reference = Reference::load("umap_maps");
    for (curve, expected) in reference.values("curves").chunks(2).zip(reference.values("ab").chunks(2)) {
        let umap = Umap::new().min_dist(curve[0]).spread(curve[1]).epochs(0);
        let (a, b) = umap.fit(&blobs::<F>(5, 2, 1, 0)).unwrap().curve();
        assert_close(&[a, b], expected, 2e-5);
    }
}

/// The share of each row's 10 nearest that are also its nearest on the map.
pub fn kept_neighbors<F: Float>(rows: Rows<'_, F>, map: Rows<'_, F>) -> f64 {
    let [before, after] = [rows, map].map(|rows| Knn::new(10).fit(rows).unwrap());
    let lists = before.indices().chunks(10).zip(after.indices().chunks(10));
    let kept = lists.map(|(before, after)| before.iter().filter(|row| after.contains(row)).count());
    kept.sum::<usize>() as f64 / before.indices().len() as f64
}

/// Each row's log mean squared distance to its 14 nearest.
fn log_radii<F: Float>(rows: Rows<'_, F>) -> Vec<f64> {
    let distances = widen(Knn::new(14).fit(rows).unwrap().distances());
    distances.chunks(14).map(|row| row.iter().map(|gap| gap * gap / 14.0).sum::<f64>().ln()).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let covariance = |a: &[f64], b: &[f64]| {
        mean(&a.iter().zip(b).map(|(a, b)| a * b).collect::<Vec<_>>()) - mean(a) * mean(b)
    };
    covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt()
}

fn maps_are_as_faithful_as_umap_learns<F: Float>() {
    let reference = Reference::load("umap_maps");
    let (table, theirs) = (reference.table::<F>("rows"), reference.table::<F>("umap"));
    let fit = Umap::new().fit(&table).unwrap();
    let [found, expected] = [fit.embedding(), theirs.rows()].map(|map| kept_neighbors(table.rows(), map));
    assert!(found >= expected - 0.01, "{found} against {expected}");
    // The same loss packs points as closely.
    let [found, expected] = [fit.embedding(), theirs.rows()].map(|map| (mean(&log_radii(map)) / 2.0).exp());
    assert!((found / expected - 1.0).abs() < 0.15, "radii of {found} against {expected}");
}

fn radii_follow_as_in_umap_learn<F: Float>() {
    let reference = Reference::load("umap_maps");
    let table = reference.table::<F>("rows");
    let followed = |map: Rows<'_, F>| correlation(&log_radii(table.rows()), &log_radii(map));
    let [plain, found] =
        [Umap::new(), Umap::densmap()].map(|umap| followed(umap.fit(&table).unwrap().embedding()));
    let expected = followed(reference.table::<F>("densmap").rows());
    assert!(found >= expected - 0.01 && plain < expected - 0.3, "{plain} and {found} against {expected}");
}
