//! Scalers, PCA and the accumulator.

use skerry::{
    Exec, Float, Input,
    decomposition::{Accumulator, Norm, Pca, Scaler},
    testkit::check,
};

use crate::{
    case::Case,
    draw::{Draw, set},
    fit::{accepted, buffer, fit, holds, no_nan, show, within, written},
    saved::reload,
};

pub fn fuzz<F: Float>(draw: &mut Draw) -> Option<()> {
    let case = Case::<F>::new(draw, 1200);
    let (input, exec) = (case.input()?, draw.exec());
    draw.pick(&[scaler, pca, accumulator])(draw, input, exec)
}

fn scaler<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let options = match draw.below(6) {
        0 => Scaler::standard(),
        1 => Scaler::min_max_to(draw.real(-2.0, 1.0), draw.real(1.0, 3.0)),
        2 => Scaler::robust_between(draw.real(0.0, 0.5), draw.real(0.5, 100.0)),
        3 => Scaler::unit_norm_by(draw.pick(&[Norm::L1, Norm::L2, Norm::Max])),
        4 => Scaler::box_cox(),
        _ => Scaler::yeo_johnson(),
    };
    let options = set!(draw, options, center(draw.flag()), scale(draw.flag()));
    let (model, rows) = (fit(draw, options, input, exec)?, input.rows().unwrap());
    let words = options.model_scratch_len::<F>(input.shape(), rows.len(), exec.workers());
    let scaled = written(rows.len() * rows.columns(), words, |out, scratch| {
        model.transform_in(rows, out, scratch, exec)
    });
    no_nan(&scaled?);
    reload::<F>(draw, model.to_bytes());
    Some(())
}

fn pca<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let options = if draw.flag() { Pca::variance(draw.real(0.0, 1.0)) } else { Pca::new(draw.count(12)) };
    let options = set!(
        draw,
        options,
        at_most(draw.count(12)),
        whiten(true),
        tolerance(draw.real(0.0, 0.01)),
        max_iterations(draw.rounds(20))
    );
    let (fit, rows) = (fit(draw, options, input, exec)?, input.rows().unwrap());
    let model = fit.model();
    within(model.explained_variance_ratio(), 0.0, 1.001);
    holds(match fit.iterations() {
        0 => check::principal_components(
            rows,
            model.components(),
            model.explained_variance(),
            F::EPSILON.as_f64().sqrt(),
        ),
        _ => check::orthonormal(model.components()),
    });
    reload::<F>(draw, model.to_bytes());
    Some(())
}

fn accumulator<F: Float>(draw: &mut Draw, input: Input<'_, F>, exec: Exec<'_>) -> Option<()> {
    let rows = input.rows().ok()?;
    show(&rows);
    let columns = if draw.one_in(16) { draw.count(4) } else { rows.columns() };
    let mut sums = accepted(match draw.flag() {
        true => Accumulator::for_pca_in(columns, buffer(Accumulator::<F>::pca_len(columns))?),
        false => Accumulator::for_scaler_in(columns, buffer(Accumulator::<F>::scaler_len(columns))?),
    })?;
    for piece in rows.chunks(1 + rows.len() / (1 + draw.below(5))) {
        let (before, words) = (sums.to_bytes(), sums.scratch_len(piece.len(), exec.workers()));
        if accepted(sums.add_in(piece, buffer(words)?.as_mut(), exec)).is_none() {
            assert!(columns != rows.columns() || !piece.is_in_range(), "sound rows were refused");
            assert!(sums.to_bytes() == before, "refused rows were added");
        }
    }
    reload::<F>(draw, sums.to_bytes());
    Some(())
}
