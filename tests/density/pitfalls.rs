use skerry::{
    Float, NOISE, Stream,
    density::{Dbscan, Hdbscan, KDistances, Optics},
};
use skerry_core::number_by_first_row;
use skerry_testkit::data::{Table, blobs};
use skerry_tests::both_floats;

both_floats!(
    dense_blobs_take_linear_memory_and_time,
    a_shared_border_row_goes_to_its_nearest_core_row,
    ties_do_not_make_the_partition_depend_on_the_order,
    copies_have_finite_scores,
    rows_off_the_grid_leave_rounded_clusters_whole,
    min_samples_counts_the_row_itself,
    copies_get_an_eps_that_keeps_them_apart,
);

/// There are over a billion pairs within the first eps, and sixteen billion within the last.
fn dense_blobs_take_linear_memory_and_time<F: Float>() {
    let mut stream = Stream::new(0);
    let center = |row: usize, column: usize| [row % 12 / 4, row % 4][column] as f64 * 250.0;
    let table =
        Table::<F>::from_fn(180_000, 2, |row, column| center(row, column) + 15.0 * stream.normal::<f64>());
    for (eps, clusters) in [(40.0, 12), (1e4, 1)] {
        let fit = Dbscan::new(eps).min_samples(10).fit(&table).unwrap();
        assert!(fit.labels().iter().enumerate().all(|(row, &label)| label as usize == row % clusters));
    }
}

fn a_shared_border_row_goes_to_its_nearest_core_row<F: Float>() {
    for (border, expected) in [(0.125, 1), (-0.125, 0)] {
        let places = [-2.0, -1.75, -1.5, -1.0, border, 1.0, 1.5, 1.75, 2.0];
        let fit = Dbscan::new(1.25).min_samples(4).fit(&places.map(|place| [F::of(place)])).unwrap();
        assert_eq!(fit.labels(), [0, 0, 0, 0, expected, 1, 1, 1, 1]);
    }
}

fn ties_do_not_make_the_partition_depend_on_the_order<F: Float>() {
    const ROWS: usize = 900;
    for columns in [2, 4, 30] {
        let table = blobs::<F>(ROWS, columns, 8, 2).map::<F>(|_, _, value| (value * 1.5).round());
        let hdbscan = Hdbscan::new(5);
        let fit = hdbscan.fit(&table).unwrap();
        assert!(fit.clusters() > 2);
        let mut order = Vec::from_iter(0..ROWS as u32);
        Stream::new(1).sample(&mut order, ROWS);
        let shuffled =
            table.map::<F>(|row, column, _| table.rows().row(order[row] as usize)[column].as_f64());
        let mut expected = Vec::from_iter(order.iter().map(|&row| fit.labels()[row as usize]));
        number_by_first_row(&mut expected, &mut [0; ROWS]);
        assert_eq!(hdbscan.fit(&shuffled).unwrap().labels(), expected);
    }
}

fn copies<F: Float>(times: usize) -> Table<F> {
    let distinct = blobs::<f64>(50, 2, 3, 0);
    Table::from_fn(50 * times, 2, |row, column| distinct.rows().row(row % 50)[column])
}

fn copies_have_finite_scores<F: Float>() {
    let fit = Hdbscan::new(3).fit(&copies::<F>(4)).unwrap();
    assert!(fit.clusters() > 1 && fit.labels()[..50] == fit.labels()[150..]);
    assert!(F::all_within(fit.strengths(), F::ONE) && F::all_within(fit.outlier_scores(), F::ONE));
    assert!(fit.condensed_tree().branches().all(|branch| branch.stability.is_finite()));
}

fn rows_off_the_grid_leave_rounded_clusters_whole<F: Float>() {
    const ROWS: usize = 2000;
    for added in [0, 1, 10] {
        let mut noise = Stream::new(0);
        let table = Table::<F>::from_fn(ROWS + added, 2, |row, _| {
            let center = (row % 2 * 100) as f64;
            match row.checked_sub(ROWS) {
                None => (center + 3.0 * noise.normal::<f64>()).round(),
                Some(extra) => center + 1e-3 * (extra + 1) as f64,
            }
        });
        assert_eq!(Hdbscan::new(5).fit(&table).unwrap().clusters(), 2, "with {added} added");
    }
}

fn min_samples_counts_the_row_itself<F: Float>() {
    let (rows, cores) = ([0.0, 1.0, 3.0].map(|place| [F::of(place)]), [1.0, 1.0, 2.0].map(F::of));
    assert_eq!(Dbscan::new(1.0).min_samples(2).fit(&rows).unwrap().labels(), [0, 0, NOISE]);
    assert_eq!(Hdbscan::new(2).fit(&rows).unwrap().spanning_tree().core_distances(), cores);
    assert_eq!(Optics::new().min_samples(2).fit(&rows).unwrap().core_distances(), cores);
    assert_eq!(KDistances::new().min_samples(2).fit(&rows).unwrap().curve(), cores);
}

fn copies_get_an_eps_that_keeps_them_apart<F: Float>() {
    assert_eq!(Dbscan::auto().fit(&copies::<F>(20)).unwrap().clusters(), 50);
}

#[test]
fn whole_numbers_get_an_eps_that_bridges_them() {
    let centers = [[0.0, 0.0], [20.0, 0.0], [0.0, 20.0]];
    for deviation in [0.5, 1.0, 2.0] {
        let mut noise = Stream::new(0);
        let value = |row: usize, column: usize| {
            (centers[row % 3][column] + deviation * noise.normal::<f64>()).round()
        };
        assert_eq!(Dbscan::auto().fit(&Table::<f64>::from_fn(3000, 2, value)).unwrap().clusters(), 3);
    }
}
