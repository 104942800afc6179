use proptest::prelude::*;
use skerry::{
    Error, Float, NOISE,
    density::{Dbscan, Hdbscan, Selection},
};
use skerry_core::__private::number_by_first_row;
use skerry_testkit::{check, data::blobs};
use skerry_tests::{both_floats, for_all};

use crate::naive::{Hierarchy, cases};

both_floats!(
    clusters_follow_the_definition,
    a_refit_equals_a_fit_and_predicts_its_labels,
    a_cut_has_the_core_rows_of_dbscan,
    new_rows_join_a_cluster_or_are_noise,
    bad_options_are_named,
);

/// Options of every kind, but for `min_samples`, the metric and the epsilon.
fn selections() -> impl Strategy<Value = Hdbscan> {
    (2..9usize, any::<[bool; 2]>(), prop::option::of(9..40usize)).prop_map(
        |(size, [by_leaf, single], most)| {
            let selection = if by_leaf { Selection::Leaf } else { Selection::ExcessOfMass };
            Hdbscan::new(size)
                .selection(selection)
                .allow_single_cluster(single)
                .max_cluster_size(most.unwrap_or(usize::MAX))
        },
    )
}

fn clusters_follow_the_definition<F: Float>() {
    let options = (2..8usize, 1..6usize, any::<bool>(), prop::option::of(8..30usize));
    for_all(150, (cases::<F>(56), options), |(case, (size, min_samples, by_leaf, most))| {
        let mut naive = Hierarchy::new(&case, size, min_samples);
        (naive.is_leaf_wise, naive.max_cluster_size) = (by_leaf, most.unwrap_or(usize::MAX));
        let hdbscan = Hdbscan::new(size).min_samples(min_samples).max_cluster_size(naive.max_cluster_size);
        let hdbscan = hdbscan.selection(if by_leaf { Selection::Leaf } else { Selection::ExcessOfMass });
        let expected = naive.labels();
        for fit in [hdbscan.metric(case.metric).fit(&case.table)?, hdbscan.fit(case.given())?] {
            prop_assert_eq!(fit.labels(), &expected);
        }
        Ok(())
    });
}

fn a_refit_equals_a_fit_and_predicts_its_labels<F: Float>() {
    for_all(
        60,
        (cases::<F>(320), selections(), 1..6usize, 0.0..0.8),
        |(case, options, min_samples, share)| {
            let options = options.min_samples(min_samples).metric(case.metric).keep_model(true);
            let options =
                options.selection_epsilon(if share < 0.4 { 0.0 } else { case.radius(share).as_f64() });
            let first = Hdbscan::new(5)
                .min_samples(min_samples)
                .metric(case.metric)
                .keep_model(true)
                .fit(&case.table)?;
            let (fit, refit) = (options.fit(&case.table)?, options.refit(&first)?);
            check::labels(fit.labels(), fit.clusters())?;
            prop_assert_eq!(
                (refit.strengths(), refit.outlier_scores()),
                (fit.strengths(), fit.outlier_scores())
            );
            prop_assert!(refit.model()?.to_bytes()? == fit.model()?.to_bytes()?);
            prop_assert_eq!(fit.model()?.predict(&case.table)?, fit.labels());
            for ((&label, &strength), &score) in
                fit.labels().iter().zip(fit.strengths()).zip(fit.outlier_scores())
            {
                prop_assert!((label == NOISE) == (strength == F::ZERO) && strength <= F::ONE);
                prop_assert!((F::ZERO..=F::ONE).contains(&score));
            }
            Ok(())
        },
    );
}

fn a_cut_has_the_core_rows_of_dbscan<F: Float>() {
    for_all(40, (cases::<F>(400), 0.0..1.0, 1..8usize), |(case, share, min_samples)| {
        let eps = case.radius(share);
        let dbscan =
            Dbscan::new(eps.as_f64()).min_samples(min_samples).metric(case.metric).fit(&case.table)?;
        let cores = dbscan.labels().iter().zip(dbscan.core_flags());
        let mut expected = Vec::from_iter(cores.map(|(&label, is_core)| if is_core { label } else { NOISE }));
        number_by_first_row(&mut expected, &mut vec![0; case.len()]);
        let fit = Hdbscan::new(5).min_samples(min_samples).metric(case.metric).fit(&case.table)?;
        prop_assert_eq!(fit.dbscan_star(eps, 1)?, expected);
        Ok(())
    });
}

fn new_rows_join_a_cluster_or_are_noise<F: Float>() {
    let table = blobs::<F>(1200, 5, 3, 0);
    let fit = Hdbscan::new(30).min_samples(5).keep_model(true).fit(table.rows().slice(0..900)).unwrap();
    let model = fit.model().unwrap();
    assert_eq!(model.predict(&table).unwrap(), table.groups());
    assert_eq!(model.predict(&table.map::<F>(|_, _, value| value + 60.0)).unwrap(), [NOISE; 1200]);
}

fn bad_options_are_named<F: Float>() {
    let (table, hdbscan) = (blobs::<F>(40, 2, 2, 0), Hdbscan::new(5));
    for (options, expected) in [
        (hdbscan.min_cluster_size(1), "min_cluster_size"),
        (hdbscan.min_samples(0), "min_samples"),
        (hdbscan.max_cluster_size(4), "max_cluster_size"),
        (hdbscan.selection_epsilon(f64::NAN), "selection_epsilon"),
    ] {
        assert!(matches!(options.fit(&table), Err(Error::OutOfRange { name, .. }) if name == expected));
    }
    assert_eq!(Hdbscan::new(41).fit(&table).err(), Some(Error::TooFewRows { needed: 41, given: 40 }));
    let fit = hdbscan.fit(&table).unwrap();
    for options in [Hdbscan::new(6), hdbscan.keep_model(true)] {
        assert!(matches!(options.refit(&fit), Err(Error::Unsupported(_))));
    }
    let too_large = fit.options().min_cluster_size(41).allow_single_cluster(true);
    assert_eq!(too_large.refit(&fit).unwrap().clusters(), 0);
}
