//! Checks of options and lengths. NaN fails them all.
//!
//! ```
//! let error = skerry_core::check::range("momentum", 1.5, 0.0, 1.0).unwrap_err();
//! assert_eq!(error.to_string(), "momentum is 1.5, but must be from 0 to 1");
//! ```

pub use crate::distances::valid_distance as distance;
use crate::{Error, Exec, Float, Known, Result, Rows, SparseRows, scratch::product};

/// The option is in `min..=max`. `f64::MAX` stands for no upper bound.
///
/// # Errors
/// [`Error::OutOfRange`] otherwise.
#[inline]
pub fn range(name: &'static str, given: f64, min: f64, max: f64) -> Result<()> {
    if min <= given && given <= max { Ok(()) } else { Err(Error::OutOfRange { name, given, min, max }) }
}

/// The option is finite and above 0.
///
/// # Errors
/// [`Error::OutOfRange`] otherwise.
#[inline]
pub fn positive(name: &'static str, given: f64) -> Result<()> {
    range(name, given, f64::MIN_POSITIVE, f64::MAX)
}

/// The whole-number option is in `min..=max`. `usize::MAX` stands for no upper bound.
///
/// # Errors
/// [`Error::OutOfRange`] otherwise.
#[inline]
pub fn count(name: &'static str, given: usize, min: usize, max: usize) -> Result<()> {
    if min <= given && given <= max {
        return Ok(());
    }
    let max = if max == usize::MAX { f64::MAX } else { max as f64 };
    Err(Error::OutOfRange { name, given: given as f64, min: min as f64, max })
}

/// There are exactly `expected` of `what`.
///
/// # Errors
/// [`Error::Mismatch`] otherwise.
#[inline]
pub fn length(what: &'static str, given: usize, expected: usize) -> Result<()> {
    if given == expected { Ok(()) } else { Err(Error::Mismatch { what, expected, given }) }
}

/// There are at most `limit` of `what`.
///
/// # Errors
/// [`Error::TooMany`] otherwise.
#[inline]
pub fn limit(what: &'static str, given: usize, limit: usize) -> Result<()> {
    if given <= limit { Ok(()) } else { Err(Error::TooMany { what, limit, given }) }
}

/// There are at least `needed` rows.
///
/// # Errors
/// [`Error::TooFewRows`] otherwise.
#[inline]
pub fn rows(given: usize, needed: usize) -> Result<()> {
    if given >= needed { Ok(()) } else { Err(Error::TooFewRows { needed, given }) }
}

/// Every weight is finite and not negative.
///
/// # Errors
/// [`Error::InvalidRow`] names the first other one.
pub fn weights<F: Float>(weights: &[F]) -> Result<()> {
    let bad = weights.iter().position(|&weight| !(F::ZERO <= weight && weight <= F::LARGEST_INPUT));
    bad.map_or(Ok(()), |row| Err(Error::InvalidRow { row, expected: "a finite weight of 0 or more" }))
}

/// The buffer, of `given` words, has at least `needed`.
///
/// # Errors
/// [`Error::BufferTooSmall`] otherwise.
#[inline]
pub fn buffer(buffer: &'static str, given: usize, needed: usize) -> Result<()> {
    let bytes = |words: usize| (words as u64).saturating_mul(8);
    if given >= needed {
        return Ok(());
    }
    Err(Error::BufferTooSmall { buffer, needed: bytes(needed), given: bytes(given) })
}

/// For a call that gives `width` values for each of `rows`: they have `columns`, the output of this `name` has room
/// for just those values, and `scratch` has the words `needed`.
///
/// # Errors
/// [`Error::Mismatch`] or [`Error::BufferTooSmall`] otherwise.
#[inline]
pub fn call<F: Float, T>(
    (rows, columns): (Rows<'_, F>, usize),
    (name, out, width): (&'static str, &[T], usize),
    (scratch, needed): (&[u64], usize),
) -> Result<()> {
    length("columns", rows.columns(), columns)?;
    length(name, out.len(), product(&[rows.len(), width]))?;
    buffer("scratch", scratch.len(), needed)
}

/// [`call`] for sparse rows, which also [checks](SparseRows::check) their values.
///
/// # Errors
///
/// Those of both.
pub fn sparse_call<F: Float, T>(
    (rows, columns): (SparseRows<'_, F>, usize),
    (name, out, width): (&'static str, &[T], usize),
    (scratch, needed): (&[u64], usize),
    exec: Exec<'_, impl Known>,
) -> Result<()> {
    length("columns", rows.columns(), columns)?;
    length(name, out.len(), product(&[rows.len(), width]))?;
    buffer("scratch", scratch.len(), needed)?;
    rows.check(exec)
}
