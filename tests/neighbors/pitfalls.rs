use skerry::{
    Distances, Error, Float, Stream,
    neighbors::{Index, IndexModel, Knn, MeasuredIndex, Metric, Search},
};
use skerry_testkit::{
    check,
    data::{Table, blobs},
};
use skerry_tests::{assert_close, both_floats};

both_floats!(
    near_wide_rows_keep_their_distance,
    rows_without_a_direction_are_named,
    cosine_of_equal_or_tiny_rows,
    points_on_a_line_and_many_copies,
    ties_and_the_radius_in_every_method,
    approximate_lists_are_valid_on_sparse_bits,
    outliers_change_no_other_list,
    far_groups_keep_their_own_lists,
    a_long_tail_is_searched_exactly,
    bad_measures_and_options_are_named,
);

fn near_wide_rows_keep_their_distance<F: Float>() {
    let table = Table::<F>::from_fn(3, 1000, |row, _| [1.0, 1.001, -500.0][row]);
    assert_close(&Knn::new(1).fit(&table).unwrap().distances()[..2], &[0.031_623; 2], 1e-4);
}

fn rows_without_a_direction_are_named<F: Float>() {
    let table = Table::<F>::from_fn(4, 2, |row, column| {
        [[1.0, 2.0], [3.0, 3.0], [0.0, 0.0], [2.0, 1.0]][row][column]
    });
    let error = |metric| Knn::new(1).metric(metric).fit(&table).unwrap_err();
    assert!(matches!(error(Metric::Cosine), Error::InvalidRow { row: 2, .. }));
    assert!(matches!(error(Metric::Correlation), Error::InvalidRow { row: 1, .. }));
    assert!(matches!(error(Metric::Haversine), Error::InvalidValue { row: 1, column: 0, .. }));
    let index = Index::new().metric(Metric::Cosine).fit(table.rows().slice(0..2)).unwrap();
    assert!(matches!(index.query(&table, 1), Err(Error::InvalidRow { row: 2, .. })));
}

fn cosine_of_equal_or_tiny_rows<F: Float>() {
    let (base, tiny) = (blobs::<F>(20, 30, 20, 0), F::TINY.as_f64() * 1024.0);
    let table = Table::<F>::from_fn(60, 30, |row, column| {
        base.rows().row(row % 20)[column].as_f64() * [1.0, 1.0, tiny][row / 20]
    });
    let fit = Knn::new(2).metric(Metric::Cosine).fit(&table).unwrap();
    for row in 0..40 {
        let distances = fit.neighbors().row(row).1;
        assert!(distances[0] == F::ZERO && distances[1] < F::EPSILON, "{distances:?}");
    }
}

/// A search that is quadratic in the copies would take minutes here.
fn points_on_a_line_and_many_copies<F: Float>() {
    let line = Table::<F>::from_fn(33, 2, |row, column| [5, row][column] as f64);
    check::exact_neighbors(33, Knn::new(4).fit(&line).unwrap().neighbors(), |a, b| a.abs_diff(b) as f64, 0.0)
        .unwrap();
    for (half, columns) in [(100_000, 1), (30_000, 20)] {
        let copies = Table::<F>::from_fn(2 * half, columns, |row, _| (1 + row / half) as f64);
        let fit = Knn::new(2).search(Search::Exact).fit(&copies).unwrap();
        assert!(fit.distances().iter().all(|&distance| distance == F::ZERO));
        assert_eq!(fit.indices()[..6], [1, 2, 0, 2, 0, 1]);
        assert_eq!(fit.neighbors().row(2 * half - 1).0, [half as u32, half as u32 + 1]);
        if columns == 1 {
            // Here every copy ties at a distance above 0.
            let (index, queries) =
                (Index::new().fit(&copies).unwrap(), copies.map::<F>(|_, _, value| value * 0.9));
            let found = index.query(&queries, 2).unwrap();
            assert_eq!([0, half].map(|row| found.neighbors().row(row).0[1]), [1, half as u32 + 1]);
        }
    }
}

fn ties_and_the_radius_in_every_method<F: Float>() {
    let metrics = |shape| [(shape, Metric::Euclidean), (shape, Metric::Manhattan)];
    for ((rows, columns), metric) in [(21, 1), (300, 1), (300, 40)].into_iter().flat_map(metrics) {
        let table =
            Table::<F>::from_fn(rows, columns, |row, column| if column == 0 { row as f64 } else { 0.0 });
        let fit = Knn::new(4).metric(metric).fit(&table).unwrap();
        assert_eq!(
            [0, 1, 10].map(|row| fit.neighbors().row(row).0),
            [[1, 2, 3, 4], [0, 2, 3, 4], [9, 11, 8, 12]]
        );
        let counts =
            Index::new().metric(metric).fit(&table).unwrap().count_within(&table, F::of(2.0)).unwrap();
        assert_eq!(counts[..4], [3, 4, 5, 5]);
    }
}

fn approximate_lists_are_valid_on_sparse_bits<F: Float>() {
    let mut stream = Stream::new(0);
    let table = Table::<F>::from_fn(10_000, 1247, |row, _| f64::from(stream.below(1247) < row % 4));
    let fit = Knn::new(15).search(Search::Approximate).fit(&table).unwrap();
    assert_eq!((fit.neighbors().len(), fit.neighbors().check()), (10_000, Ok(())));
}

