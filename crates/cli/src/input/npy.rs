//! NumPy's `.npy` matrices.

use bytemuck::Pod;

use super::matrix::{Bytes, Matrix};
use crate::failure::{Failure, Result};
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

/// The matrix in `bytes`. Floats in C order are used where they lie; all else is converted.
pub fn read(bytes: Bytes) -> Result<Matrix> {
    let bad = |cause: String| Failure::Data(format!("the .npy file {cause}"));
    let all = (*bytes).as_ref();
    let (header, data) = Header::split(all).ok_or_else(|| bad("has a bad header".into()))?;
    let (rows, columns) = match header.shape[..] {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        ref shape => {
            return Err(bad(format!("has {} dimensions; reshape it to rows by columns", shape.len())));
        }
    };
    let unsupported =
        || bad(format!("holds {}; save it as float32, float64 or integers", quoted(header.descr)));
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
    let (start, array) = (all.len() - data.len(), Array { data, rows, columns, by_rows, swapped });
    match (kind, size) {
        (b'f', 4) if in_place => Ok(Matrix::within::<f32>(bytes, start, rows, columns)),
        (b'f', 8) if in_place => Ok(Matrix::within::<f64>(bytes, start, rows, columns)),
        (b'f', 4) => array.convert(|value: f32| value),
        (b'f', 8) => array.convert(|value: f64| value),
        (b'i', 1) => array.convert::<i8, f64>(Into::into),
        (b'i', 2) => array.convert::<i16, f64>(Into::into),
        (b'i', 4) => array.convert::<i32, f64>(Into::into),
        (b'i', 8) => array.convert(|value: i64| value as f64),
        (b'u' | b'b', 1) => array.convert::<u8, f64>(Into::into),
        (b'u', 2) => array.convert::<u16, f64>(Into::into),
        (b'u', 4) => array.convert::<u32, f64>(Into::into),
        (b'u', 8) => array.convert(|value: u64| value as f64),
        _ => Err(unsupported()),
    }
}

struct Array<'a> {
    data: &'a [u8],
    rows: usize,
    columns: usize,
    by_rows: bool,
    swapped: bool,
}

impl Array<'_> {
    fn convert<T: Pod, F: Pod + Send>(&self, widen: impl Fn(T) -> F + Sync) -> Result<Matrix> {
        Matrix::from_fn(self.rows, self.columns, |row, column| {
            let index = if self.by_rows { row * self.columns + column } else { column * self.rows + row };
            let mut value: T =
                bytemuck::pod_read_unaligned(&self.data[index * size_of::<T>()..][..size_of::<T>()]);
            if self.swapped {
                bytemuck::bytes_of_mut(&mut value).reverse();
            }
            widen(value)
        })
    }
}
