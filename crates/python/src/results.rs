//! Handing results to Python, as a dictionary of numbers, arrays and models.

use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use skerry::{AnyModel, Rows};

use crate::failure::Result;
use crate::model::Model;
use crate::samples::Real;

pub struct Results<'py>(pub Bound<'py, PyDict>);

impl<'py> Results<'py> {
    pub fn new(py: Python<'py>) -> Self {
        Self(PyDict::new(py))
    }

    pub fn value(&self, name: &str, value: impl IntoPyObject<'py>) -> Result<()> {
        Ok(self.0.set_item(name, value)?)
    }

    /// An array that takes over `values`.
    pub fn vector<T: Element>(&self, name: &str, values: Vec<T>) -> Result<()> {
        self.value(name, PyArray1::from_vec(self.0.py(), values))
    }

    /// An array of so many `columns` that takes over `values`.
    pub fn matrix<T: Element>(&self, name: &str, values: Vec<T>, columns: usize) -> Result<()> {
        let shape = [values.len() / columns.max(1), columns];
        self.value(name, PyArray1::from_vec(self.0.py(), values).reshape(shape)?)
    }

    /// A new array, for `fill` to write all of. NumPy's own memory is in huge pages, and so quicker to fill.
    pub fn filled<T: Element>(
        &self,
        name: &str,
        shape: &[usize],
        fill: impl FnOnce(&mut [T]) -> Result<()>,
    ) -> Result<()> {
        static ZEROS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let py = self.0.py();
        // `PyArray::zeros` would panic where this raises a `MemoryError`.
        let array = ZEROS.import(py, "numpy", "zeros")?.call1((shape, numpy::dtype::<T>(py)))?;
        let array = array.cast_into::<PyArrayDyn<T>>().map_err(PyErr::from)?;
        fill(array.readwrite().as_slice_mut().map_err(PyErr::from)?)?;
        self.value(name, array)
    }

    fn collect<T: Element>(&self, name: &str, shape: &[usize], items: impl Iterator<Item = T>) -> Result<()> {
        self.filled(name, shape, |values| {
            values.iter_mut().zip(items).for_each(|(value, item)| *value = item);
            Ok(())
        })
    }

    pub fn copy<T: Element + Copy>(&self, name: &str, values: &[T]) -> Result<()> {
        self.collect(name, &[values.len()], values.iter().copied())
    }

    /// Row numbers, in the type that NumPy indexes with.
    pub fn indices(&self, name: &str, indices: &[u32]) -> Result<()> {
        self.collect(name, &[indices.len()], indices.iter().map(|&index| index as isize))
    }

    pub fn rows<F: Real>(&self, name: &str, rows: Rows<'_, F>) -> Result<()> {
        self.collect(name, &[rows.len(), rows.columns()], rows.iter().flatten().copied())
    }

    pub fn model<F: Real>(&self, model: AnyModel<F, &[u64]>) -> Result<()> {
        self.value("model", Model::new(model.to_owned()?))
    }
}
