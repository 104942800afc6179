//! Constant options and shapes declare every branch that their fits reach.

use skerry::{
    Shape,
    decomposition::{Pca, Scaler},
};
use skerry_testkit::data::blobs;
use skerry_tests::same_when_fixed;

#[test]
fn scalers() {
    let table = blobs::<f32>(22_000, 3, 3, 0);
    let (all, some, one) = (table.rows(), table.rows().slice(0..100), table.rows().slice(0..1));
    same_when_fixed!(Scaler = Scaler::standard(), Shape::new(100, 3) => some, one);
    same_when_fixed!(Scaler = Scaler::min_max(), Shape::new(22_000, 3), workers(2) => all, some);
    same_when_fixed!(Scaler = Scaler::robust(), Shape::new(100, 3) => some, one);
    same_when_fixed!(Scaler = Scaler::yeo_johnson(), Shape::new(100, 3) => some, one);
    same_when_fixed!(Scaler = Scaler::unit_norm(), Shape::new(100, 3) => some);
}

#[test]
fn pca() {
    let table = blobs::<f32>(1030, 1030, 3, 0);
    let part = |rows, columns| table.rows().slice(0..rows).slice_columns(0..columns);
    same_when_fixed!(Pca = Pca::variance(0.5), Shape::new(1024, 16) => part(1024, 16), part(3, 16));
    same_when_fixed!(Pca = Pca::new(2), Shape::new(1030, 17) => part(1030, 17), part(3, 17));
    same_when_fixed!(Pca = Pca::new(2).max_iterations(2), Shape::new(1030, 1030) => table.rows(), part(3, 1030));
}
