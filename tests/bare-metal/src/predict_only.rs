//! Programs that only use saved models or print their errors, whose code `./code-size` measures and searches.

use core::{fmt, hint::black_box};

use skerry::{
    Error, Exec, Pipeline, Result, Rows,
    decomposition::PcaModel,
    density::DensityModel,
    include_model,
    linkage::CutModel,
    mixture::{GaussianMixtureModel, KMeansModel},
    neighbors::IndexModel,
    tsne::TsneModel,
    umap::UmapModel,
};

use crate::{
    ONLY,
    board::Board,
    checks::{buffer, fill_blobs},
    is_only,
};

/// Eight full components in 16 columns.
static MIXTURE: &[u8] = include_model!("../../saved/v1/library/mixture.skerry");
const COLUMNS: usize = 16;

type Mixture = GaussianMixtureModel<f32, &'static [u64]>;

/// Whether the name of the part to link starts with `predict:`.
pub const IS_CHOSEN: bool = match ONLY {
    Some(name) => {
        matches!(name.split_at_checked(8), Some((start, _)) if start.eq_ignore_ascii_case("predict:"))
    }
    None => false,
};

/// Runs the program that was chosen.
pub fn run() {
    // Hidden from the optimiser, as a model in flash and rows from a sensor would be.
    let (saved, row, scratch) = black_box((MIXTURE, &[[0.0f32; COLUMNS]], &mut buffer!(u64; 1024)[..]));
    if const { is_only("predict: scoring") } {
        black_box(None::<Mixture>).map(|model| black_box(score(&model, row.into(), scratch)));
    }
    if const { is_only("predict: loading and scoring") } {
        _ = black_box(Mixture::from_bytes(saved).and_then(|model| score(&model, row.into(), scratch)));
    }
    if const { is_only("predict: timing") } {
        let (model, values) = (Mixture::from_bytes(saved).unwrap(), buffer!(f32; 64 * COLUMNS));
        fill_blobs(values, COLUMNS, 8);
        Board::new().instructions("mixture score, built for size", 64, 7000, || {
            for row in Rows::packed(values, COLUMNS).chunks(1) {
                assert!(score(&model, row, scratch).unwrap() > -50.0);
            }
        });
    }
    if const { is_only("predict: every model") } {
        _ = black_box(every_model(saved, row.into(), scratch));
    }
    if const { is_only("predict: printing an error") } {
        let error = black_box(Error::Cancelled);
        print(format_args!("{error} {error:?}"));
    }
    if const { is_only("predict: printing a float") } {
        print(format_args!("{}", black_box(1.5)));
    }
}

fn print(message: fmt::Arguments<'_>) {
    crate::board::println!("{message}");
}

#[inline(never)]
fn score(model: &Mixture, row: Rows<'_, f32>, scratch: &mut [u64]) -> Result<f32> {
    let mut score = [0.0];
    model.log_densities_in(black_box(row), &mut score, scratch, Exec::serial())?;
    Ok(score[0])
}

fn every_model(saved: &[u8], rows: Rows<'_, f32>, scratch: &mut [u64]) -> Result<()> {
    let (values, labels, indices) = (&mut [0.0; 4][..], &mut [0][..], &mut [0; 4][..]);
    let ((values, labels, indices), exec) = (black_box((values, labels, indices)), Exec::serial());
    // Each is linked whatever the others make of the bytes.
    let saved = || black_box(saved);
    Pipeline::from_bytes(saved())?.prepare_in(rows, values, scratch, exec)?;
    PcaModel::from_bytes(saved())?.transform_in(rows, values, scratch, exec)?;
    KMeansModel::from_bytes(saved())?.predict_in(rows, labels, scratch, exec)?;
    GaussianMixtureModel::from_bytes(saved())?.predict_in(rows, labels, scratch, exec)?;
    CutModel::from_bytes(saved())?.predict_in(rows, labels, scratch, exec)?;
    DensityModel::from_bytes(saved())?.predict_in(rows, labels, scratch, exec)?;
    IndexModel::from_bytes(saved())?.query_in(rows, indices.len(), indices, values, scratch, exec)?;
    TsneModel::from_bytes(saved())?.transform_in(rows, values, scratch, exec)?;
    UmapModel::from_bytes(saved())?.transform_in(rows, values, scratch, exec)
}
