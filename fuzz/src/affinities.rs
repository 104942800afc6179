//! Weighted graphs from neighbour lists, components and spectral embeddings.

use skerry::{
    Exec, Float, Graph, Neighbors,
    affinities::{
        __private::{Directed, Symmetric, SymmetricRef, symmetrize},
        FuzzySet, SpectralEmbedding, calibrate, components,
    },
    testkit::check,
};

use crate::{
    case::{any_table, graph, lists},
    draw::{Draw, set},
    fit::{accepted, buffer, finite, fit, holds, poisoned, show, within},
};

pub fn fuzz<F: Float>(draw: &mut Draw) -> Option<()> {
    let (table, exec) = (any_table::<F>(draw, 400), draw.exec());
    let rows = table.rows().len();
    if draw.flag() {
        let (offsets, targets, weights) = graph::<F>(draw, rows);
        return embed(draw, accepted(Graph::new(&offsets, &targets, &weights))?, exec);
    }
    let k = 1 + draw.below(rows.checked_sub(2)? + 1).min(60);
    let (indices, distances) = lists(draw, table.rows(), k);
    let neighbors = accepted(Neighbors::new(&indices, &distances, k))?;
    accepted(neighbors.check())?;
    show(&neighbors);

    let mut words = buffer(Symmetric::<F>::len(rows, k))?;
    let (words, is_fuzzy) = (words.as_mut(), draw.flag());
    let mut directed = Directed::carve(words, rows, k);
    if is_fuzzy {
        let options = set!(
            draw,
            FuzzySet::new(),
            local_connectivity(draw.real(0.0, 5.1)),
            union_share(draw.real(0.0, 1.0))
        );
        show(&options);
        accepted(options.check())?;
        options.weigh(neighbors, &mut directed, exec);
        symmetrize::<F>(words, rows, k, options.combiner(), exec);
    } else {
        let perplexity = [F::of(draw.real(1.0, k as f64)).max(F::ONE)];
        show(&perplexity);
        directed.weigh(
            neighbors,
            |distances, weights| {
                calibrate(distances, &perplexity, weights, exec);
                reaches(distances, weights, perplexity[0]);
            },
            exec,
        );
        symmetrize::<F>(words, rows, k, |out, back| out + back, exec);
    }
    let graph = SymmetricRef::<F>::carve(words, rows, k).graph();
    holds(if is_fuzzy {
        check::fuzzy_set(rows, graph)
    } else {
        check::affinities(rows, graph, 2.0 * rows as f64)
    });
    if draw.flag() {
        return embed(draw, graph, exec);
    }
    let fit =
        fit(draw, SpectralEmbedding::new(rows.min(3)), graph.into(), exec).filter(|fit| fit.converged())?;
    holds(check::laplacian_eigenvectors(graph, fit.eigenvalues(), fit.embedding(), 0.02));
    Some(())
}

/// The `weights` have the `perplexity`, or the nearest one that the ties and the length of their list allow.
fn reaches<F: Float>(distances: &[F], weights: &[F], perplexity: F) {
    let tied = distances.partition_point(|&distance| distance == distances[0]);
    // Gaps far narrower than the list is long count as ties too.
    let gap = |rank: usize| distances.get(rank).map_or(0.0, |&distance| (distance - distances[0]).as_f64());
    let is_clear =
        gap(tied) >= 1e-4 * gap(distances.len() - 1) && distances[distances.len() - 1] >= F::SMALLEST_SPREAD;
    let reachable = perplexity.as_f64().clamp(tied as f64, distances.len() as f64);
    holds(check::perplexity(weights, reachable, if is_clear { 1e-3 } else { f64::INFINITY }));
}

fn embed<F: Float>(draw: &mut Draw, graph: Graph<'_, F>, exec: Exec<'_>) -> Option<()> {
    let mut labels = poisoned(graph.len());
    let count = components(graph, &mut labels).unwrap();
    holds(check::labels(&labels, count));
    let options = SpectralEmbedding::new(draw.count(8)).max_iterations(draw.rounds(30));
    let options =
        set!(draw, options, each_component(true), tolerance(draw.real(0.0, 0.01)), seed(draw.seed()));
    let fit = fit(draw, options, graph.into(), exec)?;
    assert_eq!((fit.components(), fit.component_labels()), (count, &labels[..]));
    fit.embedding().iter().for_each(finite);
    within(fit.eigenvalues(), 0.0, f64::MAX);
    assert!(fit.eigenvalues().is_sorted());
    Some(())
}
