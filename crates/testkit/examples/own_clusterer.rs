//! Testing a clusterer of your own: `cargo run -p skerry-testkit --features proptest --example own_clusterer`.
//!
//! It joins rows that are within a radius of each other. Its quick distance passes on everyday data, and the
//! testkit finds two rows on which it is wrong.

use proptest::{
    prelude::*,
    test_runner::{TestError, TestRunner},
};
use skerry_testkit::{check, data::Table, invariance::Change, strategy};

/// A squared distance.
type Measure = fn(&[f32], &[f32]) -> f64;

/// |a|² + |b|² − 2 a·b, which cancels far from the origin.
fn quick(a: &[f32], b: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    (dot(a, a) + dot(b, b) - 2.0 * dot(a, b)).into()
}

/// The code under test: each row's label, and the number of clusters.
fn cluster(table: &Table<f32>, radius: f64, measure: Measure) -> (Vec<i32>, usize) {
    let rows = table.rows();
    let (mut labels, mut clusters) = (vec![-1; rows.len()], 0);
    while let Some(first) = labels.iter().position(|&label| label < 0) {
        labels[first] = clusters;
        let mut waiting = vec![first];
        while let Some(row) = waiting.pop() {
            for (other, label) in labels.iter_mut().enumerate() {
                if *label < 0 && measure(rows.row(row), rows.row(other)) <= radius * radius {
                    *label = clusters;
                    waiting.push(other);
                }
            }
        }
        clusters += 1;
    }
    (labels, clusters as usize)
}

/// Tries the clusterer on many `tables`, and gives the smallest on which it fails.
fn test(tables: impl Strategy<Value = Table<f32>>, measure: Measure) -> Result<(), TestError<Table<f32>>> {
    const RADIUS: f64 = 1.5;
    TestRunner::deterministic().run(&tables, |table| {
        let (rows, (labels, clusters)) = (table.rows(), cluster(&table, RADIUS, measure));
        check::labels(&labels, clusters)?;

        // These are DBSCAN's clusters when every row is a core row.
        let distance = |a, b| check::distance(rows.row(a), rows.row(b));
        let cores = Vec::from_iter(0..rows.len() as u32);
        check::density_clusters(rows.len(), distance, RADIUS, &cores, &labels, &mut vec![0; rows.len()])?;

        for change in [Change::RowOrder, Change::Scale] {
            let changed = change.apply(&table, 7);
            let (after, _) = cluster(changed.table(), RADIUS * changed.factor(), measure);
            check::same_partition(&labels, &changed.in_original_order(&after))?;
        }
        Ok(())
    })
}

fn main() {
    test(strategy::ties(1..=40, 1..=4), quick).unwrap();
    println!("The quick distance passes on ties.");

    let failure = test(strategy::offsets(1..=40, 1..=4), quick).unwrap_err();
    println!("Far from the origin it does not:\n{failure}");
    assert!(matches!(failure, TestError::Fail(_, table) if table.rows().len() == 2));

    test(strategy::offsets(1..=40, 1..=4), check::squared_distance).unwrap();
    println!("The sum of squared differences passes there too.");
}

#[test]
fn the_example_runs() {
    main();
}
