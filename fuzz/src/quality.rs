//! Scores of clusterings and maps.

use skerry::{
    Exec, Float, Input, Metric,
    quality::{Contingency, Dbcv, Dispersion, Faithfulness, Medoids, Silhouette},
    testkit::check,
};

use crate::{
    case::{Case, is_resolved, labels, table},
    draw::{Draw, set},
    fit::{accepted, buffer, fit, holds, show, within},
};

pub fn fuzz<F: Float>(draw: &mut Draw) -> Option<()> {
    let case = Case::<F>::new(draw, 300);
    let (input, exec) = (case.input()?, draw.exec());
    let labels = labels(draw, input.shape().rows);
    draw.pick(&[silhouette, dbcv, medoids, dispersion, faithfulness, contingency])(draw, input, &labels, exec)
}

fn silhouette<F: Float>(draw: &mut Draw, input: Input<'_, F>, labels: &[i32], exec: Exec<'_>) -> Option<()> {
    let metric = draw.metric();
    let options =
        set!(draw, Silhouette::new(labels).metric(metric), sample(draw.count(40)), seed(draw.seed()));
    let (fit, rows) = (fit(draw, options, input, exec)?, input.rows().ok()?);
    within(&[fit.scores(), &[fit.mean()]].concat(), -1.0, 1.0);
    // The definition takes cubic time, and does not hold of rows so near that their squares underflow.
    if metric == Metric::Euclidean && is_resolved(rows) {
        holds(check::silhouettes(rows, labels, fit.scored_rows(), fit.scores()));
    }
    Some(())
}

fn dbcv<F: Float>(draw: &mut Draw, input: Input<'_, F>, labels: &[i32], exec: Exec<'_>) -> Option<()> {
    let options =
        set!(draw, Dbcv::new(labels), metric(draw.metric()), sample(draw.count(40)), seed(draw.seed()));
    within(&[fit(draw, options, input, exec)?.score()], -1.0, 1.0);
    Some(())
}

fn medoids<F: Float>(draw: &mut Draw, input: Input<'_, F>, labels: &[i32], exec: Exec<'_>) -> Option<()> {
    let per_cluster = draw.count(5);
    let options = set!(draw, Medoids::new(labels).per_cluster(per_cluster), metric(draw.metric()));
    let fit = fit(draw, options, input, exec)?;
    within(fit.mean_distances(), 0.0, f64::INFINITY);
    // With no distances to tell rows apart, this checks which clusters are listed, and how often.
    holds(check::medoids(|_, _| 0.0, labels, per_cluster, fit.rows(), 0.0));
    Some(())
}

fn dispersion<F: Float>(draw: &mut Draw, input: Input<'_, F>, labels: &[i32], exec: Exec<'_>) -> Option<()> {
    let options = set!(draw, Dispersion::new(labels, draw.count(50)), metric(draw.metric()));
    let fit = fit(draw, options, input, exec)?;
    within(&[fit.davies_bouldin(), fit.calinski_harabasz()], 0.0, f64::INFINITY);
    Some(())
}

fn faithfulness<F: Float>(
    draw: &mut Draw,
    input: Input<'_, F>,
    labels: &[i32],
    exec: Exec<'_>,
) -> Option<()> {
    let dimensions = 1 + draw.below(3);
    let map = table::<F>(draw, labels.len(), dimensions);
    let options = Faithfulness::new(draw.count(12)).dimensions(dimensions);
    let options = set!(
        draw,
        options,
        metric(draw.metric()),
        dimensions(draw.count(4)),
        sample(draw.count(40)),
        correlation_sample(draw.count(40)),
        seed(draw.seed())
    );
    let fit = fit(draw, options, input.starting_at(&map), exec)?;
    within(&[fit.trustworthiness(), fit.continuity(), fit.overlap()], 0.0, 1.0);
    within(&[fit.row_trustworthiness(), fit.row_continuity(), fit.row_overlap()].concat(), 0.0, 1.0);
    within(&[fit.rank_correlation()], -1.0, 1.0);
    Some(())
}

fn contingency<F: Float>(draw: &mut Draw, input: Input<'_, F>, first: &[i32], _: Exec<'_>) -> Option<()> {
    let second = if draw.one_in(8) { first.to_vec() } else { labels(draw, input.shape().rows) };
    show(&(first, &second));
    let [a, b] = [first, &second]
        .map(|labels| labels.iter().max().map_or(0, |&last| (i64::from(last) + 1).max(0) as usize));
    let table = accepted(Contingency::new_in(first, &second, buffer(Contingency::len(a, b))?))?;
    let accuracy = accepted(table.accuracy_in(buffer(Contingency::scratch_len(a, b))?.as_mut()))?;
    within(&[table.adjusted_rand()], -1.0, 1.0);
    within(&[table.normalized_mutual_information(), accuracy], 0.0, 1.0);
    assert!(table.count(first[0], second[0]) > 0 && table.count(i32::MAX, i32::MIN) == 0);
    Some(())
}
