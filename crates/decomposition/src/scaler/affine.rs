//! What to subtract from each column and what to divide it by, from its statistics.

use skerry_core::{Error, Float, Result};

use super::{Method, Scaler, model::Payload};
use crate::moments::MomentsRef;

/// What the standard and min-max scalers know of a column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Statistics<F> {
    pub low: F,
    pub high: F,
    pub mean: F,
    /// With n as the divisor.
    pub deviation: F,
}

impl<F: Float> Statistics<F> {
    pub(super) fn of(moments: MomentsRef<'_, F>, column: usize) -> Self {
        Self {
            low: moments.lows[column],
            high: moments.highs[column],
            mean: moments.origin[column],
            deviation: F::of(Float::sqrt(moments.scatter(column) / moments.count[0] as f64)),
        }
    }
}

impl Scaler {
    /// The spread under which a column is constant: its digits underflow, or its squares do even in `f64`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn least_spread<F: Float>() -> f64 {
        (F::TINY / F::EPSILON).as_f64().max(f64::SMALLEST_SPREAD)
    }

    /// Writes the standard or min-max model, from the `statistics` of each column.
    #[inline(always)]
    pub(super) fn write_model<F: Float>(
        &self,
        statistics: impl Fn(usize) -> Statistics<F>,
        model: Payload<'_, F>,
    ) -> Result<()> {
        let limit = Self::least_spread::<F>();
        let (mut some_differ, mut some_vary) = (false, false);
        for (column, (center, scale)) in model.centers.iter_mut().zip(model.scales).enumerate() {
            let Statistics { low: least, high: greatest, mean, deviation } = statistics(column);
            let varies = greatest - least >= F::of(limit);
            (some_differ, some_vary) = (some_differ | (greatest > least), some_vary | varies);
            (*center, *scale) = match self.method {
                Method::Standard => self.affine(mean, if varies { deviation } else { F::ZERO }),
                Method::MaxAbs => {
                    let largest = greatest.max(-least);
                    self.affine(F::ZERO, if largest >= F::of(limit) { largest } else { F::ZERO })
                }
                Method::MinMax { low, high } => {
                    let (center, scale) = self.affine(least, if varies { greatest - least } else { F::ZERO });
                    model.target[0] = F::of(if self.center { low } else { 0.0 });
                    (center, if self.scale { usable(scale / F::of(high - low)) } else { scale })
                }
                _ => {
                    return Err(Error::Unsupported(
                        "only the standard and min-max scalers take rows in pieces",
                    ));
                }
            };
        }
        if some_differ && !some_vary { Err(Error::SpreadTooSmall { limit }) } else { Ok(()) }
    }

    /// What to subtract and what to divide by. A spread of a few rounding steps of an `f64` counts as none.
    #[inline(always)]
    pub(super) fn affine<F: Float>(&self, center: F, spread: F) -> (F, F) {
        let scaled = self.scale && spread > F::of(4.0 * f64::EPSILON) * center.abs();
        (if self.center { center } else { F::ZERO }, if scaled { usable(spread) } else { F::ONE })
    }
}

/// The nearest value to `scale` that can be divided by.
#[inline]
pub(super) fn usable<F: Float>(scale: F) -> F {
    let scale = if scale < F::TINY { F::TINY } else { scale };
    if scale > F::max_value() { F::max_value() } else { scale }
}
