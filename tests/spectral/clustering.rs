use proptest::prelude::*;
use skerry::{Float, neighbors::Knn, spectral::SpectralClustering};
use skerry_core::number_by_first_row;
use skerry_testkit::{
    check,
    data::{blobs, moons},
    strategy::tables,
};
use skerry_tests::{Reference, both_floats, conformance, for_all};

use crate::embedding::Sparse;

conformance! {
    spectral: SpectralClustering = SpectralClustering::new(4).restarts(2),
    shapes: [(1800, 3), (100, 21)],
    outcome: |fit| Outcome::default()
        .labels(fit.labels())
        .per_row(fit.embedding().as_slice().unwrap())
        .shift_free(fit.eigenvalues())
        .counts([fit.clusters(), fit.components()]),
}

both_floats!(equals_scikit_learn, finds_and_counts_groups_of_any_shape, pieces_stay_whole, labels_are_valid);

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

#[test]
fn a_handful_of_rows_is_not_one_complete_graph() {
    let table = blobs::<f64>(8, 5, 2, 1);
    assert_eq!(SpectralClustering::new(2).fit(&table).unwrap().labels(), table.groups());
}
