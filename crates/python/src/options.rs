//! Reading options, which Python passes under the names of Skerry's setters.

use pyo3::conversion::FromPyObjectOwned;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyDict;
use skerry::Metric;

use crate::failure::{Failure, Result};

/// The options of a call. One that is missing or `None` keeps Skerry's default.
pub struct Options<'py>(pub Bound<'py, PyDict>);

impl<'py> Options<'py> {
    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> Result<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else { return Ok(None) };
        value.extract().map(Some).map_err(|error| {
            let cause = Into::<PyErr>::into(error).into_value(value.py());
            Failure::value(format_args!("{name} is {value:?}: {cause}"))
        })
    }

    pub fn need<T: FromPyObjectOwned<'py>>(&self, name: &str) -> Result<T> {
        self.get(name)?.ok_or_else(|| Failure::value(format_args!("{name} is None, but must have a value")))
    }

    /// The one of `choices` that the option names.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let given: PyBackedStr = self.need(name)?;
        choices.iter().find(|choice| given == choice.0).map(|choice| choice.1).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            Failure::value(format_args!("{name} is '{given}', but must be one of {}", names.join(", ")))
        })
    }

    pub fn metric(&self) -> Result<Metric> {
        let Some(name) = self.get::<PyBackedStr>("metric")? else { return Ok(Metric::Euclidean) };
        name.parse().map_err(|error| Failure::value(format_args!("metric is '{name}': {error}")))
    }
}

/// `set!(options, algorithm; a, b)` calls the setters `a` and `b` with those of the options that are given.
macro_rules! set {
    ($options:expr, $algorithm:expr; $($setter:ident),+) => {{
        let mut algorithm = $algorithm;
        $(if let Some(value) = $options.get(stringify!($setter))? {
            algorithm = algorithm.$setter(value);
        })+
        algorithm
    }};
}

pub(crate) use set;
