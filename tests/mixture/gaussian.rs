//! Properties of Gaussian mixtures.

use proptest::{prelude::*, sample::select};
use skerry::{
    Error, Float, Input, Rows,
    mixture::{Covariance, GaussianMixture, GaussianMixtureModel},
};
use skerry_testkit::{
    check,
    data::{Table, blobs},
    strategy::tables,
};
use skerry_tests::{assert_close, both_floats, for_all, widen};

both_floats!(
    any_table_gives_sound_probabilities,
    an_iteration_equals_the_textbooks,
    likelihood_never_falls,
    weights_count_as_copies,
    samples_give_their_mixture_back,
    given_means_choose_the_optimum,
    bad_parameters_are_refused,
);

/// Overlapping blobs with correlated columns.
pub fn tilted<F: Float>(rows: usize, columns: usize, seed: u64) -> Table<F> {
    let (centers, noise) = (blobs::<f64>(rows, columns, 3, seed), blobs::<f64>(rows, columns, 1, seed + 1));
    centers.map(|row, column, value| value / 3.0 + noise.rows().row(row)[column / 2])
}

pub fn parameters<F: Float>(model: &GaussianMixtureModel<F, impl AsRef<[u64]>>) -> Vec<f64> {
    widen(model.parameters().as_slice().unwrap())
}

/// A component's covariance as a matrix.
fn matrix(values: &[f64], columns: usize, shape: Covariance) -> Vec<Vec<f64>> {
    let entry = |i: usize, j: usize| match shape {
        Covariance::Full | Covariance::Tied => values[i * columns + j],
        _ => f64::from(i == j) * values[i % values.len()],
    };
    (0..columns).map(|i| (0..columns).map(|j| entry(i, j)).collect()).collect()
}

/// ln N(gap; 0, matrix), by Gaussian elimination.
fn log_normal(mut gap: Vec<f64>, mut matrix: Vec<Vec<f64>>) -> f64 {
    let mut log = 0.0;
    for i in 0..gap.len() {
        let pivot_row = matrix[i].clone();
        log -= 0.5 * ((std::f64::consts::TAU * pivot_row[i]).ln() + gap[i] * gap[i] / pivot_row[i]);
        for below in i + 1..gap.len() {
            let factor = matrix[below][i] / pivot_row[i];
            gap[below] -= factor * gap[i];
            matrix[below].iter_mut().zip(&pivot_row).for_each(|(value, above)| *value -= factor * above);
        }
    }
    log
}

fn any_table_gives_sound_probabilities<F: Float>() {
    let cases = (tables::<F>(6..=70, 1..=12), 1..=6usize, select(&Covariance::ALL[..]), any::<bool>());
    for_all(200, cases, |(table, components, shape, bare)| {
        let options = GaussianMixture::new(components).covariance(shape).restarts(2).max_iterations(30);
        let fit = if bare { options.regularization(0.0) } else { options }.fit(&table)?;
        let model = GaussianMixtureModel::<F>::load(&fit.model().to_bytes()?)?;
        prop_assert!(fit.bic().is_finite() && model.means().iter().is_sorted());
        prop_assert_eq!(model.predict(&table)?, fit.labels());
        if !bare {
            check::mixture(&Vec::from_iter(model.weights()), model.means(), model.covariances(), 0.0)?;
        }
        check::probabilities(Rows::packed(&model.probabilities(&table)?, fit.components()), fit.labels())?;

        let far =
            table.map::<F>(|row, _, _| F::LARGEST_INPUT.as_f64() * if row % 2 == 0 { 1.0 } else { -1.0 });
        check::probabilities(
            Rows::packed(&model.probabilities(&far)?, fit.components()),
            &model.predict(&far)?,
        )?;
        prop_assert!(model.log_densities(&far)?.iter().all(|log| log.is_finite()));
        Ok(())
    });
}

fn an_iteration_equals_the_textbooks<F: Float>() {
    let tolerance = if size_of::<F>() == 4 { 1e-3 } else { 1e-10 };
    for_all(
        40,
        (100..=300usize, 1..=19usize, 1..=6usize, select(&Covariance::ALL[..])),
        |(len, columns, k, shape)| {
            let table = tilted::<F>(len, columns, len as u64);
            let options =
                GaussianMixture::new(k).covariance(shape).regularization(0.1).restarts(1).max_iterations(1);
            let model = options.fit(&table)?.model().to_owned()?;
            let (rows, all) = (table.map::<f64>(|_, _, value| value), parameters(&model));
            let joint = |row: &[f64], own: &[f64]| {
                let gap = row.iter().zip(&own[1..]).map(|(value, mean)| value - mean).collect();
                own[0] * log_normal(gap, matrix(&own[1 + columns..], columns, shape)).exp()
            };
            let joints: Vec<Vec<f64>> = rows
                .rows()
                .iter()
                .map(|row| all.chunks(all.len() / k).map(|own| joint(row, own)).collect())
                .collect();
            let logs: Vec<f64> = joints.iter().map(|joints| joints.iter().sum::<f64>().ln()).collect();
            assert_close(&model.log_densities(&table)?, &logs, tolerance);

            // The M step, for the first component. A tied covariance is left to the reference values.
            let share = |row: usize| joints[row][0] / logs[row].exp();
            let total: f64 = (0..len).map(share).sum();
            let mean_of = |value: &dyn Fn(&[f64]) -> f64| {
                (0..len).map(|row| share(row) * value(rows.rows().row(row))).sum::<f64>() / total
            };
            let mean: Vec<f64> = (0..columns).map(|column| mean_of(&|row| row[column])).collect();
            let covariance = |i: usize, j: usize| {
                mean_of(&|row| (row[i] - mean[i]) * (row[j] - mean[j])) + f64::from(i == j) * 0.1
            };
            let covariances: Vec<f64> = match shape {
                Covariance::Full => {
                    (0..columns * columns).map(|at| covariance(at / columns, at % columns)).collect()
                }
                Covariance::Tied => vec![],
                Covariance::Diagonal => (0..columns).map(|i| covariance(i, i)).collect(),
                Covariance::Spherical => {
                    vec![(0..columns).map(|i| covariance(i, i)).sum::<f64>() / columns as f64]
                }
            };
            let expected = [vec![total / len as f64], mean.clone(), covariances].concat();
            let mut next = model;
            next.count_as(F::ZERO)?;
            next.learn(&table)?;
            assert_close(&next.parameters().row(0)[..expected.len()], &expected, tolerance);
            Ok(())
        },
    );
}

