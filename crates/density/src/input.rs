//! What every algorithm here asks of its input.

use skerry_core::{Error, Float, Input, Result, Source, model::check_keepable};
use skerry_neighbors::Metric;

/// An error unless `input` is rows that suit `metric`, or distances where no model is to be made.
pub(crate) fn check_input<F: Float>(input: &Input<'_, F>, metric: Metric, keep_model: bool) -> Result<()> {
    input.refuse_start()?;
    match input.source {
        Source::Rows(rows) => metric.check(rows.columns()),
        Source::Distances(_) => check_keepable(keep_model, input.shape()),
        _ => Err(Error::Unsupported("density clustering needs rows or distances")),
    }
}
