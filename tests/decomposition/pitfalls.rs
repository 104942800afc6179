use skerry::{
    Error, Exec, Float, Rows, Stream,
    decomposition::{Pca, Scaler},
};
use skerry_testkit::data::{Table, blobs};
use skerry_tests::{assert_close, both_floats, widen};

both_floats!(
    an_offset_leaves_the_first_axis_alone,
    null_components_whiten_to_zero,
    constant_columns_are_centered_with_scale_one,
    variance_does_not_depend_on_the_count,
    a_late_outlier_or_a_jump_costs_no_digits,
    rows_of_tiny_values_get_unit_norm,
    power_scalers_neither_overflow_nor_collapse,
    bad_options_and_values_are_named,
);

fn an_offset_leaves_the_first_axis_alone<F: Float>() {
    let table = Table::<F>::from_fn(2, 2, |row, column| if row == column { 10001.0 } else { 10000.0 });
    let axis = widen(Pca::new(1).fit(&table).unwrap().model().components().row(0));
    assert_close(&[axis[0].abs(), axis[0] * axis[1]], &[0.5f64.sqrt(), -0.5], 1e-7);
}

fn null_components_whiten_to_zero<F: Float>() {
    for (rows, columns, offset) in [
        (1000, 10, 0.0),
        (1000, 10, 1e4),
        (10, 1000, 0.0),
        (10, 1000, 1e4),
        (200, 200, 1.0),
        (1030, 1040, 0.0),
        (1030, 1040, 1e4),
    ] {
        let (factors, mixing) = (blobs::<f64>(rows, 2, 3, 0), blobs::<f64>(columns, 2, 3, 1));
        let table = Table::<F>::from_fn(rows, columns, |row, column| {
            offset
                + factors
                    .rows()
                    .row(row)
                    .iter()
                    .zip(mixing.rows().row(column))
                    .map(|(a, b)| a * b)
                    .sum::<f64>()
        });
        let fit = Pca::new(10).whiten(true).fit(&table).unwrap();
        let scores = widen(&fit.model().transform(&table).unwrap());
        let variance = |index| {
            scores.iter().skip(index).step_by(10).map(|score| score * score).sum::<f64>() / (rows - 1) as f64
        };
        assert_close(&[variance(0), variance(1)], &[1.0, 1.0], 1e-4);
        assert_eq!(Vec::from_iter((2..10).map(variance)), [0.0; 8], "{rows} x {columns} at {offset}");
        assert_eq!(Pca::variance(1.0).at_most(10).fit(&table).unwrap().model().components().len(), 2);
    }
}

fn constant_columns_are_centered_with_scale_one<F: Float>() {
    // The second column is constant but for rounding.
    let table =
        Table::<F>::from_fn(1001, 2, |row, column| if row * column % 2 == 0 { 0.3 } else { 0.1 + 0.2 });
    for scaler in
        [Scaler::standard(), Scaler::min_max(), Scaler::robust(), Scaler::box_cox(), Scaler::yeo_johnson()]
    {
        let model = scaler.fit(&table).unwrap();
        assert!(model.scales().iter().all(|&scale| scale == F::ONE));
        let scaled = widen(&model.transform(&table).unwrap());
        assert!(scaled.chunks(2).all(|row| row[0] == 0.0 && row[1].abs() < 1e-15), "{scaler:?}");
        assert_close(&model.transform(&[[F::of(5.3); 2]]).unwrap(), &[5.0, 5.0], 1e-6);
    }
}

fn variance_does_not_depend_on_the_count<F: Float>() {
    let table = blobs::<F>(200, 10, 4, 0);
    let [few, all] = [2, 10].map(|count| Pca::new(count).fit(&table).unwrap());
    assert_eq!(few.model().explained_variance(), &all.model().explained_variance()[..2]);
    assert_eq!(few.model().explained_variance_ratio(), &all.model().explained_variance_ratio()[..2]);
    assert_close(&[all.model().explained_variance_ratio().iter().sum::<F>()], &[1.0], 1e-6);
    assert_eq!(Pca::variance(0.999).at_most(2).fit(&table).unwrap().model().components().len(), 2);
}

/// One pass measures from the mean so far, which these rows make a poor guess.
fn a_late_outlier_or_a_jump_costs_no_digits<F: Float>() {
    for far_rows in [0..1, 0..16, 0..128, 99_999..100_000, 50_000..100_000] {
        let mut stream = Stream::new(0);
        let table = Table::<F>::from_fn(100_000, 1, |row, _| {
            stream.normal::<f64>() + if far_rows.contains(&row) { 0.0 } else { 1e4 }
        });
        let values = widen(table.values());
        let mean = values.iter().sum::<f64>() / 1e5;
        let scatter = values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>();
        let tolerance = (64.0 * F::EPSILON.as_f64()).max(1e-12);
        assert_close(
            Pca::new(1).fit(&table).unwrap().model().explained_variance(),
            &[scatter / 99_999.0],
            tolerance,
        );
        assert_close(Scaler::standard().fit(&table).unwrap().scales(), &[(scatter / 1e5).sqrt()], tolerance);
    }
}

