use skerry::{Float, quality::Dbcv};
use skerry_testkit::data::{Table, blobs, moons};
use skerry_tests::{Reference, assert_close, both_floats};

both_floats!(
    scores_equal_the_hdbscan_packages,
    true_shapes_beat_halves,
    many_columns_and_copies_stay_in_range
);

fn scores_equal_the_hdbscan_packages<F: Float>() {
    let reference = Reference::load("dbcv");
    let (table, labels) = (reference.table::<F>("rows"), reference.labels("labels"));
    let scores = Vec::from_iter(
        labels.chunks(table.rows().len()).map(|labels| Dbcv::new(labels).fit(&table).unwrap().score()),
    );
    assert_close(&scores, &reference.values("scores"), 1e-5);
}

fn true_shapes_beat_halves<F: Float>() {
    let table = moons::<F>(600, 0.05, 0);
    let halves = Vec::from_iter(table.rows().iter().map(|row| i32::from(row[0].as_f64() > 0.5)));
    let score = |labels| Dbcv::new(labels).fit(&table).unwrap().score().as_f64();
    assert!(score(table.groups()) > 0.2 && score(&halves) < -0.5);
}

/// The core distance takes the power of the number of columns, which overflows if it is taken as written.
fn many_columns_and_copies_stay_in_range<F: Float>() {
    let wide = blobs::<F>(90, 800, 3, 0);
    let copies: Table<F> =
        wide.select(&Vec::from_iter((0..180).map(|row| row % 90)), &[0, 1, 2, 3, 4, 5, 6, 7]);
    for table in [wide, copies] {
        let score = Dbcv::new(table.groups()).fit(&table).unwrap().score().as_f64();
        assert!((0.5..=1.0).contains(&score), "{score}");
    }
}
