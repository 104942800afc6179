//! The allocating form of a call on a model.

use alloc::vec::Vec;

use skerry_core::{Exec, Owned, Result, bytemuck::Zeroable, zeroed};

/// Makes `call` on the default workers, in the scratch that so many of them need.
pub(crate) fn with_scratch<T>(
    scratch_len: impl FnOnce(usize) -> usize,
    call: impl FnOnce(&mut [u64], Exec<'_>) -> Result<T>,
) -> Result<T> {
    let exec = Exec::default();
    call(Owned::new(scratch_len(exec.workers()))?.as_mut(), exec)
}

/// The `len` values that such a call writes.
pub(crate) fn filled<T: Zeroable>(
    len: usize,
    scratch_len: impl FnOnce(usize) -> usize,
    call: impl FnOnce(&mut [T], &mut [u64], Exec<'_>) -> Result<()>,
) -> Result<Vec<T>> {
    let mut values = zeroed(len)?;
    with_scratch(scratch_len, |scratch, exec| call(&mut values, scratch, exec))?;
    Ok(values)
}
