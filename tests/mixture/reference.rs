//! From the same start, the results are scikit-learn's.

use skerry::{
    Float, Input,
    mixture::{Covariance, GaussianMixture, KMeans},
};
use skerry_tests::{Reference, assert_close, both_floats};

both_floats!(kmeans_matches, mixtures_match);

/// A share of the largest value. In `f64`, it keeps every value here within 1e-8.
fn tolerance<F: Float>() -> f64 {
    if size_of::<F>() == 4 { 1e-4 } else { 1e-12 }
}

fn kmeans_matches<F: Float>() {
    let reference = Reference::load("mixture");
    let (rows, new_rows) = (reference.table::<F>("rows"), reference.table::<F>("new rows"));
    let weights: Vec<F> = reference.values("weights").into_iter().map(F::of).collect();
    for case in ["plain", "weighted", "empty"] {
        let key = |name: &str| format!("{case} {name}");
        let start = reference.table::<F>(&key("start"));
        let input = Input::from(&rows).starting_at(&start);
        let fit =
            KMeans::new(4).fit(if case == "weighted" { input.weighted(&weights) } else { input }).unwrap();
        let close = |found: &[F], name| assert_close(found, &reference.values(&key(name)), tolerance::<F>());
        close(fit.model().centers().as_slice().unwrap(), "centers");
        close(&[fit.inertia()], "inertia");
        close(&fit.model().distances(&new_rows).unwrap(), "distances");
        assert_eq!(fit.labels(), reference.labels(&key("labels")));
        assert_eq!(fit.iterations() as f64, reference.value(&key("iterations")));
    }
}

fn mixtures_match<F: Float>() {
    let reference = Reference::load("mixture");
    let (rows, new_rows) = (reference.table::<F>("rows"), reference.table::<F>("new rows"));
    for (case, shape) in ["full", "tied", "diag", "spherical"].into_iter().zip(Covariance::ALL) {
        let key = |name: &str| format!("{case} {name}");
        let start = reference.table::<F>(&key("start"));
        let options = GaussianMixture::new(3).covariance(shape).tolerance(1e-4);
        let fit = options.fit(Input::from(&rows).starting_at(&start)).unwrap();
        let close = |found: &[F], name| assert_close(found, &reference.values(&key(name)), tolerance::<F>());
        assert_eq!(fit.iterations() as f64, reference.value(&key("iterations")));
        close(fit.model().parameters().as_slice().unwrap(), "parameters");
        close(&[fit.log_likelihood(), F::of(fit.bic()), F::of(fit.aic())], "scores");
        close(&fit.model().log_densities(&new_rows).unwrap(), "log-densities");
        close(&fit.model().probabilities(&new_rows).unwrap(), "probabilities");
        assert_eq!(fit.labels(), reference.labels(&key("labels")));
    }
}
