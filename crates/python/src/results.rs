//! Handing results to Python, as a dictionary of numbers, arrays and models.

use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use skerry::{AnyModel, Rows};

use crate::failure::{Result, reserved};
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

    pub fn copy<T: Element + Copy>(&self, name: &str, values: &[T]) -> Result<()> {
        self.vector(name, collect(values.iter().copied())?)
    }

    /// Row numbers, in the type that NumPy indexes with.
    pub fn indices(&self, name: &str, indices: &[u32]) -> Result<()> {
        self.vector(name, collect(indices.iter().map(|&index| index as isize))?)
    }

    pub fn rows<F: Real>(&self, name: &str, rows: Rows<'_, F>) -> Result<()> {
        let mut values = reserved(rows.len() * rows.columns())?;
        rows.iter().for_each(|row| values.extend_from_slice(row));
        self.matrix(name, values, rows.columns())
    }

    pub fn model<F: Real>(&self, model: AnyModel<F, &[u64]>) -> Result<()> {
        self.value("model", Model::new(model.to_owned()?))
    }
}

fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut values = reserved(items.len())?;
    values.extend(items);
    Ok(values)
}
