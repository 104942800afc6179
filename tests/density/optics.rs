use proptest::prelude::*;
use skerry::{
    Error, Float, NOISE,
    density::{Dbscan, Extraction, Optics},
};
use skerry_testkit::{check, data::blobs};
use skerry_tests::{both_floats, for_all, levels};

use crate::naive::{Case, cases};

both_floats!(the_order_follows_the_definition, a_cut_has_the_clusters_of_dbscan, bad_options_are_named);

fn the_order_follows_the_definition<F: Float>() {
    for_all(60, (cases::<F>(420), prop::option::of(0.0..1.0), 2..8usize), |(case, share, min_samples)| {
        let max_eps = share.map_or(F::INFINITY, |share| case.radius(share));
        let optics = Optics::new().min_samples(min_samples).max_eps(max_eps.as_f64()).metric(case.metric);
        let mut cores = case.core_distances(min_samples);
        cores.iter_mut().filter(|core| **core > max_eps).for_each(|core| *core = F::INFINITY);
        let [native, portable] = levels();
        for (fit, size) in [
            (optics.fit_with(&case.table, native)?, case.size()),
            (optics.fit_with(case.given(), portable)?, F::ZERO),
        ] {
            let rounding = check::distance_rounding(size);
            let (ordering, reachability) = (fit.ordering(), fit.reachability());
            prop_assert_eq!(fit.core_distances(), &cores);
            check::reachability_order_within(
                case.len(),
                case.distance(),
                max_eps,
                &cores,
                (ordering, reachability),
                rounding,
                &mut cores.clone(),
            )?;
            check::labels(fit.labels(), fit.clusters())?;
            for (row, (&source, &reach)) in fit.predecessors().iter().zip(reachability).enumerate() {
                let offer = |other: u32| case.distance()(other as usize, row).max(cores[other as usize]);
                let first = ordering.iter().position(|&other| offer(other) == reach && reach.is_finite());
                // An earlier offer stands while each improvement on the best so far is only rounding.
                let is_right = first.map_or(source == -1, |first| {
                    let since = ordering[..=first].iter().skip_while(|&&other| other as i32 != source);
                    let step = |best: F, next: F| (best <= next + rounding(next)).then_some(best.min(next));
                    let mut offers = since.map(|&other| offer(other));
                    offers.next().is_some_and(|own| offers.try_fold(own, step).is_some())
                });
                prop_assert!(is_right, "row {row} has the predecessor {source}");
            }
        }
        Ok(())
    });
}

/// OPTICS takes distances that differ only by rounding for equal, and DBSCAN does not. They agree at the first
/// distance from `radius` up that has no other just above it.
fn last_of_its_ties<F: Float>(case: &Case<F>, radius: f64) -> f64 {
    let pairs = (0..case.len()).flat_map(|a| (0..a).map(move |b| case.distance()(a, b).as_f64()));
    let mut above = Vec::from_iter(pairs.filter(|&distance| distance > radius));
    above.sort_by(f64::total_cmp);
    let rounding = |eps: f64| 2.0 * check::distance_rounding(case.size())(F::of(eps)).as_f64();
    above.into_iter().fold(radius, |eps, next| if next <= eps + rounding(eps) { next } else { eps })
}

fn a_cut_has_the_clusters_of_dbscan<F: Float>() {
    for_all(30, (cases::<F>(320), 0.0..1.0, 2..8usize), |(case, share, min_samples)| {
        let eps = last_of_its_ties(&case, case.radius(share).as_f64());
        let fit = Optics::new().min_samples(min_samples).metric(case.metric).fit(&case.table)?;
        let cut = fit.options().extraction(Extraction::Eps(eps)).refit(&fit)?;
        let dbscan = Dbscan::new(eps).min_samples(min_samples).metric(case.metric).fit(&case.table)?;
        let mut names = vec![None; dbscan.clusters()];
        prop_assert_eq!(cut.clusters(), names.len());
        for ((&found, &expected), is_core) in
            cut.labels().iter().zip(dbscan.labels()).zip(dbscan.core_flags())
        {
            prop_assert!(expected != NOISE || found == NOISE);
            prop_assert!(
                !is_core || (found != NOISE && found == *names[expected as usize].get_or_insert(found))
            );
        }
        Ok(())
    });
}

fn bad_options_are_named<F: Float>() {
    let (table, optics) = (blobs::<F>(40, 2, 2, 0), Optics::new());
    for (options, expected) in [
        (optics.min_samples(1), "min_samples"),
        (optics.min_cluster_size(1), "min_cluster_size"),
        (optics.max_eps(f64::NAN), "max_eps"),
        (optics.extraction(Extraction::Xi(1.0)), "xi"),
        (optics.max_eps(1.0).extraction(Extraction::Eps(2.0)), "eps"),
    ] {
        assert!(matches!(options.fit(&table), Err(Error::OutOfRange { name, .. }) if name == expected));
    }
    assert!(matches!(optics.min_samples(6).refit(&optics.fit(&table).unwrap()), Err(Error::Unsupported(_))));
}
