use core::hint::black_box;

use skerry::{
    Exec, Rows, Shape,
    decomposition::{Accumulator, Pca, Scaler},
    mixture::KMeans,
    testkit::check,
};
use skerry_core::scratch::any_of;

use super::{assert_finds_blobs, buffer, fill_blobs, portable};
use crate::board::Board;

const SHAPE: Shape = Shape::new(200, 8);
const PCA: Pca = Pca::new(3);

// The scratch of fitting, in bytes on a chip.
#[cfg(target_os = "none")]
const _: () = {
    assert!(8 * Scaler::standard().scratch_len::<f32>(SHAPE, 1) <= 2560);
    assert!(8 * PCA.scratch_len::<f32>(SHAPE, 1) <= 3072);
};

/// Standardises, reduces and clusters in one scratch buffer.
pub fn pipeline(board: &mut Board) {
    const SCALER: Scaler = Scaler::standard();
    const KMEANS: KMeans = KMeans::new(4);
    const REDUCED: Shape = Shape::new(SHAPE.rows, 3);
    let (values, scaled) =
        (buffer!(f32; SHAPE.rows * SHAPE.columns), buffer!(f32; SHAPE.rows * SHAPE.columns));
    fill_blobs(values, SHAPE.columns, 4);
    let rows = Rows::new(values, SHAPE.columns).unwrap();
    let scratch = buffer!(u64; any_of(&[
        SCALER.scratch_len::<f32>(SHAPE, 1),
        PCA.scratch_len::<f32>(SHAPE, 1),
        KMEANS.scratch_len::<f32>(REDUCED, 1),
    ]));

    let result = buffer!(u64; SCALER.result_len::<f32>(SHAPE));
    board.instructions("standard scaler, fitting", 1, 150_000, || {
        SCALER.fit_in(black_box(rows), &mut *result, &mut *scratch, portable()).unwrap();
    });
    let scaler = SCALER.fit_in(rows, result, scratch, portable()).unwrap();
    board.instructions("standard scaler, a row alone", SHAPE.rows as u32, 1000, || {
        for (row, out) in rows.chunks(1).zip(scaled.chunks_mut(SHAPE.columns)) {
            black_box(scaler.view()).transform_in(black_box(row), out, scratch, Exec::serial()).unwrap();
        }
    });
    board.bits("standardised rows", scaled);

    let (scaled, scores) = (Rows::new(scaled, SHAPE.columns).unwrap(), buffer!(f32; 3 * SHAPE.rows));
    let result = buffer!(u64; PCA.result_len::<f32>(SHAPE));
    board.instructions("PCA, fitting", 1, 750_000, || {
        PCA.fit_in(black_box(scaled), &mut *result, &mut *scratch, portable()).unwrap();
    });
    let pca = PCA.fit_in(scaled, result, scratch, portable()).unwrap();
    check::orthonormal(pca.model().components()).unwrap();
    board.instructions("PCA transform, a row alone", SHAPE.rows as u32, 1500, || {
        for (row, out) in scaled.chunks(1).zip(scores.chunks_mut(3)) {
            black_box(pca.model()).transform_in(black_box(row), out, scratch, portable()).unwrap();
        }
    });
    board.bits("PCA scores", scores);

    let result = buffer!(u64; KMEANS.result_len::<f32>(REDUCED));
    assert_finds_blobs(
        KMEANS.fit_in(Rows::new(scores, 3).unwrap(), result, scratch, portable()).unwrap().labels(),
        4,
    );
}

/// Learns components from one row at a time.
pub fn stream(board: &mut Board) {
    let values = buffer!(f32; SHAPE.rows * SHAPE.columns);
    fill_blobs(values, SHAPE.columns, 4);
    let scratch = buffer!(u64; PCA.accumulated_scratch_len::<f32>(Shape::new(1, SHAPE.columns), 1));
    let storage = buffer!(u64; Accumulator::<f32>::pca_len(SHAPE.columns));
    let mut seen = Accumulator::for_pca_in(SHAPE.columns, storage).unwrap();
    board.instructions("PCA accumulator, a row alone", SHAPE.rows as u32, 50_000, || {
        for row in Rows::new(values, SHAPE.columns).unwrap().chunks(1) {
            seen.add_in(row, scratch, portable()).unwrap();
        }
    });
    let fit = PCA
        .fit_accumulated_in(&seen, buffer!(u64; PCA.result_len::<f32>(SHAPE)), scratch, portable())
        .unwrap();
    let model = fit.model();
    let ratios = model.explained_variance_ratio();
    assert!(ratios.iter().sum::<f32>() > 0.999, "four blobs span three dimensions");
    board.bits("accumulated PCA", ratios);
}

/// Without vectors, plain loops stand in for the kernels. These shapes reach each place where those cut their sums.
pub fn shapes(board: &mut Board) {
    const VALUES: usize = 4 * 1100;
    let values = buffer!(f32; VALUES);
    let (result, scratch) = (buffer!(u64; 3 << 10), buffer!(u64; 64 << 10));
    let scores = buffer!(f32; 2 * 1100);
    for (name, columns) in [("PCA of many rows", 3), ("PCA of 66 columns", 66), ("PCA of wide rows", 1100)] {
        let values = &mut values[..VALUES / columns * columns];
        fill_blobs(values, columns, 3);
        let rows = Rows::new(values, columns).unwrap();
        let fit = Pca::new(2).fit_in(rows, &mut *result, &mut *scratch, portable()).unwrap();
        let scores = &mut scores[..2 * rows.len().min(1100)];
        fit.model().transform_in(rows.slice(0..1100), scores, scratch, portable()).unwrap();
        board.bits(name, scores);
    }
}

/// Takes two steps of block Lanczos, which begins at a size that no chip has room for.
pub fn large(board: &mut Board) {
    const LARGE: Shape = if cfg!(target_os = "none") { SHAPE } else { Shape::new(1030, 1030) };
    const BRIEF: Pca = PCA.max_iterations(2);
    let values = buffer!(f32; LARGE.rows * LARGE.columns);
    fill_blobs(values, LARGE.columns, 4);
    let (result, scratch) =
        (buffer!(u64; BRIEF.result_len::<f32>(LARGE)), buffer!(u64; BRIEF.scratch_len::<f32>(LARGE, 1)));
    let fit = BRIEF.fit_in(Rows::new(values, LARGE.columns).unwrap(), result, scratch, portable()).unwrap();
    check::orthonormal(fit.model().components()).unwrap();
    board.bits("PCA by Lanczos (not on chips)", fit.model().explained_variance());
}
