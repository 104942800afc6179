use skerry::{
    Float, Input, NOISE,
    density::{Dbscan, Extraction, Hdbscan, Optics, Selection},
};
use skerry_core::__private::number_by_first_row;
use skerry_tests::{Reference, assert_close, both_floats};

both_floats!(dbscan_matches_scikit_learn, hdbscan_matches_scikit_learn, optics_matches_scikit_learn);

fn numbered(mut labels: Vec<i32>) -> Vec<i32> {
    number_by_first_row(&mut labels, &mut [0; 256]);
    labels
}

fn tolerance<F: Float>() -> f64 {
    1e-9 + 8.0 * F::EPSILON.as_f64()
}

/// scikit-learn gives a border row to the first cluster that reaches it, so only the others are compared.
fn dbscan_matches_scikit_learn<F: Float>() {
    let reference = Reference::load("density");
    let (table, weights) =
        (reference.table::<F>("rows"), Vec::from_iter(reference.values("weights").into_iter().map(F::of)));
    for (name, input) in
        [("dbscan", Input::from(&table)), ("weighted", Input::from(&table).weighted(&weights))]
    {
        let (fit, expected) = (Dbscan::new(0.6).fit(input).unwrap(), reference.labels(name));
        assert!(fit.core_rows().iter().map(|&row| row as i32).eq(reference.labels(&format!("{name}_cores"))));
        let of_cores =
            |labels: &[i32]| numbered(fit.core_rows().iter().map(|&row| labels[row as usize]).collect());
        assert_eq!(of_cores(fit.labels()), of_cores(&expected));
        assert!(fit.labels().iter().zip(&expected).all(|(&a, &b)| (a == NOISE) == (b == NOISE)));
    }
}

fn hdbscan_matches_scikit_learn<F: Float>() {
    let reference = Reference::load("density");
    let (table, base) = (reference.table::<F>("rows"), Hdbscan::new(8).min_samples(2));
    for (name, hdbscan) in [
        ("hdbscan", base),
        ("leaf", base.selection(Selection::Leaf)),
        ("epsilon", base.selection(Selection::Leaf).selection_epsilon(1.0)),
        ("capped", base.max_cluster_size(40)),
        ("single", base.min_cluster_size(100).allow_single_cluster(true)),
    ] {
        let fit = hdbscan.fit(&table).unwrap();
        assert_eq!(fit.labels(), numbered(reference.labels(name)), "{name}");
        assert_close(fit.strengths(), &reference.values(&format!("{name}_strengths")), tolerance::<F>());
    }
    assert_close(
        base.fit(&table).unwrap().outlier_scores(),
        &reference.values("outlier_scores"),
        tolerance::<F>(),
    );
}

/// The walk is the same. The valleys differ only as docs/differences.md says.
fn optics_matches_scikit_learn<F: Float>() {
    let reference = Reference::load("density");
    let table = reference.table::<F>("rows");
    for (name, xi, optics) in [
        ("optics", 0.05, Optics::new()),
        ("uncorrected", 0.05, Optics::new().min_samples(3).predecessor_correction(false).min_cluster_size(6)),
        ("bounded", 0.1, Optics::new().max_eps(1.0).extraction(Extraction::Xi(0.1))),
    ] {
        let (fit, of) = (optics.fit(&table).unwrap(), |what: &str| format!("{name}_{what}"));
        assert!(fit.ordering().iter().map(|&row| row as i32).eq(reference.labels(&of("ordering"))), "{name}");
        assert_eq!(fit.predecessors(), reference.labels(&of("predecessors")));
        let finite = Vec::from_iter(
            fit.reachability().iter().map(|&reach| if reach.is_finite() { reach } else { -F::ONE }),
        );
        assert_close(&finite, &reference.values(&of("reachability")), tolerance::<F>());
        let (ends, mut labels) = (reference.labels(&of("hierarchy")), reference.labels(name));
        let mut valleys = Vec::from_iter(ends.chunks(2).map(|ends| ends[0] as usize..ends[1] as usize + 1));
        let height = |place: usize| fit.reachability()[fit.ordering()[place] as usize].as_f64();
        for valley in
            valleys.iter_mut().filter(|valley| height(valley.end - 1) * (1.0 - xi) >= height(valley.start))
        {
            valley.end -= 1;
            labels[fit.ordering()[valley.end] as usize] = NOISE;
        }
        if name == "optics" {
            // This plot ends in a real rise, which closes a valley without the last two rows.
            valleys.insert(valleys.len() - 1, 0..158);
        }
        assert_eq!(Vec::from_iter(fit.hierarchy()), valleys, "{name}");
        assert_eq!(fit.labels(), numbered(labels));
    }
    let cut = Optics::new().extraction(Extraction::Eps(0.6)).fit(&table).unwrap();
    assert_eq!(cut.labels(), numbered(reference.labels("cut")));
}
