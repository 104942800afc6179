//! Matrix Market's coordinate format (Boisvert, Pozo and Remington, 1996): a line for each value.

use rayon::prelude::*;

use crate::failure::{Failure, Result};
use crate::sparse::Sparse;
use crate::words::{count, grouped, quoted};

/// How every such file starts, in any letter case.
const BANNER: &[u8] = b"%%MatrixMarket";
/// The bytes that one task reads.
const TASK_BYTES: usize = 1 << 20;

pub fn is_market(bytes: &[u8]) -> bool {
    bytes.get(..BANNER.len()).is_some_and(|start| start.eq_ignore_ascii_case(BANNER))
}

/// The lines of `text` that are neither empty nor comments.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
        .filter(|line| line.trim_ascii().first().is_some_and(|&first| first != b'%'))
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty())
}

fn whole(field: Option<&[u8]>) -> Option<usize> {
    str::from_utf8(field?).ok()?.parse().ok()
}

/// The matrix in `bytes`, or its transpose.
pub fn read(bytes: &[u8], transpose: bool) -> Result<Sparse> {
    let end_of = |line: &[u8]| line.as_ptr().addr() - bytes.as_ptr().addr() + line.len();
    let refuse = |line: &[u8], expected: &str| {
        let (number, text) = (
            memchr::memchr_iter(b'\n', &bytes[..end_of(line)]).count() + 1,
            String::from_utf8_lossy(line.trim_ascii()),
        );
        Failure::Data(format!(
            "line {number} of the Matrix Market file is {}: expected {expected}",
            quoted(&text)
        ))
    };
    let banner = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let lowered = banner.to_ascii_lowercase();
    let (is_pattern, mirror) = match Vec::from_iter(fields(&lowered).take(6))[..] {
        [
            _,
            b"matrix",
            b"coordinate",
            field @ (b"real" | b"double" | b"integer" | b"unsigned-integer" | b"pattern"),
            symmetry @ (b"general" | b"symmetric" | b"skew-symmetric"),
        ] => (
            field == b"pattern",
            (symmetry != b"general").then_some(if symmetry == b"symmetric" { 1.0 } else { -1.0 }),
        ),
        _ => return Err(refuse(banner, "a coordinate matrix of real, integer or pattern values")),
    };
    let sizes = lines(bytes).next().unwrap_or(banner);
    let [Some(rows), Some(columns), Some(stored)] =
        Vec::from_iter(fields(sizes).take(4).map(|field| whole(Some(field))))[..]
    else {
        return Err(refuse(sizes, "the numbers of rows, columns and values"));
    };
    if mirror.is_some() && rows != columns {
        return Err(refuse(sizes, "as many rows as columns, since the matrix is symmetric"));
    }
    let shape = if transpose { [columns, rows] } else { [rows, columns] };
    Sparse::check_shape(shape)?;

    let entry = |line: &[u8]| {
        let mut fields = fields(line);
        let [row, column] =
            [rows, columns].map(|size| whole(fields.next()).filter(|at| (1..=size).contains(at)));
        let value = if is_pattern { 1.0 } else { fast_float2::parse(fields.next()?).ok()? };
        fields.next().is_none().then_some((row? as u32 - 1, column? as u32 - 1, value))
    };
    let expected = format!(
        "a row up to {rows}, a column up to {columns}{}",
        if is_pattern { "" } else { " and a number" }
    );
    let body = &bytes[end_of(sizes)..];
    let line_end = |at: usize| {
        body.get(at..).and_then(|rest| memchr::memchr(b'\n', rest)).map_or(body.len(), |end| at + end)
    };
    let pieces: Vec<Result<Vec<(u32, u32, f64)>>> = (0..body.len().div_ceil(TASK_BYTES))
        .into_par_iter()
        .map(|task| &body[line_end(task * TASK_BYTES)..line_end((task + 1) * TASK_BYTES)])
        .map(|piece| lines(piece).map(|line| entry(line).ok_or_else(|| refuse(line, &expected))).collect())
        .collect();
    let pieces = pieces.into_iter().collect::<Result<Vec<_>>>()?;
    let found = pieces.iter().map(Vec::len).sum();
    if found != stored {
        return Err(Failure::Data(format!(
            "the Matrix Market file announces {}, but has {}",
            count(stored, "value"),
            grouped(found)
        )));
    }
    let entries = pieces.iter().flatten().flat_map(|&(row, column, value)| {
        let (row, column) =
            if transpose { (column as usize, row as usize) } else { (row as usize, column as usize) };
        [(row, column, value)]
            .into_iter()
            .chain(mirror.filter(|_| row != column).map(|sign| (column, row, sign * value)))
    });
    Sparse::of_entries(shape, entries, false)
}
