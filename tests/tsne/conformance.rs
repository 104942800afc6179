use skerry::{
    Exec, Float, Result, Rows,
    tsne::{Repulsion, Tsne, TsneFit, TsneModel},
};
use skerry_tests::{conformance, conformance::Outcome};

const QUICK: Tsne = Tsne::new().perplexity(3.0).iterations(15);

fn outcome<F: Float, S: AsRef<[u64]>>(fit: &TsneFit<F, S>) -> Outcome {
    let outcome = Outcome::default().per_row(fit.embedding().as_slice().unwrap());
    let outcome = outcome.values(&[fit.kl_divergence()]).counts([fit.iterations()]);
    fit.model().into_iter().fold(outcome, |outcome, model| outcome.model(model.to_bytes()))
}

fn apply<F: Float>(bytes: &[u8], rows: Rows<'_, F>, exec: Exec<'_>) -> Result<Vec<f64>> {
    let model = TsneModel::from_bytes(bytes)?;
    let mut positions = vec![F::ZERO; rows.len() * model.embedding().columns()];
    model.transform_in(
        rows,
        &mut positions,
        &mut vec![0; model.scratch_len(rows.len(), exec.workers())],
        exec,
    )?;
    Ok(skerry_tests::widen(&positions))
}

conformance! {
    automatic: Tsne = QUICK,
    shapes: [(150, 21), (1100, 3)],
    outcome: |fit| outcome(fit),
    apply: |bytes, rows, exec| apply(bytes, rows, exec),
}

conformance! {
    tree_in_3d: Tsne = QUICK.dimensions(3).repulsion(Repulsion::Tree).degrees_of_freedom(0.7),
    shapes: [(200, 5)],
    outcome: |fit| outcome(fit),
    apply: |bytes, rows, exec| apply(bytes, rows, exec),
}

conformance! {
    grid_in_1d: Tsne = QUICK.dimensions(1).repulsion(Repulsion::Grid).keep_model(false),
    shapes: [(200, 5)],
    outcome: |fit| outcome(fit),
}
