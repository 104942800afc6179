//! Constant options and shapes declare every branch that their fits reach.

use skerry::{
    Distances, Shape,
    quality::{Dispersion, Faithfulness, Silhouette, mapped},
};
use skerry_testkit::data::blobs;
use skerry_tests::same_when_fixed;

#[test]
fn scores() {
    const LABELS: &[i32] = &[0, 1, 1, 0];
    let table = blobs::<f32>(4, 3, 2, 0);
    let (rows, given) = (table.rows(), Distances::condensed(&[4.0, 5.0, 1.0, 2.0, 6.0, 3.0]).unwrap());
    same_when_fixed!(Silhouette<'static> = Silhouette::new(LABELS), Shape::new(9, 3) => rows);
    same_when_fixed!(Silhouette<'static> = Silhouette::new(LABELS), Shape::distances(9) => given);
    same_when_fixed!(Dispersion<'static> = Dispersion::new(LABELS, 2), Shape::new(9, 3) => rows);
    same_when_fixed!(Faithfulness = Faithfulness::new(1), Shape::new(9, 3) => mapped(rows, rows.slice_columns(0..2)));
}
