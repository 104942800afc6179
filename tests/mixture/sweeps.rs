//! The facade's sweeps.

use skerry::{Float, quality::Silhouette, sweep::KMeansSweep};
use skerry_testkit::data::{Table, blobs};
use skerry_tests::{assert_close, both_floats};

both_floats!(k_is_found_with_and_without_a_sample, candidates_end_with_the_distinct_rows);

fn k_is_found_with_and_without_a_sample<F: Float>() {
    let table = blobs::<F>(1200, 12, 4, 3);
    let options = KMeansSweep::up_to(7).seed(5);
    let (whole, sampled) = (options.fit(&table).unwrap(), options.sample(400).fit(&table).unwrap());
    for sweep in [&whole, &sampled] {
        assert_eq!((sweep.candidates().len(), sweep.chosen().clusters, sweep.elbow()), (7, 4, Some(4)));
    }
    assert_eq!((whole.rows(), sampled.rows()), (1200, 400));

    let fit = options.options(4).fit(&table).unwrap();
    let silhouette = Silhouette::new(fit.labels()).fit(&table).unwrap().mean();
    assert_eq!((whole.chosen().inertia, whole.chosen().silhouette), (fit.inertia(), Some(silhouette)));
    assert_close(&[sampled.chosen().inertia], &[fit.inertia().as_f64()], 0.05);
}

fn candidates_end_with_the_distinct_rows<F: Float>() {
    for (distinct, elbow) in [(1, None), (2, None), (3, Some(2))] {
        let sweep = KMeansSweep::up_to(9).fit(&Table::<F>::from_fn(30, 1, |row, _| (row % distinct) as f64));
        let sweep = sweep.unwrap();
        assert_eq!((sweep.candidates().len(), sweep.chosen().clusters), (distinct, distinct));
        assert_eq!(sweep.elbow(), elbow);
    }
}
