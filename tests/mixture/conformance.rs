use skerry::mixture::{KMeans, KMeansModel};
use skerry_tests::conformance;

conformance! {
    kmeans: KMeans = KMeans::new(3).restarts(2),
    shapes: [(2500, 3), (200, 21)],
    outcome: |fit| Outcome::default()
        .labels(fit.labels())
        .shift_free(&[fit.inertia()])
        .counts([fit.clusters(), fit.iterations()])
        .model(fit.model().to_bytes()),
    apply: |bytes, rows, exec| {
        let model = KMeansModel::from_bytes(bytes)?;
        let (mut labels, mut scratch) = (vec![0; rows.len()], vec![0; model.scratch_len(rows.len(), exec.workers())]);
        model.predict_in(rows, &mut labels, &mut scratch, exec)?;
        Ok(labels.into_iter().map(f64::from).collect())
    },
}
