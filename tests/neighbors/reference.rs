use skerry::{Float, neighbors::Knn};
use skerry_tests::{Reference, assert_close, both_floats};

use crate::naive::METRICS;

both_floats!(distances_match_scikit_learn);

fn distances_match_scikit_learn<F: Float>() {
    let reference = Reference::load("neighbors");
    for metric in METRICS {
        let name = format!("{metric:?}").to_lowercase();
        let table = reference.table::<F>(if name == "haversine" { "places" } else { "rows" });
        let fit = Knn::new(3).metric(metric).fit(&table).unwrap();
        assert_close(fit.distances(), &reference.values(&name), 1e-11 + 32.0 * F::EPSILON.as_f64());
    }
}
