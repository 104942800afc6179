use proptest::prelude::*;
use skerry::{
    Distances, Error, Exec, Float, Input, NOISE, Shape, Stream,
    density::{Dbscan, Metric, Summary},
};
use skerry_testkit::{
    check,
    data::{Table, blobs, moons, rings},
};
use skerry_tests::{Threads, assert_close, both_floats, for_all, levels};

use crate::naive::cases;

both_floats!(
    clusters_follow_the_definition,
    every_method_finds_the_same_clusters,
    a_far_outlier_changes_nothing,
    strays_beyond_the_grid_keep_their_neighbors,
    a_chosen_eps_separates_moons_and_rings,
    new_rows_join_the_nearest_core_row,
    summaries_follow_the_definition,
    bad_input_is_named,
);

fn clusters_follow_the_definition<F: Float>() {
    for_all(
        90,
        (cases::<F>(420), 0.0..1.0, 1..12usize, any::<Option<u64>>()),
        |(case, share, min_samples, seed)| {
            let (eps, mut weights) = (case.radius(share), vec![F::ONE; case.len()]);
            if let Some(mut stream) = seed.map(Stream::new) {
                weights[1..].fill_with(|| F::of_usize(stream.below(9)) / F::of(4.0));
            }
            let dbscan = Dbscan::new(eps.as_f64()).min_samples(min_samples).metric(case.metric);
            let [native, portable] = levels();
            let runs = [
                (Input::from(&case.table), portable),
                (case.table.rows().into(), native),
                (case.given().into(), Exec::on(&Threads(3))),
            ];
            for (input, exec) in runs {
                let fit =
                    dbscan.fit_with(if seed.is_some() { input.weighted(&weights) } else { input }, exec)?;
                check::labels(fit.labels(), fit.clusters())?;
                check::core_rows(case.distance(), &weights, eps, min_samples, fit.core_rows())?;
                check::nearest_cores(case.len(), case.distance(), eps, fit.core_rows(), fit.labels())?;
                check::density_clusters(
                    case.len(),
                    case.distance(),
                    eps,
                    fit.core_rows(),
                    fit.labels(),
                    &mut vec![0; case.len()],
                )?;
            }
            Ok(())
        },
    );
}

/// Columns of zeros change no distance, but take the rows from the grid to the tree, and on to the cells.
fn every_method_finds_the_same_clusters<F: Float>() {
    const ROWS: usize = 18_000;
    for (columns, eps, min_samples) in [(1, 0.002, 4), (2, 0.08, 5), (2, 1.5, 900), (3, 0.3, 6), (3, 6.0, 3)]
    {
        let table = blobs::<F>(ROWS, columns, 5, 3);
        let [grid, tree, cells] = [(columns, 2), (5, 3), (12, 9)].map(|(width, workers)| {
            let value =
                |row, column| table.rows().row(row).get(column).map_or(0.0, |value: &F| value.as_f64());
            let padded = Table::<F>::from_fn(ROWS, width, value);
            let fit = Dbscan::new(eps)
                .min_samples(min_samples)
                .fit_with(&padded, Exec::on(&Threads(workers)))
                .unwrap();
            (fit.labels().to_vec(), fit.core_rows().to_vec())
        });
        assert!(grid == tree && tree == cells && !grid.1.is_empty(), "{columns} columns, eps {eps}");
    }
}

/// The outlier leaves no room to number small cells, so the grid ends short of it.
fn a_far_outlier_changes_nothing<F: Float>() {
    for rows in [500, 5000] {
        let (table, dbscan) = (blobs::<F>(rows, 3, 4, 0), Dbscan::new(0.5));
        let wider = Table::<F>::from_fn(rows + 1, 3, |row, column| {
            if row < rows { table.rows().row(row)[column].as_f64() } else { 1e14 }
        });
        let expected = [dbscan.fit(&table).unwrap().labels(), &[NOISE]].concat();
        assert_eq!(dbscan.fit(&wider).unwrap().labels(), expected);
    }
}

fn strays_beyond_the_grid_keep_their_neighbors<F: Float>() {
    // Chains of five strays far beyond each end, and a tail that crosses the grid's edge.
    let table = Table::<F>::from_fn(3000, 3, |row, column| match (row, column) {
        (0..10, 0) => row as f64 * 0.25,
        (0..10, _) => {
            if row < 5 {
                -1e14
            } else {
                1e14
            }
        }
        (10..40, _) => 1.0 + (row - 10) as f64 * 0.25,
        _ => (row / 10usize.pow(column as u32) % 10) as f64 / 10.0,
    });
    let labels = [[0; 5].as_slice(), &[1; 5], &[2; 2990]].concat();
    assert_eq!(Dbscan::new(0.5).min_samples(2).fit(&table).unwrap().labels(), labels);
}

