use skerry::{
    Float, Stream,
    neighbors::{Index, Knn, Metric, Search},
};
use skerry_testkit::{
    check,
    data::{Table, blobs},
};
use skerry_tests::both_floats;

both_floats!(graphs_hold_their_recall, indexes_hold_their_recall, bounded_searches_stay_near_the_truth);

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
            assert!(1.0 - reached <= 1.2 * (1.0 - recall), "{reached} for {recall} at k = {k}");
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
            assert!(metric != Metric::Cosine || skerry_core::normalize(&mut point));
            point
        };
        let distance = |query, row| check::distance(&point(queries.row(query)), &point(rows.row(row)));
        let [found, exact] = [Search::Approximate, Search::Exact].map(query);
        let reached = check::recall(rows.len(), found.neighbors(), exact.neighbors(), distance, 0.0);
        assert!(reached >= 0.988, "{reached}");
    }
}

fn bounded_searches_stay_near_the_truth<F: Float>() {
    let [sheet, noise, _] = easy_and_hard::<F>(16_000);
    let both = |table| {
        [Search::Bounded, Search::Exact].map(|search| Knn::new(10).search(search).fit(table).unwrap())
    };
    let [found, exact] = both(&sheet);
    let distance = |a, b| check::distance(sheet.rows().row(a), sheet.rows().row(b));
    assert!(check::recall(16_000, found.neighbors(), exact.neighbors(), distance, 0.0) >= 0.988);

    let [found, exact] = both(&noise);
    assert_eq!(found.neighbors().check(), Ok(()));
    let [found, exact] =
        [found, exact].map(|fit| fit.distances().iter().map(|distance| distance.as_f64()).sum::<f64>());
    assert!(exact < found && found < 1.03 * exact, "{found} against {exact}");
}
