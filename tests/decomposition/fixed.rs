//! Constant options and shapes declare every branch that their fits reach.

use skerry::{
    Error, Exec, Shape,
    decomposition::{Pca, Scaler},
};
use skerry_testkit::data::blobs;
use skerry_tests::same_when_fixed;

#[test]
fn scalers() {
    let table = blobs::<f32>(3000, 3, 3, 0);
    let (all, some, one) = (table.rows(), table.rows().slice(0..100), table.rows().slice(0..1));
    same_when_fixed!(Scaler = Scaler::standard(), Shape::new(100, 3) => some, one);
    same_when_fixed!(Scaler = Scaler::min_max(), Shape::new(3000, 3), workers(2) => all, some);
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

#[test]
fn pca_refuses_another_width_than_is_known() {
    let rows = [[0.0f32, 1.0, 2.0], [1.0, 0.0, 5.0], [4.0, 4.0, 4.0]];
    let fit = Pca::new(1).fit(&rows).unwrap();
    let (model, scratch) = (fit.model(), &mut [0; 1024]);
    let (right, wrong) = (Exec::serial().columns::<3>(), Exec::serial().columns::<2>());
    let refusal = Err(Error::Mismatch { what: "columns", expected: 2, given: 3 });
    assert_eq!(model.transform_in(&rows, &mut [0.0; 3], scratch, wrong), refusal);
    assert_eq!(model.reconstruction_errors_in(&rows, &mut [0.0; 3], scratch, wrong), refusal);
    assert_eq!(model.inverse_transform_in(&[[1.0]], &mut [0.0; 3], scratch, wrong), refusal);
    assert_eq!(model.inverse_transform_in(&[[1.0]], &mut [0.0; 3], scratch, right), Ok(()));
}
