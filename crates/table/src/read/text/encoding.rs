//! From a file's bytes to text.

use std::io;

use bytes::Bytes;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::records::line_at;
use crate::failure::{Failure, Result};
use crate::memory::Buffer;

/// The text of a file without its byte-order mark, and in UTF-8 if that mark or `encoding` says what it was in.
pub fn decode(bytes: &[u8], encoding: Option<&'static Encoding>) -> Result<Bytes> {
    // One byte becomes three at most, and two of UTF-16, whose mark starts with a byte that UTF-8 never has.
    let growth = match bytes {
        _ if encoding.is_some() => 2 * bytes.len(),
        [0xfe | 0xff, ..] => bytes.len() / 2,
        _ => 0,
    };
    let mut text = Buffer::new::<u8>(bytes.len() + growth + 8)?;
    let mut builder = DecodeReaderBytesBuilder::new();
    let mut decoder =
        builder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(bytes);
    let copied = io::copy(&mut decoder, &mut text.values_mut::<u8>());
    text.truncate(copied.map_err(|error| Failure::io("decode the text", &error))? as usize);
    Ok(Bytes::from_owner(text))
}

/// What to say of a `text` that is not UTF-8.
pub fn complaint(text: &[u8]) -> Option<String> {
    let valid = Encoding::utf8_valid_up_to(text);
    let remedy = "name the file's encoding, as in --encoding windows-1252";
    (valid < text.len()).then(|| format!("line {} is not UTF-8: {remedy}", line_at(text, valid)))
}
