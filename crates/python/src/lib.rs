//! `skerry._native`: the calls that the Python package in `python/skerry` makes. `_native.pyi` there declares them.

#![forbid(unsafe_code)]

mod call;
mod control;
mod failure;
mod fits;
mod model;
mod options;
mod pool;
mod results;
mod samples;

use pyo3::prelude::*;

/// Runs the command line, and gives its exit status. It takes over the process's threads and its limit on memory.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| skerry_cli::run(arguments))
}

// The pools rely on the global lock: see `pool::IDLE`.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<model::Model>()?;
    module.add_function(wrap_pyfunction!(fits::fit, module)?)?;
    module.add_function(wrap_pyfunction!(fits::compare_labels, module)?)?;
    module.add_function(wrap_pyfunction!(command, module)?)
}
