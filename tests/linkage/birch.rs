use proptest::prelude::*;
use skerry::{Error, Float, Input, Rows, linkage::Birch};
use skerry_core::__private::number_by_first_row;
use skerry_testkit::{check, data::blobs, strategy::tables};
use skerry_tests::{assert_close, both_floats, for_all, widen};

both_floats!(
    leaves_sum_up_the_rows,
    batches_change_nothing,
    a_small_buffer_finds_the_blobs,
    weights_count_past_the_floats_digits,
    a_stream_of_tiny_values_is_refused
);

/// The weighted mean of each column.
fn means<F: Float>(rows: Rows<'_, F>, weights: &[f64]) -> Vec<f64> {
    let sum = |column: usize| {
        rows.iter().zip(weights).map(|(row, weight)| row[column].as_f64() * weight).sum::<f64>()
    };
    (0..rows.columns()).map(|column| sum(column) / weights.iter().sum::<f64>()).collect()
}

fn leaves_sum_up_the_rows<F: Float>() {
    for_all(150, (tables::<F>(1..=300, 1..=20), 1..80usize, 3..20usize), |(table, leaves, branching)| {
        let (rows, fit) = (table.rows(), Birch::auto().leaves(leaves).branching(branching).fit(&table)?);
        let weights = widen(fit.leaf_sizes());
        prop_assert!(weights.len() <= leaves && weights.iter().sum::<f64>() == rows.len() as f64);
        let size = widen(table.values()).into_iter().map(f64::abs).fold(0.0, f64::max);
        let slack = 100.0 * F::EPSILON.as_f64() * size;
        let mean = means(rows, &vec![1.0; rows.len()]);
        prop_assert!(
            means(fit.leaf_centers(), &weights).iter().zip(&mean).all(|(a, b)| (a - b).abs() <= slack)
        );

        // Rows are on average no farther from their nearest leaves than from their own.
        let nearest = |row| {
            fit.leaf_centers()
                .iter()
                .map(|center| check::squared_distance(row, center))
                .fold(f64::MAX, f64::min)
        };
        let radius = (rows.iter().map(nearest).sum::<f64>() / rows.len() as f64).sqrt();
        prop_assert!(radius <= fit.threshold().as_f64() * 1.001 + slack);

        prop_assert_eq!(fit.model().predict(&table)?, fit.labels());
        check::labels(fit.model().labels(), fit.clusters())?;
        Ok(check::linkage_matrix(weights.len(), &fit.dendrogram().matrix()?)?)
    });
}

fn batches_change_nothing<F: Float>() {
    let (table, birch) = (blobs::<F>(900, 3, 4, 0), Birch::new(4).leaves(60).branching(8));
    let (whole, mut summary) = (birch.fit(&table).unwrap(), birch.summary::<F>(3).unwrap());
    assert!(summary.leaves().unwrap().rows().unwrap().is_empty());
    for batch in table.rows().chunks(7) {
        summary.add(batch).unwrap();
        let spoilt = summary.add(&[[F::ONE; 3], [F::nan(); 3]]);
        assert_eq!(spoilt, Err(Error::NotFinite { row: 1, column: 0 }));
        summary.add(Input::from(&[[F::ONE; 3]]).weighted(&[F::ZERO])).unwrap();
        assert!(summary.leaves().unwrap().shape().rows <= 60);
    }
    assert!(matches!(summary.add(&[[F::ONE]]), Err(Error::Mismatch { .. })));
    assert_eq!(summary.threshold(), whole.threshold());
    assert_eq!(summary.leaves().unwrap().rows().unwrap().as_slice(), whole.leaf_centers().as_slice());
}

fn a_small_buffer_finds_the_blobs<F: Float>() {
    let table = blobs::<F>(40_000, 5, 6, 1);
    let (fit, mut groups) = (Birch::auto().leaves(100).fit(&table).unwrap(), table.groups().to_vec());
    number_by_first_row(&mut groups, &mut [0; 6]);
    assert!(fit.labels() == groups);
    assert!(fit.leaf_sizes().len() > 40, "only {} of the leaves are in use", fit.leaf_sizes().len());
}

fn weights_count_past_the_floats_digits<F: Float>() {
    let mut summary = Birch::new(1).summary::<F>(1).unwrap();
    summary.add(Input::from(&[[F::ONE]]).weighted(&[F::of(1e8)])).unwrap();
    summary.add(&[[F::ONE]; 1024]).unwrap();
    assert_close(summary.leaves().unwrap().weights.unwrap(), &[1e8 + 1024.0], 0.0);
}

/// Such rows would all fall into one leaf. They do no harm beside a row that is farther away.
fn a_stream_of_tiny_values_is_refused<F: Float>() {
    let mut summary = Birch::new(2).summary::<F>(1).unwrap();
    summary.add(&[[F::ZERO]; 2]).unwrap();
    assert_eq!(summary.leaves().unwrap().shape().rows, 1);
    summary.add(&[[F::TINY]]).unwrap();
    assert!(matches!(summary.leaves(), Err(Error::SpreadTooSmall { .. })));
    summary.add(&[[F::ONE]]).unwrap();
    assert_close(summary.leaves().unwrap().weights.unwrap(), &[3.0, 1.0], 0.0);
}
