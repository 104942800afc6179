//! Every way that a call can fail.

use core::fmt;

use crate::{
    decimal::{Rough, Shortest},
    model::ModelError,
};

/// The result of a Skerry call.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call failed. Rows and columns count from 0.
///
/// Not converging is not an error: results report it. Printing an error links none of core's float formatting.
///
/// ```
/// use skerry_core::Error;
///
/// let error = Error::TooFewRows { needed: 4, given: 3 };
/// assert_eq!(error.to_string(), "at least 4 rows are needed, but there are 3");
/// assert_eq!(format!("{error:?}"), "TooFewRows { needed: 4, given: 3 }");
/// ```
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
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
    /// `row` was `given` another number of values than the first row, which has those `expected`.
    RaggedRow { row: usize, expected: usize, given: usize },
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

impl Error {
    /// What a call that cannot take [`SparseRows`](crate::SparseRows) gives for them.
    pub const NEEDS_DENSE_ROWS: Self =
        Self::Unsupported("this needs dense rows: reduce sparse ones by PCA first");
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotFinite { row, column } => write!(f, "row {row}, column {column} is NaN or infinite"),
            Self::ValueTooLarge { row, column, limit } => write!(
                f,
                "row {row}, column {column} is beyond ±{}, where squares overflow: rescale the data",
                Rough(limit)
            ),
            Self::SpreadTooSmall { limit } => {
                write!(
                    f,
                    "the rows differ by less than {}, where squares underflow: rescale the data",
                    Rough(limit)
                )
            }
            Self::InvalidValue { row, column, expected } => {
                write!(f, "row {row}, column {column}: expected {expected}")
            }
            Self::InvalidRow { row, expected } => write!(f, "row {row}: expected {expected}"),
            Self::RaggedRow { row, expected, given } => {
                write!(f, "row {row} has length {given}, but row 0 has length {expected}")
            }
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
                let is_open =
                    (min.to_bits() == f64::MIN_POSITIVE.to_bits(), max.to_bits() == f64::MAX.to_bits());
                let [given, min, max] = [given, min, max].map(Shortest);
                write!(f, "{name} is {given}, but must be ")?;
                match is_open {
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
            Self::MatrixTooLarge { bytes } => {
                write!(f, "no room for a matrix of {bytes} bytes: single, or ward of rows, needs none")
            }
            Self::Cancelled => f.write_str("cancelled"),
            Self::Model(error) => error.fmt(f),
        }
    }
}

// As derived, but for floats and text, which core prints with large tables.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        macro_rules! variants {
            ($($variant:ident { $($field:ident $(as $shown:ident)?),* })*) => {
                match *self {
                    $(Self::$variant { $($field),* } => {
                        write_struct(f, stringify!($variant), &[$((stringify!($field), &$($shown)?($field))),*])
                    })*
                    Self::Unsupported(reason) => f.debug_tuple("Unsupported").field(&Quoted(reason)).finish(),
                    Self::Model(error) => f.debug_tuple("Model").field(&error).finish(),
                }
            };
        }
        variants! {
            NotFinite { row, column }
            ValueTooLarge { row, column, limit as Shortest }
            SpreadTooSmall { limit as Shortest }
            InvalidValue { row, column, expected as Quoted }
            InvalidRow { row, expected as Quoted }
            RaggedRow { row, expected, given }
            TooFewRows { needed, given }
            Mismatch { what as Quoted, expected, given }
            TooMany { what as Quoted, limit, given }
            OutOfRange { name as Quoted, given as Shortest, min as Shortest, max as Shortest }
            BufferTooSmall { buffer as Quoted, needed, given }
            OutOfMemory { bytes }
            MatrixTooLarge { bytes }
            Cancelled {}
        }
    }
}

fn write_struct(f: &mut fmt::Formatter<'_>, name: &str, fields: &[(&str, &dyn fmt::Debug)]) -> fmt::Result {
    fields.iter().fold(&mut f.debug_struct(name), |all, (name, value)| all.field(name, value)).finish()
}

struct Quoted(&'static str);

impl fmt::Debug for Quoted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0)
    }
}

impl core::error::Error for Error {}

#[cfg(all(test, feature = "std"))]
#[test]
fn errors_print_their_floats() {
    use std::format;

    let error = Error::OutOfRange { name: "eps", given: f64::NAN, min: 0.001, max: 1e300 };
    assert_eq!(format!("{error}"), "eps is NaN, but must be from 0.001 to 1e300");
    assert_eq!(format!("{error:?}"), r#"OutOfRange { name: "eps", given: NaN, min: 0.001, max: 1e300 }"#);
    let error = Error::SpreadTooSmall { limit: 1e-15f32.into() };
    assert!(format!("{error}").starts_with("the rows differ by less than 1e-15, where"));
}
