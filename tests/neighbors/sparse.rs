use proptest::{prelude::*, sample::select};
use skerry::{
    Error, Float,
    neighbors::{Index, IndexModel, Knn, Metric, Search},
};
use skerry_testkit::data::{SparseTable, Table};
use skerry_tests::{
    both_floats, for_all,
    sparse::{both_forms, without_empty_rows},
    widen,
};

use crate::naive;

both_floats!(
    lists_equal_those_of_dense_rows,
    near_rows_far_from_the_origin_keep_their_distance,
    an_empty_row_has_no_cosine
);

fn lists_equal_those_of_dense_rows<F: Float>() {
    let metrics = select(&[Metric::Euclidean, Metric::Cosine, Metric::Jaccard][..]);
    for_all(150, (both_forms::<F>(2..=300, 1..=60), metrics, 1..=20usize), |(forms, metric, k)| {
        let (table, sparse) = if metric == Metric::Cosine { without_empty_rows(&forms.0) } else { forms };
        let (rows, k) = (table.rows(), k.min(table.rows().len() - 1));
        let knn = Knn::new(k).metric(metric).search(Search::Exact);
        let index = Index::new().metric(metric).search(Search::Exact);
        let saved = IndexModel::<F>::load(&index.fit(sparse.rows())?.to_bytes()?)?;
        let pairs = [
            (knn.fit(sparse.rows())?, knn.fit(rows)?),
            (saved.query(sparse.rows(), k)?, index.fit(rows)?.query(rows, k)?),
        ];
        // Rows are chosen by products, which round in proportion to the rows' squared lengths.
        let largest = rows
            .iter()
            .map(|row| widen(row).iter().map(|value| value * value).sum::<f64>())
            .fold(0.0, f64::max);
        let (power, scale) = if metric == Metric::Euclidean { (2, largest) } else { (1, 1.0) };
        let is_near =
            |a: f64, b: f64| (a.powi(power) - b.powi(power)).abs() <= 64.0 * F::EPSILON.as_f64() * scale;
        for (found, expected) in pairs {
            for (at, (&other, distance)) in found.indices().iter().zip(widen(found.distances())).enumerate() {
                prop_assert!(is_near(distance, expected.distances()[at].as_f64()), "entry {at}");
                prop_assert!(
                    is_near(distance, naive::distance(metric, rows.row(at / k), rows.row(other as usize))),
                    "entry {at}"
                );
                prop_assert!(!found.indices()[at - at % k..at].contains(&other), "entry {at} repeats");
            }
            prop_assert!(metric != Metric::Jaccard || found.indices() == expected.indices());
        }
        Ok(())
    });
}

fn near_rows_far_from_the_origin_keep_their_distance<F: Float>() {
    let table =
        Table::<F>::from_fn(3, 4, |row, column| [1e3, 0.0, [0.0, 1.0 / 1024.0, 500.0][row], 0.0][column]);
    let fit = Knn::new(1).fit(SparseTable::new(&table).rows()).unwrap();
    assert_eq!(widen(&fit.distances()[..2]), [1.0 / 1024.0; 2]);
}

fn an_empty_row_has_no_cosine<F: Float>() {
    let table = Table::<F>::from_fn(4, 3, |row, column| f64::from(row == column));
    for sparse in [SparseTable::new(&table), SparseTable::with_zeros(&table, |_, _| true)] {
        let error = Knn::new(1).metric(Metric::Cosine).fit(sparse.rows()).unwrap_err();
        assert!(matches!(error, Error::InvalidRow { row: 3, .. }), "{error:?}");
    }
}
