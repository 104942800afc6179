//! Why bytes are not the model that was asked for.

use core::fmt;

use super::{ModelKind, VERSION};

/// Why a saved model could not be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's docs name its fields")]
pub enum ModelError {
    /// The bytes do not start as a saved model does.
    NotAModel,
    /// The bytes do not start at a multiple of 8, so they cannot be borrowed.
    Misaligned,
    /// Only `given` of the `needed` bytes are there.
    Truncated { needed: u64, given: u64 },
    /// The checksum does not match.
    Corrupted,
    /// A later release wrote this format `version`.
    Newer { version: u32 },
    /// The kind numbered `found` is not the `expected` one.
    WrongKind { expected: ModelKind, found: u32 },
    /// The kind numbered `found` is none of those that this program can load.
    UnknownKind { found: u32 },
    /// The model holds the other float, of so many `bits`.
    WrongFloat { bits: u32 },
    /// The checksum matches, but a length, an index or a value is impossible.
    Invalid,
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotAModel => f.write_str("this is not a saved Skerry model"),
            Self::Misaligned => {
                f.write_str("the model is not aligned to 8: use `include_model!` or `Owned::copy_of`")
            }
            Self::Truncated { needed, given } => {
                write!(f, "the model is cut short: {given} of {needed} bytes")
            }
            Self::Corrupted => f.write_str("the model is corrupted: its checksum does not match"),
            Self::Newer { version } => {
                write!(f, "the model has format version {version}; this release reads up to {VERSION}")
            }
            Self::WrongKind { found, .. } | Self::UnknownKind { found }
                if found == ModelKind::Pipeline.number() =>
            {
                f.write_str("this is a pipeline: open it as a `Pipeline` or as `Saved`")
            }
            Self::WrongKind { expected, found } => {
                write!(f, "the model is of kind {found}, not {expected:?} (kind {})", expected.number())
            }
            Self::UnknownKind { found } => {
                write!(f, "the model is of kind {found}, which this program does not know")
            }
            Self::WrongFloat { bits } => write!(f, "the model was saved in f{bits}: load it as that"),
            Self::Invalid => f.write_str("the model holds an impossible length, index or value"),
        }
    }
}

impl core::error::Error for ModelError {}
