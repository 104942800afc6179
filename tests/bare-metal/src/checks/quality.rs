use skerry::{Rows, Shape, quality::Silhouette};

use super::{buffer, fill_blobs, portable};
use crate::board::Board;

/// Scores a sample of four blobs that lie far apart.
pub fn silhouette(board: &mut Board) {
    const SHAPE: Shape = Shape::new(100, 5);
    const SAMPLE: usize = 70;
    const SIZES: Silhouette<'_> = Silhouette::new(&[]).sample(SAMPLE);
    let (values, labels) = (buffer!(f32; SHAPE.rows * SHAPE.columns), buffer!(i32; SHAPE.rows));
    fill_blobs(values, SHAPE.columns, 4);
    labels.iter_mut().zip(0..).for_each(|(label, row)| *label = row % 4);

    let (result, scratch) =
        (buffer!(u64; SIZES.result_len::<f32>(SHAPE)), buffer!(u64; SIZES.scratch_len::<f32>(SHAPE, 1)));
    let rows = Rows::new(values, SHAPE.columns).unwrap();
    let fit = Silhouette::new(labels).sample(SAMPLE).fit_in(rows, result, scratch, portable()).unwrap();
    assert!(fit.mean() > 0.9);
    board.bits("silhouettes", fit.scores());
}
