use proptest::{prelude::*, sample::select};
use skerry::{
    Distances, Error, Exec, Float, Rows, Stream,
    neighbors::{CoreDistances, Index, Knn, Metric, Search, SpanningTree},
};
use skerry_testkit::{
    check,
    data::{Table, blobs},
    strategy::tables,
};
use skerry_tests::{Threads, both_floats, for_all, levels, suited};

use crate::naive::METRICS;

both_floats!(
    rows_whose_squares_underflow_are_no_copies,
    trees_equal_naive_prim_under_every_metric,
    large_trees_equal_naive_prim,
    given_distances_give_the_same_weights,
    copies_and_chains_take_the_usual_time,
    tight_clusters_and_the_rows_on_their_rims_are_linked_exactly,
    bad_measures_and_options_are_named,
);

/// Every distance, from searches that the other tests check.
fn all_distances<F: Float>(metric: Metric, rows: Rows<'_, F>) -> Vec<Vec<F>> {
    let mut all = vec![vec![F::ZERO; rows.len()]; rows.len()];
    let index = Index::new().metric(metric).search(Search::Exact).fit(rows).unwrap();
    index.within(rows, F::max_value(), |a, b, distance| all[a][b] = distance).unwrap();
    all
}

fn naive_prim<F: Float>(rows: usize, weight: impl Fn(usize, usize) -> F) -> Vec<F> {
    let (mut outside, mut weights) = (Vec::from_iter((1..rows).map(|row| (weight(0, row), row))), vec![]);
    while let Some(place) = (0..outside.len()).min_by(|&a, &b| outside[a].0.total_cmp(&outside[b].0)) {
        let (lightest, newest) = outside.swap_remove(place);
        weights.push(lightest);
        outside.iter_mut().for_each(|(best, row)| *best = best.min(weight(newest, *row)));
    }
    weights.sort_by(F::total_cmp);
    weights
}

fn assert_is_minimal<F: Float>(
    metric: Metric,
    rows: Rows<'_, F>,
    min_samples: usize,
    exec: Exec<'_>,
) -> Result<(), TestCaseError> {
    let (all, min_samples) = (all_distances(metric, rows), min_samples.min(rows.len()));
    let core =
        |distances: &Vec<F>| *distances.clone().select_nth_unstable_by(min_samples - 1, F::total_cmp).1;
    let cores: Vec<F> = all.iter().map(core).collect();
    let weight = |a: usize, b: usize| all[a][b].max(cores[a]).max(cores[b]);

    let options = SpanningTree::new().metric(metric).min_samples(min_samples);
    let (tree, alone) =
        (options.fit_with(rows, exec)?, CoreDistances::new(min_samples).metric(metric).fit(rows)?);
    prop_assert_eq!((tree.core_distances(), alone.distances()), (&cores[..], &cores[..]));
    prop_assert_eq!(tree.weights(), naive_prim(rows.len(), weight));
    let groups = &mut vec![0; rows.len()];
    check::minimum_spanning_tree(
        rows.len(),
        tree.edges(),
        tree.weights(),
        |a, b| weight(a, b).as_f64(),
        0.0,
        groups,
    )?;
    let shared = options.fit_with(rows, Exec::on(&Threads(3)))?;
    prop_assert_eq!(shared.edges(), tree.edges());
    Ok(())
}

fn min_samples() -> impl Strategy<Value = usize> {
    prop_oneof![Just(1), 2..=6usize, 7..=40usize]
}

fn trees_equal_naive_prim_under_every_metric<F: Float>() {
    let tables = prop_oneof![
        tables::<F>(1..=40, 1..=20),
        tables::<F>(257..=350, 1..=6),
        tables::<F>(257..=300, 7..=20)
    ];
    for_all(45, (select(&METRICS[..]), tables, min_samples()), |(metric, table, min_samples)| {
        assert_is_minimal(metric, suited(metric, &table).rows(), min_samples, Exec::serial())
    });
}

fn large_trees_equal_naive_prim<F: Float>() {
    let tables = prop_oneof![tables::<F>(1030..=1300, 1..=4), tables::<F>(1030..=1300, 17..=20)];
    for_all(8, (tables, min_samples(), 0..2usize), |(table, min_samples, level)| {
        assert_is_minimal(Metric::Euclidean, table.rows(), min_samples, levels()[level])
    });
}

/// Prim's algorithm and Borůvka's, on more rows than one task of either takes.
fn given_distances_give_the_same_weights<F: Float>() {
    let table = blobs::<F>(4200, 2, 40, 0).map::<F>(|_, _, value| (value * 8.0).round());
    let measure = |a: &[F], b: &[F]| (a[0] - b[0]).abs() + (a[1] - b[1]).abs();
    let options = SpanningTree::new().metric(Metric::Manhattan).min_samples(3);
    let (built_in, given) =
        (options.fit(&table).unwrap(), options.fit(Distances::measured(table.rows(), &measure)).unwrap());
    assert_eq!((given.weights(), given.core_distances()), (built_in.weights(), built_in.core_distances()));
}

