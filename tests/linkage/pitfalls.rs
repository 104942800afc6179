use skerry::{
    Distances, Error, Exec, Float, Input, Rows, Shape,
    linkage::{Connectivity, Cut, Linkage, Method, Metric},
};
use skerry_testkit::{check, data::Table};
use skerry_tests::{both_floats, widen};

use crate::METHODS;

both_floats!(
    a_height_rounds_as_the_rows_do,
    equal_rows_need_no_recursion,
    a_cut_gives_the_clusters_asked_for,
    geometric_methods_refuse_other_metrics,
    a_matrix_that_cannot_be_had_is_refused,
    bad_distances_are_located,
    copies_merge_along_a_graph_in_linear_time,
    bad_weights_and_graphs_are_refused,
    a_matrix_of_half_the_rows_is_enough,
    near_rows_keep_their_distance_beside_far_ones,
);

fn all_methods() -> impl Iterator<Item = Method> {
    METHODS.into_iter().chain([Method::Diana])
}

fn equal_rows_need_no_recursion<F: Float>() {
    const ROWS: usize = 10_000;
    let work = || {
        let table = Table::<F>::from_fn(ROWS, 2, |_, _| 1.5);
        for method in [Method::Single, Method::Average, Method::Ward, Method::Centroid, Method::Diana] {
            let tree = Linkage::new(method).fit_with(&table, Exec::serial()).unwrap();
            assert!(tree.heights().iter().all(|&height| height == F::ZERO));
            assert_eq!([Cut::Suggested, Cut::Height(0.0)].map(|cut| tree.clusters(cut)), [Ok(1); 2]);
            check::labels(&tree.cut(Cut::Clusters(7)).unwrap(), 7).unwrap();
            assert_eq!(
                tree.leaf_order().iter().map(|&row| row as usize).sum::<usize>(),
                ROWS * (ROWS - 1) / 2
            );
            assert_eq!(tree.links(ROWS).unwrap().len(), ROWS - 1);
            assert_eq!(tree.newick(1.0, |row| row).to_string().matches(')').count(), ROWS - 1);
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

fn a_cut_gives_the_clusters_asked_for<F: Float>() {
    let line = |values: &[f64]| Table::<F>::from_fn(values.len(), 1, |row, _| values[row]);
    let triangle = Table::<F>::from_fn(3, 2, |row, column| [[0.0, 0.0], [2.0, 0.0], [1.0, 1.9]][row][column]);
    let inverted = Linkage::new(Method::Centroid).fit(&triangle).unwrap();
    assert!(inverted.heights()[1] < inverted.heights()[0]);
    assert_eq!(inverted.cut(Cut::Height(1.95)).unwrap(), [0, 1, 2]);

    for table in [line(&[1.0, 4.0, 5.0]), line(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]), triangle] {
        for tree in all_methods().map(|method| Linkage::new(method).fit(&table).unwrap()) {
            for clusters in 1..=tree.rows() {
                check::labels(&tree.cut(Cut::Clusters(clusters)).unwrap(), clusters).unwrap();
            }
            for cut in
                [Cut::Clusters(0), Cut::Clusters(tree.rows() + 1), Cut::Height(-1.0), Cut::Height(f64::NAN)]
            {
                assert!(matches!(tree.cut(cut), Err(Error::OutOfRange { .. })));
            }
        }
    }
}

fn geometric_methods_refuse_other_metrics<F: Float>() {
    for method in [Method::Ward, Method::Centroid, Method::Median] {
        for metric in [Metric::Manhattan, Metric::Cosine, Metric::Minkowski(3.0)] {
            let error = Linkage::new(method).metric(metric).fit(&[[F::ONE; 2]; 3]).unwrap_err();
            assert!(error.to_string().contains("Euclidean"), "{error}");
        }
    }
}

fn a_matrix_that_cannot_be_had_is_refused<F: Float>() {
    // Hundreds of terabytes: more than an address space.
    let (values, average) = (vec![F::ZERO; 12_000_000], Linkage::new(Method::Average));
    let error = average.fit_with(Rows::new(&values, 1).unwrap(), Exec::serial()).unwrap_err();
    let bytes = 8 * average.scratch_len::<F>(Shape::new(values.len(), 1), 1) as u64;
    assert_eq!(error, Error::MatrixTooLarge { bytes });
    assert!([&bytes.to_string(), "single", "ward"].iter().all(|word| error.to_string().contains(word)));
    assert!(8 * Linkage::new(Method::Ward).scratch_len::<F>(Shape::new(1_000_000, 7), 64) < 300_000_000);
}

fn bad_distances_are_located<F: Float>() {
    let table = Table::<F>::from_fn(300, 1, |row, _| row as f64);
    let spoilt =
        |a: &[F], b: &[F]| if a[0] * b[0] == F::of(29.0 * 101.0) { F::nan() } else { (a[0] - b[0]).abs() };
    for linkage in all_methods().map(Linkage::new) {
        let error = linkage.fit(Distances::measured(table.rows(), &spoilt)).err();
        assert_eq!(error, Some(Error::NotFinite { row: 29, column: 101 }), "{linkage:?}");
        let negative = linkage.fit(Distances::condensed(&[F::ONE, F::ONE, -F::ONE]).unwrap());
        assert!(matches!(negative, Err(Error::InvalidValue { row: 1, column: 2, .. })));
        let zero = linkage.fit(Distances::condensed(&[F::ONE, -F::ZERO, F::ONE]).unwrap()).unwrap();
        assert_eq!((zero.children()[0], zero.heights()[0].as_f64().to_bits()), ([0, 2], 0));
    }
    let (tiny, huge) = ([F::TINY; 3], vec![F::LARGEST_INPUT; 200 * 199 / 2]);
    let ward = |distances| Linkage::new(Method::Ward).fit(Distances::condensed(distances).unwrap());
    assert!(matches!(ward(&tiny), Err(Error::SpreadTooSmall { .. })));
    skerry_tests::assert_close(ward(&huge).unwrap().heights(), &widen(&huge[..199]), 1e-4);
}

fn bad_weights_and_graphs_are_refused<F: Float>() {
    let (rows, weights) = ([[F::ZERO], [F::ONE], [F::of(3.0)]], [F::ONE, F::ZERO, F::ONE]);
    let (weighted, ward) = (Input::from(&rows).weighted(&weights), Linkage::new(Method::Ward));
    assert!(matches!(ward.fit(weighted), Err(Error::InvalidRow { row: 1, .. })));
    assert!(matches!(Linkage::new(Method::Average).fit(weighted), Err(Error::Unsupported(_))));
    let along = |edges| ward.along(Connectivity::pairs(edges)).fit(&rows);
    assert!(matches!(along(&[[1, 0], [2, 2]]), Err(Error::InvalidRow { row: 2, .. })));
    assert_eq!(along(&[[0, 1], [1, 3]]).err(), Some(Error::TooFewRows { needed: 4, given: 3 }));
}

/// In a neighbour graph, all copies of a row list the first. Walking its edges at each merge would take 10¹⁰ steps.
fn copies_merge_along_a_graph_in_linear_time<F: Float>() {
    const ROWS: u32 = 200_000;
    let table = Table::<F>::from_fn(ROWS as usize, 1, |row, _| (row % 2) as f64);
    let edges = Vec::from_iter((2..ROWS).map(|row| [row, row % 2]).chain([[0, 1]]));
    for (method, top) in [(Method::Ward, f64::from(ROWS / 2).sqrt()), (Method::Average, 1.0)] {
        let tree = Linkage::new(method).along(Connectivity::pairs(&edges)).fit(&table).unwrap();
        skerry_tests::assert_close(&tree.heights()[ROWS as usize - 3..], &[0.0, top], 1e-6);
        assert!(tree.cut(Cut::Clusters(2)).unwrap().chunks(2).all(|pair| pair == [0, 1]));
    }
}

/// Every row first merges with its twin, so that as many clusters as possible need a row of the matrix at once.
fn a_matrix_of_half_the_rows_is_enough<F: Float>() {
    for rows in [9, 64, 257] {
        let table = Table::<F>::from_fn(rows, 1, |row, _| (row / 2 * (1000 - row / 2) * 8 + row % 2) as f64);
        let matrix = Linkage::new(Method::Complete).fit(&table).unwrap().matrix().unwrap();
        let between =
            crate::naive::between_clusters(crate::naive::euclidean(table.rows()), Method::Complete, &matrix);
        check::nearest_pairs_merge(rows, &matrix, |a, b| between[a][b], |height| height * 1e-6).unwrap();
    }
}

fn near_rows_keep_their_distance_beside_far_ones<F: Float>() {
    let table = Table::<F>::from_fn(5, 20, |row, _| [1e9, 2e9, 4e9, 0.0, 1e-3][row]);
    for method in all_methods() {
        let lowest = Linkage::new(method).fit(&table).unwrap().heights()[0];
        skerry_tests::assert_close(&[lowest], &[1e-3 * 20f64.sqrt()], 1e-6);
    }
}

#[test]
fn copies_do_not_decide_the_suggested_cut() {
    let table = Table::<f64>::from_fn(120, 1, |row, _| [1.0, 2.0, 3.0, 101.0, 102.0, 103.0][row % 6]);
    assert_eq!(Linkage::new(Method::Ward).fit(&table).unwrap().clusters(Cut::Suggested), Ok(2));
}

fn a_height_rounds_as_the_rows_do<F: Float>() {
    let tree = Linkage::new(Method::Single).fit(&[[F::ZERO], [F::of(0.1)], [F::ONE]]).unwrap();
    assert_eq!(tree.cut(Cut::Height(0.1)).unwrap(), [0, 0, 1]);
}
