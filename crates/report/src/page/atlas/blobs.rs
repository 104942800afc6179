//! Bytes for the page's script, deflated and in Base64, which no user's text can break out of.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use serde_json::Value;

/// Base64 without padding.
fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits = |three: &[u8]| {
        let bits =
            three.iter().zip([16, 8, 0]).map(|(&byte, shift)| usize::from(byte) << shift).sum::<usize>();
        [18, 12, 6, 0]
            .into_iter()
            .take(three.len() + 1)
            .map(move |shift| char::from(DIGITS[bits >> shift & 63]))
    };
    bytes.chunks(3).flat_map(digits).collect()
}

/// One packed array.
pub struct Blob(pub String);

impl Blob {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::new(3));
        // Writing to a vector has no way to fail.
        Self(base64(&packer.write_all(bytes).and_then(|()| packer.finish()).unwrap_or_default()))
    }

    /// Whole numbers: the lowest byte of each, then the next byte of each, and so on, which packs best.
    pub fn of_integers(values: impl Iterator<Item = u32>) -> Self {
        let values = Vec::from_iter(values);
        let bytes =
            values.iter().max().map_or(0, |largest| (u32::BITS - largest.leading_zeros()).div_ceil(8));
        let plane = |byte: u32| values.iter().map(move |value| (value >> (8 * byte)) as u8);
        Self::of_bytes(&Vec::from_iter((0..bytes).flat_map(plane)))
    }

    /// Texts, parted by a character that is taken out of them.
    pub fn of_texts(texts: impl Iterator<Item = String>) -> Self {
        let mut bytes = Vec::new();
        for text in texts {
            bytes.extend(text.bytes().filter(|&byte| byte != 0).chain([0]));
        }
        bytes.pop();
        Self::of_bytes(&bytes)
    }
}

/// The page's blobs, which the script knows by their numbers.
#[derive(Default)]
pub struct Blobs(pub Vec<String>);

impl Blobs {
    pub fn add(&mut self, blob: Blob) -> Value {
        self.0.push(blob.0);
        (self.0.len() - 1).into()
    }

    /// The bytes that they take in the page.
    pub fn size(&self) -> usize {
        self.0.iter().map(String::len).sum()
    }
}
