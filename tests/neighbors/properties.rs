use proptest::{prelude::*, sample::select};
use skerry::{
    Distances, Float, Rows,
    neighbors::{Index, Knn, MeasuredIndex, Metric, Search},
};
use skerry_kernels::{dispatch, distance::squared_distance};
use skerry_testkit::{
    check,
    data::{Table, blobs},
    strategy::tables,
};
use skerry_tests::{both_floats, for_all, levels, suited};

use crate::naive::{self, METRICS};

both_floats!(
    distances_follow_their_definitions,
    graphs_equal_a_plain_sort,
    large_euclidean_graphs_equal_a_plain_sort,
    long_lists_equal_a_plain_sort,
    queries_equal_a_plain_sort,
    given_distances_equal_the_built_in_ones,
);

fn any_metric<F: Float>(rows: usize) -> impl Strategy<Value = (Metric, Table<F>)> {
    let columns = prop_oneof![tables::<F>(2..=rows, 1..=8), tables::<F>(2..=rows, 9..=40)];
    (select(&METRICS[..]), columns).prop_map(|(metric, table)| (metric, suited(metric, &table)))
}

/// Every row's distance to `query`, from an index of that row alone: the bits that all methods must give.
fn sorted_by_distance<F: Float>(metric: Metric, rows: Rows<'_, F>, query: &[F]) -> Vec<(F, u32)> {
    let alone = Index::new().metric(metric).fit(Rows::new(query, query.len()).unwrap()).unwrap();
    let mut all: Vec<_> = alone.query(rows, 1).unwrap().distances().iter().copied().zip(0..).collect();
    all.sort_by(|a, b| a.partial_cmp(b).unwrap());
    all
}

/// Lists are ordered before roots are taken, so equal distances may hide unequal keys, unless they are 0.
fn assert_is_front<F: Float>(metric: Metric, (indices, distances): (&[u32], &[F]), sorted: &[(F, u32)]) {
    let has_root =
        matches!(metric, Metric::Euclidean | Metric::Haversine | Metric::Cosine | Metric::Correlation);
    for (place, found) in distances.iter().copied().zip(indices.iter().copied()).enumerate() {
        let reordered =
            has_root && found.0 > F::ZERO && found.0 == sorted[place].0 && sorted.contains(&found);
        assert!(found == sorted[place] || reordered, "{found:?} in place {place} of {sorted:?}");
    }
}

fn distances_follow_their_definitions<F: Float>() {
    for_all(300, any_metric::<F>(2), |(metric, table)| {
        let found = Knn::new(1).metric(metric).fit(&table)?.distances()[0].as_f64();
        let exact = naive::distance(metric, table.rows().row(0), table.rows().row(1));
        let on_sphere = matches!(metric, Metric::Haversine | Metric::Cosine | Metric::Correlation);
        prop_assert!(
            (found - exact).abs() <= 64.0 * F::EPSILON.as_f64() * (exact + f64::from(on_sphere)),
            "{found}, not {exact}"
        );
        Ok(())
    });
}

fn graphs_equal_a_plain_sort<F: Float>() {
    for_all(120, (any_metric::<F>(600), 1..=40usize), |((metric, table), k)| {
        let rows = table.rows();
        let fit = Knn::new(k.min(rows.len() - 1)).metric(metric).search(Search::Exact).fit(rows)?;
        for row in (0..rows.len()).step_by(1 + rows.len() / 16) {
            let mut sorted = sorted_by_distance(metric, rows, rows.row(row));
            sorted.retain(|&(_, other)| other as usize != row);
            assert_is_front(metric, fit.neighbors().row(row), &sorted);
        }
        Ok(())
    });
}

fn large_euclidean_graphs_equal_a_plain_sort<F: Float>() {
    let tables = prop_oneof![tables::<F>(300..=4000, 1..=10), tables::<F>(300..=4000, 11..=60)];
    for_all(24, (tables, 1..=100usize, 0..2usize), |(table, k, level)| {
        let (rows, exec) = (table.rows(), levels()[level]);
        let fit = Knn::new(k).search(Search::Exact).fit_with(rows, exec)?;
        prop_assert_eq!(fit.neighbors().check(), Ok(()));
        for row in (0..rows.len()).step_by(1 + rows.len() / 60) {
            let key = |other: &[F]| dispatch!(exec, simd => squared_distance(simd, rows.row(row), other));
            let mut all: Vec<(F, u32)> =
                rows.iter().map(key).zip(0..).filter(|&(_, other)| other as usize != row).collect();
            all.sort_by(|a, b| a.partial_cmp(b).unwrap());
            let (distances, indices): (Vec<F>, Vec<u32>) =
                all[..k].iter().map(|&(key, other)| (key.sqrt(), other)).unzip();
            prop_assert_eq!(fit.neighbors().row(row), (&indices[..], &distances[..]), "row {}", row);
        }
        Ok(())
    });
}

