//! What every algorithm here asks of its input.

use skerry_core::{Float, Input, Result, model::check_keepable};
use skerry_neighbors::Metric;

/// An error unless `input` is rows that suit `metric`, or distances where no model is to be made.
pub(crate) fn check_input<F: Float>(input: &Input<'_, F>, metric: Metric, keep_model: bool) -> Result<()> {
    input.refuse_start()?;
    metric.check_input(input)?;
    check_keepable(keep_model, input.shape())
}
