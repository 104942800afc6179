//! Every way that a call can fail.

use core::fmt;

use crate::model::ModelError;

/// The result of a Skerry call.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call failed. Rows and columns count from 0.
///
/// Not converging is not an error: results report it.
///
/// ```
/// use skerry_core::Error;
///
/// let error = Error::TooFewRows { needed: 4, given: 3 };
/// assert_eq!(error.to_string(), "at least 4 rows are needed, but there are 3");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's docs name its fields")]
pub enum Error {
    /// The value at `row` and `column` is NaN or infinite.
    NotFinite { row: usize, column: usize },
    /// The value at `row` and `column` is above `limit` in magnitude, so sums of squares could overflow.
    ValueTooLarge { row: usize, column: usize, limit: f64 },
    /// The rows differ, but all by less than `limit`, so squares would underflow.
    SpreadTooSmall { limit: f64 },
    /// The value at `row` and `column` is not what this call has `expected`.
    InvalidValue { row: usize, column: usize, expected: &'static str },
    /// `row`, or its weight, is not what this call has `expected`.
    InvalidRow { row: usize, expected: &'static str },
    /// The call has `needed` more rows than it was `given`.
    TooFewRows { needed: usize, given: usize },
    /// The number of `what` was `given` where another was `expected`.
    Mismatch { what: &'static str, expected: usize, given: usize },
    /// The number of `what` that was `given` is past `limit`.
    TooMany { what: &'static str, limit: usize, given: usize },
    /// The option `name` was `given` a value outside `min..=max`.
    OutOfRange { name: &'static str, given: f64, min: f64, max: f64 },
    /// The call cannot work with this input or these options, for the reason given.
    Unsupported(&'static str),
    /// The `buffer` has `given` bytes, fewer than `needed`.
    BufferTooSmall { buffer: &'static str, needed: u64, given: u64 },
    /// So many `bytes` could not be allocated.
    OutOfMemory { bytes: u64 },
    /// The `bytes` that a linkage needs for its matrix of distances could not be had.
    MatrixTooLarge { bytes: u64 },
    /// The observer asked to stop.
    Cancelled,
    /// A saved model could not be loaded.
    Model(ModelError),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotFinite { row, column } => write!(f, "row {row}, column {column} is NaN or infinite"),
            Self::ValueTooLarge { row, column, limit } => write!(
                f,
                "row {row}, column {column} is beyond ±{limit:.0e}, where squares overflow: rescale the data"
            ),
            Self::SpreadTooSmall { limit } => {
                write!(
                    f,
                    "the rows differ by less than {limit:.0e}, where squares underflow: rescale the data"
                )
            }
            Self::InvalidValue { row, column, expected } => {
                write!(f, "row {row}, column {column}: expected {expected}")
            }
            Self::InvalidRow { row, expected } => write!(f, "row {row}: expected {expected}"),
            Self::TooFewRows { needed: 1, .. } => f.write_str("there are no rows"),
            Self::TooFewRows { needed, given: 1 } => {
                write!(f, "at least {needed} rows are needed, but there is 1")
            }
            Self::TooFewRows { needed, given } => {
                write!(f, "at least {needed} rows are needed, but there are {given}")
            }
            Self::Mismatch { what, expected, given } => {
                write!(f, "expected {expected} {what}, but got {given}")
            }
            Self::TooMany { what, limit, given } => write!(f, "{given} {what} are past the limit of {limit}"),
            Self::OutOfRange { name, given, min, max } => {
                write!(f, "{name} is {given}, but must be ")?;
                match (min == f64::MIN_POSITIVE, max == f64::MAX) {
                    (true, true) => f.write_str("a number above 0"),
                    (true, false) => write!(f, "above 0 and at most {max}"),
                    (false, true) => write!(f, "a number from {min} up"),
                    (false, false) => write!(f, "from {min} to {max}"),
                }
            }
            Self::Unsupported(reason) => f.write_str(reason),
            Self::BufferTooSmall { buffer, needed, given } => {
                write!(
                    f,
                    "the {buffer} buffer needs {needed} bytes ({} words), but has {given}",
                    needed.div_ceil(8)
                )
            }
            Self::OutOfMemory { bytes } => {
                write!(f, "{bytes} bytes of memory are needed and could not be had")
            }
            Self::MatrixTooLarge { bytes } => write!(
                f,
                "this linkage needs {bytes} bytes for its matrix of distances, which could not be had: \
                 single linkage needs no matrix, nor do ward, centroid and median from rows"
            ),
            Self::Cancelled => f.write_str("cancelled"),
            Self::Model(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {}
