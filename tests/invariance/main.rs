//! What row order, translation, rotation and scale must leave alone, in every algorithm.

mod additions;
mod clusters;
mod geometry;
mod hard_inputs;
mod maps;

use proptest::prelude::*;
use skerry::{Float, Result};
use skerry_testkit::{
    check,
    data::{Table, blobs},
    invariance::Change::{self, *},
    strategy::{low_rank, ties},
};
use skerry_tests::{for_all, widen};

/// The changes that keep whole numbers exact, and so their ties.
const EXACT: &[Change] = &[RowOrder, Translation, Scale];
/// Those of them that also keep the first of equals first.
const IN_ORDER: &[Change] = &[Translation, Scale];

/// A table, before or after a change.
struct View<'a, F> {
    table: &'a Table<F>,
    factor: f64,
    /// Each row's number before the change.
    origins: Vec<usize>,
}

impl<F: Float> View<'_, F> {
    /// The rows that came first before the change.
    fn first_rows(&self, count: usize) -> Table<F> {
        let rows = (0..count).map(|origin| self.origins.iter().position(|&other| other == origin).unwrap());
        self.table.select(&Vec::from_iter(rows), &Vec::from_iter(0..self.table.rows().columns()))
    }
}

/// One thing that a fit says. Values grow with the given power of the scale.
enum Finding {
    Partition(Vec<i32>),
    PerRow(Vec<f64>, i32),
    Overall(Vec<f64>, i32),
}

fn partition(labels: &[i32]) -> Finding {
    Finding::Partition(labels.to_vec())
}

fn per_row<F: Float>(values: &[F], power: i32) -> Finding {
    Finding::PerRow(widen(values), power)
}

fn overall<F: Float>(values: &[F], power: i32) -> Finding {
    Finding::Overall(widen(values), power)
}

/// Blobs that may overlap, with no two distances equal. The sizes reach every method of search.
fn untied<F: Float>(most_rows: usize) -> BoxedStrategy<Table<F>> {
    let columns = prop_oneof![2..=4usize, 9..=20usize];
    (30..=most_rows, columns, any::<u64>())
        .prop_map(|(rows, columns, seed)| blobs(rows, columns, 3, seed))
        .boxed()
}

/// Three blobs so far apart that any seed finds them.
fn apart<F: Float>() -> BoxedStrategy<Table<F>> {
    let part = |table: Table<F>| table.map(|row, column, value| value + f64::from(row % 3 == column) * 60.0);
    untied(120).prop_map(part).boxed()
}

/// Whole numbers, with tied distances and equal rows.
fn tied<F: Float>(most_rows: usize) -> BoxedStrategy<Table<F>> {
    prop_oneof![ties(30..=most_rows, 2..=12), low_rank(30..=most_rows, 2..=12, 2)].boxed()
}

/// Asserts that each of the `changes` leaves what `fit` finds alone, up to rounding.
#[track_caller]
fn unchanged<F: Float>(
    changes: &[Change],
    tables: BoxedStrategy<Table<F>>,
    fit: &dyn Fn(&View<F>) -> Result<Vec<Finding>>,
) {
    let tolerance = 4.0 * F::EPSILON.as_f64().sqrt();
    for_all(6, (tables, any::<u64>().no_shrink()), |(table, seed)| {
        let rows = 0..table.rows().len();
        let before = fit(&View { table: &table, factor: 1.0, origins: rows.clone().collect() })?;
        for change in changes {
            let changed = change.apply(&table, seed);
            let origins = rows.clone().map(|row| changed.origin(row)).collect();
            let after = fit(&View { table: changed.table(), factor: changed.factor(), origins })?;
            for (number, pair) in before.iter().zip(&after).enumerate() {
                use Finding::*;
                let checked = match pair {
                    (Partition(before), Partition(after)) => {
                        check::same_partition(before, &changed.in_original_order(after))
                    }
                    (PerRow(before, _), PerRow(after, power)) => check::close(
                        &changed.in_original_units(&changed.in_original_order(after), *power),
                        before,
                        tolerance,
                    ),
                    (Overall(before, _), Overall(after, power)) => {
                        check::close(&changed.in_original_units(after, *power), before, tolerance)
                    }
                    _ => unreachable!("a fit finds the same kinds of thing each time"),
                };
                checked.map_err(|violation| {
                    TestCaseError::fail(format!("{change:?}, finding {number}: {violation}"))
                })?;
            }
        }
        Ok(())
    });
}