fn a_chosen_eps_separates_moons_and_rings<F: Float>() {
    for (rows, seeds) in [(300, 0..8), (30_000, 0..1)] {
        for table in seeds.flat_map(|seed| [moons::<F>(rows, 0.05, seed), rings(rows, 0.05, seed)]) {
            let fit = Dbscan::auto().fit(&table).unwrap();
            let first = fit.core_rows()[0] as usize;
            let flip = fit.labels()[first] ^ table.groups()[first];
            let right =
                fit.labels().iter().zip(table.groups()).filter(|&(&label, &group)| label == group ^ flip);
            assert_eq!(fit.clusters(), 2, "{rows} rows at eps {:?}", fit.eps());
            assert!(right.count() >= rows * 97 / 100);
        }
    }
}

fn new_rows_join_the_nearest_core_row<F: Float>() {
    for_all(40, (cases::<F>(600), 0.0..1.0, 1..12usize), |(case, share, min_samples)| {
        let (eps, known) = (case.radius(share), case.len() / 2);
        let dbscan = Dbscan::new(eps.as_f64()).min_samples(min_samples).metric(case.metric);
        let fit = dbscan.keep_model(true).fit(case.table.rows().slice(0..known))?;
        let labels = fit.model()?.predict(&case.table)?;
        prop_assert_eq!(&labels[..known], fit.labels());
        let (rows, cores) = (case.len(), fit.core_rows());
        check::density_clusters(rows, case.distance(), eps, cores, &labels, &mut vec![0; rows])?;
        Ok(check::nearest_cores(rows, case.distance(), eps, cores, &labels)?)
    });
}

fn summaries_follow_the_definition<F: Float>() {
    let table =
        blobs::<F>(3000, 3, 3, 0).map::<F>(|_, _, value| value + 1e4).grouped(|row| row as i32 % 3 - 1);
    let weights = Vec::from_iter((0..3000).map(|row| F::of_usize(row % 4)));
    let summary = Summary::new(table.groups(), 3).fit(Input::from(&table).weighted(&weights)).unwrap();
    assert_eq!((summary.sizes(), summary.centers().row(2)), (&[1000, 1000, 0][..], &[F::ZERO; 3][..]));
    for (cluster, column) in [(0, 0), (0, 2), (1, 1)] {
        let members = || {
            (cluster + 1..3000).step_by(3).map(|row| (table.rows().row(row)[column], weights[row].as_f64()))
        };
        let mean = members().map(|(value, weight)| value.as_f64() * weight).sum::<f64>() / 1500.0;
        assert_close(&[summary.centers().row(cluster)[column]], &[mean], 1e-14 + F::EPSILON.as_f64());
        assert_eq!(
            summary.lows().row(cluster)[column],
            members().fold(F::INFINITY, |low, member| low.min(member.0))
        );
        assert_eq!(
            summary.highs().row(cluster)[column],
            members().fold(F::ZERO, |high, member| high.max(member.0))
        );
    }
    assert!(matches!(Summary::new(table.groups(), 1).fit(&table), Err(Error::InvalidRow { row: 2, .. })));
}

fn bad_input_is_named<F: Float>() {
    let table = blobs::<F>(300, 2, 2, 0);
    for eps in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(Dbscan::new(eps).fit(&table), Err(Error::OutOfRange { name: "eps", .. })));
    }
    assert_eq!(Dbscan::new(f64::MAX).fit(&table).unwrap().clusters(), 1);
    assert!(matches!(Dbscan::new(1.0).min_samples(0).fit(&table), Err(Error::OutOfRange { .. })));
    assert!(matches!(Dbscan::new(1.0).fit(&table).unwrap().model(), Err(Error::Unsupported(_))));
    assert!(matches!(
        Dbscan::auto().fit(Input::from(&table).weighted(&[F::ONE; 300])),
        Err(Error::Unsupported(_))
    ));

    let last = table.rows().row(299);
    let spoilt = |a: &[F], b: &[F]| if a == last || b == last { F::nan() } else { F::ZERO };
    let measured = Distances::measured(table.rows(), &spoilt);
    assert_eq!(Dbscan::new(1.0).fit(measured).err(), Some(Error::NotFinite { row: 0, column: 299 }));

    let fit = Dbscan::new(0.1).metric(Metric::Cosine).keep_model(true).fit(&table).unwrap();
    let new = Table::<F>::from_fn(9000, 2, |row, _| f64::from(row != 8999));
    assert!(matches!(fit.model().unwrap().predict(&new), Err(Error::InvalidRow { row: 8999, .. })));
}

#[test]
fn ten_million_rows_take_under_48_bytes_each() {
    const DBSCAN: Dbscan = Dbscan::new(1.0);
    const SHAPE: Shape = Shape::new(10_000_000, 2);
    assert!(8 * (DBSCAN.result_len::<f32>(SHAPE) + DBSCAN.scratch_len::<f32>(SHAPE, 2)) <= 48 * SHAPE.rows);
}