/// A search that is quadratic in the copies would take minutes here.
fn copies_and_chains_take_the_usual_time<F: Float>() {
    for (half, columns) in [(50_000, 1), (15_000, 25)] {
        let copies = Table::<F>::from_fn(2 * half, columns, |row, _| (row % 2) as f64);
        let tree = SpanningTree::new().min_samples(5).fit(&copies).unwrap();
        assert_eq!(tree.weights()[2 * half - 3..], [F::ZERO, F::of_usize(columns.isqrt())]);
    }
    // Gaps that grow from the last row to the first, and in `f64` differ only in their last bits.
    let gaps = |row: usize| 1.0 + if size_of::<F>() == 8 { row as f64 * 0.5f64.powi(36) } else { 0.0 };
    let ends: Vec<f64> =
        (0..70_000).scan(0.0, |end, row| Some(std::mem::replace(end, *end + gaps(row)))).collect();
    let chain = Table::<F>::from_fn(ends.len(), 1, |row, _| ends[ends.len() - 1 - row]);
    let tree = SpanningTree::new().fit(&chain).unwrap();
    assert!(tree.weights().is_sorted() && tree.edges().iter().all(|&[a, b]| b == a + 1));
}

fn bad_measures_and_options_are_named<F: Float>() {
    let table = Table::<F>::from_fn(100, 1, |row, _| row as f64);
    let broken = |a: &[F], b: &[F]| if (a[0], b[0]) == (F::of(40.0), F::of(70.0)) { -F::ONE } else { F::ONE };
    for min_samples in [1, 4] {
        let error = SpanningTree::new()
            .min_samples(min_samples)
            .fit(Distances::measured(table.rows(), &broken))
            .err();
        assert!(matches!(error, Some(Error::InvalidValue { row: 40, column: 70, .. })), "{error:?}");
    }
    let error = |min_samples| SpanningTree::new().min_samples(min_samples).fit(&table).unwrap_err();
    assert!(matches!(error(0), Error::OutOfRange { name: "min_samples", .. }));
    assert_eq!(error(101), Error::TooFewRows { needed: 101, given: 100 });
}

/// Among them a distance of 0 is not transitive.
fn rows_whose_squares_underflow_are_no_copies<F: Float>() {
    let step = (F::TINY.as_f64().sqrt() * F::EPSILON.as_f64().sqrt()) / 2.0;
    for columns in [2, 16] {
        let table = blobs::<f64>(400, columns, 1, 0).map::<F>(|row, _, value| {
            if row < 300 { value * step * if columns == 2 { 9.0 } else { 0.6 } } else { value }
        });
        let (fit, all) =
            (SpanningTree::new().fit(&table).unwrap(), all_distances(Metric::Euclidean, table.rows()));
        assert!(fit.weights()[0] == F::ZERO && fit.weights()[298] > F::ZERO);
        let weight = |a: usize, b: usize| all[a][b].as_f64();
        check::minimum_spanning_tree(400, fit.edges(), fit.weights(), weight, 0.0, &mut [0; 400]).unwrap();
    }
}

/// Tight clusters have codes of their own. One lies amid the loose rows, and a few rows lie at every scale between.
fn tight_clusters_and_the_rows_on_their_rims_are_linked_exactly<F: Float>() {
    let mut noise = Stream::new(0);
    let table = Table::<F>::from_fn(4200, 14, |row, _| {
        let (center, spread) = match row {
            ..1900 => (0.0, 1.0),
            1900..3000 => (0.0, 1e-3),
            3000..4100 => (30.0, 1e-2),
            4100..4180 => (30.0, 0.0),
            _ => (30.0 * (row % 2) as f64, 2e-3 * 1.3f64.powi(row as i32 - 4180)),
        };
        center + spread * noise.normal::<f64>()
    });
    let rows = table.rows();
    // An index has one scale for all its codes.
    let lists = Index::new().search(Search::Exact).fit(rows).unwrap().query(rows, 6).unwrap();
    let expected = Vec::from_iter(lists.distances().chunks(6).flat_map(|list| &list[1..]).copied());
    assert_eq!(Knn::new(5).search(Search::Exact).fit(rows).unwrap().distances(), expected);
    let found = Knn::new(5).search(Search::Approximate).fit(rows).unwrap();
    assert_eq!(found.distances()[5 * 4180..], expected[5 * 4180..]);

    let distance = |a, b| check::distance(rows.row(a), rows.row(b));
    let tree = SpanningTree::new().fit(rows).unwrap();
    for (&found, expected) in tree.weights().iter().zip(naive_prim(4200, distance)) {
        assert!((found.as_f64() - expected).abs() <= 1e-5 * expected, "{found:?} for {expected}");
    }
}
