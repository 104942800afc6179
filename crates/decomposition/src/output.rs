//! What every call that maps rows to rows does around its work.

use skerry_core::{Float, Result, Rows, check, scratch::product};

/// Checks that `rows` have `columns`, that `out` has `width` values for each, and that `scratch` has `needed`.
pub(crate) fn check_sizes<F: Float>(
    (rows, columns): (Rows<'_, F>, usize),
    (out, width): (&[F], usize),
    (scratch, needed): (&[u64], usize),
) -> Result<()> {
    check::length("columns", rows.columns(), columns)?;
    check::length("output values", out.len(), product(&[rows.len(), width]))?;
    check::buffer("scratch", scratch.len(), needed)
}
