//! A model is its saved bytes: as they are in a binary format, and as hexadecimal digits in text.

use alloc::{string::String, vec::Vec};
use core::fmt;

use serde::{Deserializer, Serializer, de, ser};

/// Writes what a model's `to_bytes` gave.
pub fn serialize<S: Serializer>(bytes: crate::Result<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    let bytes = bytes.map_err(ser::Error::custom)?;
    if !serializer.is_human_readable() {
        return serializer.serialize_bytes(&bytes);
    }
    let halves = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    serializer.serialize_str(&String::from_iter(halves.filter_map(|half| char::from_digit(half.into(), 16))))
}

/// Reads bytes, which a model's `load` then checks.
pub fn deserialize<'de, M, D: Deserializer<'de>>(
    load: fn(&[u8]) -> crate::Result<M>,
    deserializer: D,
) -> Result<M, D::Error> {
    match deserializer.is_human_readable() {
        true => deserializer.deserialize_string(Loader(load)),
        false => deserializer.deserialize_byte_buf(Loader(load)),
    }
}

struct Loader<M>(fn(&[u8]) -> crate::Result<M>);

impl<M> de::Visitor<'_> for Loader<M> {
    type Value = M;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bytes of a saved Skerry model")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<M, E> {
        self.0(bytes).map_err(E::custom)
    }

    fn visit_str<E: de::Error>(self, digits: &str) -> Result<M, E> {
        let half = |digit: &u8| char::from(*digit).to_digit(16);
        let byte = |pair: &[u8]| Some((half(&pair[0])? << 4 | half(pair.get(1)?)?) as u8);
        let bytes: Option<Vec<u8>> = digits.as_bytes().chunks(2).map(byte).collect();
        self.visit_bytes(&bytes.ok_or_else(|| E::custom("a saved model is pairs of hexadecimal digits"))?)
    }
}
