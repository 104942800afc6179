use core::hint::black_box;

use skerry::{
    Exec, Rows, Shape,
    mixture::{Covariance, GaussianMixture, GaussianMixtureModel, KMeans, KMeansModel},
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
    labels.fill(0);
    board.instructions("k-means predict, a row of known columns", SHAPE.rows as u32, 2500, || {
        for (row, label) in rows.chunks(1).zip(labels.chunks_mut(1)) {
            let exec = Exec::serial().columns::<{ SHAPE.columns }>();
            black_box(model).predict_in(black_box(row), label, scratch, exec).unwrap();
        }
    });
    assert_eq!(labels, fit.labels());
}

// k-means of a small input fits in 3 KiB. `benches/chip/run` holds it to its instructions.
const _: () = {
    let (options, shape) = (KMeans::new(4), Shape::new(200, 8));
    assert!(8 * (options.result_len::<f32>(shape) + options.scratch_len::<f32>(shape, 1)) <= 3 << 10);
};

/// Fits 8 full components in 16 columns, and scores rows one at a time within the budget.
pub fn scoring(board: &mut Board) {
    const MIXTURE: GaussianMixture = GaussianMixture::new(8).restarts(1).max_iterations(3);
    const SHAPE: Shape = Shape::new(256, 16);
    let values = buffer!(f32; SHAPE.rows * SHAPE.columns);
    fill_blobs(values, SHAPE.columns, 8);
    let rows = Rows::new(values, SHAPE.columns).unwrap();

    let (result, scratch) =
        (buffer!(u64; MIXTURE.result_len::<f32>(SHAPE)), buffer!(u64; MIXTURE.scratch_len::<f32>(SHAPE, 1)));
    let fit = MIXTURE.fit_in(rows, result, scratch, portable()).unwrap();
    assert_finds_blobs(fit.labels(), 8);
    let saved = fit.model().save_in(cast_slice_mut(buffer!(u64; 2048))).unwrap();
    board.bits("mixture model", saved);

    let (model, rows) = black_box((GaussianMixtureModel::<f32, _>::from_bytes(saved).unwrap(), rows));
    let (scores, scratch) =
        (buffer!(f32; SHAPE.rows), buffer!(u64; MIXTURE.model_scratch_len::<f32>(SHAPE, SHAPE.rows, 1)));
    board.instructions("mixture score, a row alone", SHAPE.rows as u32, 7000, || {
        for (row, score) in rows.chunks(1).zip(scores.chunks_mut(1)) {
            black_box(model).log_densities_in(black_box(row), score, scratch, portable()).unwrap();
        }
    });
    board.bits("mixture scores", scores);
    let known = buffer!(f32; SHAPE.rows);
    board.instructions("mixture score, a row of known columns", SHAPE.rows as u32, 4500, || {
        let exec = portable().columns::<{ SHAPE.columns }>();
        for (row, score) in rows.chunks(1).zip(known.chunks_mut(1)) {
            black_box(model).log_densities_in(black_box(row), score, scratch, exec).unwrap();
        }
    });
    assert_eq!(known, scores);
}

/// Learns rows one at a time within the budgets: on average, and when each has to factor its component anew.
pub fn learning_rows(board: &mut Board) {
    const ROWS: usize = 256;
    let (values, result) = (buffer!(f32; 2 * ROWS * 16), buffer!(u64; 2048));
    let (scratch, copy, saved) = (buffer!(u64; 16 << 10), buffer!(u64; 4096), buffer!(u64; 2048));
    for (name, components, columns, regularization, budget) in [
        ("mixture learn, a row of 8 x 16", 8, 16, 1e-6, 20_000),
        ("mixture learn, a row of 8 x 16 that refactors", 8, 16, 0.1, 35_000),
        ("mixture learn, a row of 4 x 8", 4, 8, 1e-6, 8500),
    ] {
        let values = &mut values[..2 * ROWS * columns];
        fill_blobs(values, columns, components);
        let rows = Rows::new(values, columns).unwrap();
        let options =
            GaussianMixture::new(components).regularization(regularization).restarts(1).max_iterations(3);
        let fit = options.fit_in(rows.slice(0..ROWS), &mut *result, scratch, portable()).unwrap();
        let mut model = fit.model().copy_in(&mut *copy).unwrap();
        board.instructions(name, ROWS as u32, budget, || {
            for row in rows.slice(ROWS..2 * ROWS).chunks(1) {
                black_box(&mut model).learn_in(black_box(row), scratch, portable()).unwrap();
            }
        });
        board.bits(name, model.save_in(cast_slice_mut(saved)).unwrap());
    }
}

/// Fits within 8 KiB of buffers, and gives the host's bits where a part of the rows is several blocks.
pub fn fitting(board: &mut Board) {
    const MIXTURE: GaussianMixture = GaussianMixture::new(4).restarts(1).max_iterations(2);
    const SMALL: Shape = Shape::new(200, 8);
    const BYTES: usize = 8 * (MIXTURE.result_len::<f32>(SMALL) + MIXTURE.scratch_len::<f32>(SMALL, 1));
    const { assert!(cfg!(not(target_os = "none")) || BYTES <= 8 << 10, "a mixture is over its budget of memory") };

    const SHAPE: Shape = Shape::new(4300, 2);
    let values = buffer!(f32; SHAPE.rows * SHAPE.columns);
    fill_blobs(values, SHAPE.columns, 2);
    let (result, scratch) =
        (buffer!(u64; MIXTURE.result_len::<f32>(SHAPE)), buffer!(u64; MIXTURE.scratch_len::<f32>(SHAPE, 1)));
    let fit = MIXTURE.fit_in(Rows::new(values, SHAPE.columns).unwrap(), result, scratch, portable()).unwrap();
    board.bits("mixture of many rows", fit.model().parameters().as_slice().unwrap());
}

/// Fits overlapping rows in every shape within 128 KiB of scratch, and goes on learning from them.
pub fn learning(board: &mut Board) {
    const MIXTURE: GaussianMixture = GaussianMixture::new(5).restarts(1).max_iterations(10);
    const KMEANS: KMeans = KMeans::new(20).cosine(true).restarts(1);
    const SHAPE: Shape = Shape::new(200, 8);
    let values = buffer!(f32; SHAPE.rows * SHAPE.columns);
    fill_blobs(values, SHAPE.columns, 2);
    let rows = Rows::new(values, SHAPE.columns).unwrap();
    let (result, scratch, copy) = (buffer!(u64; 1024), buffer!(u64; 128 << 10 >> 3), buffer!(u64; 1024));
    let saved = cast_slice_mut(buffer!(u64; 1024));

    for covariance in Covariance::ALL {
        let fit = MIXTURE.covariance(covariance).fit_in(rows, &mut *result, scratch, portable()).unwrap();
        let mut model = fit.model().copy_in(&mut *copy).unwrap();
        model.learn_in(rows.slice(0..30), scratch, portable()).unwrap();
        rows.slice(30..60).chunks(1).for_each(|row| model.learn_in(row, scratch, portable()).unwrap());
        board.bits("mixture after learning", model.save_in(saved).unwrap());
    }
    let mut model = KMEANS.fit_in(rows, result, scratch, portable()).unwrap().model().copy_in(copy).unwrap();
    rows.chunks(1).for_each(|row| model.learn_in(row, scratch, portable()).unwrap());
    board.bits("k-means after learning", model.save_in(saved).unwrap());
}
