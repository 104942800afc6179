//! t-SNE and UMAP.

use skerry::{
    Float, Input, Rows,
    testkit::check,
    tsne::{self, Repulsion, Tsne},
    umap::{self, Umap},
};

use crate::{
    case::Case,
    draw::{Draw, set},
    fit::{finite, fit, holds},
    saved::reload,
};

fn case<F: Float>(draw: &mut Draw, dimensions: usize) -> Case<F> {
    let mut case = Case::new(draw, 400);
    case.perhaps_start(draw, case.table.rows().len(), dimensions);
    case
}

fn judge<F: Float>(input: Input<'_, F>, map: Rows<'_, F>) {
    map.iter().for_each(finite);
    if let Ok(rows) = input.rows() {
        holds(check::map(rows, map));
    }
}

pub fn tsne<F: Float>(draw: &mut Draw) -> Option<()> {
    let dimensions = draw.count(3);
    let (case, exec) = (case::<F>(draw, dimensions), draw.exec());
    let iterations = if draw.one_in(16) { draw.rounds(300) } else { draw.rounds(20) };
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
        metric(draw.metric()),
        search(draw.search()),
        repulsion(draw.pick(&[Repulsion::Tree, Repulsion::Grid, Repulsion::Exact])),
        angle(draw.real(0.0, 1.0)),
        keep_model(true),
        seed(draw.seed()),
    );
    let input = case.input()?;
    let fit = fit(draw, options, input, exec)?;
    judge(input, fit.embedding());
    finite(&[fit.kl_divergence()]);
    reload::<F>(draw, fit.model().ok()?.to_bytes());
    Some(())
}

pub fn umap<F: Float>(draw: &mut Draw) -> Option<()> {
    let dimensions = draw.count(5);
    let (case, exec) = (case::<F>(draw, dimensions), draw.exec());
    let epochs = if draw.one_in(16) { draw.rounds(300) } else { draw.rounds(20) };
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
        metric(draw.metric()),
        search(draw.search()),
        keep_model(true),
        seed(draw.seed()),
    );
    let input = case.input()?;
    let fit = fit(draw, options, input, exec)?;
    judge(input, fit.embedding());
    reload::<F>(draw, fit.model().ok()?.to_bytes());
    Some(())
}
