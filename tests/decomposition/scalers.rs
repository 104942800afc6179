use proptest::prelude::*;
use skerry::{
    Float, Rows,
    decomposition::{Norm, Scaler},
};
use skerry_testkit::{data::Table, strategy::tables};
use skerry_tests::{assert_close, both_floats, for_all, widen};

both_floats!(
    affine_scalers_equal_plain_statistics,
    power_scalers_standardize_and_keep_order,
    inverses_give_the_rows_back,
    lambda_maximizes_the_likelihood
);

fn columns_of<F: Float>(values: &[F], columns: usize) -> impl Iterator<Item = Vec<f64>> {
    (0..columns)
        .map(move |column| values.iter().skip(column).step_by(columns).map(|value| value.as_f64()).collect())
}

fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt())
}

fn affine_scalers_equal_plain_statistics<F: Float>() {
    for_all(100, tables::<F>(1..=150, 1..=50), |table| {
        let models = [Scaler::standard(), Scaler::min_max(), Scaler::robust()]
            .map(|scaler| scaler.fit(&table).unwrap());
        for (column, mut values) in columns_of(table.values(), table.rows().columns()).enumerate() {
            values.sort_by(f64::total_cmp);
            let at = |share: f64| {
                let place = share * (values.len() - 1) as f64;
                let (below, above) = (values[place.floor() as usize], values[place.ceil() as usize]);
                below + place.fract() * (above - below)
            };
            let expected =
                [mean_and_deviation(&values), (at(0.0), at(1.0) - at(0.0)), (at(0.5), at(0.75) - at(0.25))];
            for (model, (center, spread)) in models.iter().zip(expected) {
                let tolerance = F::EPSILON.as_f64().max(1e-12);
                prop_assert!(
                    (model.centers()[column].as_f64() - center).abs() <= tolerance * (center.abs() + spread)
                );
                assert_close(
                    &[model.scales()[column]],
                    &[if spread > 0.0 { spread } else { 1.0 }],
                    tolerance,
                );
            }
        }
        Ok(())
    });
}

/// Sorted columns of few values make rounding errors add up, instead of cancelling.
#[test]
fn small_and_large_tables_are_measured_as_accurately() {
    for rows in [2, 3, 1023, 1024, 1025] {
        let table = Table::<f32>::from_fn(rows, 8, |row, column| {
            let (low, high) = [(0.1, 0.7), (1e7, 1e7 + 1.0), (-1e15, 1e15), (1e-30, 3e-30)][column / 2];
            if row < if column % 2 == 0 { 1 } else { rows / 2 } { high } else { low }
        });
        let model = Scaler::standard().fit(&table).unwrap();
        for (column, values) in columns_of(table.values(), 8).enumerate() {
            let ((mean, deviation), step) = (mean_and_deviation(&values), f64::from(f32::EPSILON));
            assert!((model.centers()[column].as_f64() - mean).abs() <= step * (mean.abs() + deviation));
            assert!((model.scales()[column].as_f64() / deviation - 1.0).abs() <= step, "{rows} x {column}");
        }
    }
}

/// The same table, moved above 0 column by column.
fn positive<F: Float>(table: &Table<F>) -> Table<F> {
    table.map(|_, _, value| value.abs() + 1e-3)
}

fn power_scalers_standardize_and_keep_order<F: Float>() {
    for_all(200, tables::<F>(1..=80, 1..=4), |table| {
        for (scaler, table) in [(Scaler::box_cox(), positive(&table)), (Scaler::yeo_johnson(), table)] {
            let (scaled, columns) = (scaler.fit(&table)?.transform(&table)?, table.rows().columns());
            for (before, after) in columns_of(table.values(), columns).zip(columns_of(&scaled, columns)) {
                let ((mean, deviation), varies) =
                    (mean_and_deviation(&after), mean_and_deviation(&before).1 > 0.0);
                prop_assert!(
                    mean.abs() < 1e-5 && (deviation - f64::from(varies)).abs() < 1e-5,
                    "{mean} ± {deviation}"
                );
                let mut pairs: Vec<_> = before.into_iter().zip(after).collect();
                pairs.sort_by(|a, b| a.partial_cmp(b).unwrap());
                prop_assert!(pairs.is_sorted_by(|a, b| a.1 <= b.1 + 1e-12));
            }
        }
        Ok(())
    });
}

fn inverses_give_the_rows_back<F: Float>() {
    for_all(100, tables::<F>(1..=60, 1..=40), |table| {
        let (columns, tolerance) = (table.rows().columns(), 8.0 * F::EPSILON.as_f64());
        for (scaler, table, tolerance) in [
            (Scaler::standard(), &table, tolerance),
            (Scaler::min_max_to(-1.0, 2.0), &table, tolerance),
            (Scaler::robust(), &table, tolerance),
            // A flat end of a curve magnifies rounding.
            (Scaler::yeo_johnson(), &table, 1e3 * tolerance),
            (Scaler::yeo_johnson().center(false), &table.map(|row, _, _| row as f64 - 9.0), 1e3 * tolerance),
            (Scaler::box_cox(), &positive(&table), 1e3 * tolerance),
        ] {
            let model = scaler.fit(table)?;
            let back = model.inverse_transform(Rows::new(&model.transform(table)?, columns)?)?;
            assert_close(&back, &widen(table.values()), tolerance);
        }
        for norm in [Norm::L1, Norm::L2, Norm::Max] {
            let model = Scaler::unit_norm_by(norm).fit(&table)?;
            let mut values = model.transform(&table)?;
            model.restore(&mut values, &Vec::from_iter(model.norms(&table)?))?;
            assert_close(&values, &widen(table.values()), tolerance);
        }
        Ok(())
    });
}

fn lambda_maximizes_the_likelihood<F: Float>() {
    for_all(100, prop::collection::vec(-40..200, 5..60), |values| {
        let values: Vec<f64> = values.into_iter().map(|value| f64::from(value) / 8.0).collect();
        let likelihood = |lambda: f64| {
            let curve = |&x: &f64| match x >= 0.0 {
                true => ((1.0 + x).powf(lambda) - 1.0) / lambda,
                false => (1.0 - (1.0 - x).powf(2.0 - lambda)) / (2.0 - lambda),
            };
            let logs: f64 = values.iter().map(|x| x.abs().ln_1p().copysign(*x)).sum();
            (lambda - 1.0) * logs / values.len() as f64
                - mean_and_deviation(&Vec::from_iter(values.iter().map(curve))).1.ln()
        };
        let model = Scaler::yeo_johnson().fit(&Table::<F>::from_fn(values.len(), 1, |row, _| values[row]))?;
        let lambda = model.lambdas().next().unwrap();
        prop_assert!(likelihood(lambda) > likelihood(lambda - 1e-4).max(likelihood(lambda + 1e-4)));
        Ok(())
    });
}