fn rows_of_tiny_values_get_unit_norm<F: Float>() {
    let rows = [[F::of(3.0) * F::TINY, F::of(-4.0) * F::TINY], [F::ZERO; 2]];
    let scaled = Scaler::unit_norm().fit(&rows).unwrap().transform(&rows).unwrap();
    assert_close(&scaled, &[0.6, -0.8, 0.0, 0.0], 1e-7);
}

fn power_scalers_neither_overflow_nor_collapse<F: Float>() {
    let (huge, tiny) = (F::LARGEST_INPUT.as_f64(), F::SMALLEST_SPREAD.as_f64());
    let columns: [&dyn Fn(f64) -> f64; 7] = [
        &|row| 2020.0 - (row * row / 1e5).floor(),
        &|row| if row == 0.0 { tiny } else { 2020.0 - row % 3.0 },
        &|row| if row == 0.0 { huge } else { 1.0 + row % 3.0 },
        &|row| tiny * (huge / tiny).powf(row / 1000.0),
        &|row| tiny * (1.0 + row * row),
        &|row| huge * (1.0 - row * row / 1e7),
        &|row| 1.0 + row % 2.0,
    ];
    for (index, column) in columns.into_iter().enumerate() {
        let signs: [&dyn Fn(usize) -> f64; 3] =
            [&|_| 1.0, &|_| -1.0, &|row| if row % 7 == 0 { -1.0 } else { 1.0 }];
        let cases = signs
            .into_iter()
            .map(|sign| (Scaler::yeo_johnson(), sign))
            .chain([(Scaler::box_cox(), signs[0])]);
        for (case, (scaler, sign)) in cases.enumerate() {
            let table = Table::<F>::from_fn(1000, 1, |row, _| sign(row) * column(row as f64));
            let scaled = widen(&scaler.fit(&table).unwrap().transform(&table).unwrap());
            let (mean, squares) = (
                scaled.iter().sum::<f64>() / 1e3,
                scaled.iter().map(|value| value * value).sum::<f64>() / 1e3,
            );
            assert!(
                mean.abs() < 1e-5 && (squares - 1.0).abs() < 1e-5,
                "column {index}, case {case}: {mean}, {squares}"
            );
        }
    }
}

fn bad_options_and_values_are_named<F: Float>() {
    let table = Table::<F>::from_fn(5, 3, |row, column| (7 - row - column) as f64);
    let name = |error| if let Some(Error::OutOfRange { name, .. }) = error { name } else { "" };
    for (pca, expected) in [
        (Pca::new(0), "components"),
        (Pca::new(4), "components"),
        (Pca::variance(f64::NAN), "variance"),
        (Pca::variance(0.0), "variance"),
    ] {
        assert_eq!(name(pca.fit(&table).err()), expected);
    }
    assert_eq!(name(Scaler::min_max_to(1.0, 1.0).fit(&table).err()), "high − low");
    assert_eq!(name(Scaler::robust_between(25.0, 101.0).fit(&table).err()), "high − low");

    let (fit, with_zero) =
        (Scaler::box_cox().fit(&table).unwrap(), table.map::<F>(|_, _, value| value - 1.0));
    for error in [Scaler::box_cox().fit(&with_zero).err(), fit.transform(&with_zero).err()] {
        assert!(matches!(error, Some(Error::InvalidValue { row: 4, column: 2, .. })), "{error:?}");
    }

    let fit = Pca::new(2).fit(&table).unwrap();
    let short = fit.model().transform_in(&table, &mut [F::ZERO; 9], &mut [], Exec::serial());
    assert_eq!(short, Err(Error::Mismatch { what: "output values", expected: 10, given: 9 }));
    let scores = Rows::packed(table.values(), 3);
    assert!(matches!(
        fit.model().inverse_transform(scores),
        Err(Error::Mismatch { expected: 2, given: 3, .. })
    ));
}

