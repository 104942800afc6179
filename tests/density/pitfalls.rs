use skerry::{
    Float, Input, NOISE, Stream,
    density::{Dbscan, Extraction, Hdbscan, KDistances, Optics},
};
use skerry_core::__private::number_by_first_row;
use skerry_testkit::{
    check,
    data::{Table, blobs},
};
use skerry_tests::both_floats;

both_floats!(
    dense_blobs_take_linear_memory_and_time,
    a_shared_border_row_goes_to_its_nearest_core_row,
    ties_do_not_make_the_partition_depend_on_the_order,
    copies_have_finite_scores,
    rows_off_the_grid_leave_rounded_clusters_whole,
    min_samples_counts_the_row_itself,
    copies_get_an_eps_that_keeps_them_apart,
    rounded_weights_add_up,
    far_rows_after_a_valley_are_noise,
    valleys_of_decimal_data_ignore_the_unit,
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

fn rounded_weights_add_up<F: Float>() {
    for (rows, weight, min_samples) in [(50, 0.1, 5), (10, 0.7, 7), (3000, 0.01, 30), (9, 1.0 / 3.0, 3)] {
        for (weight, cores) in [(weight, rows), (weight * 0.999_99, 0)] {
            let (table, weights) =
                (Table::<F>::from_fn(rows, 1, |row, _| row as f64), vec![F::of(weight); rows]);
            let fit = Dbscan::new(1e4)
                .min_samples(min_samples)
                .fit(Input::from(&table).weighted(&weights))
                .unwrap();
            assert_eq!(fit.core_rows().len(), cores, "{rows} weights of {weight}");
            check::core_rows(|_, _| F::ZERO, &weights, F::ONE, min_samples, fit.core_rows()).unwrap();
        }
    }
}

fn far_rows_after_a_valley_are_noise<F: Float>() {
    // Where groups of ten evenly spaced rows start, and the far rows.
    for (groups, far) in [
        (&[0.0, 30.0][..], &[200.0][..]),
        (&[0.0, 30.0], &[200.0, 900.0, 5000.0]),
        (&[0.0, 900.0], &[950.0, 1200.0]),
        (&[0.0], &[200.0]),
        (&[0.0], &[50.0, 1e3, 1e6]),
        (&[0.0], &[200.0, 400.0, 600.0]),
        (&[0.0, 30.0, 5000.0], &[200.0]),
    ] {
        let near = groups.iter().flat_map(|start| (0..10).map(move |step| start + f64::from(step)));
        let rows = Vec::from_iter(near.chain(far.iter().copied()).map(|place| [F::of(place)]));
        let expected =
            (0..rows.len()).map(|row| if row / 10 < groups.len() { row as i32 / 10 } else { NOISE });
        let fit = Optics::new().min_samples(3).min_cluster_size(5).fit(&rows).unwrap();
        assert_eq!(fit.labels(), Vec::from_iter(expected), "{groups:?} and {far:?}");
    }
}

/// Whole numbers have exact ties, which tenths of them must keep: in a scan, and in the tree.
fn valleys_of_decimal_data_ignore_the_unit<F: Float>() {
    for (rows, columns) in [(150, 4), (1500, 3), (300, 20)] {
        let whole = blobs::<f64>(rows, columns, 3, 0).map::<f64>(|_, _, value| (4.0 * value).round());
        let outcome = |unit: f64, shift: f64| {
            let fit = Optics::new().fit(&whole.map::<F>(|_, _, value| value * unit + shift)).unwrap();
            let cut = fit.options().extraction(Extraction::Eps(3.0 * unit)).refit(&fit).unwrap();
            let walk = (fit.ordering().to_vec(), fit.predecessors().to_vec());
            (walk, Vec::from_iter(fit.hierarchy()), fit.labels().to_vec(), cut.labels().to_vec())
        };
        for (unit, shift) in [(0.1, 0.0), (0.254, 0.0), (0.01, 0.0), (0.1, 7.3)] {
            assert!(outcome(unit, shift) == outcome(1.0, 0.0), "{rows} rows times {unit} plus {shift}");
        }
    }
}
