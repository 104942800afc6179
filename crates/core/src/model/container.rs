//! The bytes around a model's payload, as docs/model-format.md describes them.

use twox_hash::XxHash3_64;

use super::{ModelError, ModelKind};
use crate::{Error, Float, Result, scratch::max};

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
/// The bytes before the payload.
pub const PREFIX_BYTES: usize = 4 * (FIXED + FIELDS);
/// Shorter files are padded, so that a chip need not link the checksum's own code for short inputs.
const LEAST_BYTES: usize = 256;
/// The checksum covers everything after the magic and itself.
const UNCHECKED_BYTES: usize = 8;

/// The bytes of a saved model that has so many words of payload.
pub const fn saved_len(payload_words: usize) -> usize {
    max(payload_words.saturating_mul(8).saturating_add(PREFIX_BYTES), LEAST_BYTES)
}

/// Saves a model of `F` to the front of `bytes`, and returns that part. `fill` writes the payload.
///
/// # Errors
/// If `bytes` is too short, or `fill` fails.
pub fn write<'b, F: Float>(
    header: (ModelKind, &[u32]),
    payload_words: usize,
    bytes: &'b mut [u8],
    fill: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<&'b [u8]> {
    let (needed, given) = (saved_len(payload_words), bytes.len() as u64);
    let too_small = Error::BufferTooSmall { buffer: "model", needed: needed as u64, given };
    let bytes = bytes.get_mut(..needed).ok_or(too_small)?;
    let (front, rest) = bytes.split_at_mut(PREFIX_BYTES);
    let (payload, padding) = rest.split_at_mut(8 * payload_words);
    front.copy_from_slice(bytemuck::cast_slice(&prefix::<F>(header, payload_words)));
    fill(payload)?;
    padding.fill(0);
    seal(bytes);
    Ok(bytes)
}

/// As [`write`], to new bytes, which are not zeroed first.
#[cfg(feature = "alloc")]
pub(super) fn to_bytes<F: Float>(
    header: (ModelKind, &[u32]),
    payload: &[u64],
) -> Result<alloc::vec::Vec<u8>> {
    let prefix = prefix::<F>(header, payload.len());
    let parts = [bytemuck::cast_slice(&prefix), bytemuck::cast_slice(payload)];
    let mut bytes = crate::storage::joined(&parts, saved_len(payload.len()))?;
    seal(&mut bytes);
    Ok(bytes)
}

fn prefix<F>((kind, fields): (ModelKind, &[u32]), payload_words: usize) -> [u32; FIXED + FIELDS] {
    let words = payload_words as u64;
    let fixed = [MAGIC, 0, VERSION, kind.number(), float_bits::<F>(), words as u32, (words >> 32) as u32];
    let mut prefix = [0; FIXED + FIELDS];
    prefix[..FIXED].copy_from_slice(&fixed);
    prefix[FIXED..][..fields.len()].copy_from_slice(fields);
    prefix
}

fn seal(bytes: &mut [u8]) {
    let checksum = checksum_of(bytes);
    bytes[4..UNCHECKED_BYTES].copy_from_slice(&checksum.to_le_bytes());
}

fn checksum_of(bytes: &[u8]) -> u32 {
    assert!(bytes.len() >= LEAST_BYTES);
    XxHash3_64::oneshot(&bytes[UNCHECKED_BYTES..]) as u32
}

/// A saved model whose container is sound. Its fields and payload are for its own type to check.
///
/// ```
/// use skerry_core::model::{Container, ModelKind, write};
///
/// let mut words = [0u64; 32];
/// let bytes = write::<f32>((ModelKind::Pca, &[7]), 0, skerry_core::bytemuck::cast_slice_mut(&mut words), |_| Ok(()))?;
/// let saved = Container::open(bytes)?;
/// assert!(saved.is(ModelKind::Pca) && saved.holds::<f32>());
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Container<'a> {
    kind: u32,
    float_bits: u32,
    fields: &'a Fields,
    payload: &'a [u64],
}

impl<'a> Container<'a> {
    /// Checks the magic, the version, the length and the checksum. Bytes after the model are ignored.
    ///
    /// # Errors
    /// If the bytes are misaligned, cut short or damaged, or come from a later release.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Self::read(bytes).map_err(Error::Model)
    }

    /// Whether the model is of this kind.
    pub fn is(&self, kind: ModelKind) -> bool {
        self.kind == kind.number()
    }

    /// The [number](ModelKind::number) of the model's kind.
    pub fn kind_number(&self) -> u32 {
        self.kind
    }

    /// Whether the model's values are of this float.
    pub fn holds<F: Float>(&self) -> bool {
        self.float_bits == float_bits::<F>()
    }

    /// The fields and the payload, if the model is of this `kind` and float.
    ///
    /// # Errors
    /// If it is of another kind or float.
    pub fn contents<F: Float>(&self, kind: ModelKind) -> Result<(&'a Fields, &'a [u64])> {
        if !self.is(kind) {
            Err(Error::Model(ModelError::WrongKind { expected: kind, found: self.kind }))
        } else if !self.holds::<F>() {
            Err(Error::Model(ModelError::WrongFloat { bits: self.float_bits }))
        } else {
            Ok((self.fields, self.payload))
        }
    }

    fn read(bytes: &'a [u8]) -> Result<Self, ModelError> {
        let truncated = |needed| ModelError::Truncated { needed, given: bytes.len() as u64 };
        if bytes.first_chunk() != Some(&MAGIC.to_le_bytes()) {
            return Err(ModelError::NotAModel);
        }
        let prefix = bytes.get(..PREFIX_BYTES).ok_or(truncated(PREFIX_BYTES as u64))?;
        let prefix: &[u32; FIXED + FIELDS] =
            bytemuck::try_from_bytes(prefix).map_err(|_| ModelError::Misaligned)?;
        let &[_, checksum, version, kind, float_bits, words_low, words_high, ref fields @ ..] = prefix;
        // A later version may checksum differently, so the version is read first.
        if version > VERSION {
            return Err(ModelError::Newer { version });
        }

        let words = u64::from(words_high) << 32 | u64::from(words_low);
        let needed = words.saturating_mul(8).saturating_add(PREFIX_BYTES as u64).max(LEAST_BYTES as u64);
        let bytes = usize::try_from(needed).ok().and_then(|len| bytes.get(..len)).ok_or(truncated(needed))?;
        if checksum_of(bytes) != checksum {
            return Err(ModelError::Corrupted);
        } else if version != VERSION {
            return Err(ModelError::Invalid);
        }
        let payload = &bytes[PREFIX_BYTES..][..8 * words as usize];
        let payload = bytemuck::try_cast_slice(payload).map_err(|_| ModelError::Misaligned)?;
        Ok(Self { kind, float_bits, fields, payload })
    }
}

const fn float_bits<F>() -> u32 {
    8 * size_of::<F>() as u32
}
