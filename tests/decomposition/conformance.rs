use skerry::{
    Exec, Float, Result, Rows,
    decomposition::{Pca, PcaModel, Scaler, ScalerModel},
};
use skerry_tests::{conformance, widen};

fn project<F: Float>(bytes: &[u8], rows: Rows<'_, F>, exec: Exec<'_>) -> Result<Vec<f64>> {
    let model = PcaModel::from_bytes(bytes)?;
    let mut out = vec![F::ZERO; rows.len() * model.components().len()];
    model.transform_in(
        rows,
        &mut out,
        &mut vec![u64::MAX; model.scratch_len(rows.len(), exec.workers())],
        exec,
    )?;
    Ok(widen(&out))
}

fn scale<F: Float>(bytes: &[u8], rows: Rows<'_, F>, exec: Exec<'_>) -> Result<Vec<f64>> {
    let model = ScalerModel::from_bytes(bytes)?;
    let mut out = vec![F::ZERO; rows.len() * rows.columns()];
    model.transform_in(
        rows,
        &mut out,
        &mut vec![u64::MAX; model.scratch_len(rows.len(), exec.workers())],
        exec,
    )?;
    Ok(widen(&out))
}

macro_rules! pcas {
    ($($name:ident = $options:expr, $shapes:expr;)+) => {$(
        conformance! {
            $name: Pca = $options,
            shapes: $shapes,
            outcome: |fit| Outcome::default()
                .shift_free(fit.model().explained_variance())
                .counts([fit.iterations(), usize::from(fit.converged())])
                .model(fit.model().to_bytes()),
            apply: |bytes, rows, exec| project(bytes, rows, exec),
        }
    )+};
}

pcas! {
    pca = Pca::new(2), [(2500, 3), (300, 21), (260, 200), (60, 500), (1030, 1027)];
    pca_by_variance = Pca::variance(0.99).whiten(true), [(300, 9), (20, 70)];
}

macro_rules! scalers {
    ($($name:ident = $options:expr, $shapes:expr;)+) => {$(
        conformance! {
            $name: Scaler = $options,
            shapes: $shapes,
            outcome: |fit| Outcome::default().shift_free(fit.model().scales()).model(fit.model().to_bytes()),
            apply: |bytes, rows, exec| scale(bytes, rows, exec),
        }
    )+};
}

scalers! {
    standard = Scaler::standard(), [(300, 3), (4000, 40)];
    min_max = Scaler::min_max_to(-1.0, 1.0), [(300, 7)];
    robust = Scaler::robust(), [(300, 3), (100, 70)];
    unit_norm = Scaler::unit_norm(), [(300, 3), (50, 70)];
    yeo_johnson = Scaler::yeo_johnson(), [(300, 3), (50, 35)];
}
