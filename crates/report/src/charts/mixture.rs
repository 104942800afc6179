//! The ellipses of a Gaussian mixture.

use std::f64::consts::TAU;

use skerry::mixture::GaussianMixtureModel;

use crate::Real;

/// The squared radius, in standard deviations, within which a normal distribution in the plane has 95% of its rows.
const REACH: f64 = 5.991;
const CORNERS: usize = 96;

/// A plane that rows are projected on to.
#[derive(Clone, Debug)]
pub struct Plane {
    /// The point that is drawn at 0.
    pub origin: Vec<f64>,
    /// The two directions, of length 1.
    pub axes: [Vec<f64>; 2],
}

/// For each component, the ellipse that holds 95% of its rows once they are projected on to `plane`.
pub fn ellipses<F: Real>(model: &GaussianMixtureModel<F, &[u64]>, plane: &Plane) -> Vec<Vec<[f64; 2]>> {
    let columns = model.columns();
    let ellipse = |(mean, spread): (&[F], &[F])| {
        // A spread is a whole matrix, a variance for each column, or one for all.
        let covariance = |[a, b]: [&Vec<f64>; 2]| -> f64 {
            match spread.len() > columns {
                true => {
                    (0..spread.len()).map(|at| a[at / columns] * spread[at].as_f64() * b[at % columns]).sum()
                }
                false => (0..columns).map(|at| a[at] * spread[at % spread.len()].as_f64() * b[at]).sum(),
            }
        };
        let [x, y] = &plane.axes;
        let along = |axis: &Vec<f64>| {
            (0..columns).map(|at| (mean[at].as_f64() - plane.origin[at]) * axis[at]).sum::<f64>()
        };
        // The Cholesky factor of the projected covariance takes a circle to the ellipse.
        let across = covariance([x, x]).sqrt();
        let shear = covariance([x, y]) / across;
        let (up, center) = ((covariance([y, y]) - shear * shear).max(0.0).sqrt(), [along(x), along(y)]);
        let corner = |corner: usize| {
            let (sin, cos) = (TAU * corner as f64 / CORNERS as f64).sin_cos();
            [center[0] + REACH.sqrt() * across * cos, center[1] + REACH.sqrt() * (shear * cos + up * sin)]
        };
        (0..=CORNERS).map(corner).collect()
    };
    model.means().iter().zip(model.covariances().iter()).map(ellipse).collect()
}
