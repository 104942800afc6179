use skerry::decomposition::{Pca, PcaModel, Scaler, ScalerModel};
use skerry_tests::{conformance, conformance::saved::written};

macro_rules! pcas {
    ($($name:ident = $options:expr, $shapes:expr;)+) => {$(
        conformance! {
            $name: Pca = $options,
            shapes: $shapes,
            takes: [Sparse],
            outcome: |fit| Outcome::default()
                .shift_free(fit.model().explained_variance())
                .counts([fit.iterations(), usize::from(fit.converged())])
                .model(fit.model().to_bytes()),
            apply: |model: PcaModel, rows, scratch, exec| {
                written(rows.len() * model.components().len(), |out| model.transform_in(rows, out, scratch, exec))
            },
        }
    )+};
}

pcas! {
    pca = Pca::new(2), [(2500, 3), (300, 21), (260, 200), (60, 500), (1030, 1027)];
    pca_by_variance = Pca::variance(0.99).whiten(true), [(300, 9), (20, 70)];
}

macro_rules! scalers {
    ($($name:ident = $options:expr, $shapes:expr $(, $form:ident)?;)+) => {$(
        conformance! {
            $name: Scaler = $options,
            shapes: $shapes,
            $(takes: [$form],)?
            outcome: |model| Outcome::default().shift_free(model.scales()).model(model.to_bytes()),
            apply: |model: ScalerModel, rows, scratch, exec| {
                written(rows.len() * model.columns(), |out| model.transform_in(rows, out, scratch, exec))
            },
        }
    )+};
}

scalers! {
    standard = Scaler::standard(), [(300, 3), (4000, 40)];
    min_max = Scaler::min_max_to(-1.0, 1.0), [(300, 7)];
    robust = Scaler::robust(), [(300, 3), (100, 70)];
    unit_norm = Scaler::unit_norm(), [(300, 3), (50, 70)], Sparse;

    uncentered = Scaler::standard().center(false), [(300, 3)], Sparse;
    yeo_johnson = Scaler::yeo_johnson(), [(300, 3), (50, 35)];
}

conformance! {
    max_abs: Scaler = Scaler::max_abs(),
    shapes: [(300, 3)],
    takes: [Sparse],
    outcome: |model| Outcome::default().values(model.scales()).model(model.to_bytes()),
}
