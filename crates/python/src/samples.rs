//! Borrowing NumPy's arrays as Skerry's input.

use numpy::{Element, PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use skerry::{Distances, Float, Graph, Neighbors, Rows, Source, SparseRows};

use crate::failure::{Failure, Result};

/// `f32` or `f64`.
pub trait Real: Float + Element + 'static {}

impl<F: Float + Element + 'static> Real for F {}

/// `Samples` of `_samples.py`, which says what the fields hold in each form.
pub struct Samples<'py, F: Real> {
    form: PyBackedStr,
    array: PyReadonlyArrayDyn<'py, F>,
    shape: (usize, usize),
    stride: usize,
    indices: Option<PyReadonlyArrayDyn<'py, u32>>,
    offsets: Option<PyReadonlyArrayDyn<'py, u32>>,
}

impl<'py, F: Real> FromPyObject<'_, 'py> for Samples<'py, F> {
    type Error = PyErr;

    fn extract(tuple: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (form, array, shape, stride, indices, offsets) = tuple.extract()?;
        Ok(Self { form, array, shape, stride, indices, offsets })
    }
}

/// Whether the values of `samples` are `f32`.
pub fn is_single(samples: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(samples.get_item(1)?.is_instance_of::<PyArrayDyn<f32>>())
}

/// The values of an array, row after row.
pub fn values<'a, T: Element>(array: &'a PyReadonlyArrayDyn<'_, T>) -> Result<&'a [T]> {
    let values = array.as_slice().ok().filter(|_| array.is_c_contiguous());
    values.ok_or_else(|| Failure::value("expected an aligned array in C order"))
}

impl<F: Real> Samples<'_, F> {
    pub fn source(&self) -> Result<Source<'_, F>> {
        let Self { form, array, shape: (rows, columns), stride, indices, offsets } = self;
        let indices = indices.as_ref().map_or(Ok(&[][..]), values)?;
        let offsets = offsets.as_ref().map_or(Ok(&[][..]), values)?;
        let values = values(array)?;
        let table = || Rows::strided(values, *rows, *columns, *stride);
        Ok(match &**form {
            "rows" => Source::Rows(table()?),
            "sparse" => Source::Sparse(SparseRows::new(offsets, indices, values, *columns)?),
            "square" => Source::Distances(Distances::square(table()?)?),
            "condensed" => Source::Distances(Distances::condensed(values)?),
            "neighbors" => Source::Neighbors(Neighbors::new(indices, values, *stride)?),
            "graph" => Source::Graph(Graph::new(offsets, indices, values)?),
            _ => return Err(Failure::value(format_args!("no input has the form {form}"))),
        })
    }

    /// The number of values that it stores.
    pub fn size(&self) -> usize {
        self.array.len()
    }
}