fn long_lists_equal_a_plain_sort<F: Float>() {
    let tables = prop_oneof![tables::<F>(301..=900, 1..=8), tables::<F>(301..=900, 9..=30)];
    let metric = select(&[Metric::Euclidean, Metric::Euclidean, Metric::Manhattan][..]);
    for_all(24, (tables, metric, 120..=300usize), |(table, metric, k)| {
        let (rows, options) = (table.rows(), Knn::new(k).metric(metric).search(Search::Exact));
        let (fit, index) = (options.fit(rows)?, Index::new().metric(metric).fit(rows)?);
        for row in (0..rows.len()).step_by(1 + rows.len() / 12) {
            let mut sorted = sorted_by_distance(metric, rows, rows.row(row));
            assert_is_front(metric, index.query(rows.slice(row..row + 1), k)?.neighbors().row(0), &sorted);
            sorted.retain(|&(_, other)| other as usize != row);
            assert_is_front(metric, fit.neighbors().row(row), &sorted);
        }
        Ok(())
    });
    let table = blobs::<F>(3000, 20, 2, 0);
    let [exact, rough] =
        [Search::Exact, Search::Approximate].map(|search| Knn::new(150).search(search).fit(&table).unwrap());
    let found = |row| {
        rough
            .neighbors()
            .row(row)
            .0
            .iter()
            .filter(|other| exact.neighbors().row(row).0.contains(other))
            .count()
    };
    assert!((0..300).map(found).sum::<usize>() >= 300 * 150 * 99 / 100);
}

fn queries_equal_a_plain_sort<F: Float>() {
    for_all(120, (any_metric::<F>(900), prop_oneof![Just(1), 2..=60usize]), |((metric, table), k)| {
        let all = table.rows();
        // The queries are the last indexed rows, and new ones.
        let (rows, queries) =
            (all.slice(0..all.len().div_ceil(8) * 7), all.slice(all.len() * 6 / 7..all.len()));
        let (index, k) = (Index::new().metric(metric).search(Search::Exact).fit(rows)?, k.min(rows.len()));
        let found = index.query(queries, k)?;
        for number in (0..queries.len()).step_by(1 + queries.len() / 8) {
            let sorted = sorted_by_distance(metric, rows, queries.row(number));
            assert_is_front(metric, found.neighbors().row(number), &sorted);

            let (query, radius, mut visited) = (queries.slice(number..number + 1), sorted[k - 1].0, vec![]);
            let alone = index.query(query, k)?;
            prop_assert_eq!(alone.neighbors().row(0), found.neighbors().row(number));
            index.within(query, radius, |_, row, distance| visited.push((distance, row as u32)))?;
            visited.sort_by(|a, b| a.partial_cmp(b).unwrap());
            prop_assert_eq!(&visited, &sorted[..sorted.partition_point(|&(distance, _)| distance <= radius)]);
            prop_assert_eq!(index.count_within(query, radius)?, [visited.len() as u32]);
        }
        Ok(())
    });
}

fn given_distances_equal_the_built_in_ones<F: Float>() {
    for_all(40, tables::<F>(5..=80, 1..=20), |table| {
        let (rows, knn) = (table.rows(), Knn::new(4).metric(Metric::Chebyshev));
        let measure =
            |a: &[F], b: &[F]| a.iter().zip(b).fold(F::ZERO, |most, (&a, &b)| most.max((a - b).abs()));
        let between = |a: usize, b: usize| measure(rows.row(a), rows.row(b));
        let condensed: Vec<F> =
            (0..rows.len()).flat_map(|a| (a + 1..rows.len()).map(move |b| between(a, b))).collect();
        let square = Table::<F>::from_fn(rows.len(), rows.len(), |a, b| between(a, b).as_f64());

        let expected = knn.fit(rows)?;
        check::exact_neighbors(rows.len(), expected.neighbors(), |a, b| between(a, b).as_f64(), 0.0)?;
        for given in [
            Distances::measured(rows, &measure),
            Distances::condensed(&condensed)?,
            Distances::square(square.rows())?,
        ] {
            let fit = knn.fit(given)?;
            prop_assert_eq!((fit.indices(), fit.distances()), (expected.indices(), expected.distances()));
        }

        let indexed = rows.slice(1..rows.len());
        let (own, built_in) =
            (MeasuredIndex::new(indexed, &measure), Index::new().metric(Metric::Chebyshev).fit(indexed)?);
        let (found, expected, radius) = (own.query(rows, 3)?, built_in.query(rows, 3)?, between(0, 1));
        prop_assert_eq!((found.indices(), found.distances()), (expected.indices(), expected.distances()));
        let mut visits = vec![0; rows.len()];
        own.within(rows, radius, |query, _, _| visits[query] += 1)?;
        prop_assert_eq!(&own.count_within(rows, radius)?, &visits);
        prop_assert_eq!(built_in.count_within(rows, radius)?, visits);
        Ok(())
    });
}
