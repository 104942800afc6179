//! t-SNE and UMAP.

use skerry::{
    Float,
    testkit::check,
    tsne::{self, Repulsion, Tsne},
    umap::{self, Umap},
};

use crate::{
    case::Case,
    draw::{Draw, set},
    fit::{finite, holds, watched_fit},
    saved::reload,
};

/// The dimensions of a map, from 1 to `most` as a rule, its rounds, and an input that may have a start for it.
fn plan<F: Float>(draw: &mut Draw, most: usize) -> (usize, usize, Case<F>) {
    let (dimensions, mut case) = (draw.count(most), Case::new(draw, 400));
    case.perhaps_start(draw, case.table.rows().len(), dimensions);
    let rounds = if draw.one_in(16) { draw.rounds(300) } else { draw.rounds(20) };
    (dimensions, rounds, case)
}

/// Fits a map under the options that both kinds have, and judges it, its previews and its model.
macro_rules! mapped {
    ($draw:ident, $options:ident, $case:ident) => {{
        let (input, exec, kept) = ($case.input()?, $draw.exec(), $draw.one_in(3));
        let options = set!(
            $draw,
            $options.keep_model(kept),
            metric($draw.metric()),
            search($draw.search()),
            recall($draw.real(0.0, 1.0)),
            seed($draw.seed()),
        );
        let fit =
            watched_fit($draw, options, input, exec, |so_far| so_far.embedding().iter().for_each(finite))?;
        fit.embedding().iter().for_each(finite);
        if let Ok(rows) = input.rows() {
            holds(check::map(rows, fit.embedding()));
        }
        assert_eq!(fit.model().is_ok(), kept);
        if let Ok(model) = fit.model() {
            reload::<F>($draw, model.to_bytes());
        }
        fit
    }};
}

pub fn tsne<F: Float>(draw: &mut Draw) -> Option<()> {
    let (dimensions, iterations, case) = plan::<F>(draw, 3);
    let options = set!(
        draw,
        Tsne::new().dimensions(dimensions).iterations(iterations),
        perplexity(draw.real(1.0, 18.0)),
        perplexities(&Vec::from_iter((0..draw.below(6)).map(|_| draw.real(1.0, 9.5)))),
        learning_rate(draw.real(1.0, 1000.0)),
        early_iterations(draw.count(10)),
        early_exaggeration(draw.real(1.0, 1000.0)),
        exaggeration(draw.real(0.0, 10.0)),
        early_momentum(draw.real(0.0, 1.0)),
        momentum(draw.real(0.0, 1.0)),
        degrees_of_freedom(draw.real(0.0, 5.1)),
        init(draw.pick(&[tsne::Init::Random, tsne::Init::Pca])),
        repulsion(draw.pick(&[Repulsion::Tree, Repulsion::Grid, Repulsion::Exact])),
        angle(draw.real(0.0, 1.0)),
    );
    finite(&[mapped!(draw, options, case).kl_divergence()]);
    Some(())
}

pub fn umap<F: Float>(draw: &mut Draw) -> Option<()> {
    let (dimensions, epochs, case) = plan::<F>(draw, 5);
    let options = set!(
        draw,
        Umap::new().dimensions(dimensions).epochs(epochs),
        neighbors(draw.count(20)),
        min_dist(draw.real(0.0, 1.0)),
        spread(draw.real(0.0, 10.2)),
        learning_rate(draw.real(0.0, 10.2)),
        negative_samples(draw.count(20)),
        repulsion_strength(draw.real(0.0, 10.2)),
        local_connectivity(draw.real(0.0, 5.1)),
        union_share(draw.real(0.0, 1.0)),
        density_weight(draw.real(0.0, 10.2)),
        density_share(draw.real(0.0, 1.0)),
        density_variance_shift(draw.real(0.0, 1.0)),
        init(draw.pick(&[umap::Init::Spectral, umap::Init::Random, umap::Init::Pca])),
    );
    mapped!(draw, options, case);
    Some(())
}
