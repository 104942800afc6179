//! `--metric`, for the commands that take one.

use skerry::{Error, Metric, Rows};
use skerry_report::Real;
use skerry_report::charts::density::Unit;
use skerry_table::{Matrix, Result};

use crate::session::Session;

/// The Earth's mean radius, which turns the library's angles into the command line's kilometres.
const EARTH_KILOMETERS: f64 = 6371.0088;

/// The unit of the user's distances: under haversine, kilometres for the library's angles.
pub fn unit(metric: Metric) -> Unit {
    match metric {
        Metric::Haversine => Unit { factor: EARTH_KILOMETERS, symbol: "km" },
        _ => Unit { factor: 1.0, symbol: "" },
    }
}

/// The distance between rows.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct MetricOption {
    /// The distance between rows: euclidean, cosine, correlation, manhattan, chebyshev, minkowski:P, hamming,
    /// jaccard, or haversine (on latitude and longitude in degrees)
    #[arg(long, value_name = "NAME", default_value = "euclidean")]
    pub metric: Metric,
}

/// Latitudes and longitudes in degrees, as the radians that the library takes.
pub fn radians<F: Real>(session: &Session, degrees: Rows<'_, F>) -> Result<Matrix> {
    session.check(Metric::Haversine.check(degrees.columns()))?;
    if let Some(row) = degrees.iter().position(|place| place[0].as_f64().abs() > 90.0) {
        return session.check(Err(Error::InvalidValue {
            row,
            column: 0,
            expected: "a latitude from -90 to 90",
        }));
    }
    session.stages.set_degrees();
    Matrix::from_fn(degrees.len(), 2, |row, column| degrees.row(row)[column].to_radians())
}
