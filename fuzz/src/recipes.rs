//! The facade's recipes: spectral clustering, sweeps, stability and exploration; and Leiden, which takes the same inputs.

use skerry::{
    Exec, Float, Input,
    community::Leiden,
    explore::Explore,
    mixture::Covariance,
    spectral::SpectralClustering,
    stability::Stability,
    sweep::{KMeansSweep, MixtureSweep},
    testkit::check,
};

use crate::{
    case::{Case, labels},
    draw::{Draw, set},
    fit::{accepted, finite, fit, holds, no_nan, show, within},
    mixture::{gaussian_options, kmeans_options},
};

pub fn fuzz<F: Float>(draw: &mut Draw) -> Option<()> {
    let case = Case::<F>::new(draw, 150);
    let (input, exec) = (case.input().filter(|input| input.shape().columns <= 60)?, draw.exec());
    // These two take as long as hundreds of the others.
    match draw.one_in(32) {
        true => draw.pick(&[explore, stability])(draw, input, exec),
        false => draw.pick(&[spectral, leiden, kmeans_sweep, mixture_sweep])(draw, input, exec),
    }
}

fn leiden<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let options = if draw.flag() { Leiden::cpm(0.1) } else { Leiden::new() };
    let options = set!(
        draw,
        options,
        resolution(draw.real(0.0, 3.0)),
        neighbors(draw.count(20)),
        iterations(draw.rounds(4)),
        metric(draw.metric()),
        keep_model(draw.flag()),
        seed(draw.seed())
    );
    let fit = fit(draw, options, input, exec)?;
    holds(check::labels(fit.labels(), fit.clusters()));
    finite(&[fit.quality()]);
    Some(())
}

fn spectral<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let options = draw.pick(&[SpectralClustering::new, SpectralClustering::up_to])(draw.count(8))
        .restarts(draw.rounds(3));
    let options = set!(
        draw,
        options,
        neighbors(draw.count(20)),
        metric(draw.metric()),
        search(draw.search()),
        recall(draw.real(0.0, 1.0)),
        seed(draw.seed())
    );
    let fit = fit(draw, options, input, exec)?;
    holds(check::labels(fit.labels(), fit.clusters()));
    fit.embedding().iter().chain([fit.eigenvalues()]).for_each(finite);
    Some(())
}

fn kmeans_sweep<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let options = KMeansSweep::up_to(draw.count(6)).kmeans(kmeans_options(draw, 1));
    // Each step of a sweep is a whole fit.
    (!draw.is_endless).then_some(())?;
    let options =
        set!(draw, options, sample(draw.count(40)), silhouette_sample(draw.count(40)), seed(draw.seed()));
    let fit = fit(draw, options, input, exec)?;
    for candidate in fit.candidates().chain([fit.chosen()]) {
        within(&[candidate.inertia], 0.0, f64::INFINITY);
        within(candidate.silhouette.as_slice(), -1.0, 1.0);
    }
    assert!(fit.elbow().is_none_or(|elbow| fit.candidates().any(|candidate| candidate.clusters == elbow)));
    Some(())
}

fn mixture_sweep<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let options = MixtureSweep::up_to(draw.count(4)).mixture(gaussian_options(draw, 1));
    (!draw.is_endless).then_some(())?;
    let options = set!(
        draw,
        options,
        covariance(draw.pick(&Covariance::ALL)),
        sample(draw.count(40)),
        seed(draw.seed())
    );
    let fit = fit(draw, options, input, exec)?;
    fit.candidates().chain([fit.chosen()]).for_each(|each| no_nan(&[each.bic, each.aic, each.fair_bic]));
    Some(())
}

fn stability<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let options =
        set!(draw, Stability::new(), perplexities([0; 3].map(|_| draw.real(1.0, 18.0))), seed(draw.seed()));
    let labels = labels(draw, input.shape().rows);
    show(&(options, input, &labels));
    let fit = accepted(options.fit_with(input.rows().ok()?, &labels, exec))?;
    no_nan(&Vec::from_iter(fit.size_distortion().into_iter().chain(fit.gap_distortion())));
    Some(())
}

fn explore<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let options =
        set!(draw, Explore::new(), clusters(draw.count(12)), one_unit(draw.flag()), seed(draw.seed()));
    show(&(options, input));
    let found = accepted(options.fit_with(input.rows().ok()?, exec))?;
    holds(check::labels(found.segments.labels(), found.segments.clusters()));
    finite(&found.reduced);
    found.survey.maps.iter().for_each(|map| finite(map.places.as_flattened()));
    assert_eq!(found.survey.standings.len(), found.segments.clusters());
    Some(())
}
