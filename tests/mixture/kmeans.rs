//! Properties of k-means.

use proptest::prelude::*;
use skerry::{
    Error, Exec, Float, Input, Rows, Shape,
    mixture::{KMeans, Seeding},
};
use skerry_testkit::{
    check,
    data::{Table, blobs},
    strategy::tables,
};
use skerry_tests::{assert_close, both_floats, for_all, levels, widen};

both_floats!(
    labels_agree_with_the_model,
    bounds_change_nothing,
    small_inputs_cluster_as_large_ones,
    the_scratch_of_a_fit_serves_its_model,
    models_take_known_columns,
    inertia_never_rises,
    weights_count_as_copies,
    cosine_ignores_lengths,
    seeding_finds_a_few_far_rows_among_many,
    mini_batches_come_close,
    scores_are_in_radii,
    bad_starts_are_refused,
);

fn labels_agree_with_the_model<F: Float>() {
    for_all(150, (tables::<F>(9..=80, 1..=24), 1..=9usize, any::<bool>()), |(table, clusters, random)| {
        let seeding = if random { Seeding::Random } else { Seeding::PlusPlus };
        let fit = KMeans::new(clusters).seeding(seeding).restarts(3).tolerance(0.0).fit(&table)?;
        let (rows, model) = (table.rows(), fit.model());
        check::labels(fit.labels(), fit.clusters())?;
        check::kmeans(rows, clusters, model.centers(), fit.labels(), F::EPSILON.as_f64())?;
        prop_assert_eq!(model.predict(&table)?, fit.labels());
        Ok(())
    });
}

fn bounds_change_nothing<F: Float>() {
    let same = |table: &Table<F>, options: KMeans, exec| {
        let [fast, plain] = [true, false].map(|bounds| options.bounds(bounds).fit_with(table, exec).unwrap());
        (fast.labels(), fast.iterations(), fast.model().to_bytes())
            == (plain.labels(), plain.iterations(), plain.model().to_bytes())
    };
    for_all(
        120,
        (tables::<F>(70..=400, 1..=36), 1..=70usize, 1..=25usize),
        |(table, clusters, iterations)| {
            let options = KMeans::new(clusters).seeding(Seeding::Random).restarts(1).tolerance(0.0);
            prop_assert!(same(&table, options.max_iterations(iterations), levels()[clusters % 2]));
            Ok(())
        },
    );
    // Long rows go by codes.
    for_all(40, (tables::<F>(70..=300, 65..=70), 17..=70usize), |(table, clusters)| {
        let options = KMeans::new(clusters).seeding(Seeding::Random).restarts(1).tolerance(0.0);
        prop_assert!(same(&table, options.max_iterations(8), levels()[clusters % 2]));
        Ok(())
    });
    // Codes cannot tell the tight rows apart, and pull the far ones in.
    let uneven =
        blobs::<F>(900, 67, 4, 0).map(|row, _, value| value * [1.0, 1e-4, 1.0, 1.0, 1.0, 1.0, 1e3][row % 7]);
    assert!(same(&uneven, KMeans::new(40).seeding(Seeding::Random).restarts(1).tolerance(0.0), levels()[0]));
    // Small inputs keep other bounds.
    for_all(300, (tables::<F>(16..=300, 1..=16), 1..=16usize), |(table, clusters)| {
        let options = KMeans::new(clusters).seeding(Seeding::Random).restarts(2).tolerance(0.0);
        prop_assert!(same(&table, options, levels()[clusters % 2]));
        Ok(())
    });
    // So many centres that a group has several panels.
    assert!(same(&blobs(2000, 2, 5, 0), KMeans::new(300).restarts(1).tolerance(0.0), levels()[0]));
}

fn small_inputs_cluster_as_large_ones<F: Float>() {
    for (rows, columns, clusters) in [(40, 1, 3), (200, 8, 4), (580, 16, 7), (2048, 2, 16)] {
        let table = blobs::<F>(rows, columns, 5, 3);
        // Columns of zeros change no distance, but so many make an input large.
        let padded = Table::<F>::from_fn(rows, 17, |row, column| {
            table.rows().row(row).get(column).map_or(0.0, |value| value.as_f64())
        });
        let weights: Vec<F> = (0..rows).map(|row| F::of_usize(row % 3)).collect();
        for (seed, is_weighted) in [(0, false), (1, false), (2, true)] {
            let [small, large] = [&table, &padded].map(|table| {
                let input = if is_weighted { Input::from(table).weighted(&weights) } else { table.into() };
                KMeans::new(clusters).restarts(1).tolerance(0.0).seed(seed).fit(input).unwrap()
            });
            assert_eq!((small.labels(), small.iterations()), (large.labels(), large.iterations()));
            assert_close(&[small.inertia()], &[large.inertia().as_f64()], 1e-5);
        }
    }
}

