//! Neighbour graphs, indexes, core distances and spanning trees.

use skerry::{
    Exec, Float, Input,
    neighbors::{CoreDistances, Index, Knn, Metric, Search, SpanningTree},
    testkit::check,
};

use crate::{
    case::{Case, distances},
    draw::{Draw, set},
    fit::{fit, holds, within, written},
    saved::reload,
};

pub fn fuzz<F: Float>(draw: &mut Draw) -> Option<()> {
    let case = Case::<F>::new(draw, 700);
    let (input, metric, exec) = (case.input()?, draw.metric(), draw.exec());
    draw.pick(&[graph, index, spanning_tree])(draw, input, metric, exec)
}

fn graph<F: Float>(draw: &mut Draw, input: Input<'_, F>, metric: Metric, exec: Exec<'_>) -> Option<()> {
    let search = draw.search();
    let options = set!(draw, Knn::new(draw.count(40)), recall(draw.real(0.0, 1.0)), seed(draw.seed()));
    let fit = fit(draw, options.metric(metric).search(search), input, exec)?;
    let distance = distances(input, metric, exec)?;
    let distance = |a, b| distance(a, b).as_f64();
    if let (Metric::Minkowski(_), Ok(rows)) = (metric, input.rows()) {
        // Powers overflow and underflow long before the distance does.
        let gaps = rows.row(0).iter().zip(rows.row(1)).map(|(a, b)| (a.as_f64() - b.as_f64()).abs());
        let (widest, slack) = (gaps.clone().fold(0.0, f64::max), F::TINY.as_f64().sqrt());
        within(&[distance(0, 1)], 0.999 * widest - slack, 1.001 * gaps.sum::<f64>() + slack);
    }
    holds(match search {
        Search::Approximate => check::neighbor_graph(fit.neighbors(), distance, 0.0),
        _ => check::exact_neighbors(fit.neighbors(), distance, 0.0),
    });
    Some(())
}

fn index<F: Float>(draw: &mut Draw, input: Input<'_, F>, metric: Metric, exec: Exec<'_>) -> Option<()> {
    let search = draw.search();
    let options = set!(draw, Index::new(), recall(draw.real(0.0, 1.0)), seed(draw.seed()));
    let model = fit(draw, options.metric(metric).search(search), input, exec)?;
    reload::<F>(draw, model.to_bytes());

    // The first rows find what a scan finds, within a radius that one pair lies exactly on.
    let (rows, distance) = (input.rows().ok()?, distances(input, metric, exec)?);
    let (queries, k) = (rows.slice(0..rows.len().min(9)), 1 + draw.below(rows.len()));
    let (radius, words) =
        (distance(0, draw.below(rows.len())), model.scratch_len(queries.len(), exec.workers()));
    let counts = written(queries.len(), words, |out, scratch| {
        model.count_within_in(queries, radius, out, scratch, exec)
    })?;
    let mut indices = vec![0; queries.len() * k];
    let found = written(indices.len(), words, |out, scratch| {
        model.query_in(queries, k, &mut indices, out, scratch, exec)
    })?;
    for (query, found) in found.chunks(k).enumerate() {
        let mut all = Vec::from_iter((0..rows.len()).map(|row| distance(query, row)));
        assert!(indices[query * k..].iter().zip(found).all(|(&row, &found)| all[row as usize] == found));
        all.sort_by(F::total_cmp);
        assert_eq!(counts[query] as usize, all.partition_point(|&distance| distance <= radius));
        assert!(search == Search::Approximate || found == &all[..k], "a nearer row is left out");
    }
    Some(())
}

fn spanning_tree<F: Float>(
    draw: &mut Draw,
    input: Input<'_, F>,
    metric: Metric,
    exec: Exec<'_>,
) -> Option<()> {
    let min_samples = draw.count(20);
    let cores = fit(draw, CoreDistances::new(min_samples).metric(metric), input, exec)?;
    let tree = fit(draw, SpanningTree::new().min_samples(min_samples).metric(metric), input, exec)?;
    let (cores, distance) = (cores.distances(), distances(input, metric, exec)?);
    assert_eq!(tree.core_distances(), cores);
    for (row, &core) in cores.iter().enumerate() {
        let mut all = Vec::from_iter((0..cores.len()).map(|other| distance(row, other)));
        assert_eq!(core, *all.select_nth_unstable_by(min_samples - 1, F::total_cmp).1);
    }
    let weight = |a: usize, b: usize| distance(a, b).max(cores[a]).max(cores[b]).as_f64();
    holds(check::minimum_spanning_tree(tree.edges(), tree.weights(), weight, 0.0, &mut vec![0; cores.len()]));
    Some(())
}
