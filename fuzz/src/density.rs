//! DBSCAN, HDBSCAN, OPTICS and what goes with them.

use skerry::{
    Exec, Float, Input, Result,
    density::{Dbscan, DensityModel, Extraction, Hdbscan, KDistances, Metric, Optics, Selection, Summary},
    testkit::{check, data::Table, invariance::Change},
};

use crate::{
    case::{Case, distances, labels},
    draw::{Draw, set},
    fit::{accepted, buffer, finite, fit, holds, numbers, within},
    saved::reload,
};

pub fn fuzz<F: Float>(draw: &mut Draw) -> Option<()> {
    let case = Case::<F>::new(draw, 600);
    let (input, exec) = (case.input()?, draw.exec());
    let metric = if draw.flag() { draw.metric() } else { Metric::Euclidean };
    draw.pick(&[dbscan, hdbscan, optics, dbscan, hdbscan, optics, k_distances, summary])(
        draw, input, metric, exec,
    )
}

/// The model, if there is one, labels the fitted rows as the fit did.
fn predicts<F: Float>(
    draw: &mut Draw,
    model: Result<DensityModel<F, &[u64]>>,
    input: Input<'_, F>,
    labels: &[i32],
) -> Option<()> {
    let model = model.ok()?;
    assert!(model.predict(input.rows().ok()?).as_deref() == Ok(labels), "the model predicts other labels");
    reload::<F>(draw, model.to_bytes());
    Some(())
}

fn dbscan<F: Float>(draw: &mut Draw, input: Input<'_, F>, metric: Metric, exec: Exec<'_>) -> Option<()> {
    let options = if draw.one_in(3) { Dbscan::auto() } else { Dbscan::new(draw.real(0.0, 5.1)) };
    let options = set!(draw, options.metric(metric), min_samples(draw.count(20)), keep_model(true));
    let (fit, rows) = (fit(draw, options, input, exec)?, input.shape().rows);
    holds(check::labels(fit.labels(), fit.clusters()));
    let distance = distances(input, metric, exec)?;
    // Sums of weights round.
    if input.weights.is_none() {
        holds(check::core_rows(
            &distance,
            &vec![F::ONE; rows],
            fit.eps(),
            fit.min_samples(),
            fit.core_rows(),
        ));
    }
    holds(check::density_clusters(distance, fit.eps(), fit.core_rows(), fit.labels(), &mut vec![0; rows]));
    predicts(draw, fit.model(), input, fit.labels())
}

fn selecting(draw: &mut Draw, options: Hdbscan) -> Hdbscan {
    set!(
        draw,
        options,
        min_cluster_size(draw.count(12)),
        max_cluster_size(draw.count(40)),
        selection(Selection::Leaf),
        selection_epsilon(draw.real(0.0, 5.1)),
        allow_single_cluster(true)
    )
}

fn hdbscan<F: Float>(draw: &mut Draw, input: Input<'_, F>, metric: Metric, exec: Exec<'_>) -> Option<()> {
    let options = set!(draw, Hdbscan::new(3).metric(metric), min_samples(draw.count(12)), keep_model(true));
    let options = selecting(draw, options);
    let first = fit(draw, options, input, exec)?;
    let (other, shape) = (selecting(draw, first.options()), input.shape());
    let mut scratch = buffer(other.scratch_len::<F>(shape, 1))?;
    let second = accepted(other.refit_in(&first, buffer(other.result_len::<F>(shape))?, scratch.as_mut()));
    for fit in [&first].into_iter().chain(&second) {
        holds(check::labels(fit.labels(), fit.clusters()));
        holds(check::strengths(fit.labels(), fit.strengths()));
        within(fit.outlier_scores(), 0.0, 1.0);
        fit.condensed_tree().branches().for_each(|branch| finite(&[branch.stability]));
        predicts(draw, fit.model(), input, fit.labels());
    }
    if let Ok(rows) = input.rows() {
        let table =
            Table::<F>::from_fn(rows.len(), rows.columns(), |row, column| rows.row(row)[column].as_f64());
        let shuffled = Change::RowOrder.apply(&table, draw.seed());
        let again = fit(draw, options, shuffled.table().into(), exec)?;
        holds(check::same_partition(first.labels(), &shuffled.in_original_order(again.labels())));
    }
    let (eps, size, mut labels) = (F::of(draw.real(0.0, 5.1)), draw.count(8), vec![0; shape.rows]);
    let clusters = accepted(first.dbscan_star_in(eps, size, &mut labels, scratch.as_mut()))?;
    holds(check::labels(&labels, clusters));
    Some(())
}

fn extracting(draw: &mut Draw, options: Optics) -> Optics {
    let extractions = [Extraction::Xi(draw.real(0.0, 1.0)), Extraction::Eps(draw.real(0.0, 5.1))];
    set!(
        draw,
        options,
        extraction(draw.pick(&extractions)),
        min_cluster_size(draw.count(12)),
        predecessor_correction(false)
    )
}

fn optics<F: Float>(draw: &mut Draw, input: Input<'_, F>, metric: Metric, exec: Exec<'_>) -> Option<()> {
    let max_eps = if draw.flag() { draw.real(0.0, 10.2) } else { f64::INFINITY };
    let options = set!(draw, Optics::new().metric(metric).max_eps(max_eps), min_samples(draw.count(12)));
    let options = extracting(draw, options);
    let first = fit(draw, options, input, exec)?;
    let (other, shape) = (extracting(draw, first.options()), input.shape());
    let mut scratch = buffer(other.scratch_len::<F>(shape, 1))?;
    let second = accepted(other.refit_in(&first, buffer(other.result_len::<F>(shape))?, scratch.as_mut()));
    for fit in [&first].into_iter().chain(&second) {
        holds(check::labels(fit.labels(), fit.clusters()));
        assert!(fit.hierarchy().all(|places| !places.is_empty() && places.end <= shape.rows));
    }
    let (distance, cores) = (distances(input, metric, exec)?, first.core_distances());
    numbers(cores);
    holds(check::reachability_order(
        distance,
        F::of(max_eps),
        cores,
        first.ordering(),
        first.reachability(),
        &mut cores.to_vec(),
    ));
    Some(())
}

fn k_distances<F: Float>(draw: &mut Draw, input: Input<'_, F>, metric: Metric, exec: Exec<'_>) -> Option<()> {
    let options = set!(draw, KDistances::new().metric(metric), min_samples(draw.count(20)));
    let fit = fit(draw, options, input, exec)?;
    assert!(fit.curve().is_sorted() && fit.knee() < fit.curve().len() && fit.eps() > F::ZERO);
    finite(&[fit.eps()]);
    Some(())
}

fn summary<F: Float>(draw: &mut Draw, input: Input<'_, F>, _: Metric, exec: Exec<'_>) -> Option<()> {
    let (labels, clusters) = (labels(draw, input.shape().rows), draw.count(50));
    let fit = fit(draw, Summary::new(&labels, clusters), input, exec)?;
    assert_eq!(fit.sizes().iter().sum::<u32>() as usize, labels.iter().filter(|&&label| label >= 0).count());
    [fit.centers(), fit.lows(), fit.highs()].iter().flat_map(|rows| rows.iter()).for_each(finite);
    Some(())
}