fn the_scratch_of_a_fit_serves_its_model<F: Float>() {
    for (rows, columns, cosine) in [(3, 1, false), (200, 8, false), (480, 2, true), (480, 40, false)] {
        let (options, shape) = (KMeans::new(2).cosine(cosine), Shape::new(rows, columns));
        assert!(options.model_scratch_len::<F>(shape, rows, 1) <= options.scratch_len::<F>(shape, 1));
    }
}

fn models_take_known_columns<F: Float>() {
    let (table, scratch) = (blobs::<F>(40, 3, 4, 0), &mut [0; 256]);
    let fit = KMeans::new(4).fit(&table).unwrap();
    let (mut model, mut plain) = (fit.model().to_owned().unwrap(), fit.model().to_owned().unwrap());
    let (three, two) = (Exec::serial().columns::<3>(), Exec::serial().columns::<2>());
    let (mut labels, mut scores, mut distances) = ([0; 40], [F::ZERO; 40], [F::ZERO; 160]);
    model.predict_in(&table, &mut labels, scratch, three).unwrap();
    model.anomaly_scores_in(&table, &mut scores, scratch, three).unwrap();
    model.distances_in(&table, &mut distances, scratch, three).unwrap();
    assert_eq!(labels, fit.labels());
    assert_eq!(scores[..], model.anomaly_scores(&table).unwrap());
    assert_eq!(distances[..], model.distances(&table).unwrap());

    let refusals = [
        model.predict_in(table.rows().slice(0..1), &mut labels[..1], scratch, two),
        model.anomaly_scores_in(&table, &mut scores, scratch, two),
        model.distances_in(&table, &mut distances, scratch, two),
        model.learn_in(&table, scratch, two),
    ];
    assert!(refusals.iter().all(|call| matches!(call, Err(Error::Mismatch { expected: 2, given: 3, .. }))));
    model.learn_in(&table, scratch, three).unwrap();
    plain.learn(&table).unwrap();
    assert_eq!(model.to_bytes(), plain.to_bytes());
}

fn inertia_never_rises<F: Float>() {
    for_all(40, (tables::<F>(30..=120, 1..=20), 2..=20usize), |(table, clusters)| {
        let options = KMeans::new(clusters).seeding(Seeding::Random).restarts(1).tolerance(0.0);
        let inertias: Vec<f64> =
            (1..8).map(|n| options.max_iterations(n).fit(&table).unwrap().inertia().as_f64()).collect();
        let room = 1.0 + 64.0 * F::EPSILON.as_f64();
        prop_assert!(inertias.windows(2).all(|pair| pair[1] <= pair[0] * room), "{inertias:?}");
        Ok(())
    });
}

fn weights_count_as_copies<F: Float>() {
    let table = blobs::<F>(90, 3, 6, 1);
    let copies: Vec<F> = (0..90).flat_map(|row| table.rows().row(row).repeat(row % 4)).collect();
    let start = table.rows().slice(0..4);
    let expected = KMeans::new(4).fit(Input::from(Rows::packed(&copies, 3)).starting_at(start)).unwrap();
    for unit in [1.0, 1e-30, 1e14] {
        let weights: Vec<F> = (0..90).map(|row| F::of((row % 4) as f64 * unit)).collect();
        let fit = KMeans::new(4).fit(Input::from(&table).weighted(&weights).starting_at(start)).unwrap();
        let centers = widen(expected.model().centers().as_slice().unwrap());
        assert_close(fit.model().centers().as_slice().unwrap(), &centers, 1e-5);
        assert_close(&[fit.inertia()], &[expected.inertia().as_f64() * unit], 1e-5);
    }

    // Rows of weight 0 are labelled, but never make a cluster.
    let (rows, weights) =
        (Table::<F>::from_fn(4, 1, |row, _| (row * row) as f64), [F::ONE, F::ONE, F::ZERO, F::ZERO]);
    for seeding in [Seeding::PlusPlus, Seeding::Random] {
        let fit = KMeans::new(3).seeding(seeding).fit(Input::from(&rows).weighted(&weights)).unwrap();
        assert_eq!((fit.labels(), fit.inertia()), (&[0, 1, 1, 1][..], F::ZERO));
    }
}