fn outliers_change_no_other_list<F: Float>() {
    let table =
        blobs::<F>(1000, 24, 3, 0).map::<F>(|row, _, value| if row >= 997 { value * 1e9 } else { value });
    let [with, without] = [1000, 997].map(|rows| Knn::new(5).fit(table.rows().slice(0..rows)).unwrap());
    assert_eq!(&with.indices()[..997 * 5], without.indices());
    let distance = |a, b| check::distance(table.rows().row(a), table.rows().row(b));
    check::exact_neighbors(1000, with.neighbors(), distance, 1e-5).unwrap();
}

/// Codes tell apart neither the rows of its core nor those of its tail.
fn a_long_tail_is_searched_exactly<F: Float>() {
    let (mut noise, mut size) = (Stream::new(0), 0.0);
    let table = Table::<F>::from_fn(700, 12, |_, column| {
        size = if column == 0 { (3.0 * noise.normal::<f64>()).exp() } else { size };
        size * noise.normal::<f64>()
    });
    let distance = |a, b| check::distance(table.rows().row(a), table.rows().row(b));
    check::exact_neighbors(700, Knn::new(15).fit(&table).unwrap().neighbors(), distance, 1e-5).unwrap();
    let tree = skerry::neighbors::SpanningTree::new().fit(&table).unwrap();
    check::minimum_spanning_tree(700, tree.edges(), tree.weights(), distance, 1e-5, &mut [0; 700]).unwrap();
}

fn bad_measures_and_options_are_named<F: Float>() {
    let table = Table::<F>::from_fn(100, 1, |row, _| row as f64);
    let broken = |a: &[F], b: &[F]| if a[0] + b[0] > F::of(190.0) { F::nan() } else { F::ONE };
    assert_eq!(
        Knn::new(1).fit(Distances::measured(table.rows(), &broken)).err(),
        Some(Error::NotFinite { row: 92, column: 99 })
    );
    let own = MeasuredIndex::new(&table, &broken);
    assert_eq!(own.query(&table, 1).err(), Some(Error::NotFinite { row: 92, column: 99 }));
    let (index, infinite) = (Index::new().fit(&table).unwrap(), [[F::INFINITY]]);
    assert_eq!(index.query(&infinite, 1).err(), Some(Error::NotFinite { row: 0, column: 0 }));
    assert_eq!(Knn::new(100).fit(&table).err(), Some(Error::TooFewRows { needed: 101, given: 100 }));
    for (knn, option) in [
        (Knn::new(0), "neighbors"),
        (Knn::new(1).recall(f64::NAN), "recall"),
        (Knn::new(1).metric(Metric::Minkowski(0.5)), "p"),
    ] {
        assert!(matches!(knn.fit(&table), Err(Error::OutOfRange { name, .. }) if name == option));
    }
}

/// Far groups are folded onto one another in the codes, so they must be told apart afterwards.
fn far_groups_keep_their_own_lists<F: Float>() {
    let near = blobs::<F>(3000, 24, 1, 0);
    for mark in [-9999.0, 3e9] {
        let table = near.map::<F>(|row, column, value| if row >= 2500 && column == 5 { mark } else { value });
        let fit = Knn::new(5).search(Search::Exact).fit(&table).unwrap();
        for group in [0..2500, 2500..3000] {
            let alone = Knn::new(5).fit(table.rows().slice(group.clone())).unwrap();
            assert_eq!(&fit.distances()[5 * group.start..5 * group.end], alone.distances());
        }
    }
}

/// Whichever number of a saved tree is cleared, it is refused, or its lists name rows that exist.
#[test]
fn forged_trees_fill_their_lists() {
    let saved = Index::new().fit(&blobs::<f32>(15, 2, 3, 0)).unwrap().to_bytes().unwrap();
    let mut loaded = 0;
    for at in (skerry::model::PREFIX_BYTES..saved.len()).step_by(4) {
        let mut bytes = saved.clone();
        bytes[at..at + 4].fill(0);
        skerry_tests::reseal(&mut bytes);
        let Ok(index) = IndexModel::<f32>::load(&bytes) else { continue };
        let queries = [[0.0, 0.0], [1e14, 1e14], [0.0, 1e3], [1e3, 0.0], [0.0, -1e3], [-1e3, 0.0]];
        // A row alone takes a path of its own.
        for (batch, k) in queries.chunks(1).chain([&queries[..]]).flat_map(|batch| [(batch, 1), (batch, 15)])
        {
            assert!(index.query(batch, k).unwrap().indices().iter().all(|&row| row < 15), "byte {at}");
        }
        loaded += 1;
    }
    assert!(loaded > 15);
}

#[test]
fn trees_with_nan_in_a_box_are_refused() {
    let saved = Index::new().fit(&blobs::<f32>(15, 2, 3, 0)).unwrap().to_bytes().unwrap();
    // The sides of the only leaf each come before those of the children that do not exist.
    let is_infinite = |at: usize| saved[at..at + 4] == f32::INFINITY.to_le_bytes();
    let sides =
        Vec::from_iter((0..saved.len() - 4).step_by(4).filter(|&at| !is_infinite(at) && is_infinite(at + 4)));
    assert_eq!(sides.len(), 4);
    for at in sides {
        for (side, loads) in [(1e30, true), (f32::NAN, false), (-f32::NAN, false)] {
            let mut bytes = saved.clone();
            bytes[at..at + 4].copy_from_slice(&side.to_le_bytes());
            skerry_tests::reseal(&mut bytes);
            assert_eq!(IndexModel::<f32>::load(&bytes).is_ok(), loads, "{side} at byte {at}");
        }
    }
}
