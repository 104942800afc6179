use core::hint::black_box;

use skerry::{
    Exec, NOISE, Rows, Shape,
    density::{Dbscan, DensityModel, Extraction, Hdbscan, Optics, Summary},
    fixed,
};
use skerry_core::bytemuck::cast_slice_mut;

use super::{assert_finds_blobs, buffer, fill_blobs, portable};
use crate::board::Board;

const SHAPE: Shape = Shape::new(200, 8);
/// The words of scratch that every algorithm must do with on that shape.
const SCRATCH: usize = (128 << 10) / 8;

/// Clusters and summarises a frame of radar points within the budgets, with a tight eps and a loose one.
pub fn dbscan_frame(board: &mut Board) {
    const FRAME: Shape = Shape::new(1024, 3);
    const LEN: usize = Dbscan::new(1.0).scratch_len::<f32>(FRAME, 1);
    const OBJECTS: Summary<'_> = Summary::new(&[], 20);
    // Result and scratch together take at most 16 bytes a point on a chip.
    const WORDS: usize = LEN + Dbscan::new(1.0).result_len::<f32>(FRAME);
    const { assert!(8 * WORDS <= FRAME.rows * if cfg!(target_os = "none") { 16 } else { 32 }) };
    let values = buffer!(f32; FRAME.rows * FRAME.columns);
    fill_blobs(values, FRAME.columns, 20);
    let (rows, scratch) = (Rows::new(values, FRAME.columns).unwrap(), buffer!(u64; LEN));
    let result = buffer!(u64; Dbscan::new(1.0).result_len::<f32>(FRAME));

    for (name, eps) in [("DBSCAN, eps 1.5", 1.5), ("DBSCAN, eps 4", 4.0)] {
        board.instructions(name, 1, 1_844_000, || {
            let fit =
                black_box(Dbscan::new(eps)).fit_in(black_box(rows), &mut *result, scratch, Exec::serial());
            assert!(fit.unwrap().clusters() >= 20);
        });
    }
    let fit = Dbscan::new(4.0).fit_in(rows, result, scratch, portable()).unwrap();
    assert_finds_blobs(fit.labels(), 20);
    let result = buffer!(u64; OBJECTS.result_len::<f32>(FRAME));
    let objects = Summary::new(fit.labels(), 20).fit_in(rows, result, scratch, portable()).unwrap();
    board.bits("DBSCAN core rows", fit.core_rows());
    board.bits("DBSCAN centres", objects.centers().as_slice().unwrap());
}

/// Finds four chains of strided rows, beside a row that may be more cells away than 32 bits can count.
pub fn dbscan_far_rows() {
    const ROWS: usize = 65;
    const STRIDE: usize = 4;
    macro_rules! check {
        ($float:ty, $columns:literal) => {{
            fixed!(Chains<$float>: Dbscan = Dbscan::new(1.0).min_samples(3), Shape::new(ROWS, $columns));
            let values = buffer!($float; ROWS * STRIDE);
            let (result, scratch) = (buffer!(u64; Chains::RESULT_LEN), buffer!(u64; Chains::SCRATCH_LEN));
            for far in [1e3, 1e6, -1e6, 3e9, 5e9, -5e9, 1e14, -1e14] {
                for (row, values) in values.chunks_mut(STRIDE).enumerate() {
                    values.fill(if row == ROWS - 1 { far } else { (row % 4 * 40 + row / 4) as $float * 0.5 });
                }
                let rows = Rows::strided(values, ROWS, $columns, STRIDE).unwrap();
                let fit = Chains::OPTIONS.fit_in(rows, &mut *result, scratch, Exec::serial()).unwrap();
                assert_finds_blobs(&fit.labels()[..ROWS - 1], 4);
                assert_eq!(fit.labels()[ROWS - 1], NOISE);
            }
        }};
    }
    check!(f64, 1);
    check!(f64, 2);
    check!(f32, 3);
}

/// Finds four blobs by each algorithm, and labels them again with HDBSCAN's saved model.
pub fn hierarchies(board: &mut Board) {
    const DBSCAN: Dbscan = Dbscan::auto();
    const HDBSCAN: Hdbscan = Hdbscan::new(20).min_samples(5).keep_model(true);
    const OPTICS: Optics = Optics::new().extraction(Extraction::Eps(8.0));
    let values = buffer!(f32; SHAPE.rows * SHAPE.columns);
    fill_blobs(values, SHAPE.columns, 4);
    let (rows, scratch) = (Rows::new(values, SHAPE.columns).unwrap(), buffer!(u64; SCRATCH));
    let result = buffer!(u64; HDBSCAN.result_len::<f32>(SHAPE));

    let fit = DBSCAN.fit_in(rows, &mut *result, scratch, portable()).unwrap();
    assert_eq!(fit.clusters(), 4);
    board.bits("DBSCAN's chosen eps", &[fit.eps()]);

    let fit = OPTICS.fit_in(rows, &mut *result, scratch, portable()).unwrap();
    assert_finds_blobs(fit.labels(), 4);
    board.bits("OPTICS reachability", fit.reachability());

    let fit = HDBSCAN.fit_in(rows, result, scratch, portable()).unwrap();
    assert_finds_blobs(fit.labels(), 4);
    board.bits("HDBSCAN outlier scores", fit.outlier_scores());
    let (saved, scratch) = scratch.split_at_mut(SCRATCH / 2);
    let saved = fit.model().unwrap().save_in(cast_slice_mut(saved)).unwrap();
    board.bits("HDBSCAN model", saved);
    let labels = buffer!(i32; SHAPE.rows);
    DensityModel::from_bytes(saved).unwrap().predict_in(rows, labels, scratch, portable()).unwrap();
    assert_eq!(labels, fit.labels());
}
