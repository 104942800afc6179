use skerry::{Float, mixture::KMeans};
use skerry_testkit::data::Table;
use skerry_tests::both_floats;

both_floats!(fewer_distinct_rows_than_clusters);

fn fewer_distinct_rows_than_clusters<F: Float>() {
    let table = Table::<F>::from_fn(17, 2, |row, column| (row % 9 * (column + 1)) as f64);
    let fit = KMeans::new(10).fit(&table).unwrap();
    assert_eq!((fit.clusters(), fit.inertia(), fit.converged()), (9, F::ZERO, true));
}