/// A column in units of `size` gives what a constant one does.
fn dead_columns_are_constant<F: Float>(size: f64) {
    let table = blobs::<f64>(300, 4, 3, 0);
    let with =
        |size: f64| table.map::<F>(|_, column, value| (value + 50.0) * if column == 2 { size } else { 1.0 });
    let (dead, constant) =
        (with(size), table.map::<F>(|_, column, value| if column == 2 { 1.0 } else { value + 50.0 }));
    let scalers =
        [Scaler::standard(), Scaler::min_max(), Scaler::robust(), Scaler::box_cox(), Scaler::yeo_johnson()];
    for scaler in scalers {
        let [found, expected] =
            [&dead, &constant].map(|rows| scaler.fit(rows).unwrap().transform(rows).unwrap());
        assert_close(&found, &widen(&expected), 1e-6);
    }
    let mut summary = skerry::decomposition::Accumulator::for_scaler(4).unwrap();
    summary.add(&dead).unwrap();
    assert_eq!(Scaler::standard().fit_accumulated(&summary).unwrap().scales()[2], F::ONE);

    let pca = Pca::new(4).whiten(true);
    let [found, expected] =
        [&dead, &constant].map(|rows| pca.fit(rows).unwrap().model().transform(rows).unwrap());
    assert_close(&found, &widen(&expected), 1e-4);
    let mixture = skerry::mixture::GaussianMixture::new(3);
    let [found, expected] = [&dead, &constant].map(|rows| mixture.fit(rows).unwrap());
    assert_eq!(found.labels(), expected.labels());
    assert_close(&[found.bic()], &[expected.bic()], 1e-5);
    let explore = skerry::explore::Explore::new();
    let [found, expected] = [&dead, &constant].map(|rows| explore.fit(rows.rows().slice(0..90)).unwrap());
    assert_eq!((found.segments.labels(), found.steps), (expected.segments.labels(), expected.steps));

    // If every column is that small, it is no reason to drop them.
    let (usual, small) = (with(1.0), table.map::<F>(|_, _, value| (value + 50.0) * size));
    assert!(matches!(Scaler::standard().fit(&small), Err(Error::SpreadTooSmall { .. })));
    let [found, expected] =
        [&small, &usual].map(|rows| Scaler::robust().fit(rows).unwrap().transform(rows).unwrap());
    assert_close(&found, &widen(&expected), 1e-4);
}

#[test]
fn a_column_that_underflows_is_constant() {
    dead_columns_are_constant::<f32>(1e-34);
    dead_columns_are_constant::<f64>(1e-140);
    dead_columns_are_constant::<f64>(1e-200);
    // The squares of an `f32` have room in an `f64`.
    let rows = [[1.0f32, 1e-25], [2.0, 3e-25]];
    assert_close(
        &Scaler::standard().fit(&rows).unwrap().transform(&rows).unwrap(),
        &[-1.0, -1.0, 1.0, 1.0],
        1e-6,
    );
}

/// Against `f64`, which has digits to spare, by each method.
#[test]
fn one_huge_column_does_not_hide_the_others() {
    for (rows, columns) in [(300, 40), (40, 300), (1030, 1040)] {
        let table = blobs::<f32>(rows, columns, 5, 0).map::<f32>(|row, column, value| {
            if column == 7 { (row * row % 101) as f64 * 1e4 } else { value }
        });
        let found = Pca::new(4).fit(&table).unwrap();
        let expected = Pca::new(4).fit(&table.map::<f64>(|_, _, value| value)).unwrap();
        assert!(found.converged());
        for index in 0..4 {
            let (found, expected) = (found.model(), expected.model());
            assert_close(&[found.explained_variance()[index]], &[expected.explained_variance()[index]], 1e-4);
            assert_close(found.components().row(index), expected.components().row(index), 1e-2);
        }
    }
}

#[test]
fn scaled_values_saturate() {
    let model = Scaler::min_max().fit(&[[0.0f32], [1e-30]]).unwrap();
    assert_eq!(model.transform(&[[1e10], [-1e10]]).unwrap(), [f32::MAX, f32::MIN]);
}

#[test]
fn constant_scratch_serves_the_inverse() {
    const LEN: usize = Pca::new(2).inverse_scratch_len::<f32>(skerry::Shape::new(50, 20), 9, 1);
    let (table, mut errors) = (blobs::<f32>(50, 20, 3, 0), [0.0; 9]);
    let (fit, rows) = (Pca::new(2).fit(&table).unwrap(), table.rows().slice(0..9));
    fit.model().reconstruction_errors_in(rows, &mut errors, &mut [0; LEN], Exec::serial()).unwrap();
    assert_eq!(fit.model().reconstruction_errors(rows).unwrap(), errors);
}

#[test]
fn uncentered_powers_that_overflow_are_refused() {
    let rows = [[1.0e-19f32], [1.9e-19], [1.95e-19], [2e-19]];
    assert!(matches!(Scaler::box_cox().center(false).fit(&rows), Err(Error::Unsupported(_))));
    assert!(Scaler::box_cox().fit(&rows).is_ok());
}
