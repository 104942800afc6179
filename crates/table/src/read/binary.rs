//! Telling text from other files, and naming those that are no table.

use encoding_rs::Encoding;

use crate::failure::Failure;

/// How much of a file's start is looked at.
const OPENING: usize = 4096;

/// How files of data start that `infer` does not know.
const KINDS: [(&[u8], &str); 14] = [
    (b"{\"", "JSON"),
    (b"[{", "JSON"),
    (b"\x89HDF", "an HDF5 file"),
    (b"ARROW1", "an Arrow or Feather file"),
    (b"FEA1", "an Arrow or Feather file"),
    (b"PARE", "an encrypted Parquet file"),
    (b"MATLAB", "a MATLAB file"),
    (b"$FL2", "an SPSS file"),
    (b"<stata_dta>", "a Stata file"),
    (b"X\n\0\0", "an R data file"),
    (b"RDX", "an R data file"),
    (b"\x80", "a Python pickle"),
    (b"\xd0\xcf\x11\xe0", "an old Office file such as .xls, or a workbook with a password"),
    (b"SKRY", "a saved Skerry model"),
];

fn opening(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(OPENING)]
}

/// Whether `bytes` are not delimited text: they start with more control characters than a stray one or two, or as
/// PDF and JSON do.
pub fn is_binary(bytes: &[u8], encoding: Option<&'static Encoding>) -> bool {
    let encoding = Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or(encoding);
    let controls = opening(bytes).iter().filter(|byte| matches!(byte, 0..=8 | 14..=25)).count();
    let is_binary = controls >= 4 && 50 * controls > opening(bytes).len()
        || [&b"%PDF-"[..], b"{\"", b"[{"].iter().any(|start| bytes.starts_with(start));
    is_binary && encoding.is_none_or(Encoding::is_ascii_compatible)
}

/// Says what a file is that Skerry does not read.
pub fn refusal(bytes: &[u8]) -> Failure {
    let zeros =
        |first: usize| opening(bytes).iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    let known = KINDS.iter().find(|(start, _)| bytes.starts_with(start)).map(|(_, kind)| kind.to_string());
    let inferred = || infer::get(bytes).map(|kind| format!("a .{} file", kind.extension()));
    // In UTF-16, every other byte of a digit or a separator is zero.
    let order = [("le", 1), ("be", 0)].into_iter().find(|&(_, high)| zeros(high) > 16 * zeros(1 - high));
    Failure::Data(match (known.or_else(inferred), order) {
        (None, Some((order, _))) => {
            format!("the input seems to be UTF-16 text: add --encoding utf-16{order}")
        }
        (kind, _) => format!(
            "the input is {}, which Skerry does not read: unpack it, or save it as CSV, .csv.gz, .xlsx, Parquet, .npy, .npz or Matrix Market",
            kind.as_deref().unwrap_or("a binary file")
        ),
    })
}