fn likelihood_never_falls<F: Float>() {
    for_all(
        30,
        (1..=5usize, 1..=4usize, select(&Covariance::ALL[..]), 0..1000u64),
        |(columns, k, shape, seed)| {
            let table = tilted::<F>(300, columns, seed);
            let options =
                GaussianMixture::new(k).covariance(shape).regularization(0.0).restarts(1).tolerance(0.0);
            let scores: Vec<f64> = (1..9)
                .map(|n| options.max_iterations(n).fit(&table).unwrap().log_likelihood().as_f64())
                .collect();
            prop_assert!(
                scores.windows(2).all(|pair| pair[1] >= pair[0] - 64.0 * F::EPSILON.as_f64()),
                "{scores:?}"
            );
            Ok(())
        },
    );
}

fn weights_count_as_copies<F: Float>() {
    let table = tilted::<F>(200, 3, 0);
    let weights: Vec<F> = (0..200).map(|row| F::of_usize(row % 4)).collect();
    let copies: Vec<F> = (0..200).flat_map(|row| table.rows().row(row).repeat(row % 4)).collect();
    for shape in Covariance::ALL {
        let options = GaussianMixture::new(3).covariance(shape).tolerance(0.0).max_iterations(8);
        let fit = |input: Input<'_, F>| options.fit(input.starting_at(table.rows().slice(0..3))).unwrap();
        let (weighted, copied) =
            (fit(Input::from(&table).weighted(&weights)), fit(Rows::packed(&copies, 3).into()));
        assert_close(&parameters(&weighted.model()), &parameters(&copied.model()), 1e-5);
        assert_close(&[weighted.bic()], &[copied.bic()], 1e-5);
    }
}

fn samples_give_their_mixture_back<F: Float>() {
    for shape in Covariance::ALL {
        let options = GaussianMixture::new(3).covariance(shape).restarts(1).max_iterations(20);
        let model = options.fit(&tilted::<F>(300, 5, 4)).unwrap().model().to_owned().unwrap();
        let (values, labels) = model.sample(20_000, 1).unwrap();
        assert_eq!(model.sample(9, 1).unwrap().0, values[..45]);
        let shares: Vec<f64> =
            (0..3).map(|own| labels.iter().filter(|&&label| label == own).count() as f64 / 2e4).collect();
        assert_close(&model.weights().collect::<Vec<_>>(), &shares, 0.03);

        let mut again = model.clone();
        again.count_as(F::ZERO).unwrap();
        again.learn(Rows::packed(&values, 5)).unwrap();
        for (found, expected) in again.covariances().iter().zip(model.covariances().iter()) {
            assert_close(found, &widen(expected), 0.06);
        }
        assert_close(&parameters(&again), &parameters(&model), 0.02);
    }
}

fn given_means_choose_the_optimum<F: Float>() {
    let corners = Table::<F>::from_fn(40, 2, |row, column| {
        (row >> column & 1) as f64 * 50.0 + (row / 4 * (column + 2) % 7) as f64
    });
    for (other, labels) in [(1, [0, 1, 0, 1]), (2, [0, 0, 1, 1])] {
        let means = Table::<F>::from_fn(2, 2, |row, column| corners.rows().row(row * other)[column].as_f64());
        let fit = GaussianMixture::new(2).fit(Input::from(&corners).starting_at(&means)).unwrap();
        assert_eq!([0, 1, 2, 3].map(|row| i32::from(fit.labels()[row] != fit.labels()[0])), labels);
    }
}

fn bad_parameters_are_refused<F: Float>() {
    let good = [0.5, 0.0, 0.0, 1.0, 0.5, 0.5, 1.0];
    let rows = tilted::<F>(20, 2, 0);
    for (shape, changes) in [
        (Covariance::Full, &[(0, -0.5)][..]),
        (Covariance::Full, &[(3, 0.0)]),
        (Covariance::Full, &[(4, 0.1)]),
        (Covariance::Full, &[(4, 2.0), (5, 2.0)]),
        (Covariance::Tied, &[(6, 2.0)]),
    ] {
        let change = |row, column| changes.iter().find(|change| (1, change.0) == (row, column));
        let table = Table::<F>::from_fn(2, 7, |row, column| {
            change(row, column).map_or(good[column], |change| change.1)
        });
        let options = GaussianMixture::new(2).covariance(shape);
        assert!(matches!(options.model_at(2, &table), Err(Error::InvalidRow { row: 1, .. })), "{changes:?}");
        assert!(matches!(
            options.fit(Input::from(&rows).starting_at(&table)),
            Err(Error::InvalidRow { row: 1, .. })
        ));
        assert!(matches!(options.model_at(3, &table), Err(Error::Mismatch { expected: 13, given: 7, .. })));
    }
    let too_wide = Table::<F>::from_fn(2, GaussianMixture::MAX_MATRIX_COLUMNS + 1, |row, _| row as f64);
    assert!(matches!(GaussianMixture::new(1).fit(&too_wide), Err(Error::TooMany { .. })));
}
