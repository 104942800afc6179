//! The eps that is chosen unasked.

use skerry::{Float, NOISE, Stream, density::Dbscan};
use skerry_testkit::data::Table;
use skerry_tests::both_floats;

both_floats!(
    one_tight_group_leaves_the_others_whole,
    groups_that_touch_are_told_apart,
    one_cloud_is_one_cluster,
    specks_do_not_make_a_cloud_noise,
    copies_and_far_rows_do_not_decide,
);

/// The clusters, and the share of the rows that are noise.
fn outcome<F: Float>(table: &Table<F>) -> (usize, f64) {
    let fit = Dbscan::auto().fit(table).unwrap();
    let noise = fit.labels().iter().filter(|&&label| label == NOISE).count();
    (fit.clusters(), noise as f64 / fit.labels().len() as f64)
}

/// The place of `row` among nine groups on a square grid, in units of their spacing.
fn center(row: usize, column: usize) -> f64 {
    [row % 3, row / 3 % 3][column] as f64
}

fn one_tight_group_leaves_the_others_whole<F: Float>() {
    for spread in [0.1, 1e-4] {
        let mut noise = Stream::new(0);
        let table = Table::<F>::from_fn(360, 2, |row, column| {
            15.0 * center(row, column) + noise.normal::<f64>() * if row % 9 == 0 { spread } else { 1.0 }
        });
        let (clusters, noise) = outcome(&table);
        assert!(clusters == 9 && noise < 0.01, "{clusters} clusters and {noise} noise beside {spread}");
    }
}

fn groups_that_touch_are_told_apart<F: Float>() {
    let mut noise = Stream::new(0);
    let table = Table::<F>::from_fn(1800, 2, |row, column| 6.0 * center(row, column) + noise.normal::<f64>());
    let (clusters, noise) = outcome(&table);
    assert!(clusters == 9 && noise < 0.1, "{clusters} clusters and {noise} noise");
}

fn one_cloud_is_one_cluster<F: Float>() {
    for (rows, columns) in [(100, 2), (1000, 1), (1000, 2), (10_000, 2), (1000, 3), (500, 20)] {
        let mut noise = Stream::new(0);
        let normal = Table::<F>::from_fn(rows, columns, |_, _| noise.normal());
        for table in [normal, Table::from_fn(rows, columns, |_, _| noise.unit())] {
            let (clusters, noise) = outcome(&table);
            assert!(
                clusters == 1 && noise <= 0.05,
                "{rows} x {columns}: {clusters} clusters and {noise} noise"
            );
        }
    }
}

fn specks_do_not_make_a_cloud_noise<F: Float>() {
    let mut noise = Stream::new(0);
    let table = Table::<F>::from_fn(2000, 2, |row, column| match noise.normal::<f64>() {
        noise if row < 90 => 0.3 * center(row % 3, column) + 1e-3 * noise,
        noise => noise,
    });
    assert!(outcome(&table).1 < 0.5);
}

fn copies_and_far_rows_do_not_decide<F: Float>() {
    for (added, spread) in [(1000, 0.0), (3, 1e4), (30, 1.0)] {
        let mut noise = Stream::new(0);
        let table = Table::<F>::from_fn(900 + added, 2, |row, column| match noise.normal::<f64>() {
            noise if row < 900 => 10.0 * center(row, column) + noise,
            noise => 1e5 + spread * noise,
        });
        let fit = Dbscan::auto().fit(&table).unwrap();
        let kept = (0..900).filter(|&row| fit.labels()[row] == (row % 9) as i32).count();
        assert!(kept >= 890, "{kept} rows keep their groups beside {added} others");
    }
}
