//! Methods that the values choose give what looking at every pair gives.

use skerry::{
    Distances, Exec, Float, Input, Rows, Shape, Stream,
    density::{Dbscan, Optics},
    neighbors::{Index, Knn, Metric, Search, SpanningTree},
};
use skerry_kernels::{dispatch, distance::squared_distance};
use skerry_testkit::data::Table;
use skerry_tests::{Threads, both_floats, levels, same_when_fixed};

use crate::naive;

both_floats!(rows_beside_an_income_are_exact, rows_of_bits_are_exact);

/// The last column is in far larger units. Every ninth row repeats the one before.
fn beside_an_income<F: Float>(columns: usize) -> Table<F> {
    Table::from_fn(4200, columns, |row, column| {
        let value = Stream::new((row - row % 9 / 8) as u64).keyed(column as u64).normal::<f64>();
        if column == columns - 1 { 5e4 + 2e3 * value } else { value }
    })
}

/// Asserts that the algorithms give the same from `rows` under `metric` as from the `given` distances.
fn assert_agree<F: Float>(metric: Metric, rows: Rows<'_, F>, given: Distances<'_, F>, exec: Exec<'_>) {
    let inputs = [Input::from(rows), given.into()];
    let lists =
        inputs.map(|input| Knn::new(7).metric(metric).search(Search::Exact).fit_with(input, exec).unwrap());
    assert_eq!(lists[0].distances(), lists[1].distances());
    let trees =
        inputs.map(|input| SpanningTree::new().metric(metric).min_samples(4).fit_with(input, exec).unwrap());
    assert_eq!(trees[0].weights(), trees[1].weights());
    let eps = trees[0].weights()[rows.len() / 2].as_f64();
    let fits = inputs.map(|input| Dbscan::new(eps).metric(metric).fit_with(input, exec).unwrap());
    assert_eq!((fits[0].labels(), fits[0].core_rows()), (fits[1].labels(), fits[1].core_rows()));
    let orders = inputs.map(|input| Optics::new().metric(metric).fit_with(input, exec).unwrap());
    assert_eq!(orders[0].core_distances(), orders[1].core_distances());
    let totals = orders.map(|fit| {
        fit.reachability().iter().filter(|reach| reach.is_finite()).map(|reach| reach.as_f64()).sum::<f64>()
    });
    assert!((totals[0] - totals[1]).abs() <= 1e-3 * totals[1], "{totals:?}");
}

fn rows_beside_an_income_are_exact<F: Float>() {
    let measure = |a: &[F], b: &[F]| dispatch!(Exec::serial(), simd => squared_distance(simd, a, b)).sqrt();
    for (columns, exec) in [(9, levels()[1]), (37, Exec::on(&Threads(3)))] {
        let table = beside_an_income::<F>(columns);
        let rows = table.rows();
        let all: Vec<F> = (0..rows.len())
            .flat_map(|a| (a + 1..rows.len()).map(move |b| measure(rows.row(a), rows.row(b))))
            .collect();
        assert_agree(Metric::Euclidean, rows, Distances::condensed(&all).unwrap(), exec);
        let (graph, index) = (Knn::new(1).fit(&table).unwrap(), Index::new().fit(&table).unwrap());
        let found = index.query(&table, 2).unwrap();
        assert!(found.distances().iter().skip(1).step_by(2).eq(graph.distances()));
    }
}

fn rows_of_bits_are_exact<F: Float>() {
    // A third value keeps Hamming from using bits, and 9,000 columns are too many for a panel.
    for (rows, columns, values) in [(300, 17, 2), (300, 64, 3), (280, 130, 2), (40, 9000, 2)] {
        let table = Table::<F>::from_fn(rows, columns, |row, column| {
            let level = Stream::new(row as u64).keyed(column as u64).below(8).min(values - 1);
            if row % 50 == 7 { 0.0 } else { (values - 1 - level) as f64 * (column as f64 - 2.5) }
        });
        for (metric, exec) in [Metric::Hamming, Metric::Jaccard].into_iter().zip(levels()) {
            let measure = |a: &[F], b: &[F]| F::of(naive::distance(metric, a, b));
            let all: Vec<F> =
                table.rows().iter().flat_map(|a| table.rows().iter().map(move |b| measure(a, b))).collect();
            assert_agree(
                metric,
                table.rows(),
                Distances::square(Rows::new(&all, rows).unwrap()).unwrap(),
                exec,
            );
        }
    }
}

#[test]
fn a_fixed_fit_links_the_tree_that_stands_in_for_cells() {
    let table = beside_an_income::<f32>(20);
    same_when_fixed!(Dbscan = Dbscan::auto(), Shape::new(4200, 20) => &table);
    same_when_fixed!(Optics = Optics::new(), Shape::new(4200, 20) => &table);
}
