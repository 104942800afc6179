//! Sample weights.

use skerry_core::{Exec, Float, Input, Known, Result, Rows, Stream, check};

/// Each row's weight, divided by the largest so that weighted sums neither overflow nor underflow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Weights<'a, F> {
    values: Option<&'a [F]>,
    /// What the weights are divided by.
    pub unit: F,
    scale: F,
}

impl<'a, F: Float> Weights<'a, F> {
    /// Finds the unit.
    pub fn new(values: Option<&'a [F]>) -> Self {
        Self::in_units(values, values.map_or(F::ONE, |all| all.iter().fold(F::TINY, |a, &b| a.max(b))))
    }

    /// With the `unit` that [`new`](Self::new) found at an earlier step.
    pub fn in_units(values: Option<&'a [F]>, unit: F) -> Self {
        Self { values, unit, scale: F::ONE / unit }
    }

    /// The same, as a constant if there can be none.
    #[inline(always)]
    pub fn known(self, exec: Exec<'_, impl Known>) -> Self {
        Self { values: exec.known_weights(self.values), ..self }
    }

    /// Whether every row counts once.
    #[inline(always)]
    pub fn are_equal(&self) -> bool {
        self.values.is_none()
    }

    #[inline(always)]
    pub fn at(&self, row: usize) -> F {
        self.values.map_or(F::ONE, |values| values[row] * self.scale)
    }

    /// The weights of the rows from `first` on.
    #[inline]
    pub fn from(&self, first: usize) -> Self {
        Self { values: self.values.map(|values| &values[first..]), ..*self }
    }
}

/// The nearest finite value to a total that extreme weights may have pushed out of range.
pub(crate) fn finite<F: Float>(total: F) -> F {
    total.max(F::min_value()).min(F::max_value())
}

/// The rows and weights of a piece of a stream, which unlike a whole input may be empty or weigh nothing.
pub(crate) fn piece<'a, F: Float>(input: Input<'a, F>) -> Result<(Rows<'a, F>, Option<&'a [F]>)> {
    input.refuse_start()?;
    let rows = input.rows()?;
    if let Some(weights) = input.weights {
        check::length("weights", weights.len(), rows.len())?;
        check::weights(weights)?;
    }
    Ok((rows, input.weights))
}

/// An index drawn in proportion to its mass; one without mass only if none has any.
pub(crate) fn draw<F: Float>(masses: impl Iterator<Item = F> + Clone, stream: &mut Stream) -> usize {
    draw_out_of(masses.clone().sum(), masses, stream)
}

/// [`draw`], where the `total` of the masses is at hand.
pub(crate) fn draw_out_of<F: Float>(total: F, masses: impl Iterator<Item = F>, stream: &mut Stream) -> usize {
    let (mut left, mut drawn) = (stream.unit::<F>() * total, 0);
    for (index, mass) in masses.enumerate().filter(|&(_, mass)| mass > F::ZERO) {
        (left, drawn) = (left - mass, index);
        if left < F::ZERO {
            break;
        }
    }
    drawn
}
