//! SciPy's `.npz` sparse matrices: a zip archive of `.npy` arrays.

use std::io::{Cursor, Read};

use bytes::Bytes;
use zip::ZipArchive;

use super::npy;
use crate::failure::{Failure, Result};
use crate::matrix::Matrix;
use crate::memory::Buffer;
use crate::sparse::{Sparse, too_many};

/// The archive, if `bytes` are one of `.npy` arrays.
pub fn open(bytes: &Bytes) -> Option<Archive> {
    let archive =
        bytes.starts_with(b"PK\x03\x04").then(|| ZipArchive::new(Cursor::new(bytes.clone())).ok())??;
    let is_arrays =
        archive.file_names().next().is_some_and(|name| name.is_ok_and(|name| name.ends_with(".npy")));
    is_arrays.then_some(Archive(archive))
}

pub struct Archive(ZipArchive<Cursor<Bytes>>);

fn damaged(cause: impl std::fmt::Display) -> Failure {
    Failure::Data(format!("cannot read the .npz file: {cause}"))
}

impl Archive {
    /// Its matrix, or that one's transpose.
    pub fn read(&self, transpose: bool) -> Result<Sparse> {
        if self.0.index_for_name("format.npy").is_none() {
            return Err(Failure::Data("the .npz file holds no sparse matrix: save one with scipy.sparse.save_npz, or a dense one with numpy.save".into()));
        }
        let format = self.member("format")?;
        let format: Vec<u8> = npy::split(&format)?.1.iter().copied().filter(|&byte| byte != 0).collect();
        let &[rows, columns] = bytemuck::cast_slice::<u8, u32>(&self.indices("shape")?) else {
            return Err(damaged("its matrix does not have two dimensions"));
        };
        let shape = if transpose { [columns, rows] } else { [rows, columns] }.map(|size| size as usize);
        Sparse::check_shape(shape)?;
        let names = match &format[..] {
            b"csr" | b"csc" => ["indptr", "indices"],
            b"coo" if transpose => ["col", "row"],
            b"coo" => ["row", "col"],
            _ => return Err(damaged("its matrix is not CSR, CSC or COO: save it after .tocsr()")),
        };
        let (values, (major, minor)) =
            rayon::join(|| self.values(), || (self.indices(names[0]), self.indices(names[1])));
        let (values, major, minor) = (values?, major?, minor?);
        if format == b"coo" {
            let [rows, columns] =
                [&major, &minor].map(|bytes| bytemuck::try_cast_slice::<u8, u32>(bytes).unwrap_or_default());
            if rows.len() != values.rows || columns.len() != values.rows {
                return Err(damaged("its coordinates do not match its values"));
            }
            let entries = rows.iter().zip(columns).zip(values.column(0).iter());
            return Sparse::of_entries(
                shape,
                entries.map(|((&row, &column), value)| (row as usize, column as usize, value)),
                values.is_single(),
            );
        }
        // The columns of a matrix are the rows of its transpose.
        let is_by_rows = (format == b"csr") != transpose;
        if major.len() != 4 * (shape[usize::from(!is_by_rows)] + 1) {
            return Err(damaged("its offsets do not match its shape"));
        }
        let stored = Sparse::compressed(major, minor, values, shape[usize::from(is_by_rows)])?;
        if is_by_rows { Ok(stored) } else { stored.transposed() }
    }

    /// One array's file, in memory that is aligned for its values.
    fn member(&self, name: &str) -> Result<Bytes> {
        let mut archive = self.0.clone();
        let mut file =
            archive.by_name(&format!("{name}.npy")).map_err(|error| damaged(format!("{name}: {error}")))?;
        let mut buffer = Buffer::new::<u8>(file.size().try_into().unwrap_or(usize::MAX))?;
        // The checksum is compared at the end of the file.
        file.read_exact(buffer.values_mut()).and_then(|()| file.read(&mut [0])).map_err(damaged)?;
        Ok(Bytes::from_owner(buffer))
    }

    fn values(&self) -> Result<Matrix> {
        let bytes = self.member("data")?;
        if npy::split(&bytes)?.1.is_empty() {
            return Err(Failure::Data("the sparse matrix holds only zeros".into()));
        }
        Some(npy::read(&bytes)?.numbers)
            .filter(|values| values.columns == 1)
            .ok_or_else(|| damaged("its values are not a list"))
    }

    /// An array of whole numbers, as `u32`.
    fn indices(&self, name: &str) -> Result<Bytes> {
        let bytes = self.member(name)?;
        let (descr, data) = npy::split(&bytes)?;
        if descr == "<i4" && bytemuck::try_cast_slice::<u8, u32>(data).is_ok() {
            return Ok(bytes.slice_ref(data));
        } else if descr != "<i8" {
            return Err(damaged(format!("{name} holds {descr}, not 32-bit or 64-bit integers")));
        }
        let (wide, _) = data.as_chunks::<8>();
        let mut narrow = Buffer::new::<u32>(wide.len())?;
        for (narrow, wide) in narrow.values_mut::<u32>().iter_mut().zip(wide) {
            *narrow = u64::from_le_bytes(*wide).try_into().map_err(|_| too_many())?;
        }
        Ok(Bytes::from_owner(narrow))
    }
}
