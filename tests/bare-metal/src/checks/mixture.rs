use core::hint::black_box;

use skerry::{
    Exec, Rows, Shape,
    mixture::{KMeans, KMeansModel},
};
use skerry_core::bytemuck::cast_slice_mut;

use super::{assert_finds_blobs, buffer, fill_blobs, portable};
use crate::board::Board;

/// Fits 32 centres in 16 columns, saves and loads them, and predicts within the budget.
pub fn kmeans(board: &mut Board) {
    const KMEANS: KMeans = KMeans::new(32);
    const SHAPE: Shape = Shape::new(256, 16);
    let values = buffer!(f32; SHAPE.rows * SHAPE.columns);
    fill_blobs(values, SHAPE.columns, 32);
    let rows = Rows::new(values, SHAPE.columns).unwrap();

    let scratch = buffer!(u64; KMEANS.scratch_len::<f32>(SHAPE, 1));
    let fit =
        KMEANS.fit_in(rows, buffer!(u64; KMEANS.result_len::<f32>(SHAPE)), scratch, portable()).unwrap();
    assert_finds_blobs(fit.labels(), 32);
    let saved = fit.model().save_in(cast_slice_mut(buffer!(u64; 1024))).unwrap();
    board.bits("k-means labels", fit.labels());
    board.bits("k-means model", saved);

    // Hidden from the optimiser, as a model in flash and rows from a sensor would be.
    let (model, rows) = black_box((KMeansModel::<f32, _>::from_bytes(saved).unwrap(), rows));
    let labels = buffer!(i32; SHAPE.rows);
    board.instructions("k-means predict, a row of a batch", SHAPE.rows as u32, 2500, || {
        model.predict_in(rows, labels, scratch, Exec::serial()).unwrap();
    });
    assert_eq!(labels, fit.labels());
    labels.fill(0);
    board.instructions("k-means predict, a row alone", SHAPE.rows as u32, 2500, || {
        for (row, label) in rows.chunks(1).zip(labels.chunks_mut(1)) {
            black_box(model).predict_in(black_box(row), label, scratch, Exec::serial()).unwrap();
        }
    });
    assert_eq!(labels, fit.labels());
}
