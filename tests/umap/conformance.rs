use skerry::{
    Exec, Float, Result, Rows,
    umap::{Init, Umap, UmapFit, UmapModel},
};
use skerry_tests::{conformance, conformance::Outcome};

fn everything<F: Float, S: AsRef<[u64]>>(fit: &UmapFit<F, S>) -> Outcome {
    let outcome = Outcome::default().per_row(fit.embedding().as_slice().unwrap()).counts([fit.epochs()]);
    match fit.model() {
        Ok(model) => outcome.model(model.to_bytes()),
        Err(_) => outcome,
    }
}

fn transform<F: Float>(bytes: &[u8], rows: Rows<'_, F>, exec: Exec<'_>) -> Result<Vec<f64>> {
    let model = UmapModel::from_bytes(bytes)?;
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
    umap: Umap = Umap::new().epochs(6),
    shapes: [(601, 3), (100, 21)],
    outcome: |fit| everything(fit),
    apply: |bytes, rows, exec| transform(bytes, rows, exec),
}

conformance! {
    spectral_densmap: Umap = Umap::densmap().dimensions(3).init(Init::Spectral).epochs(6).keep_model(false),
    shapes: [(301, 4)],
    outcome: |fit| everything(fit),
}
