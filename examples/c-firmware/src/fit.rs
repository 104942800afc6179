//! The fit, which the library runs and the build script sizes.

use skerry_mixture::{KMeans, Shape, fixed};

/// The most readings in one call.
pub const SKERRY_MOST_READINGS: usize = 256;
/// The values in a reading.
pub const SKERRY_COLUMNS: usize = 3;
/// The states to look for.
pub const SKERRY_STATES: usize = 3;

fixed!(pub States<f32>: KMeans = KMeans::new(SKERRY_STATES), Shape::new(SKERRY_MOST_READINGS, SKERRY_COLUMNS));
