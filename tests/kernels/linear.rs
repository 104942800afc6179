//! Products, covariance and the eigensolver against their definitions.

use proptest::prelude::*;
use skerry_core::{Float, Rows, Stream};
use skerry_kernels::{
    covariance::{self, add_gram, add_scatter},
    eigen::{Eigen, eigen},
    product::{self, Centered, Right, multiply},
};
use skerry_testkit::{check, data::Table};
use skerry_tests::{both_floats, for_all, levels, widen};

both_floats!(products_equal_plain_sums, scatter_and_gram_equal_plain_sums, eigenpairs_satisfy_their_equation);

/// Small whole numbers, whose sums are exact in any order.
fn whole<F: Float>(rows: usize, columns: usize, seed: u64) -> Table<F> {
    let mut stream = Stream::new(seed);
    Table::from_fn(rows, columns, |_, _| stream.below(9) as f64 - 4.0)
}

fn at<F: Float>(table: &Table<F>, row: usize, column: usize) -> f64 {
    table.rows().row(row)[column].as_f64()
}

fn products_equal_plain_sums<F: Float>() {
    let shapes = (
        prop_oneof![1..20usize, 90..130usize],
        prop_oneof![1..40usize, 1020..1030usize],
        prop_oneof![1..6usize, 1..40usize, 255..290usize],
    );
    for_all(60, shapes, |(rows, depth, columns)| {
        let (left, right) = (whole::<F>(rows, depth, 0), whole::<F>(depth, columns, 1));
        let origins = [whole::<F>(1, depth, 2), whole(1, columns, 3)];
        let (left_moved, right_moved) =
            (left.map(|_, c, v| v + at(&origins[0], 0, c)), right.map(|_, c, v| v + at(&origins[1], 0, c)));
        let transposed = Table::<F>::from_fn(columns, depth, |row, column| at(&right, column, row));
        let expected = Table::<F>::from_fn(rows, columns, |row, column| {
            left.rows()
                .row(row)
                .iter()
                .zip(transposed.rows().row(column))
                .map(|(&a, &b)| (a * b).as_f64())
                .sum()
        });
        for exec in levels() {
            for left in [left.rows().into(), Centered::new(left_moved.rows(), origins[0].values())] {
                for right in [
                    Right::Transposed(transposed.rows()),
                    Right::Plain(Centered::new(right_moved.rows(), origins[1].values())),
                ] {
                    let mut out = vec![F::nan(); rows * columns];
                    multiply(
                        left,
                        right,
                        &mut out,
                        &mut vec![u64::MAX; product::scratch_len::<F>(rows, depth, columns, 1)],
                        exec,
                    );
                    prop_assert!(out == expected.values());
                }
            }
        }
        Ok(())
    });
}

fn scatter_and_gram_equal_plain_sums<F: Float>() {
    for (order, terms) in (1..=18).map(|order| (order, 50 * order)).chain([(49, 1), (50, 800), (197, 1600)]) {
        let (table, origin) = (whole::<F>(terms, order, 0), whole::<F>(1, order.max(terms), 1));
        let transposed = Table::<f64>::from_fn(order, terms, |row, column| at(&table, column, row));
        let (tall, wide) =
            (table.map(|_, c, v| v + at(&origin, 0, c)), transposed.map(|_, c, v| v + at(&origin, 0, c)));
        for exec in levels() {
            let mut scratch = vec![u64::MAX; covariance::scratch_len::<F>(order, terms, 1)];
            let (mut sums, mut scatter, mut gram) =
                (vec![0.0; order], vec![1.0; order * order], vec![1.0; order * order]);
            add_scatter(tall.rows(), &origin.values()[..order], &mut sums, &mut scatter, &mut scratch, exec);
            add_gram::<F, F>(wide.rows(), &origin.values()[..terms], &mut gram, &mut scratch, exec);
            for (row, a) in transposed.rows().iter().enumerate() {
                assert_eq!(sums[row], a.iter().sum::<f64>());
                for (column, b) in transposed.rows().iter().enumerate().skip(row) {
                    let expected = 1.0 + a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
                    assert_eq!([scatter[row * order + column], gram[row * order + column]], [expected; 2]);
                }
            }
        }
    }
}

fn eigenpairs_satisfy_their_equation<F: Float>() {
    let kinds: [&dyn Fn(usize, usize, usize) -> f64; 8] = [
        // Two blocks, whose large values the first rows give no hint of.
        &|order, row, column| match (row < order - order / 8, column < order - order / 8) {
            (true, true) => f64::from(row == column) * (1.0 + 4.0 / (row + 1) as f64),
            (true, false) => 0.0,
            _ => 0.9,
        },
        &|_, row, column| Stream::new(row as u64).keyed(column as u64).normal(),
        &|_, _, _| 0.0,
        &|_, _, _| 1e30,
        &|_, row, column| f64::from(row == column) * 1e-30,
        // A path's adjacency: no diagonal, and values in ± pairs.
        &|_, row, column| f64::from(row + 1 == column),
        // Wilkinson's matrix, whose values come in nearly equal pairs.
        &|order, row, column| {
            if row == column { row.abs_diff(order / 2) as f64 } else { f64::from(row + 1 == column) }
        },
        // Hilbert's, whose values fall to nothing.
        &|_, row, column| 1.0 / (row + column + 1) as f64,
    ];
    for (order, wanted) in (1..=12).map(|order| (order, order)).chain([(41, 41), (140, 140), (400, 3)]) {
        for (kind, exec) in kinds.iter().flat_map(|kind| levels().map(|exec| (kind, exec))) {
            let full = Table::<F>::from_fn(order, order, |row, column| {
                kind(order, row.min(column), row.max(column))
            });
            let mut upper = full
                .map::<F>(|row, column, value| if row <= column { value } else { f64::NAN })
                .values()
                .to_vec();
            let (mut values, mut vectors) = (vec![F::nan(); wanted], vec![F::nan(); wanted * order]);
            eigen(
                &mut upper,
                &mut values,
                &mut vectors,
                &mut vec![u64::MAX; Eigen::<F>::len(order, wanted)],
                exec,
            );

            let (values, vectors) = (widen(&values), Rows::packed(&vectors, order));
            check::orthonormal(vectors).unwrap();
            assert!(values.is_sorted_by(|a, b| a >= b));
            // No block of the matrix has a Rayleigh quotient above the largest value.
            let corner = full.rows().slice(order / 8 * 7..order).slice_columns(order / 8 * 7..order);
            let quotient =
                corner.iter().flatten().map(|value| value.as_f64()).sum::<f64>() / corner.len() as f64;
            assert!(values[0] >= quotient - 1e-3 * quotient.abs());
            let limit = 16.0
                * F::EPSILON.as_f64()
                * widen(full.values()).iter().map(|value| value * value).sum::<f64>().sqrt();
            for (value, vector) in values.iter().zip(vectors.iter().map(widen)) {
                for (row, entry) in full.rows().iter().zip(&vector) {
                    let image: f64 = row.iter().zip(&vector).map(|(a, b)| a.as_f64() * b).sum();
                    assert!(
                        (image - value * entry).abs() <= limit,
                        "order {order}: {image} is not {}",
                        value * entry
                    );
                }
            }
        }
    }
}
