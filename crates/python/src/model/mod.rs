//! A model of any kind, as a Python object that never changes.

mod new_rows;
mod parts;
mod sums;

use std::any::Any;
use std::sync::OnceLock;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyType};
use skerry::model::Container;
use skerry::{AnyModel, Error, Owned, Pipeline};

use crate::call::Call;
use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::results::Results;
use crate::samples::Real;

const WRONG_KIND: Error = Error::Unsupported("this kind of model cannot do that");

#[derive(Debug)]
#[pyclass(frozen, module = "skerry._native")]
pub struct Model {
    /// An `AnyModel` of either float.
    held: Box<dyn Any + Send + Sync>,
    parts: OnceLock<Py<PyDict>>,
}

/// Evaluates `$body` with `$name` bound to the model in its own float.
macro_rules! typed {
    ($model:expr, |$name:ident| $body:expr) => {
        match $model.held.downcast_ref::<AnyModel<f32>>() {
            Some($name) => $body,
            None => $model.of::<f64>().and_then(|$name| $body),
        }
    };
}

impl Model {
    pub fn new<F: Real>(model: AnyModel<F>) -> Self {
        Self { held: Box::new(model), parts: OnceLock::new() }
    }

    pub fn of<F: Real>(&self) -> Result<&AnyModel<F>> {
        self.held.downcast_ref().ok_or_else(|| Failure::value("expected models of one float type"))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn load(bytes: &[u8]) -> Result<Self> {
        let aligned = Owned::copy_of(bytes)?;
        let bytes = &aligned.as_bytes()[..bytes.len()];
        Ok(match Container::open(bytes)?.holds::<f32>() {
            true => Self::new(AnyModel::<f32>::load(bytes)?),
            false => Self::new(AnyModel::<f64>::load(bytes)?),
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (Bound<'py, PyBytes>,))> {
        Ok((py.get_type::<Self>(), (typed!(self, |model| bytes(py, &model.to_bytes()?))?,)))
    }

    #[getter]
    fn parts(&self, py: Python<'_>) -> Result<&Py<PyDict>> {
        if let Some(parts) = self.parts.get() {
            return Ok(parts);
        }
        let results = Results::new(py);
        typed!(self, |model| parts::report(model, &results))?;
        Ok(self.parts.get_or_init(|| results.0.unbind()))
    }

    fn apply<'py>(
        &self,
        method: &str,
        samples: &Bound<'py, PyAny>,
        options: Bound<'py, PyDict>,
    ) -> Result<Bound<'py, PyDict>> {
        typed!(self, |model| Call::make(samples, options, |call| match method {
            "sum" => sums::of_block(model, call),
            _ => new_rows::apply(model, method, call),
        }))
    }

    fn sample<'py>(&self, py: Python<'py>, count: usize, seed: u64) -> Result<Bound<'py, PyDict>> {
        let results = Results::new(py);
        typed!(self, |model| new_rows::sample(model, count, seed, &results)).map(|()| results.0)
    }

    fn merged(&self, other: &Self) -> Result<Self> {
        typed!(self, |sums| Ok(Self::new(sums::merged(sums, other.of()?)?)))
    }

    fn conclude<'py>(&self, options: Bound<'py, PyDict>) -> Result<Bound<'py, PyDict>> {
        let (results, options) = (Results::new(options.py()), Options(options));
        typed!(self, |sums| sums::conclude(sums, &options, &results)).map(|()| results.0)
    }

    fn pipeline<'py>(
        &self,
        py: Python<'py>,
        names: &str,
        stages: Vec<Py<Self>>,
    ) -> Result<Bound<'py, PyBytes>> {
        typed!(self, |model| bytes(py, &pipeline(names, &stages, model)?))
    }
}

/// The saved pipeline from columns with these `names`, through a scaler or PCA or both, to `model`.
fn pipeline<F: Real>(names: &str, stages: &[Py<Model>], model: &AnyModel<F>) -> Result<Vec<u8>> {
    let last = model.to_bytes()?;
    let mut pipeline = Pipeline::<F>::new(names, &last);
    for stage in stages {
        pipeline = match stage.get().of()? {
            AnyModel::Scaler(scaler) => pipeline.scaler(scaler.view()),
            AnyModel::Pca(pca) => pipeline.pca(pca.view()),
            _ => return Err(WRONG_KIND.into()),
        };
    }
    Ok(pipeline.to_bytes()?)
}

/// A copy, or a `MemoryError` where `PyBytes::new` would panic.
fn bytes<'py>(py: Python<'py>, bytes: &[u8]) -> Result<Bound<'py, PyBytes>> {
    Ok(PyBytes::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })?)
}
