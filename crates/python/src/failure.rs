//! Skerry's errors as Python's exceptions.

use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use skerry::Error;

pub type Result<T> = std::result::Result<T, Failure>;

/// An exception that `?` also makes of Skerry's errors.
#[derive(Debug)]
pub struct Failure(PyErr);

impl Failure {
    pub fn value(message: impl ToString) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfMemory { .. } | Error::MatrixTooLarge { .. } => {
                Self(PyMemoryError::new_err(error.to_string()))
            }
            _ => Self::value(error),
        }
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

/// The error for `len` values that there is no room for.
pub fn out_of_memory<T>(len: usize) -> Error {
    Error::OutOfMemory { bytes: (len as u64).saturating_mul(size_of::<T>() as u64) }
}

/// Room for `len` values. `Vec::with_capacity` would abort the interpreter if there were none.
pub fn reserved<T>(len: usize) -> skerry::Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| out_of_memory::<T>(len))?;
    Ok(values)
}
