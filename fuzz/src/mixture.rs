//! k-means and Gaussian mixtures.

use skerry::{
    Exec, Float,
    mixture::{Covariance, GaussianMixture, KMeans, Seeding},
    testkit::{check, data::Table},
};

use crate::{
    case::Case,
    draw::{Draw, set},
    fit::{accepted, finite, fit, holds, show, within, written},
    saved::reload,
};

pub fn fuzz<F: Float>(draw: &mut Draw) -> Option<()> {
    let (case, exec) = (Case::<F>::new(draw, 600), draw.exec());
    draw.pick(&[kmeans, gaussian])(draw, case, exec)
}

pub fn kmeans_options(draw: &mut Draw, clusters: usize) -> KMeans {
    let options = KMeans::new(clusters).restarts(draw.rounds(3)).max_iterations(draw.rounds(20));
    set!(
        draw,
        options,
        tolerance(draw.real(0.0, 0.1)),
        seeding(Seeding::Random),
        cosine(true),
        bounds(draw.flag()),
        mini_batch(draw.count(50)),
        seed(draw.seed())
    )
}

pub fn gaussian_options(draw: &mut Draw, components: usize) -> GaussianMixture {
    let options = GaussianMixture::new(components).restarts(draw.rounds(2)).max_iterations(draw.rounds(12));
    set!(
        draw,
        options.covariance(draw.pick(&Covariance::ALL)),
        tolerance(draw.real(0.0, 0.1)),
        seed(draw.seed())
    )
}

fn kmeans<F: Float>(draw: &mut Draw, mut case: Case<F>, exec: Exec<'_>) -> Option<()> {
    let clusters = if draw.one_in(8) { draw.count(80) } else { draw.count(6) };
    case.perhaps_start(draw, clusters, case.table.rows().columns());
    let (input, options) = (case.input()?, kmeans_options(draw, clusters));
    if let Some(given) = input.start.and_then(|centers| accepted(options.model_at(centers))) {
        show(&(options, input.start));
        reload::<F>(draw, given.to_bytes());
    }
    let (fit, rows) = (fit(draw, options, input, exec)?, input.rows().ok()?);
    let (model, words) =
        (fit.model(), options.model_scratch_len::<F>(input.shape(), rows.len(), exec.workers()));
    holds(check::labels(fit.labels(), fit.clusters()));
    within(&[fit.inertia()], 0.0, f64::INFINITY);
    if !options.is_cosine() {
        holds(check::nearest_centers(rows, model.centers(), fit.labels()));
    }
    let predicted = written(rows.len(), words, |out, scratch| model.predict_in(rows, out, scratch, exec));
    assert!(predicted.as_deref() == Some(fit.labels()), "the model predicts other labels");
    reload::<F>(draw, model.to_bytes());
    Some(())
}

fn gaussian<F: Float>(draw: &mut Draw, mut case: Case<F>, exec: Exec<'_>) -> Option<()> {
    let (components, columns) = (draw.count(5), case.table.rows().columns());
    // A start is means alone, or each component's weight, mean and covariance.
    let width = draw.pick(&[columns, 2 + columns, 1 + 2 * columns, 1 + columns + columns * columns]);
    case.perhaps_start(draw, components, width);
    let (input, options) = (case.input().filter(|_| columns <= 40)?, gaussian_options(draw, components));
    let regularization = draw.one_in(3).then(|| draw.real(0.0, 0.1));
    let options = regularization.map_or(options, |given| options.regularization(given));
    if let Some(start) = input.start {
        let positive =
            Table::<F>::from_fn(start.len(), width, |row, column| start.row(row)[column].as_f64().abs());
        show(&(options, positive.rows()));
        if let Some(given) = accepted(options.model_at(columns, &positive)) {
            reload::<F>(draw, given.to_bytes());
        }
    }
    let (fit, rows) = (fit(draw, options, input, exec)?, input.rows().ok()?);
    let (model, words) =
        (fit.model(), options.model_scratch_len::<F>(input.shape(), rows.len(), exec.workers()));
    finite(&[fit.log_likelihood().as_f64(), fit.bic(), fit.aic()]);
    // With no regularisation, a component of one row rightly has a variance of 0.
    if regularization.is_none_or(|given| F::of(given) >= F::TINY) {
        holds(check::mixture(&Vec::from_iter(model.weights()), model.means(), model.covariances()));
    }
    let predicted = written(rows.len(), words, |out, scratch| model.predict_in(rows, out, scratch, exec));
    assert!(predicted.as_deref() == Some(fit.labels()), "the model predicts other labels");
    reload::<F>(draw, model.to_bytes());
    Some(())
}
