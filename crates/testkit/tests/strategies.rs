//! Each strategy gives what it promises, and shrinks to the cause of a failure.

use proptest::{
    prelude::*,
    test_runner::{TestError, TestRunner},
};
use skerry_testkit::{
    check::{close, distance, squared_distance},
    data::{Table, blobs},
    invariance::Change,
    strategy::*,
};

/// The simplest table that `fails`, if any does.
fn simplest(
    tables: impl Strategy<Value = Table<f32>>,
    fails: impl Fn(&Table<f32>) -> bool,
) -> Option<Table<f32>> {
    let outcome = TestRunner::deterministic().run(&tables, |table| {
        prop_assert!(!fails(&table));
        Ok(())
    });
    outcome.err().map(|error| match error {
        TestError::Fail(_, table) => table,
        TestError::Abort(reason) => panic!("{reason}"),
    })
}

fn any_value(table: &Table<f32>, is: impl Fn(f32) -> bool) -> bool {
    table.values().iter().any(|&value| is(value))
}

#[test]
fn tables_are_finite_and_of_the_sizes_asked_for() {
    let (rows, columns) = (|| 3..=9, || 2..=4);
    let all = prop_oneof![
        tables(rows(), columns()),
        duplicates(rows(), columns()),
        ties(rows(), columns()),
        offsets(rows(), columns()),
        extreme_scales(rows(), columns()),
        low_rank(rows(), columns(), 2),
    ];
    let is_wrong = |table: &Table<f32>| {
        !rows().contains(&table.rows().len())
            || !columns().contains(&table.rows().columns())
            || any_value(table, |value| !value.is_finite())
    };
    assert_eq!(simplest(all, is_wrong), None);
    assert_eq!(simplest(tables(rows(), columns()), |_| true).unwrap().values(), [0.0; 6]);
}

#[test]
fn each_strategy_is_as_hard_as_it_says() {
    let distinct = |table: &Table<f32>| {
        let rows = table.rows();
        (0..rows.len()).filter(|&row| rows.iter().take(row).all(|other| other != rows.row(row))).count()
    };
    assert_eq!(simplest(duplicates(40..=40, 1..=4), |table| distinct(table) > 11), None);
    assert_eq!(simplest(ties(40..=40, 2..=2), |table| distinct(table) > 9), None);
    assert_eq!(
        simplest(offsets(1..=1, 1..=1), |table| any_value(table, |value| value.abs() > 400.0))
            .map(|table| table.values().len()),
        Some(1)
    );
    assert!(
        simplest(extreme_scales(1..=9, 1..=4), |table| any_value(table, |value| (value * value)
            .is_infinite()))
        .is_some()
    );
    assert!(
        simplest(extreme_scales(1..=9, 1..=4), |table| any_value(table, |value| value != 0.0
            && value * value == 0.0))
        .is_some()
    );

    let has_rank_two = |table: &Table<f32>| {
        let [a, b, c, d] = table.values().try_into().unwrap();
        a * d != b * c
    };
    assert_eq!(simplest(low_rank(2..=2, 2..=2, 1), has_rank_two), None);
    assert!(simplest(low_rank(2..=2, 2..=2, 2), has_rank_two).is_some());
}

#[test]
fn a_failure_shrinks_to_the_rows_that_cause_it() {
    let has_both =
        |table: &Table<f32>| any_value(table, |value| value > 9.0) && any_value(table, |value| value < -9.0);
    let table = simplest(tables(1..=300, 1..=20), has_both).unwrap();
    assert!(table.rows().len() <= 2 && table.rows().columns() <= 2, "{table:?}");

    let far = simplest(offsets(1..=300, 1..=20), |table| any_value(table, |value| value + 0.001 == value));
    assert!(matches!(far.unwrap().values(), [value] if value.fract() == 0.0));
}

#[test]
fn every_change_moves_the_rows_and_keeps_their_distances() {
    let table = blobs::<f64>(20, 4, 3, 0);
    let distances =
        |table: &Table<f64>, row: &dyn Fn(usize) -> usize| {
            Vec::from_iter((0..400).map(|pair| {
                squared_distance(table.rows().row(row(pair / 20)), table.rows().row(row(pair % 20)))
            }))
        };
    for change in Change::ALL {
        let changed = change.apply(&table, 1);
        assert!(close(changed.table().values(), table.values(), 0.1).is_err(), "{change:?}");
        assert_eq!(changed.in_original_order(changed.table().groups()), table.groups());
        let after = changed.in_original_units(&distances(changed.table(), &|row| row), 2);
        close(&after, &distances(&table, &|row| changed.origin(row)), 1e-12).unwrap();
    }
}

#[test]
fn a_translation_suits_the_scale() {
    for scale in [1e-20, 1e-5, 1.0, 1e20] {
        let table: Table<f32> = blobs::<f64>(20, 2, 3, 0).map(|_, _, value| value * scale);
        let changed = Change::Translation.apply(&table, 1);
        let reach = |table: &Table<f32>| {
            Vec::from_iter(table.rows().iter().map(|row| distance(row, table.rows().row(0))))
        };
        assert!(close(changed.table().values(), table.values(), 0.01).is_err(), "{scale}");
        close(&reach(changed.table()), &reach(&table), 1e-4).unwrap();
    }
}

#[test]
fn a_table_prints_its_groups() {
    let table = Table::<f32>::from_fn(2, 1, |row, _| row as f64);
    assert_eq!(format!("{table:?}"), "[[0.0], [1.0]]");
    assert_eq!(format!("{:?}", table.grouped(|row| row as i32)), "[[0.0], [1.0]] in groups [0, 1]");
}
