use skerry::{
    Metric, Rows, Shape,
    quality::{Contingency, Dispersion, Faithfulness, Medoids, Silhouette, mapped},
};

use super::{buffer, fill_blobs, portable};
use crate::board::Board;

/// Scores four blobs that lie far apart, and their first two columns as a map.
pub fn scores(board: &mut Board) {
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

    let (result, scratch) = (buffer!(u64; 1024), buffer!(u64; 8 << 10));
    let fit = Dispersion::new(labels, 4).fit_in(rows, &mut *result, scratch, portable()).unwrap();
    board.bits("dispersion", &[fit.davies_bouldin(), fit.calinski_harabasz()]);
    for (name, metric) in [("medoids", Metric::Manhattan), ("cosine medoids", Metric::Cosine)] {
        let fit =
            Medoids::new(labels).metric(metric).fit_in(rows, &mut *result, scratch, portable()).unwrap();
        assert_eq!(fit.labels(), [0, 1, 2, 3]);
        board.bits(name, fit.mean_distances());
    }
    let map = mapped(rows, rows.slice_columns(0..2));
    let fit =
        Faithfulness::new(5).correlation_sample(30).fit_in(map, &mut *result, scratch, portable()).unwrap();
    board.bits("faithfulness", &[fit.trustworthiness(), fit.continuity(), fit.rank_correlation()]);
    let table = Contingency::new_in(&labels[..99], &labels[1..], result).unwrap();
    assert_eq!((table.adjusted_rand(), table.accuracy_in(scratch)), (1.0, Ok(1.0)));
}
