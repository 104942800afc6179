//! Dendrograms, all that is read from them, and BIRCH.

use skerry::{
    Exec, Float, Graph, Input, Neighbors, Stream,
    linkage::{Birch, Connectivity, Cut, Dendrogram, Link, Linkage, Method, Metric, Placement},
    testkit::check,
};

use crate::{
    case::{Case, distances, graph, labels, lists, table},
    draw::{Draw, set},
    fit::{accepted, buffer, finite, fit, holds, poisoned, predicts, show, within, written},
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
    if tree.rows() <= 60 {
        merges_nearest_pairs(tree.view(), method, input, &distance);
    }
    let cophenetic =
        written(tree.rows() * (tree.rows() - 1) / 2, 0, |out, _| tree.cophenetic_distances_in(out, exec))?;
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

/// Each height is the distance between its clusters, and the least there was, by Lance and Williams' formulas.
fn merges_nearest_pairs<F: Float>(
    tree: Dendrogram<F, &[u64]>,
    method: Method,
    input: Input<'_, F>,
    distance: impl Fn(usize, usize) -> F,
) {
    use Method::*;
    // DIANA splits rather than merges, and weights change Ward's formula.
    if method == Diana || input.weights.is_some() {
        return;
    }
    let (rows, matrix, is_squared) = (tree.rows(), matrix(tree), matches!(method, Ward | Centroid | Median));
    let key = |a, b| distance(a, b).as_f64().powi(1 + i32::from(is_squared));
    let mut keys = Vec::from_iter((0..rows).map(|a| Vec::from_iter((0..rows).map(|b| key(a, b)))));
    let (widest, mut sizes) = (keys.iter().flatten().copied().fold(0.0, f64::max), vec![1.0; rows]);
    for &[a, b, _, size] in matrix.as_chunks().0 {
        let [(to_a, m), (to_b, n)] = [a, b].map(|part| (&keys[part as usize], sizes[part as usize]));
        let gap = to_a[b as usize];
        let merged = to_a.iter().zip(to_b).zip(&sizes).map(|((&x, &y), &own)| match method {
            Single => x.min(y),
            Complete => x.max(y),
            Average => (m * x + n * y) / size,
            Weighted => (x + y) / 2.0,
            Ward => ((m + own) * x + (n + own) * y - own * gap) / (size + own),
            Centroid => (m * x + n * y - m * n * gap / size) / size,
            _ => (x + y) / 2.0 - gap / 4.0,
        });
        let merged = Vec::from_iter(merged.chain([0.0]));
        keys.iter_mut().zip(&merged).for_each(|(row, &key)| row.push(key));
        keys.push(merged);
        sizes.push(size);
    }
    // The formulas in squares cancel, and squares underflow.
    let cancelled = if is_squared { (64.0 * F::EPSILON.as_f64() * widest).sqrt() } else { 0.0 };
    let slack = |height| 256.0 * F::EPSILON.as_f64() * height + cancelled + 16.0 * F::TINY.as_f64().sqrt();
    let between = |a: usize, b: usize| if is_squared { keys[a][b].max(0.0).sqrt() } else { keys[a][b] };
    holds(check::nearest_pairs_merge(rows, &matrix, between, slack));
}

fn constrained<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let ((method, metric), rows) = (options(draw), input.shape().rows);
    let along = |draw: &mut Draw, edges: Connectivity<'_>| {
        let tree = fit(draw, Linkage::new(method).metric(metric).along(edges), input, exec)?;
        read(draw, tree.view())
    };
    // A graph may be of more rows than the input has.
    let count = rows + usize::from(draw.one_in(32));
    match draw.below(4) {
        2 => {
            let (offsets, targets, weights) = graph::<F>(draw, count);
            along(draw, accepted(Graph::new(&offsets, &targets, &weights))?.into())
        }
        3 => {
            let (table, k) = (table::<F>(draw, count, 2), (1 + draw.below(12)).min(count.saturating_sub(1)));
            let (indices, distances) = lists(draw, table.rows(), k);
            along(draw, accepted(Neighbors::new(&indices, &distances, k))?.into())
        }
        _ => {
            let edges = pairs(draw, rows);
            along(draw, Connectivity::pairs(&edges))
        }
    }
}

/// A tree over so many `rows`, and more edges at random. At times one leads to no row.
fn pairs(draw: &mut Draw, rows: usize) -> Vec<[u32; 2]> {
    let mut stream = Stream::new(draw.seed());
    let reach = 1 + draw.below(rows);
    let mut edges = Vec::from_iter(
        (1..rows).map(|row| [row, row - 1 - stream.below(row.min(reach))].map(|row| row as u32)),
    );
    edges.extend((0..draw.below(3 * rows)).map(|_| [0; 2].map(|_| stream.below(rows) as u32)));
    if !edges.is_empty() && draw.one_in(8) {
        let at = draw.below(edges.len());
        edges[at][0] = draw.count(rows) as u32;
    }
    edges
}

fn matrix<F: Float>(tree: Dendrogram<F, &[u64]>) -> Vec<f64> {
    written(4 * (tree.rows() - 1), 0, |out, _| tree.matrix_in(out)).unwrap()
}

fn read<F: Float>(draw: &mut Draw, tree: Dendrogram<F, &[u64]>) -> Option<()> {
    let matrix = matrix(tree);
    holds(check::linkage_matrix(tree.rows(), &matrix));
    assert!(!tree.newick(1.0, |row| row).to_string().contains("NaN"));
    let cuts = [Cut::Suggested, Cut::Clusters(draw.count(tree.rows())), Cut::Height(draw.real(0.0, 10.0))];
    let cut = draw.pick(&cuts);
    let (clusters, mut labels) = (accepted(tree.clusters(cut))?, poisoned(tree.rows()));
    assert_eq!(tree.cut_in(cut, &mut labels), Ok(clusters));
    assert!(!matches!(cut, Cut::Clusters(asked) if asked != clusters));
    holds(check::dendrogram_cut(&matrix, &labels, clusters));
    let tips = draw.count(tree.rows());
    assert_eq!(accepted(tree.tips(tips))?.map(<[u32]>::len).sum::<usize>(), tree.rows());
    let mut unwritten = Link::default();
    unwritten.height = F::nan();
    let mut links = vec![unwritten; tips - 1];
    tree.links_in(&mut links).unwrap();
    links.iter().for_each(|link| finite([link.left, link.right, [link.height; 2]].as_flattened()));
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
    let (model, rows) = (fit.model(), input.rows().unwrap());
    predicts(fit.labels(), model.scratch_len(rows.len(), exec.workers()), |out, scratch| {
        model.predict_in(rows, out, scratch, exec)
    });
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
    reload::<F>(draw, summary.to_bytes());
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
