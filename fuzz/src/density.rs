//! DBSCAN, HDBSCAN, OPTICS and what goes with them.

use skerry::{
    Algorithm, Exec, Float, Input, Result,
    density::{Dbscan, DensityModel, Extraction, Hdbscan, KDistances, Metric, Optics, Selection, Summary},
    testkit::{check, data::Table, invariance::Change},
};

use crate::{
    case::{Case, distances, labels},
    draw::{Draw, set},
    fit::{accepted, buffer, finite, fit, holds, poisoned, predicts, within},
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

/// There is a model if it was to be `kept`, and it labels the fitted rows as the fit did.
fn judge_model<F: Float>(
    draw: &mut Draw,
    (model, kept): (Result<DensityModel<F, &[u64]>>, bool),
    input: Input<'_, F>,
    labels: &[i32],
) {
    assert_eq!(model.is_ok(), kept);
    if let Ok(model) = model {
        let (rows, exec) = (input.rows().unwrap(), draw.exec());
        predicts(labels, model.scratch_len(rows.len(), exec.workers()), |out, scratch| {
            model.predict_in(rows, out, scratch, exec)
        });
        reload::<F>(draw, model.to_bytes());
    }
}

/// The `refit` of a `first` fit under `other` options, in buffers of their stated sizes. It may refuse only options
/// that a fresh fit refuses too.
macro_rules! refit {
    ($other:ident, $first:ident, $input:ident) => {{
        let shape = $input.shape();
        let [result, scratch] =
            [$other.result_len::<F>(shape), $other.scratch_len::<F>(shape, 1)].map(buffer);
        let second = accepted($other.refit_in(&$first, result?, scratch?.as_mut()));
        assert_eq!(second.is_some(), $other.begin(&$input).is_ok());
        second
    }};
}

fn dbscan<F: Float>(draw: &mut Draw, input: Input<'_, F>, metric: Metric, exec: Exec<'_>) -> Option<()> {
    let options = if draw.one_in(3) { Dbscan::auto() } else { Dbscan::new(draw.real(0.0, 5.1)) };
    let kept = draw.one_in(3);
    let options = set!(draw, options.metric(metric).keep_model(kept), min_samples(draw.count(20)));
    let (fit, rows) = (fit(draw, options, input, exec)?, input.shape().rows);
    let (eps, cores, labels) = (fit.eps(), fit.core_rows(), fit.labels());
    holds(check::labels(labels, fit.clusters()));
    judge_model(draw, (fit.model(), kept), input, labels);
    let distance = &distances(input, metric, exec)?;
    // Sums of weights round.
    if input.weights.is_none() {
        holds(check::core_rows(distance, &vec![F::ONE; rows], eps, fit.min_samples(), cores));
    }
    holds(check::density_clusters(rows, distance, eps, cores, labels, &mut vec![0; rows]));
    holds(check::nearest_cores(rows, distance, eps, cores, labels));
    Some(())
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
    let kept = draw.one_in(3);
    let options = set!(draw, Hdbscan::new(3).metric(metric).keep_model(kept), min_samples(draw.count(12)));
    let options = selecting(draw, options);
    let first = fit(draw, options, input, exec)?;
    let (other, shape) = (selecting(draw, first.options()), input.shape());
    let second = refit!(other, first, input);
    for fit in [&first].into_iter().chain(&second) {
        holds(check::labels(fit.labels(), fit.clusters()));
        holds(check::strengths(fit.labels(), fit.strengths()));
        within(fit.outlier_scores(), 0.0, 1.0);
        fit.condensed_tree().branches().for_each(|branch| finite(&[branch.stability]));
        judge_model(draw, (fit.model(), kept), input, fit.labels());
    }
    if let Ok(rows) = input.rows() {
        let table =
            Table::<F>::from_fn(rows.len(), rows.columns(), |row, column| rows.row(row)[column].as_f64());
        let shuffled = Change::RowOrder.apply(&table, draw.seed());
        let again = fit(draw, options, shuffled.table().into(), exec)
            .expect("the same rows are refused in another order");
        holds(check::same_partition(first.labels(), &shuffled.in_original_order(again.labels())));
    }
    let (eps, size, mut labels) = (F::of(draw.real(0.0, 5.1)), draw.count(8), poisoned(shape.rows));
    let mut scratch = buffer(options.scratch_len::<F>(shape, 1))?;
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
    let min_samples = if draw.one_in(3) { draw.count(12) } else { 5 };
    let options = extracting(draw, Optics::new().metric(metric).max_eps(max_eps).min_samples(min_samples));
    let first = fit(draw, options, input, exec)?;
    let (other, shape) = (extracting(draw, first.options()), input.shape());
    let second = refit!(other, first, input);
    for fit in [&first].into_iter().chain(&second) {
        holds(check::labels(fit.labels(), fit.clusters()));
        assert!(fit.hierarchy().all(|places| !places.is_empty() && places.end <= shape.rows));
    }
    let (distance, cores) = (distances(input, metric, exec)?, first.core_distances());
    holds(check::core_distances(shape.rows, &distance, F::of(max_eps), min_samples, cores));
    let rows = input.rows().ok().filter(|_| metric.grows_with_coordinates());
    let sizes = rows.iter().flat_map(|rows| rows.iter()).map(|row| row.iter().map(|at| at.abs()).sum::<F>());
    let radius = if metric == Metric::Haversine { F::ONE } else { F::ZERO };
    holds(check::reachability_order_within(
        shape.rows,
        distance,
        F::of(max_eps),
        cores,
        (first.ordering(), first.reachability()),
        check::distance_rounding(sizes.fold(F::ZERO, F::max) + radius),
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
