//! The bytes around a model's payload, as docs/model-format.md describes them.

use xxhash_rust::xxh32::xxh32;

use super::{ModelError, ModelKind};
use crate::{Error, Result};

#[cfg(target_endian = "big")]
compile_error!(
    "saved models are little-endian and borrowed in place, so big-endian targets are not supported"
);

/// The version of the format that this release writes.
pub const VERSION: u32 = 1;

/// The most numbers that a [`Header`](super::Header) can save.
pub const FIELDS: usize = 17;

/// The numbers that a [`Header`](super::Header) saves.
pub type Fields = [u32; FIELDS];

const MAGIC: u32 = u32::from_le_bytes(*b"SKRY");
/// Magic, checksum, version, kind, the float's bits, and the payload's length in two halves.
const FIXED: usize = 7;
const PREFIX_BYTES: usize = 4 * (FIXED + FIELDS);
/// The checksum covers everything after the magic and itself.
const UNCHECKED_BYTES: usize = 8;

pub(super) const fn saved_len(payload_words: usize) -> usize {
    payload_words.saturating_mul(8).saturating_add(PREFIX_BYTES)
}

pub(super) fn write<'b>(
    kind: ModelKind,
    float_bytes: usize,
    fields: &[u32],
    payload: &[u64],
    bytes: &'b mut [u8],
) -> Result<&'b [u8]> {
    let (needed, given) = (saved_len(payload.len()), bytes.len() as u64);
    let too_small = Error::BufferTooSmall { buffer: "model", needed: needed as u64, given };
    let bytes = bytes.get_mut(..needed).ok_or(too_small)?;

    let words = payload.len() as u64;
    let fixed = [MAGIC, 0, VERSION, kind as u32, 8 * float_bytes as u32, words as u32, (words >> 32) as u32];
    let mut prefix = [0; FIXED + FIELDS];
    prefix[..FIXED].copy_from_slice(&fixed);
    prefix[FIXED..][..fields.len()].copy_from_slice(fields);
    bytes[..PREFIX_BYTES].copy_from_slice(bytemuck::cast_slice(&prefix));
    bytes[PREFIX_BYTES..].copy_from_slice(bytemuck::cast_slice(payload));

    let checksum = xxh32(&bytes[UNCHECKED_BYTES..], 0);
    bytes[4..UNCHECKED_BYTES].copy_from_slice(&checksum.to_le_bytes());
    Ok(bytes)
}

pub(super) fn read(
    kind: ModelKind,
    float_bytes: usize,
    bytes: &[u8],
) -> Result<(Fields, &[u64]), ModelError> {
    let truncated = |needed| ModelError::Truncated { needed, given: bytes.len() as u64 };
    if !bytes.starts_with(&MAGIC.to_le_bytes()) {
        return Err(ModelError::NotAModel);
    }
    let prefix = bytes.get(..PREFIX_BYTES).ok_or(truncated(PREFIX_BYTES as u64))?;
    let prefix: &[u32; FIXED + FIELDS] =
        bytemuck::try_from_bytes(prefix).map_err(|_| ModelError::Misaligned)?;
    let [_, checksum, version, found_kind, float_bits, words_low, words_high, fields @ ..] = *prefix;
    // A later version may checksum differently, so the version is read first.
    if version > VERSION {
        return Err(ModelError::Newer { version });
    }

    let words = u64::from(words_high) << 32 | u64::from(words_low);
    let needed = words.saturating_mul(8).saturating_add(PREFIX_BYTES as u64);
    let bytes = usize::try_from(needed).ok().and_then(|len| bytes.get(..len)).ok_or(truncated(needed))?;
    if xxh32(&bytes[UNCHECKED_BYTES..], 0) != checksum {
        Err(ModelError::Corrupted)
    } else if version != VERSION {
        Err(ModelError::Invalid)
    } else if found_kind != kind as u32 {
        Err(ModelError::WrongKind { expected: kind, found: found_kind })
    } else if float_bits != 8 * float_bytes as u32 {
        Err(ModelError::WrongFloat { bits: float_bits })
    } else {
        Ok((fields, bytemuck::try_cast_slice(&bytes[PREFIX_BYTES..]).map_err(|_| ModelError::Misaligned)?))
    }
}
