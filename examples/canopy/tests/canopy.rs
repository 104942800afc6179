//! What the algorithm gets from Skerry.
#![cfg(feature = "alloc")]

use skerry_canopy::{Canopy, CanopyModel};
use skerry_core::{Error, NOISE, Predictor, Result, Rows, Shape, Step, fixed};

const CANOPY: Canopy = Canopy::new(1.0, 3.0, 8);
const ROWS: [[f32; 1]; 5] = [[0.0], [1.0], [10.0], [9.5], [20.0]];

fixed!(OnAChip<f32>: Canopy = CANOPY, Shape::new(100, 1));

#[test]
fn fits_saves_and_predicts() -> Result<()> {
    let bytes = CANOPY.fit(&ROWS)?.to_bytes()?;
    assert_eq!(&bytes[12..16], b"CNPY");
    let model = CanopyModel::<f32>::load(&bytes)?;
    assert_eq!(model.centers().as_slice(), Some(&[0.0, 10.0, 20.0][..]));
    assert_eq!(model.predict(&[[3.0], [5.0], [18.0]])?, [0, NOISE, 2]);
    let any: &dyn Predictor<f32> = &model;
    assert_eq!(any.predict(Rows::from(&ROWS))?, [0, 0, 1, 1, 2]);
    Ok(())
}

#[test]
fn fixed_buffers_may_hold_anything() -> Result<()> {
    let mut buffers = OnAChip::new();
    buffers.result.fill(u64::MAX);
    assert_eq!(buffers.fit(&ROWS)?.to_bytes(), CANOPY.fit(&ROWS)?.to_bytes());
    Ok(())
}

#[test]
fn runs_step_by_step() -> Result<()> {
    let rows = Vec::from_iter((0..3000).map(|row| [f64::from(row / 1000 * 5)]));
    let mut run = CANOPY.start(&rows)?;
    assert_eq!(run.step()?, Step::running("centres", 1024, 3000));
    assert_eq!(run.finish()?.centers().len(), 3);
    Ok(())
}

#[test]
fn refuses_bad_input() {
    assert_eq!(CANOPY.fit(&[[0.0], [f32::NAN]]).err(), Some(Error::NotFinite { row: 1, column: 0 }));
    assert!(matches!(Canopy::new(2.0, 1.0, 8).fit(&ROWS), Err(Error::OutOfRange { name: "tight", .. })));
    assert!(matches!(Canopy::new(1.0, 3.0, 2).fit(&ROWS), Err(Error::TooMany { limit: 2, .. })));
}
