//! Inputs on which well-known libraries have given wrong results, hung or crashed.

use skerry_core::{Error, Exec, Float, Result};
use skerry_testkit::data::{Table, blobs};

use super::{Outcome, Subject, fit, tables};
use crate::assert_close;

#[track_caller]
fn finite_fit<F: Float, T: Subject<F>>(table: &Table<F>) -> Result<Outcome> {
    let outcome = fit::<F, T>(table, Exec::serial())?;
    assert!(outcome.floats().all(f64::is_finite), "not finite on {table:?}");
    Ok(outcome)
}

/// One NaN or infinity is an error with its row and column.
pub fn bad_values_are_located<F: Float, T: Subject<F>>() {
    for table in tables::<F, T>() {
        let (rows, columns) = (table.rows().len(), table.rows().columns());
        for (bad, row, column) in [
            (f64::NAN, rows / 2, 0),
            (f64::INFINITY, 0, columns / 2),
            (-f64::INFINITY, rows - 1, columns - 1),
        ] {
            let spoilt = table.map::<F>(|r, c, value| if (r, c) == (row, column) { bad } else { value });
            assert_eq!(fit::<F, T>(&spoilt, Exec::serial()).err(), Some(Error::NotFinite { row, column }));
        }
    }
}

/// A few rows, one column, or more columns than rows give a finite result or an error about the size.
pub fn tiny_inputs_are_handled<F: Float, T: Subject<F>>() {
    for (rows, columns) in
        (0..=18).chain([31, 32, 33]).flat_map(|rows| [1, 2, 40].map(|columns| (rows, columns)))
    {
        match finite_fit::<F, T>(&blobs(rows, columns, 2, 0)) {
            Ok(_) => assert!(rows > 0),
            Err(Error::TooFewRows { .. } | Error::OutOfRange { .. } | Error::Mismatch { .. }) => {}
            Err(other) => panic!("{rows} x {columns}: {other}"),
        }
    }
}

/// Equal rows and constant columns give finite output, which is equal for equal rows.
pub fn equal_rows_are_treated_equally<F: Float, T: Subject<F>>() {
    for table in tables::<F, T>() {
        let rows = table.rows();
        for distinct in [1, rows.len() / 4] {
            let copies = table.map::<F>(|row, column, _| rows.row(row % distinct)[column].as_f64());
            let Outcome { labels, per_row, .. } = finite_fit::<F, T>(&copies).unwrap();
            let width = per_row.len() / rows.len();
            for row in 0..rows.len() {
                assert_eq!(labels.get(row), labels.get(row % distinct), "row {row}");
                assert_eq!(
                    per_row[row * width..][..width],
                    per_row[row % distinct * width..][..width],
                    "row {row}"
                );
            }
        }
        let _ =
            finite_fit::<F, T>(&table.map(|_, column, value| if column == 0 { 7.3 } else { value })).unwrap();
    }
}

/// Values whose squares overflow or underflow give the usual labels or an error that says so, and values
/// just inside the limits give the usual labels.
pub fn extreme_scales_are_handled<F: Float, T: Subject<F>>() {
    let power_of_two = |value: f64| value.log2().round().exp2();
    let outside = if size_of::<F>() == 4 { [1e25, 1e-25] } else { [1e200, 1e-200] };
    let inside = [F::LARGEST_INPUT.as_f64() / 32.0, F::SMALLEST_SPREAD.as_f64() * 32.0];
    for table in tables::<F, T>() {
        let expected = finite_fit::<F, T>(&table).unwrap();
        let scaled = |scale| finite_fit::<F, T>(&table.map(|_, _, value| value * power_of_two(scale)));
        for scale in outside {
            match scaled(scale) {
                Ok(outcome) => assert!(outcome.choices() == expected.choices(), "other labels at {scale:e}"),
                Err(error) => {
                    assert!(matches!(error, Error::ValueTooLarge { .. } | Error::SpreadTooSmall { .. }));
                }
            }
        }
        for scale in inside {
            assert!(scaled(scale).unwrap().choices() == expected.choices(), "other labels at {scale:e}");
        }
    }
}

/// A large common offset gives the answer for the centred data.
pub fn offsets_change_nothing<F: Float, T: Subject<F>>() {
    // Squares at this offset round to steps larger than the blobs.
    let offset = 1.0 / F::EPSILON.as_f64() / 1024.0;
    for table in tables::<F, T>() {
        let expected = finite_fit::<F, T>(&table).unwrap();
        let found = finite_fit::<F, T>(&table.map(|_, _, value| value + offset)).unwrap();
        assert!(found.choices() == expected.choices(), "the labels differ");
        assert_close(&found.shift_free, &expected.shift_free, 1e-3);
    }
}

/// Sorted, gridded and geometrically spaced rows give finite output on a small stack.
pub fn ordered_rows_are_handled<F: Float, T: Subject<F>>() {
    for &(rows, columns) in T::SHAPES {
        let patterns: [&(dyn Fn(usize, usize) -> f64 + Sync); 3] = [
            &|row, _| row as f64,
            &|row, column| if column % 2 == 0 { row % 16 } else { row / 16 } as f64,
            &|row, _| 1e12_f64.powf(row as f64 / rows as f64),
        ];
        for pattern in patterns {
            let table = Table::from_fn(rows, columns, pattern);
            std::thread::scope(|scope| {
                let small_stack = std::thread::Builder::new().stack_size(256 << 10);
                small_stack.spawn_scoped(scope, || drop(finite_fit::<F, T>(&table).unwrap())).unwrap();
            });
        }
    }
}