fn cosine_ignores_lengths<F: Float>() {
    for columns in [3, 20] {
        let table = blobs::<F>(120, columns, 4, 2);
        let stretched = table.map::<F>(|row, _, value| value * [1e-25, 1.0, 1e10][row % 3]);
        let options = KMeans::new(4).cosine(true);
        let (fit, same) = (options.fit(&table).unwrap(), options.fit(&stretched).unwrap());
        assert_eq!(fit.labels(), same.labels());
        assert_eq!(fit.model().predict(&stretched).unwrap(), fit.labels());

        let dot = |a: &[F], b: &[F]| a.iter().zip(b).map(|(a, b)| a.as_f64() * b.as_f64()).sum::<f64>();
        let model = fit.model();
        let distance = |row: &[F], center: &[F]| 1.0 - dot(row, center) / Float::sqrt(dot(row, row));
        let expected: Vec<f64> = table
            .rows()
            .iter()
            .flat_map(|row| model.centers().iter().map(move |center| distance(row, center)))
            .collect();
        assert_close(&model.distances(&table).unwrap(), &expected, 1e-6);
        let inertia =
            fit.labels().iter().enumerate().map(|(row, &label)| expected[4 * row + label as usize]).sum();
        assert_close(&[fit.inertia()], &[inertia], 1e-4);

        let with_zeros = table.map::<F>(|row, _, value| if row == 7 { 0.0 } else { value });
        assert!(matches!(options.fit(&with_zeros), Err(Error::InvalidRow { row: 7, .. })));
        assert!(matches!(model.predict(&with_zeros), Err(Error::InvalidRow { row: 7, .. })));
    }
}

fn seeding_finds_a_few_far_rows_among_many<F: Float>() {
    // The three rows hold a thousandth of the variance, and a uniform sample would miss them.
    let place = |row: usize| if row % 10_000 == 77 { 3000.0 } else { (row % 2) as f64 * 1000.0 };
    let table = blobs::<F>(30_000, 2, 1, 0).map::<F>(|row, _, value| value + place(row));
    for seed in 0..5 {
        let fit = KMeans::new(3).restarts(1).seed(seed).fit(&table).unwrap();
        assert_eq!(widen(fit.model().sizes()), [15_000.0, 14_997.0, 3.0]);
    }
}

fn mini_batches_come_close<F: Float>() {
    let (table, options) = (blobs::<F>(8000, 4, 9, 0), KMeans::new(9).restarts(3));
    let (exact, quick) = (options.fit(&table).unwrap(), options.mini_batch(256).fit(&table).unwrap());
    assert!(quick.converged() && quick.inertia() < exact.inertia() * F::of(1.01));
    assert_eq!(quick.model().predict(&table).unwrap(), quick.labels());
}

fn scores_are_in_radii<F: Float>() {
    let column = |values: &[f64]| Table::<F>::from_fn(values.len(), 1, |row, _| values[row]);
    let fit = KMeans::new(3).fit(&column(&[-1.0, 1.0, 97.0, 103.0, 500.0])).unwrap();
    assert_eq!(widen(&fit.model().radii().collect::<Vec<_>>()), [1.0, 3.0, 0.0]);
    // The single row borrows the radius of all five, which is 2.
    let scores = fit.model().anomaly_scores(&column(&[6.0, 106.0, 506.0, 500.0])).unwrap();
    assert_close(&scores, &[6.0, 2.0, 3.0, 0.0], 1e-6);
    let points = KMeans::new(2).fit(&column(&[0.0, 1.0])).unwrap();
    let scores = points.model().anomaly_scores(&column(&[1.0, 1e12])).unwrap();
    assert!(scores[0] == F::ZERO && scores[1].is_finite() && scores[1] > F::of(1e12));
}

fn bad_starts_are_refused<F: Float>() {
    let table = blobs::<F>(10, 2, 2, 0);
    let error = |start: &Table<F>| KMeans::new(2).fit(Input::from(&table).starting_at(start)).unwrap_err();
    assert!(matches!(error(&blobs(3, 2, 1, 0)), Error::Mismatch { expected: 2, given: 3, .. }));
    assert!(matches!(error(&blobs(2, 1, 1, 0)), Error::Mismatch { expected: 2, given: 1, .. }));
    assert!(matches!(error(&Table::from_fn(2, 2, |_, _| f64::NAN)), Error::InvalidValue { .. }));
}
