use skerry::{
    Float,
    neighbors::{Knn, SpanningTree},
};
use skerry_tests::{Reference, assert_close, both_floats};

use crate::naive::METRICS;

both_floats!(distances_match_scikit_learn, spanning_trees_match_scipy);

fn distances_match_scikit_learn<F: Float>() {
    let reference = Reference::load("neighbors");
    for metric in METRICS {
        let name = format!("{metric:?}").to_lowercase();
        let table = reference.table::<F>(if name == "haversine" { "places" } else { "rows" });
        let fit = Knn::new(3).metric(metric).fit(&table).unwrap();
        assert_close(fit.distances(), &reference.values(&name), 1e-11 + 32.0 * F::EPSILON.as_f64());
    }
}

fn spanning_trees_match_scipy<F: Float>() {
    let reference = Reference::load("neighbors");
    for min_samples in [1, 5] {
        let tree = SpanningTree::new().min_samples(min_samples).fit(&reference.table::<F>("points")).unwrap();
        assert_close(
            tree.weights(),
            &reference.values(&format!("spanning_{min_samples}")),
            4.0 * F::EPSILON.as_f64(),
        );
    }
}
