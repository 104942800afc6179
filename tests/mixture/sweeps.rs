//! The facade's sweeps.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering},
};

use skerry::{
    Error, Exec, Float, Progress,
    mixture::Covariance,
    quality::Silhouette,
    sweep::{KMeansSweep, MixtureSweep},
};
use skerry_testkit::data::{Table, blobs};
use skerry_tests::{assert_close, both_floats};

both_floats!(
    k_is_found_with_and_without_a_sample,
    candidates_end_with_the_distinct_rows,
    bic_finds_the_size_and_shape,
    a_plateau_hides_no_component,
    collapsed_mixtures_do_not_win,
    the_price_of_a_collapse_ignores_the_order_of_the_rows,
    wide_tables_need_no_room_for_whole_covariances,
    an_outlier_or_few_rows_hide_no_cluster,
    cosine_sweeps_ignore_lengths,
);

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

fn bic_finds_the_size_and_shape<F: Float>() {
    let round = blobs::<f64>(600, 3, 3, 1);
    let shaped = |shape| {
        let noise = blobs::<f64>(600, 3, 1, 2);
        round.map::<F>(|row, column, value| {
            let own = noise.rows().row(row);
            value * 0.2
                + 60.0 * f64::from(row % 3 == column)
                + match shape {
                    Covariance::Full => own[row % 3] * 2.0,
                    Covariance::Tied => own[0] * 2.0,
                    Covariance::Diagonal => own[column] * (1 + (row + column) % 3) as f64,
                    Covariance::Spherical => own[column] * (1 + row % 3) as f64,
                } * if shape == Covariance::Full && row % 3 == column { -1.0 } else { 1.0 }
        })
    };
    for shape in Covariance::ALL {
        let (table, options) = (shaped(shape), MixtureSweep::up_to(4));
        let chosen = options.fit(&table).unwrap().chosen();
        assert_eq!((chosen.components, chosen.covariance), (3, shape));
        assert_eq!(chosen.bic, options.options(3, shape).fit(&table).unwrap().bic());
        let only = options.covariance(Covariance::Tied).fit(&table).unwrap();
        assert!(only.candidates().all(|candidate| candidate.covariance == Covariance::Tied));
    }
}

fn a_plateau_hides_no_component<F: Float>() {
    // k-means cuts across two long, parallel groups, and EM leaves that start slowly.
    let mut plateaus = 0;
    for seed in [9, 15, 24] {
        let table = blobs::<f64>(400, 2, 1, seed).map::<F>(|row, column, value| {
            if column == 0 { 10.0 * value } else { 0.3 * value + (row % 2 * 3) as f64 }
        });
        let sweep = MixtureSweep::up_to(4).covariance(Covariance::Full);
        let plain = skerry::mixture::GaussianMixture::new(2);
        let [tight, loose] = [plain, plain.tolerance(MixtureSweep::TOLERANCE)]
            .map(|options| options.fit(&table).unwrap().bic());
        assert!(sweep.fit(&table).unwrap().chosen().bic <= tight);
        plateaus += usize::from(loose > tight + 100.0);
    }
    assert!(plateaus > 0);
}

fn collapsed_mixtures_do_not_win<F: Float>() {
    // Blobs, a constant column, and a coin toss, on whose sides components would have no variance.
    let sweep = |count: usize| {
        let table = blobs::<F>(400, 4, 1, 1).map::<F>(|row, column, value| match column {
            0 => value + 9.0 * (row % count) as f64,
            2 => 7.0,
            3 => (row / 2 % 2) as f64,
            _ => value,
        });
        MixtureSweep::up_to(4).covariance(Covariance::Full).fit(&table).unwrap()
    };
    let lowest = sweep(1).candidates().min_by(|a, b| a.bic.total_cmp(&b.bic)).unwrap();
    assert!(lowest.collapsed && lowest.components > 1);
    assert_eq!(sweep(1).chosen().components, 1);
    assert!(sweep(2).chosen().components > 1, "the coin hides the blobs");
}

fn the_price_of_a_collapse_ignores_the_order_of_the_rows<F: Float>() {
    // A wide column, and one that is 0 in half of the rows: the first half, or the last.
    let prices = [0, 200].map(|shift| {
        let cloud = blobs::<f64>(400, 2, 1, 1);
        let table = Table::<F>::from_fn(400, 2, |row, column| match ((row + shift) % 400, column) {
            (row, 0) => 1000.0 * cloud.rows().row(row)[0],
            (0..200, _) => 0.0,
            (row, _) => 40.0 + cloud.rows().row(row)[1],
        });
        let sweep = MixtureSweep::up_to(4).covariance(Covariance::Diagonal).fit(&table).unwrap();
        sweep.candidates().find(|each| each.collapsed).map(|each| each.fair_bic - each.bic).unwrap()
    });
    assert_close(&prices[..1], &prices[1..], 1e-3);
}

fn wide_tables_need_no_room_for_whole_covariances<F: Float>() {
    let words = |columns| MixtureSweep::up_to(10).scratch_len::<F>(skerry::Shape::new(100, columns), 1);
    assert!(words(99) <= words(100) && words(100) <= words(101));
    assert!(words(20_000) < 5 * 100 * 20_000, "{}", words(20_000));
}

fn an_outlier_or_few_rows_hide_no_cluster<F: Float>() {
    let stray = blobs::<F>(601, 3, 3, 1).map::<F>(|row, _, value| if row == 600 { 300.0 } else { value });
    let chosen = |sweep: MixtureSweep, table: &Table<F>| sweep.fit(table).unwrap().chosen().components;
    assert_eq!(chosen(MixtureSweep::up_to(6).covariance(Covariance::Full), &stray), 4);
    assert_eq!(chosen(MixtureSweep::up_to(6), &blobs::<F>(60, 100, 3, 1)), 3);
}

fn cosine_sweeps_ignore_lengths<F: Float>() {
    let table = blobs::<F>(400, 12, 4, 3).map::<F>(|row, _, value| value * (1 + row % 101) as f64);
    let sweep = KMeansSweep::up_to(6).kmeans(skerry::mixture::KMeans::new(1).cosine(true));
    assert_eq!(sweep.fit(&table).unwrap().chosen().clusters, 4);
}

#[test]
fn a_sweep_is_cancelled_within_a_fit() {
    // With one candidate, the only report between steps is the first.
    let (table, reports) = (blobs::<f32>(200, 2, 3, 0), AtomicUsize::new(0));
    let observer = |progress: Progress| {
        assert_eq!(progress.stage, "choosing k");
        if reports.fetch_add(1, Ordering::Relaxed).is_multiple_of(2) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let exec = Exec::serial().observed_by(&observer);
    assert_eq!(KMeansSweep::up_to(1).fit_with(&table, exec).unwrap_err(), Error::Cancelled);
    let mixtures = MixtureSweep::up_to(1).covariance(Covariance::Full);
    assert_eq!(mixtures.fit_with(&table, exec).unwrap_err(), Error::Cancelled);
}
