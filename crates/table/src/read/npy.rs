//! NumPy's `.npy` matrices.

use bytemuck::Pod;
use bytes::Bytes;
use half::f16;

use crate::cell::Cell;
use crate::failure::{Failure, Result};
use crate::matrix::Matrix;
use crate::part::{Cursor, Part, Source, Spelling};
use crate::words::quoted;

/// How every `.npy` file starts.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The three facts in a header, which is a Python literal such as
/// `{'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }`.
struct Header<'a> {
    descr: &'a str,
    fortran_order: bool,
    shape: Vec<usize>,
}

impl<'a> Header<'a> {
    /// The header of a file, and the data after it.
    fn split(file: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (length, rest) = match file.strip_prefix(MAGIC)? {
            [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
            [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
            _ => return None,
        };
        let (literal, data) = rest.split_at_checked(length as usize)?;
        let literal = str::from_utf8(literal).ok()?;
        let after = |key| Some(literal.split_once(key)?.1.split_once(':')?.1.trim_start());
        let descr = match after("descr")? {
            fields if fields.starts_with('[') => "records",
            quoted => quoted.split(['\'', '"']).nth(1)?,
        };
        let sizes = after("shape")?.strip_prefix('(')?.split_once(')')?.0.split(',').map(str::trim);
        let shape =
            sizes.filter(|size| !size.is_empty()).map(|size| size.parse().ok()).collect::<Option<_>>()?;
        Some((Self { descr, fortran_order: after("fortran_order")?.starts_with("True"), shape }, data))
    }
}

/// The type of the array in a file, as NumPy spells it, and its data.
pub fn split(file: &[u8]) -> Result<(&str, &[u8])> {
    let (header, data) =
        Header::split(file).ok_or_else(|| Failure::Data("the .npy file has a bad header".into()))?;
    Ok((header.descr, data))
}

/// So many `rows` without a column, for attached files to stand beside.
pub fn blank(rows: usize) -> Part {
    let array = Array { data: Bytes::new(), rows, columns: 0, by_rows: true, swapped: false };
    array.part(Matrix::without_columns(rows, false), |value: f64| value.into())
}

/// The matrix in `bytes`. Floats in C order are used where they lie; all else is converted.
pub fn read(bytes: &Bytes) -> Result<Part> {
    let bad = |cause: String| Failure::Data(format!("the .npy file {cause}"));
    let (header, data) = Header::split(bytes).ok_or_else(|| bad("has a bad header".into()))?;
    let (rows, columns) = match header.shape[..] {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        ref shape => {
            return Err(bad(format!("has {} dimensions; reshape it to rows by columns", shape.len())));
        }
    };
    let unsupported =
        || bad(format!("holds {}; save it as floats, integers or booleans", quoted(header.descr)));
    let &[order, kind @ (b'f' | b'i' | b'u' | b'b'), size @ b'1'..=b'8'] = header.descr.as_bytes() else {
        return Err(unsupported());
    };
    let size = usize::from(size - b'0');
    let needed = rows.checked_mul(columns).and_then(|values| values.checked_mul(size));
    if needed.is_none_or(|needed| needed > data.len()) {
        return Err(bad(format!("is cut short: {} bytes cannot hold {rows} x {columns} values", data.len())));
    }
    if rows == 0 || columns == 0 {
        return Err(bad(format!("is empty: {rows} x {columns}")));
    }

    let by_rows = !header.fortran_order || rows == 1 || columns == 1;
    let swapped = order == if cfg!(target_endian = "little") { b'>' } else { b'<' };
    let in_place = by_rows && !swapped && data.as_ptr().cast::<f64>().is_aligned();
    let data = bytes.slice(bytes.len() - data.len()..);
    let array = Array { data: data.clone(), rows, columns, by_rows, swapped };
    macro_rules! whole {
        ($type:ty) => {
            array.convert(|value: $type| value as f64, |value| i128::from(value).into())
        };
    }
    match (kind, size) {
        (b'f', 4) if in_place => {
            Ok(array.part(Matrix::within::<f32>(data, rows, columns), |value: f32| value.into()))
        }
        (b'f', 8) if in_place => {
            Ok(array.part(Matrix::within::<f64>(data, rows, columns), |value: f64| value.into()))
        }
        (b'f', 2) => {
            array.convert(|bits| f16::from_bits(bits).to_f32(), |bits| f16::from_bits(bits).to_f32().into())
        }
        (b'f', 4) => array.convert(|value: f32| value, Cell::from),
        (b'f', 8) => array.convert(|value: f64| value, Cell::from),
        (b'b', 1) => array.convert(|value: u8| f64::from(value), |value| Cell::Flag(value != 0)),
        (b'i', 1) => whole!(i8),
        (b'i', 2) => whole!(i16),
        (b'i', 4) => whole!(i32),
        (b'i', 8) => whole!(i64),
        (b'u', 1) => whole!(u8),
        (b'u', 2) => whole!(u16),
        (b'u', 4) => whole!(u32),
        (b'u', 8) => whole!(u64),
        _ => Err(unsupported()),
    }
}

struct Array {
    data: Bytes,
    rows: usize,
    columns: usize,
    by_rows: bool,
    swapped: bool,
}

impl Array {
    #[inline]
    fn get<T: Pod>(&self, row: usize, column: usize) -> T {
        let index = if self.by_rows { row * self.columns + column } else { column * self.rows + row };
        let mut value: T =
            bytemuck::pod_read_unaligned(&self.data[index * size_of::<T>()..][..size_of::<T>()]);
        if self.swapped {
            bytemuck::bytes_of_mut(&mut value).reverse();
        }
        value
    }

    fn convert<T: Pod, F: Pod + Send>(
        self,
        widen: impl Fn(T) -> F + Sync,
        cell: fn(T) -> Cell<'static>,
    ) -> Result<Part> {
        let numbers = Matrix::from_fn(self.rows, self.columns, |row, column| widen(self.get(row, column)))?;
        Ok(self.part(numbers, cell))
    }

    fn part<T: Pod>(self, numbers: Matrix, cell: fn(T) -> Cell<'static>) -> Part {
        let source = Box::new(Cells(Box::new(move |row, column| cell(self.get(row, column)))));
        Part {
            numbers,
            source,
            names: Vec::new(),
            tallies: Vec::new(),
            spelling: Spelling::default(),
            totals: Vec::new(),
        }
    }
}

struct Cells(Box<dyn Fn(usize, usize) -> Cell<'static> + Send + Sync>);

impl Source for Cells {
    fn cursor(&self) -> Box<dyn Cursor + '_> {
        Box::new(self)
    }
}

impl Cursor for &Cells {
    fn cell(&mut self, row: usize, column: usize) -> Cell<'_> {
        self.0(row, column)
    }
}
