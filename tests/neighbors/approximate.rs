use skerry::{
    Float, Stream,
    neighbors::{Index, Knn, Metric, Search},
};
use skerry_testkit::{
    check,
    data::{Table, blobs},
};
use skerry_tests::both_floats;

both_floats!(
    graphs_hold_their_recall,
    every_query_holds_its_recall,
    indexes_hold_their_recall,
    bounded_searches_stay_near_the_truth
);

/// A curved sheet of 6 dimensions in 40 columns, noise that fills them all, and blobs too far apart for codes.
fn easy_and_hard<F: Float>(rows: usize) -> [Table<F>; 3] {
    let (hidden, mixing) = (blobs::<f64>(rows, 6, 1, 0), blobs::<f64>(40, 6, 40, 1));
    let sheet = Table::from_fn(rows, 40, |row, column| {
        (hidden.rows().row(row).iter().zip(mixing.rows().row(column)).map(|(a, b)| a * b).sum::<f64>() / 20.0)
            .sin()
    });
    let mut stream = Stream::new(0);
    let noise = Table::from_fn(rows, 40, |_, _| stream.normal());
    let apart = sheet.map(|row, _, value| value + (row % 8) as f64 * 3e3);
    [sheet, noise, apart]
}

fn graphs_hold_their_recall<F: Float>() {
    for table in easy_and_hard::<F>(5000) {
        for (k, recall) in [(15, 0.99), (90, 0.99), (15, 0.9), (15, 0.9999)] {
            let knn = Knn::new(k).recall(recall);
            let [found, exact] =
                [Search::Approximate, Search::Exact].map(|search| knn.search(search).fit(&table).unwrap());
            let distance = |a, b| check::distance(table.rows().row(a), table.rows().row(b));
            check::neighbor_graph(5000, found.neighbors(), distance, 1e-5).unwrap();
            let reached = check::recall(5000, found.neighbors(), exact.neighbors(), distance, 0.0);
            assert!(reached >= recall, "{reached} for {recall} at k = {k}");
        }
    }
}

fn indexes_hold_their_recall<F: Float>() {
    for (table, metric) in
        easy_and_hard::<F>(5500).iter().zip([Metric::Cosine, Metric::Euclidean, Metric::Euclidean])
    {
        let (rows, queries) = (table.rows().slice(0..5000), table.rows().slice(5000..5500));
        let query = |search| {
            Index::new().metric(metric).search(search).fit(rows).unwrap().query(queries, 15).unwrap()
        };
        let point = |row: &[F]| {
            let mut point = row.to_vec();
            assert!(metric != Metric::Cosine || skerry_core::__private::normalize(&mut point));
            point
        };
        let distance = |query, row| check::distance(&point(queries.row(query)), &point(rows.row(row)));
        let [found, exact] = [Search::Approximate, Search::Exact].map(query);
        let reached = check::recall(rows.len(), found.neighbors(), exact.neighbors(), distance, 0.0);
        assert!(reached >= 0.99, "{reached}");
    }
}

fn every_query_holds_its_recall<F: Float>() {
    // The queries come from other groups than the indexed rows.
    let (table, queries) = (blobs::<F>(4000, 64, 130, 0), blobs::<F>(100, 64, 100, 5));
    let exact = Index::new().search(Search::Exact).fit(&table).unwrap().query(&queries, 200).unwrap();
    for (recall, k, sure) in [(0.99, 15, 15), (0.99, 200, 198), (0.8, 15, 12), (0.0, 40, 1)] {
        let index = Index::new().search(Search::Approximate).recall(recall).fit(&table).unwrap();
        let found = index.query(&queries, k).unwrap();
        for (found, exact) in found.indices().chunks(k).zip(exact.indices().chunks(200)) {
            assert_eq!(found[..sure], exact[..sure], "at a recall of {recall}");
        }
    }

    // 0.1.0 saved the share of its reach that a query was to search.
    let mut saved = Index::new().search(Search::Exact).fit(&table).unwrap().to_bytes().unwrap();
    let share = &mut saved[skerry::model::PREFIX_BYTES..][..4];
    assert_eq!(share, 1.0f32.to_le_bytes());
    share.copy_from_slice(&0.01f32.to_le_bytes());
    skerry_tests::reseal(&mut saved);
    let found = skerry::neighbors::IndexModel::<F>::load(&saved).unwrap().query(&queries, 200).unwrap();
    assert_eq!(found.indices(), exact.indices());
}

fn bounded_searches_stay_near_the_truth<F: Float>() {
    let [sheet, noise, _] = easy_and_hard::<F>(16_000);
    let both = |table| {
        [Search::Bounded, Search::Exact].map(|search| Knn::new(10).search(search).fit(table).unwrap())
    };
    let [found, exact] = both(&sheet);
    let distance = |a, b| check::distance(sheet.rows().row(a), sheet.rows().row(b));
    assert!(check::recall(16_000, found.neighbors(), exact.neighbors(), distance, 0.0) >= 0.99);

    let [found, exact] = both(&noise);
    assert_eq!(found.neighbors().check(), Ok(()));
    let [found, exact] =
        [found, exact].map(|fit| fit.distances().iter().map(|distance| distance.as_f64()).sum::<f64>());
    assert!(exact < found && found < 1.03 * exact, "{found} against {exact}");
}
