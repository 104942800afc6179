use proptest::prelude::*;
use skerry::{Distances, Float, neighbors::Knn, spectral::SpectralClustering};
use skerry_core::__private::number_by_first_row;
use skerry_testkit::{
    check,
    data::{Table, blobs, moons},
    strategy::tables,
};
use skerry_tests::{Reference, both_floats, conformance, for_all};

use crate::embedding::Sparse;

conformance! {
    spectral: SpectralClustering = SpectralClustering::new(4).restarts(2),
    shapes: [(1800, 3), (100, 21)],
    takes: [Sparse, Distances, Neighbors, Graph],
    outcome: |fit| Outcome::default()
        .labels(fit.labels())
        .per_row(fit.embedding().as_slice().unwrap())
        .shift_free(fit.eigenvalues())
        .counts([fit.clusters(), fit.components()]),
}

both_floats!(
    equals_scikit_learn,
    finds_and_counts_groups_of_any_shape,
    counts_groups_that_touch_beside_one_apart,
    pieces_stay_whole,
    labels_are_valid,
    copies_form_no_islands,
    given_lists_lose_their_copies,
    far_copies_are_a_cluster,
    few_distinct_rows_give_as_many_clusters
);

fn equals_scikit_learn<F: Float>() {
    let reference = Reference::load("spectral");
    let (table, mut expected) = (reference.table::<F>("rows"), reference.labels("labels"));
    number_by_first_row(&mut expected, &mut [0; 3]);
    let (lists, sparse) = (Knn::new(12).fit(&table).unwrap(), Sparse::<F>::of_reference(&reference));
    for input in [skerry::Input::from(&table), lists.neighbors().into(), sparse.graph().into()] {
        assert_eq!(SpectralClustering::new(3).fit(input).unwrap().labels(), expected);
        assert_eq!(SpectralClustering::up_to(10).fit(input).unwrap().labels(), expected);
    }
}

fn finds_and_counts_groups_of_any_shape<F: Float>() {
    for table in [moons::<F>(600, 0.06, 0), blobs(700, 8, 7, 0)] {
        assert_eq!(SpectralClustering::up_to(12).fit(&table).unwrap().labels(), table.groups());
    }
}

fn counts_groups_that_touch_beside_one_apart<F: Float>() {
    for side in [3, 5] {
        let (groups, mut noise) = (side * side + 1, skerry::Stream::new(0));
        let table = Table::<F>::from_fn(100 * groups, 2, |row, column| {
            let center =
                if row / 100 == side * side { 20 } else { [row / 100 % side, row / 100 / side][column] };
            5.5 * center as f64 + noise.normal::<f64>()
        });
        let fit = SpectralClustering::up_to(40).fit(&table).unwrap();
        assert!(fit.components() < groups / 2);
        assert_eq!(fit.clusters(), groups);
    }
    // Pieces that are long and thin have gaps between their own eigenvalues too.
    assert_eq!(SpectralClustering::up_to(40).fit(&moons::<F>(600, 0.05, 0)).unwrap().clusters(), 2);
    assert_eq!(SpectralClustering::up_to(5).fit(&blobs::<F>(400, 20, 8, 0)).unwrap().clusters(), 5);
}

fn pieces_stay_whole<F: Float>() {
    let table = blobs::<F>(400, 20, 8, 0);
    let fit = SpectralClustering::new(3).fit(&table).unwrap();
    assert_eq!((fit.clusters(), fit.components()), (3, 8));
    assert_eq!(fit.labels()[8..], fit.labels()[..392]);
}

fn labels_are_valid<F: Float>() {
    for_all(100, (tables::<F>(6..=60, 1..=5), 1..=6usize, 2..=6usize), |(table, clusters, neighbors)| {
        let fit = SpectralClustering::new(clusters).neighbors(neighbors).restarts(1).fit(&table)?;
        check::labels(fit.labels(), fit.clusters())?;
        check::map(table.rows(), fit.embedding())?;
        prop_assert!(fit.converged() && fit.clusters() <= clusters);
        Ok(())
    });
}

/// The rows of `table` with these numbers.
fn picked<F: Float>(table: &Table<F>, rows: &[usize]) -> Table<F> {
    let columns = table.rows().columns();
    Table::from_fn(rows.len(), columns, |row, column| table.rows().row(rows[row])[column].as_f64())
}

fn copies_form_no_islands<F: Float>() {
    let distinct = moons::<F>(300, 0.05, 0);
    let all_repeated = Vec::from_iter((0..300 * 12).map(|row| row % 300));
    let some_repeated = Vec::from_iter((0..300).chain((0..600).map(|row| row % 5)));
    let euclidean = |a: &[F], b: &[F]| F::of(check::squared_distance(a, b).sqrt());
    for rows in [all_repeated, some_repeated] {
        let table = picked(&distinct, &rows);
        let expected = Vec::from_iter(rows.iter().map(|&row| distinct.groups()[row]));
        for input in [skerry::Input::from(&table), Distances::measured(table.rows(), &euclidean).into()] {
            let fit = SpectralClustering::new(2).fit(input).unwrap();
            assert!(fit.labels() == expected && fit.components() == 2);
            assert!(fit.embedding().iter().zip(&rows).all(|(own, &row)| own == fit.embedding().row(row)));
        }
    }
}

fn given_lists_lose_their_copies<F: Float>() {
    let distinct = moons::<F>(300, 0.05, 0);
    let table = picked(&distinct, &Vec::from_iter((0..900).map(|row| row % 300)));
    let lists = Knn::new(29).fit(&table).unwrap();
    let [given, alone] = [skerry::Input::from(lists.neighbors()), (&distinct).into()]
        .map(|input| SpectralClustering::new(2).fit(input).unwrap());
    assert!(given.labels() == alone.labels().repeat(3) && given.eigenvalues() == alone.eigenvalues());
}

fn far_copies_are_a_cluster<F: Float>() {
    let near = blobs::<f64>(200, 3, 1, 0);
    let table =
        Table::<F>::from_fn(300, 3, |row, column| if row < 200 { near.rows().row(row)[column] } else { 1e3 });
    let fit = SpectralClustering::new(2).fit(&table).unwrap();
    assert!(fit.labels().iter().enumerate().all(|(row, &label)| label == i32::from(row >= 200)));
}

fn few_distinct_rows_give_as_many_clusters<F: Float>() {
    for distinct in 1..=4 {
        let table = Table::<F>::from_fn(60, 2, |row, _| (row % distinct).pow(2) as f64);
        let fit = SpectralClustering::new(4).fit(&table).unwrap();
        assert!(fit.labels().iter().enumerate().all(|(row, &label)| label as usize == row % distinct));
        assert!(SpectralClustering::up_to(4).fit(&table).unwrap().clusters() <= distinct);
    }
}

#[test]
fn a_handful_of_rows_is_not_one_complete_graph() {
    let table = blobs::<f64>(8, 5, 2, 1);
    assert_eq!(SpectralClustering::new(2).fit(&table).unwrap().labels(), table.groups());
}
