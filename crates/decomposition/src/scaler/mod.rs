//! Scalers: the options, and the sizes that follow from them.

mod affine;
pub(crate) mod apply;
mod likelihood;
mod model;
mod power;
mod run;
mod two_pass;

pub use model::ScalerModel;
use skerry_core::{Branches, Float, Result, Shape, calling_convention, check, scratch::any_of};

use self::power::Family;
use crate::moments::Pairs;

/// Puts columns, or rows, on a common scale.
///
/// | Scaler | Maps x to | scikit-learn's |
/// | --- | --- | --- |
/// | [`standard`](Self::standard) | (x − mean) / standard deviation | `StandardScaler` |
/// | [`min_max`](Self::min_max) | (x − min) / (max − min) | `MinMaxScaler` |
/// | [`max_abs`](Self::max_abs) | x / the greatest magnitude | `MaxAbsScaler` |
/// | [`robust`](Self::robust) | (x − median) / interquartile range | `RobustScaler` |
/// | [`unit_norm`](Self::unit_norm) | x / the length of its row | `Normalizer` |
/// | [`box_cox`](Self::box_cox) | (x^λ − 1) / λ, standardised | `PowerTransformer` |
/// | [`yeo_johnson`](Self::yeo_johnson) | the same of 1 + x, mirrored below 0 | `PowerTransformer` |
///
/// [`SparseRows`](crate::SparseRows) take those that keep zeros: `max_abs`, `unit_norm`, and `standard` or `min_max`
/// without [centring](Self::center).
///
/// A column without spread is centred and keeps a scale of 1. So does one whose spread is under 1e-31 in `f32`, or
/// 1e-130 in `f64`, beside a column with more.
///
/// ```
/// use skerry_decomposition::Scaler;
///
/// let rows = [[1.0, 5.0], [3.0, 5.0]];
/// assert_eq!(Scaler::standard().fit(&rows)?.transform(&rows)?, [-1.0, 0.0, 1.0, 0.0]);
/// # Ok::<(), skerry_decomposition::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "Scaler::standard", deny_unknown_fields))]
pub struct Scaler {
    method: Method,
    center: bool,
    scale: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
enum Method {
    Standard,
    MinMax { low: f64, high: f64 },
    Robust { low: f64, high: f64 },
    UnitNorm(Norm),
    Power(Family),
    MaxAbs,
}

/// How the length of a row is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Norm {
    /// Σ |xᵢ|
    L1,
    /// √(Σ xᵢ²)
    L2,
    /// max |xᵢ|
    Max,
}

impl Scaler {
    const fn new(method: Method) -> Self {
        Self { method, center: true, scale: true }
    }

    /// Gives each column mean 0 and variance 1, with n as the divisor.
    pub const fn standard() -> Self {
        Self::new(Method::Standard)
    }

    /// Makes each column run from 0 to 1.
    pub const fn min_max() -> Self {
        Self::min_max_to(0.0, 1.0)
    }

    /// Makes each column run from `low` to `high`.
    pub const fn min_max_to(low: f64, high: f64) -> Self {
        Self::new(Method::MinMax { low, high })
    }

    /// Divides each column by its greatest magnitude, which keeps zeros.
    pub const fn max_abs() -> Self {
        Self::new(Method::MaxAbs).center(false)
    }

    /// Gives each column median 0 and interquartile range 1, whatever its outliers.
    pub const fn robust() -> Self {
        Self::robust_between(25.0, 75.0)
    }

    /// Gives each column median 0, and a gap of 1 between the percentiles `low` and `high`.
    pub const fn robust_between(low: f64, high: f64) -> Self {
        Self::new(Method::Robust { low, high })
    }

    /// Gives each row Euclidean length 1. A row of zeros stays as it is.
    pub const fn unit_norm() -> Self {
        Self::unit_norm_by(Norm::L2)
    }

    /// Gives each row length 1 in this `norm`.
    pub const fn unit_norm_by(norm: Norm) -> Self {
        Self::new(Method::UnitNorm(norm))
    }

    /// Makes each column of positive values as nearly normal as a power λ can, by maximum likelihood (Box and
    /// Cox, 1964), and then standardises it.
    pub const fn box_cox() -> Self {
        Self::new(Method::Power(Family::BoxCox))
    }

    /// The same for values of any sign (Yeo and Johnson, 2000).
    pub const fn yeo_johnson() -> Self {
        Self::new(Method::Power(Family::YeoJohnson))
    }

    /// Whether each column's centre is subtracted. On by default.
    ///
    /// With this and [`scale`](Self::scale) off, a power scaler gives the bare transform.
    pub const fn center(self, center: bool) -> Self {
        Self { center, ..self }
    }

    /// Whether each column is divided by its spread. On by default.
    pub const fn scale(self, scale: bool) -> Self {
        Self { scale, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        let needs_moments = matches!(self.method, Method::Standard | Method::MinMax { .. } | Method::MaxAbs);
        let streams = needs_moments && !two_pass::suits::<F>(shape);
        Branches::NONE
            .with(run::TWO_PASSES, needs_moments && two_pass::suits::<F>(Shape::new(1, shape.columns)))
            .with(run::ONE_PASS, streams)
            .with_all(Pairs::Own.branches(shape.rows), streams)
            .with(run::ROBUST, matches!(self.method, Method::Robust { .. }))
            .with(run::POWER, matches!(self.method, Method::Power(_)))
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        model::Payload::<F>::len(self.dims(shape.columns))
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    ///
    /// They are also enough for the model's `transform_in` and `inverse_transform_in`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        let fitting = match self.method {
            Method::Standard | Method::MinMax { .. } | Method::MaxAbs => {
                any_of(&[run::one_pass_len::<F>(shape, workers), two_pass::scratch_len::<F>(shape.columns)])
            }
            Method::Robust { .. } => run::gathered_len::<F>(shape, workers),
            Method::Power(_) => run::gathered_len::<f64>(shape, workers),
            Method::UnitNorm(_) => 0,
        };
        any_of(&[fitting, self.dims(shape.columns).scratch_len::<F>(shape.rows)])
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new rows on so many
    /// workers: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, _workers: usize) -> usize {
        self.dims(shape.columns).scratch_len::<F>(rows)
    }

    const fn dims(&self, columns: usize) -> model::Dims {
        let form = match self.method {
            Method::UnitNorm(norm) => model::Form::UnitNorm(norm),
            Method::Power(family) => model::Form::Power(family),
            _ => model::Form::Affine,
        };
        model::Dims { columns, form }
    }

    #[inline(always)]
    fn check(&self) -> Result<()> {
        let (name, low, high, limits) = match self.method {
            Method::MinMax { low, high } => ("the range's low end", low, high, [-1e9, 1e9]),
            Method::Robust { low, high } => ("the low percentile", low, high, [0.0, 100.0]),
            _ => return Ok(()),
        };
        check::range(name, low, limits[0], limits[1])?;
        check::range("high − low", high - low, 1e-9, limits[1] - low)
    }
}

calling_convention!(Scaler => ScalerModel);
