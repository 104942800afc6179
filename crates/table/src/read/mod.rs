//! From a file's bytes to its rows and columns. The content tells the format, not the name.

mod binary;
mod guard;
mod market;
pub mod npy;
mod npz;
mod parquet;
mod text;
mod totals;
mod workbook;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use memmap2::Mmap;

use self::guard::guarded;
use self::text::Hints;
use crate::failure::{Failure, Result};
use crate::notes::Notes;
use crate::number::MissingMarks;
use crate::options::Reading;
use crate::part::Part;
use crate::sparse::Sparse;
use crate::words::{count, grouped};

/// The bytes of a file, or of standard input for `-`.
pub fn load(path: &Path) -> Result<Bytes> {
    let open = || -> io::Result<Bytes> {
        if path == Path::new("-") {
            return drain(io::stdin());
        }
        let file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return drain(file);
        }
        #[expect(unsafe_code, reason = "copying a large matrix takes longer than many jobs on it")]
        // SAFETY: the map is only read, as plain numbers, and this program never writes to its input. That
        // no other program changes the file meanwhile is assumed, as by every tool that maps one.
        let map = unsafe { Mmap::map(&file) }?;
        Ok(Bytes::from_owner(map))
    };
    open().map_err(|error| Failure::io(format_args!("read {}", path.display()), &error))
}

fn drain(mut source: impl Read) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

fn unpack(bytes: Bytes) -> Result<Bytes> {
    match bytes.starts_with(b"\x1f\x8b") {
        true => drain(MultiGzDecoder::new(&bytes[..]))
            .map_err(|error| Failure::io("unpack the gzip file", &error)),
        false => Ok(bytes),
    }
}

fn any(bytes: &Bytes, reading: &Reading, hints: Hints<'_>, notes: &mut Notes) -> Result<Part> {
    let is_zip = bytes.starts_with(b"PK\x03\x04");
    if reading.sheet.is_some() && !is_zip {
        return Err(Failure::Usage("--sheet goes with an .xlsx workbook, which the input is not".into()));
    }
    let part = match () {
        () if bytes.starts_with(npy::MAGIC) => npy::read(bytes)?,
        () if is_zip => guarded("the workbook", || workbook::read(bytes, reading, hints, notes))?,
        () if !binary::is_binary(bytes, reading.encoding) => text::read(bytes, reading, hints, notes)?,
        () if bytes.starts_with(b"PAR1") => {
            guarded("the Parquet file", || parquet::read(bytes, reading, hints.marks, notes))?
        }
        () => return Err(binary::refusal(bytes)),
    };
    if part.numbers.rows == 0 {
        return Err(Failure::Data("the table has a header but no rows".into()));
    }
    Ok(part)
}

/// The table in `bytes`, with its totals set aside; or a sparse matrix, and its bare rows.
pub fn table(
    bytes: Bytes,
    reading: &Reading,
    marks: &MissingMarks,
    notes: &mut Notes,
) -> Result<(Part, Option<Sparse>)> {
    let bytes = unpack(bytes)?;
    let sparse = match npz::open(&bytes) {
        Some(archive) => Some(archive.read(reading.transpose)),
        None => market::is_market(&bytes).then(|| market::read(&bytes, reading.transpose)),
    };
    if let Some(sparse) = sparse.transpose()? {
        return Ok((npy::blank(sparse.rows()), Some(sparse)));
    } else if reading.transpose || reading.column_names.is_some() {
        return Err(Failure::Usage(
            "--transpose and --column-names go with a sparse matrix, which the input is not".into(),
        ));
    }
    let mut part = any(&bytes, reading, Hints::new(marks), notes)?;
    if !reading.keep_sums && !part.tallies.is_empty() {
        let totals = totals::find(&part, notes);
        if !totals.is_empty() {
            part.set_aside(totals, marks)?;
        }
    }
    Ok((part, None))
}

/// The names of so many `columns`, from a file with a line for each. A name is the line's first two cells.
pub fn names(path: &Path, columns: usize) -> Result<Vec<String>> {
    let bytes = unpack(load(path)?)?;
    let name = |line: &str| Vec::from_iter(line.split('\t').take(2).map(str::trim)).join(" ");
    let names: Vec<String> = encoding_rs::UTF_8.decode(&bytes).0.trim_end().lines().map(name).collect();
    let refusal = format!(
        "it has {}, but the input has {}; --transpose exchanges its rows and columns",
        count(names.len(), "line"),
        count(columns, "column")
    );
    if names.len() == columns { Ok(names) } else { Err(Failure::Data(refusal).within(path)) }
}

/// The table at `path`, which must have so many `rows`. That count says whether its first line is a header.
pub fn beside(path: &Path, rows: usize, reading: &Reading, marks: &MissingMarks) -> Result<Part> {
    let bytes = load(path)?;
    // Its own cells tell its decimal mark, since Skerry's results have points whatever the input had.
    let reading = Reading {
        encoding: reading.encoding.filter(|_| str::from_utf8(&bytes).is_err()),
        ..Reading::default()
    };
    let attempt = || {
        let bytes = unpack(bytes)?;
        let read = |has_header| {
            any(&bytes, &reading, Hints { has_header, ..Hints::new(marks) }, &mut Notes::default())
        };
        let mut part = read(None);
        if let Ok(guess) = &part
            && guess.numbers.rows + usize::from(!guess.names.is_empty())
                == rows + usize::from(guess.names.is_empty())
        {
            part = read(Some(guess.names.is_empty()));
        }
        let is_list = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
        if is_list && !part.as_ref().is_ok_and(|part| part.numbers.rows == rows) {
            part = text::read_lines(&bytes, rows, &reading, marks);
        }
        part.and_then(|part| match part.numbers.rows {
            found if found == rows => Ok(part),
            found => Err(Failure::Data(format!(
                "it has {}, but the input has {}",
                count(found, "row"),
                grouped(rows)
            ))),
        })
    };
    attempt().map_err(|failure| failure.within(path))
}
