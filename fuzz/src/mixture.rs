//! k-means and Gaussian mixtures.

use skerry::{
    Exec, Float, Rows,
    mixture::{Covariance, GaussianMixture, KMeans, Seeding},
    testkit::{check, data::Table},
};

use crate::{
    case::{Case, is_resolved},
    draw::{Draw, set},
    fit::{accepted, buffer, finite, holds, predicts, show, watched_fit, within},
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
    case.perhaps_start(draw, clusters, case.columns());
    let (input, options) = (case.input()?, kmeans_options(draw, clusters));
    if let Some(centers) = input.start {
        show(&(options, centers));
        if let Some(given) =
            accepted(options.model_at_in(centers, buffer(options.model_len::<F>(centers.columns()))?))
        {
            reload::<F>(draw, given.to_bytes());
        }
    }
    // Only plain iterations that end with no move at all reach a fixed point.
    let settles = draw.one_in(3) && input.weights.is_none();
    let options = if settles {
        KMeans::new(clusters).restarts(1).tolerance(0.0).max_iterations(50).bounds(draw.flag())
    } else {
        options
    };
    let fit =
        watched_fit(draw, options, input, exec, |so_far| so_far.model().centers().iter().for_each(finite))?;
    let rows = input.rows().unwrap();
    let (model, words) =
        (fit.model(), options.model_scratch_len::<F>(input.shape(), rows.len(), exec.workers()));
    holds(check::labels(fit.labels(), fit.clusters()));
    within(&[fit.inertia()], 0.0, f64::INFINITY);
    if !options.is_cosine() {
        nearest_centers(rows, model.centers(), fit.labels());
    }
    // A move whose square underflows counts as none, and a mean keeps about ε² of a start that is given.
    if settles && input.start.is_none() && fit.converged() && is_resolved(rows) {
        holds(check::centers_are_means(rows, model.centers(), fit.labels(), F::EPSILON.as_f64()));
    }
    predicts(fit.labels(), words, |out, scratch| model.predict_in(rows, out, scratch, exec));
    reload::<F>(draw, model.to_bytes());
    Some(())
}

/// Checks each row but those so near their centre that the square underflows.
fn nearest_centers<F: Float>(rows: Rows<'_, F>, centers: Rows<'_, F>, labels: &[i32]) {
    assert_eq!(labels.len(), rows.len());
    for (row, &label) in rows.chunks(1).zip(labels) {
        if !(..F::TINY.as_f64().sqrt()).contains(&check::distance(row.row(0), centers.row(label as usize))) {
            holds(check::nearest_centers(row, centers, &[label]));
        }
    }
}

fn gaussian<F: Float>(draw: &mut Draw, mut case: Case<F>, exec: Exec<'_>) -> Option<()> {
    let (components, columns) = (draw.count(5), case.columns());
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
        let storage = buffer(options.model_len::<F>(columns))?;
        let mut scratch =
            buffer(options.learning_scratch_len::<F>(skerry::Shape::new(1, columns), exec.workers()))?;
        if let Some(given) =
            accepted(options.model_at_in(columns, &positive, storage, scratch.as_mut(), exec))
        {
            reload::<F>(draw, given.to_bytes());
        }
    }
    let fit =
        watched_fit(draw, options, input, exec, |so_far| so_far.model().means().iter().for_each(finite))?;
    let rows = input.rows().unwrap();
    let (model, words) =
        (fit.model(), options.model_scratch_len::<F>(input.shape(), rows.len(), exec.workers()));
    finite(&[fit.log_likelihood().as_f64(), fit.bic(), fit.aic()]);
    // With no regularisation, a component of one row rightly has a variance of 0.
    if regularization.is_none_or(|given| F::of(given) >= F::TINY) {
        holds(check::mixture(&Vec::from_iter(model.weights()), model.means(), model.covariances(), 0.0));
    }
    predicts(fit.labels(), words, |out, scratch| model.predict_in(rows, out, scratch, exec));
    reload::<F>(draw, model.to_bytes());
    Some(())
}
