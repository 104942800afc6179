//! Dendrograms, all that is read from them, and BIRCH.

use skerry::{
    Exec, Float, Input, Stream,
    linkage::{Birch, Connectivity, Cut, Dendrogram, Linkage, Method, Metric, Placement},
    testkit::check,
};

use crate::{
    case::{Case, distances, labels},
    draw::{Draw, set},
    fit::{accepted, buffer, finite, fit, holds, show, within},
    saved::reload,
};

pub fn fuzz<F: Float>(draw: &mut Draw) -> Option<()> {
    let case = Case::<F>::new(draw, 500);
    let (input, exec) = (case.input()?, draw.exec());
    draw.pick(&[linkage, linkage, constrained, birch, summary, placement])(draw, input, exec)
}

fn options(draw: &mut Draw) -> (Method, Metric) {
    use Method::*;
    let method = draw.pick(&[Single, Complete, Average, Weighted, Ward, Centroid, Median, Diana]);
    (method, if draw.flag() { draw.metric() } else { Metric::Euclidean })
}

fn linkage<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let (method, metric) = options(draw);
    let tree = fit(draw, Linkage::new(method).metric(metric), input, exec)?;
    assert!(
        matches!(method, Method::Centroid | Method::Median) || tree.heights().is_sorted(),
        "heights fall"
    );
    read(draw, tree.view());

    let distance = distances(input, metric, exec)?;
    let cophenetic = tree.cophenetic_distances().unwrap();
    let pairs = (0..tree.rows()).flat_map(|a| (a + 1..tree.rows()).map(move |b| (a, b)));
    for ((a, b), joined) in pairs.zip(cophenetic) {
        let (apart, slack) = (distance(a, b), F::of(1e-4) * joined + F::TINY.sqrt() * F::of(16.0));
        match method {
            Method::Single => assert!(joined <= apart + slack, "rows join later than their distance"),
            Method::Complete | Method::Diana => {
                assert!(joined + slack >= apart, "rows join before their distance")
            }
            _ => break,
        }
    }
    let mut scratch =
        buffer(Dendrogram::<F>::correlation_scratch_len(input.shape(), metric, exec.workers()))?;
    within(&[accepted(tree.cophenetic_correlation_in(input, metric, scratch.as_mut(), exec))?], -1.0, 1.0);
    Some(())
}

fn constrained<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let ((method, metric), rows, mut stream) = (options(draw), input.shape().rows, Stream::new(draw.seed()));
    let reach = 1 + draw.below(rows);
    let mut edges = Vec::from_iter(
        (1..rows).map(|row| [row, row - 1 - stream.below(row.min(reach))].map(|row| row as u32)),
    );
    edges.extend((0..draw.below(3 * rows)).map(|_| [0; 2].map(|_| stream.below(rows) as u32)));
    if !edges.is_empty() && draw.one_in(8) {
        let at = draw.below(edges.len());
        edges[at][0] = draw.count(rows) as u32;
    }
    let tree =
        fit(draw, Linkage::new(method).metric(metric).along(Connectivity::pairs(&edges)), input, exec)?;
    read(draw, tree.view())
}

fn read<F: Float>(draw: &mut Draw, tree: Dendrogram<F, &[u64]>) -> Option<()> {
    let matrix = tree.matrix().unwrap();
    holds(check::linkage_matrix(tree.rows(), &matrix));
    assert!(!tree.newick(1.0, |row| row).to_string().contains("NaN"));
    let cuts = [Cut::Suggested, Cut::Clusters(draw.count(tree.rows())), Cut::Height(draw.real(0.0, 10.0))];
    let cut = draw.pick(&cuts);
    let (clusters, labels) = (accepted(tree.clusters(cut))?, tree.cut(cut).unwrap());
    assert!(!matches!(cut, Cut::Clusters(asked) if asked != clusters));
    holds(check::dendrogram_cut(&matrix, &labels, clusters));
    let tips = draw.count(tree.rows());
    assert_eq!(accepted(tree.tips(tips))?.map(<[u32]>::len).sum::<usize>(), tree.rows());
    accepted(tree.links(tips))?.iter().for_each(|link| finite([link.left, link.right].as_flattened()));
    Some(())
}

fn birch_options(draw: &mut Draw) -> Birch {
    let options = if draw.flag() { Birch::auto() } else { Birch::new(draw.count(6)) };
    set!(draw, options.leaves(draw.count(60)), threshold(draw.real(0.0, 4.0)), branching(draw.count(20)))
}

fn birch<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let options = birch_options(draw);
    let fit = fit(draw, options, input, exec)?;
    assert!(fit.labels().iter().all(|&label| (label as usize) < fit.clusters()));
    assert!(
        fit.model().predict(input.rows().ok()?).as_deref() == Ok(fit.labels()),
        "the model predicts other labels"
    );
    read(draw, fit.dendrogram());
    reload::<F>(draw, fit.model().to_bytes());
    Some(())
}

fn summary<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let (options, columns) = (birch_options(draw), input.shape().columns);
    show(&(options, input));
    let mut summary =
        accepted(options.summary_in::<F, _>(columns, buffer(options.summary_len::<F>(columns))?))?;
    (0..=draw.below(2)).try_for_each(|_| accepted(summary.add_with(input, exec)))?;
    within(&[summary.threshold()], 0.0, f64::INFINITY);
    let leaves = accepted(summary.leaves())?;
    leaves.rows().ok()?.iter().chain(leaves.weights).for_each(finite);
    Some(())
}

fn placement<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let (labels, metric) = (labels(draw, input.shape().rows), draw.metric());
    let model = fit(draw, Placement::new(&labels).metric(metric), input, exec)?;
    reload::<F>(draw, model.to_bytes());
    Some(())
}
