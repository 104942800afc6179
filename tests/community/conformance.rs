use skerry::{
    Shape,
    community::{Leiden, LeidenModel, LeidenSweep},
};
use skerry_testkit::data::blobs;
use skerry_tests::{conformance, conformance::saved::labeled, same_when_fixed};

conformance! {
    with_a_model: Leiden = Leiden::new().keep_model(true),
    shapes: [(1800, 3), (100, 21)],
    takes: [Sparse],
    outcome: |fit| Outcome::default().labels(fit.labels()).shift_free(&[fit.quality()]).model(fit.model().unwrap().to_bytes()),
    apply: |model: LeidenModel, rows, scratch, exec| {
        labeled(rows.len(), |labels| model.predict_in(rows, labels, scratch, exec))
    },
}

conformance! {
    modularity: Leiden = Leiden::new().resolution(0.5),
    takes: [Sparse, Distances, Neighbors, Graph],
    outcome: |fit| Outcome::default().labels(fit.labels()).values(&[fit.quality()]).counts([fit.clusters(), fit.iterations()]),
}

conformance! {
    potts: Leiden = Leiden::cpm(0.02),
    shapes: [(300, 3)],
    takes: [Sparse, Distances, Neighbors, Graph],
    outcome: |fit| Outcome::default().labels(fit.labels()).values(&[fit.quality()]),
}

conformance! {
    sweep: LeidenSweep = LeidenSweep::around(Leiden::new()).steps(1, 1),
    shapes: [(300, 3)],
    takes: [Sparse, Distances, Neighbors, Graph],
    outcome: |fit| Outcome::default()
        .counts(fit.candidates().map(|each| each.clusters))
        .shift_free(&Vec::from_iter(fit.candidates().flat_map(|each| [each.quality, each.stability]))),
}

#[test]
fn constant_options_change_nothing() {
    let table = blobs::<f32>(600, 4, 3, 0);
    same_when_fixed!(Leiden = Leiden::new(), Shape::new(600, 4) => table.rows(), table.rows().slice(0..20));
}
