use skerry::{
    Float,
    umap::{Init, Umap, UmapFit, UmapModel},
};
use skerry_tests::{
    conformance,
    conformance::{Outcome, saved::written},
};

fn outcome<F: Float, S: AsRef<[u64]>>(fit: &UmapFit<F, S>) -> Outcome {
    let outcome = Outcome::default().per_row(fit.embedding().as_slice().unwrap()).counts([fit.epochs()]);
    match fit.model() {
        Ok(model) => outcome.model(model.to_bytes()),
        Err(_) => outcome,
    }
}

conformance! {
    umap: Umap = Umap::new().epochs(6).keep_model(true),
    shapes: [(601, 3), (100, 21)],
    takes: [Sparse],
    outcome: |fit| outcome(fit),
    apply: |model: UmapModel, rows, scratch, exec| {
        written(rows.len() * model.embedding().columns(), |out| model.transform_in(rows, out, scratch, exec))
    },
}

conformance! {
    spectral_densmap: Umap = Umap::densmap().dimensions(3).init(Init::Spectral).epochs(6),
    shapes: [(301, 4)],
    takes: [Sparse, Distances, Neighbors],
    outcome: |fit| outcome(fit),
}

conformance! {
    without_a_model: Umap = Umap::new().epochs(6),
    takes: [Sparse, Distances, Neighbors],
    outcome: |fit| outcome(fit),
}
