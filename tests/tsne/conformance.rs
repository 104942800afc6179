use skerry::{
    Float,
    tsne::{Repulsion, Tsne, TsneFit, TsneModel},
};
use skerry_tests::{
    conformance,
    conformance::{Outcome, saved::written},
};

const QUICK: Tsne = Tsne::new().perplexity(3.0).iterations(15);

fn outcome<F: Float, S: AsRef<[u64]>>(fit: &TsneFit<F, S>) -> Outcome {
    let outcome = Outcome::default().per_row(fit.embedding().as_slice().unwrap());
    let outcome = outcome.values(&[fit.kl_divergence()]).counts([fit.iterations()]);
    fit.model().into_iter().fold(outcome, |outcome, model| outcome.model(model.to_bytes()))
}

conformance! {
    automatic: Tsne = QUICK.keep_model(true),
    shapes: [(150, 21), (2100, 3)],
    takes: [Sparse],
    outcome: |fit| outcome(fit),
    apply: |model: TsneModel, rows, scratch, exec| {
        written(rows.len() * model.embedding().columns(), |out| model.transform_in(rows, out, scratch, exec))
    },
}

conformance! {
    tree_in_3d: Tsne = QUICK.dimensions(3).repulsion(Repulsion::Tree).degrees_of_freedom(0.7).keep_model(true),
    shapes: [(200, 5)],
    takes: [Sparse],
    outcome: |fit| outcome(fit),
    apply: |model: TsneModel, rows, scratch, exec| {
        written(rows.len() * model.embedding().columns(), |out| model.transform_in(rows, out, scratch, exec))
    },
}

conformance! {
    grid_in_1d: Tsne = QUICK.dimensions(1).repulsion(Repulsion::Grid),
    shapes: [(200, 5)],
    takes: [Sparse, Distances, Neighbors],
    outcome: |fit| outcome(fit),
}
