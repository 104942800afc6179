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

/// Runs `call` on `len` new values, with the scratch that `scratch_len` asks for on the default workers.
#[cfg(feature = "alloc")]
pub(crate) fn allocating<F: Float>(
    len: usize,
    scratch_len: impl FnOnce(usize) -> usize,
    call: impl FnOnce(&mut [F], &mut [u64], skerry_core::Exec<'static>) -> Result<()>,
) -> Result<alloc::vec::Vec<F>> {
    let (exec, mut out) = (skerry_core::Exec::default(), skerry_core::zeroed(len)?);
    call(&mut out, &mut skerry_core::zeroed(scratch_len(exec.workers()))?, exec)?;
    Ok(out)
}
