//! Checks of the labels that come with an input.

use skerry_core::{Error, Exec, Float, Input, Known, Metric, Result, check};

/// The rows that are not noise.
pub(crate) fn clustered(labels: &[i32]) -> impl Iterator<Item = u32> {
    (0..).zip(labels).filter(|(_, label)| **label >= 0).map(|(row, _)| row)
}

/// Checks that `input` has no weights or start, and a label for each sample.
pub(crate) fn check<F: Float>(input: &Input<'_, F>, labels: &[i32]) -> Result<()> {
    input.refuse_weights()?;
    input.refuse_start()?;
    check::length("labels", labels.len(), input.shape().rows)
}

/// Checks as well that the samples are in two clusters or more.
pub(crate) fn check_several<F: Float>(input: &Input<'_, F>, labels: &[i32]) -> Result<()> {
    check(input, labels)?;
    check::rows(labels.len(), 2)?;
    let mut clusters = labels.iter().filter(|&&label| label >= 0);
    let several = clusters.next().is_some_and(|first| clusters.any(|label| label != first));
    if several {
        Ok(())
    } else {
        Err(Error::Unsupported("a clustering needs at least two clusters to be scored"))
    }
}

/// Checks the input's values, and that `metric` can measure each row that is not noise.
pub(crate) fn check_values<F: Float>(
    input: &Input<'_, F>,
    labels: &[i32],
    metric: Metric,
    exec: Exec<'_, impl Known>,
) -> Result<()> {
    input.check_values(exec)?;
    let Ok(rows) = input.rows() else { return Ok(()) };
    clustered(labels).try_for_each(|row| metric.known(exec).check_row(row as usize, rows.row(row as usize)))
}
