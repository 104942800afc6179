//! Spherical k-means (Dhillon and Modha, 2001) is k-means on rows and centres of length 1.

use skerry_core::{
    __private::normalize,
    Error, Float, Result, Rows,
    scope::{Branch, branch},
};

/// Cosine distance.
pub(super) const COSINE: Branch = branch("spherical k-means");

/// Writes `rows`, scaled to length 1, to the front of `units`.
pub(super) fn directions<'u, F: Float>(rows: Rows<'_, F>, units: &'u mut [F]) -> Rows<'u, F> {
    let units = &mut units[..rows.len() * rows.columns()];
    for (unit, row) in units.chunks_exact_mut(rows.columns()).zip(rows.iter()) {
        unit.copy_from_slice(row);
        normalize(unit);
    }
    Rows::packed(units, rows.columns())
}

/// An error that names the first row of zeros, if there is one.
pub(super) fn check_directions<F: Float>(rows: Rows<'_, F>, expected: &'static str) -> Result<()> {
    let zeros = rows.iter().position(|row| row.iter().all(|&value| value == F::ZERO));
    zeros.map_or(Ok(()), |row| Err(Error::InvalidRow { row, expected }))
}

/// What [`check_directions`] expects of the input.
pub(super) const NONZERO_ROW: &str = "a value other than 0, as cosine distance needs a direction";
/// What it expects of given centres.
pub(super) const NONZERO_CENTER: &str =
    "a value other than 0 in the start, as cosine distance needs a direction";
