//! What a saved pipeline holds of categories and missing cells.

use skerry::decomposition::Scaler;
use skerry::{Owned, Pipeline};

#[test]
fn categories_pass_the_scaler_by_and_are_saved_with_the_fills() {
    let scaler = Scaler::min_max().fit(&[[0.0f32, 0.0], [4.0, 8.0]]).unwrap();
    let pipeline = Pipeline::new("a\nb\nc\nc\nc", b"a model!").with_missing_marks("-1").scaler(scaler.view());
    let (weights, fills) = ([0.5, 2.0, 3.0], [2.0, 4.0, 0.0, 1.0, 0.0]);
    let saved =
        Owned::copy_of(&pipeline.with_categories("x\né\nz", &weights).with_fills(&fills).to_bytes().unwrap())
            .unwrap();

    let loaded = Pipeline::<f32>::from_bytes(saved.as_bytes()).unwrap();
    assert!(loaded.categories().eq(["x", "é", "z"]) && loaded.missing_marks().eq(["-1"]));
    assert_eq!((loaded.fills(), loaded.model()), (&fills[..], &b"a model!"[..]));
    let prepared = loaded.prepare(&[[1.0, 4.0, 1.0, 0.0, 0.0], [4.0, 2.0, 0.0, 0.0, 1.0]]).unwrap();
    assert_eq!(prepared, [0.25, 0.5, 0.5, 0.0, 0.0, 1.0, 0.25, 0.0, 0.0, 3.0]);
}

#[test]
fn parts_that_do_not_fit_are_refused() {
    let pipeline = Pipeline::<f64>::new("a\nb", &[]);
    for unfit in [
        pipeline.with_fills(&[1.0]),
        pipeline.with_fills(&[1.0, f64::NAN]),
        pipeline.with_categories("x\ny", &[1.0]),
        pipeline.with_categories("x\ny\nz", &[1.0; 3]),
        pipeline.with_categories("x", &[1.0]).degrees(),
    ] {
        assert!(unfit.to_bytes().is_err(), "{unfit:?}");
    }
}
