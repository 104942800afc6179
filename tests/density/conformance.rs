use skerry::{
    Float,
    density::{Dbscan, DbscanFit, DensityModel, Hdbscan, KDistances, Metric, Optics},
};
use skerry_tests::{
    conformance,
    conformance::{Outcome, saved::labeled},
};

fn clusters<F: Float, S: AsRef<[u64]>>(fit: &DbscanFit<F, S>) -> Outcome {
    let flags = Vec::from_iter(fit.core_flags().map(f32::from));
    Outcome::default().labels(fit.labels()).per_row(&flags).shift_free(&[fit.eps()]).counts([fit.clusters()])
}

conformance! {
    dbscan: Dbscan = Dbscan::auto().keep_model(true),
    shapes: [(400, 2), (300, 3), (2200, 5), (400, 21)],
    outcome: |fit| clusters(fit).model(fit.model().and_then(|model| model.to_bytes())),
    apply: |model: DensityModel, rows, scratch, exec| {
        labeled(rows.len(), |labels| model.predict_in(rows, labels, scratch, exec))
    },
}

conformance! {
    dbscan_by_scan: Dbscan = Dbscan::auto().metric(Metric::Manhattan),
    shapes: [(300, 21)],
    takes: [Distances],
    outcome: |fit| clusters(fit),
}

conformance! {
    hdbscan: Hdbscan = Hdbscan::new(10).min_samples(4).keep_model(true),
    shapes: [(600, 2), (400, 21)],
    outcome: |fit| Outcome::default()
        .labels(fit.labels())
        .per_row(fit.strengths())
        .shift_free(fit.outlier_scores())
        .values(&Vec::from_iter(fit.condensed_tree().branches().map(|branch| branch.stability)))
        .model(fit.model().and_then(|model| model.to_bytes())),
    apply: |model: DensityModel, rows, scratch, exec| {
        labeled(rows.len(), |labels| model.predict_in(rows, labels, scratch, exec))
    },
}

conformance! {
    optics: Optics = Optics::new(),
    shapes: [(600, 3), (300, 21)],
    takes: [Distances],
    outcome: |fit| Outcome::default()
        .labels(fit.labels())
        .per_row(fit.core_distances())
        .shift_free(&fit.reachability()[1..])
        .counts(fit.ordering().iter().map(|&row| row as usize)),
}

conformance! {
    k_distances: KDistances = KDistances::new(),
    shapes: [(600, 3)],
    takes: [Distances],
    outcome: |fit| Outcome::default().shift_free(fit.curve()).shift_free(&[fit.eps()]).counts([fit.knee()]),
}

conformance! {
    dbscan_without_a_model: Dbscan = Dbscan::new(0.8),
    takes: [WeightedRows, Distances, WeightedDistances],
    outcome: |fit| clusters(fit),
}

conformance! {
    hdbscan_without_a_model: Hdbscan = Hdbscan::new(10).min_samples(4),
    takes: [Distances],
    outcome: |fit| Outcome::default().labels(fit.labels()).per_row(fit.strengths()).values(fit.outlier_scores()),
}
