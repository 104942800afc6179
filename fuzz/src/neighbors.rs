//! Neighbour graphs, indexes, core distances and spanning trees.

use skerry::{
    Exec, Float, Input, Rows,
    neighbors::{CoreDistances, Index, Knn, MeasuredIndex, Metric, Search, SpanningTree},
    testkit::check,
};

use crate::{
    case::{Case, distances, euclidean},
    draw::{Draw, set},
    fit::{accepted, attempted, fit, holds, poisoned, show, within, written},
    saved::reload,
};

pub fn fuzz<F: Float>(draw: &mut Draw) -> Option<()> {
    let case = Case::<F>::new(draw, 700);
    let (input, metric, exec) = (case.input()?, draw.metric(), draw.exec());
    draw.pick(&[graph, index, spanning_tree, graph, index, spanning_tree, measured_index])(
        draw, input, metric, exec,
    )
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
        Search::Approximate => check::neighbor_graph(input.shape().rows, fit.neighbors(), distance, 0.0),
        _ => check::exact_neighbors(input.shape().rows, fit.neighbors(), distance, 0.0),
    });
    Some(())
}

fn index<F: Float>(draw: &mut Draw, input: Input<'_, F>, metric: Metric, exec: Exec<'_>) -> Option<()> {
    let search = draw.search();
    let options = set!(draw, Index::new(), recall(draw.real(0.0, 1.0)), seed(draw.seed()));
    let model = fit(draw, options.metric(metric).search(search), input, exec)?;
    reload::<F>(draw, model.to_bytes());

    let (rows, distance) = (input.rows().unwrap(), distances(input, metric, exec)?);
    let asked = Questions::new(draw, rows, &distance);
    let (queries, words) = (asked.queries, model.scratch_len(asked.queries.len(), exec.workers()));
    let counts = written(queries.len(), words, |out, scratch| {
        model.count_within_in(queries, asked.radius, out, scratch, exec)
    })?;
    let mut indices = poisoned(queries.len() * asked.k);
    let found = written(indices.len(), words, |out, scratch| {
        model.query_in(queries, asked.k, &mut indices, out, scratch, exec)
    })?;
    asked.judge(&counts, (&indices, &found), search != Search::Approximate);
    Some(())
}

fn measured_index<F: Float>(draw: &mut Draw, input: Input<'_, F>, _: Metric, exec: Exec<'_>) -> Option<()> {
    let rows = input.rows().ok().filter(|rows| !rows.is_empty())?;
    let (index, distance) =
        (MeasuredIndex::new(rows, &euclidean), |a, b| euclidean(rows.row(a), rows.row(b)));
    let asked = Questions::new(draw, rows, &distance);
    let Questions { queries, k, radius, .. } = asked;
    show(&(rows, k, radius));
    let counts = attempted(queries.len(), 0, |out, _| index.count_within_in(queries, radius, out, exec))?;
    // Only a distance that is not valid is a reason to refuse.
    let is_sound = |query| (0..rows.len()).all(|row| distance(query, row) <= F::LARGEST_INPUT);
    let counts = if (0..queries.len()).all(is_sound) { counts.unwrap() } else { accepted(counts)? };
    let (mut indices, mut visits) = (poisoned(queries.len() * k), vec![0; queries.len()]);
    let found = written(indices.len(), 0, |out, _| index.query_in(queries, k, &mut indices, out, exec))?;
    asked.judge(&counts, (&indices, &found), true);
    index.within(queries, radius, |query, _, _| visits[query] += 1).unwrap();
    assert_eq!(visits, counts);
    Some(())
}

/// The first of some rows as queries of them all, with a radius that one pair lies exactly on.
struct Questions<'a, F> {
    rows: usize,
    distance: &'a dyn Fn(usize, usize) -> F,
    queries: Rows<'a, F>,
    k: usize,
    radius: F,
}

impl<'a, F: Float> Questions<'a, F> {
    fn new(draw: &mut Draw, all: Rows<'a, F>, distance: &'a dyn Fn(usize, usize) -> F) -> Self {
        let (rows, queries) = (all.len(), all.slice(0..all.len().min(9)));
        Self { rows, distance, queries, k: 1 + draw.below(rows), radius: distance(0, draw.below(rows)) }
    }

    /// The answers are those of a scan.
    fn judge(&self, counts: &[u32], (indices, found): (&[u32], &[F]), is_exact: bool) {
        for (query, (indices, found)) in indices.chunks(self.k).zip(found.chunks(self.k)).enumerate() {
            let mut all = Vec::from_iter((0..self.rows).map(|row| (self.distance)(query, row)));
            assert!(indices.iter().zip(found).all(|(&row, &found)| all[row as usize] == found));
            all.sort_by(F::total_cmp);
            assert_eq!(counts[query] as usize, all.partition_point(|&distance| distance <= self.radius));
            assert!(!is_exact || found == &all[..self.k], "a nearer row is left out");
        }
    }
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
    holds(check::core_distances(input.shape().rows, &distance, F::INFINITY, min_samples, cores));
    let weight = |a: usize, b: usize| distance(a, b).max(cores[a]).max(cores[b]).as_f64();
    holds(check::minimum_spanning_tree(
        cores.len(),
        tree.edges(),
        tree.weights(),
        weight,
        0.0,
        &mut vec![0; cores.len()],
    ));
    Some(())
}
