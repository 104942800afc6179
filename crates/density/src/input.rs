//! What every algorithm here asks of its input.

use skerry_core::{Error, Float, Input, Result, Source};
use skerry_neighbors::Metric;

/// An error unless `input` is rows that suit `metric`, or distances where no model is to be made.
pub(crate) fn check_input<F: Float>(input: &Input<'_, F>, metric: Metric, has_model: bool) -> Result<()> {
    input.refuse_start()?;
    match input.source {
        Source::Rows(rows) => metric.check(rows.columns()),
        Source::Distances(_) if has_model => Err(Error::Unsupported("a model needs rows, not distances")),
        Source::Distances(_) => Ok(()),
        _ => Err(Error::Unsupported("density clustering needs rows or distances")),
    }
}
