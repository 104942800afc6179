use skerry::{
    Exec, Float, Result, Rows,
    mixture::{
        Covariance, GaussianMixture, GaussianMixtureFit, GaussianMixtureModel, KMeans, KMeansFit, KMeansModel,
    },
    sweep::{KMeansSweep, MixtureSweep},
};
use skerry_tests::{conformance, conformance::Outcome as All, widen};

fn of_kmeans<F: Float>(fit: &KMeansFit<F, impl AsRef<[u64]>>) -> All {
    All::default()
        .labels(fit.labels())
        .shift_free(&[fit.inertia()])
        .counts([fit.clusters(), fit.iterations()])
        .model(fit.model().to_bytes())
}

fn of_mixture<F: Float>(fit: &GaussianMixtureFit<F, impl AsRef<[u64]>>) -> All {
    All::default()
        .labels(fit.labels())
        .shift_free(&[fit.log_likelihood()])
        .values(&[fit.bic(), fit.aic()])
        .counts([fit.components(), fit.iterations()])
        .model(fit.model().to_bytes())
}

/// Each row's label, log-density and probabilities.
fn score<F: Float>(
    model: GaussianMixtureModel<F, &[u64]>,
    rows: Rows<'_, F>,
    scratch: &mut [u64],
    exec: Exec<'_>,
) -> Result<Vec<f64>> {
    let (mut labels, mut logs) = (vec![0; rows.len()], vec![F::ZERO; rows.len()]);
    let mut shares = vec![F::ZERO; rows.len() * model.components()];
    model.predict_in(rows, &mut labels, scratch, exec)?;
    model.log_densities_in(rows, &mut logs, scratch, exec)?;
    model.probabilities_in(rows, &mut shares, scratch, exec)?;
    let each = labels.into_iter().zip(logs).zip(shares.chunks(model.components()));
    Ok(each
        .flat_map(|((label, log), shares)| [vec![label.into(), log.as_f64()], widen(shares)].concat())
        .collect())
}

conformance! {
    kmeans: KMeans = KMeans::new(3).restarts(2),
    shapes: [(4500, 3), (300, 5), (200, 21)],
    takes: [WeightedRows, Sparse, WeightedSparse],
    outcome: |fit| of_kmeans(fit),
    apply: |model: KMeansModel, rows, scratch, exec| {
        let (mut labels, mut scores) = (vec![0; rows.len()], vec![F::ZERO; rows.len()]);
        model.predict_in(rows, &mut labels, scratch, exec)?;
        model.anomaly_scores_in(rows, &mut scores, scratch, exec)?;
        Ok(labels.into_iter().zip(scores).flat_map(|(label, score)| [label.into(), score.as_f64()]).collect())
    },
}

conformance! {
    mini_batch: KMeans = KMeans::new(3).restarts(2).mini_batch(100).max_iterations(3),
    shapes: [(600, 3), (80, 21)],
    takes: [WeightedRows],
    outcome: |fit| of_kmeans(fit),
}

conformance! {
    full: GaussianMixture = GaussianMixture::new(3).restarts(2).max_iterations(10),
    shapes: [(1400, 3), (200, 18)],
    takes: [WeightedRows],
    outcome: |fit| of_mixture(fit),
    apply: |model: GaussianMixtureModel, rows, scratch, exec| score(model, rows, scratch, exec),
}

conformance! {
    tied: GaussianMixture = GaussianMixture::new(3).covariance(Covariance::Tied).restarts(1).max_iterations(10),
    shapes: [(300, 6)],
    takes: [WeightedRows],
    outcome: |fit| of_mixture(fit),
    apply: |model: GaussianMixtureModel, rows, scratch, exec| score(model, rows, scratch, exec),
}

conformance! {
    diagonal: GaussianMixture = GaussianMixture::new(3).covariance(Covariance::Diagonal).restarts(1).max_iterations(10),
    shapes: [(300, 9)],
    takes: [WeightedRows],
    outcome: |fit| of_mixture(fit),
    apply: |model: GaussianMixtureModel, rows, scratch, exec| score(model, rows, scratch, exec),
}

conformance! {
    kmeans_sweep: KMeansSweep = KMeansSweep::up_to(4).sample(150).silhouette_sample(100).kmeans(KMeans::new(1).restarts(2)),
    shapes: [(200, 3)],
    outcome: |fit| Outcome::default()
        .shift_free(&fit.candidates().map(|each| each.inertia).collect::<Vec<_>>())
        .values(&fit.candidates().filter_map(|each| each.silhouette).collect::<Vec<_>>())
        .counts([fit.chosen().clusters]),
}

conformance! {
    mixture_sweep: MixtureSweep =
        MixtureSweep::up_to(3).sample(150).mixture(GaussianMixture::new(1).restarts(1).max_iterations(5)),
    shapes: [(200, 3)],
    outcome: |fit| Outcome::default()
        .shift_free(&fit.candidates().map(|each| each.bic).collect::<Vec<_>>())
        .counts([fit.chosen().components]),
}
