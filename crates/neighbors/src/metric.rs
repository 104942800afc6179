//! The built-in distances, and how each reduces to a [`Norm`].

use core::f64::consts::FRAC_PI_2;

use skerry_core::{
    Branches, Error, Exec, Float, Input, Kind, Known, Result, Shape, Source, check, narrow,
    scope::{Branch, branch},
};
use skerry_kernels::{distance::dot, simd::Simd};

use crate::norm::Norm;

/// A distance between rows, with SciPy's meaning. For your own, see [`Distances`](crate::Distances).
///
/// ```
/// use skerry_neighbors::{Knn, Metric};
///
/// let fit = Knn::new(1).metric(Metric::Manhattan).fit(&[[0.0, 0.0], [3.0, 4.0]])?;
/// assert_eq!(fit.distances(), [7.0, 7.0]);
/// # Ok::<(), skerry_neighbors::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Metric {
    /// √Σ (aᵢ − bᵢ)²
    #[default]
    Euclidean,
    /// 1 − a·b / (‖a‖ ‖b‖). A row of zeros is an error.
    Cosine,
    /// The cosine distance after subtracting each row's mean. A constant row is an error.
    Correlation,
    /// Σ |aᵢ − bᵢ|
    Manhattan,
    /// max |aᵢ − bᵢ|
    Chebyshev,
    /// (Σ |aᵢ − bᵢ|ᵖ)^(1/p), for this p of at least 1.
    Minkowski(f64),
    /// The share of columns in which the rows differ.
    Hamming,
    /// Of the columns where either row is not 0, the share where only one is not.
    Jaccard,
    /// The angle between two points of a sphere, each a latitude and a longitude. All three are in radians.
    Haversine,
}

const EUCLIDEAN: Branch = branch("Euclidean metric");
const DIRECTIONS: Branch = branch("cosine and correlation");
const MINKOWSKI: Branch = branch("Minkowski metric");
const HAVERSINE: Branch = branch("haversine");
const PLAIN: Branch = branch("metrics that are their own keys");

impl Metric {
    narrow! {
        Self::Euclidean => EUCLIDEAN,
        Self::Cosine | Self::Correlation => DIRECTIONS,
        Self::Minkowski(_) => MINKOWSKI,
        Self::Haversine => HAVERSINE,
        Self::Manhattan | Self::Chebyshev | Self::Hamming | Self::Jaccard => PLAIN,
    }

    /// What measures an input of `shape`. Given distances are their own keys, as Manhattan distances are.
    #[doc(hidden)]
    pub const fn of(self, shape: Shape) -> Self {
        if let Kind::Rows = shape.kind { self } else { Self::Manhattan }
    }

    /// The code that comparing rows by this metric reaches.
    #[doc(hidden)]
    pub const fn branches(self) -> Branches {
        let own = Branches::NONE.with(self.branch(), true).with(self.norm().branch(), true);
        own.with(skerry_core::scope::OTHER_WIDTHS, matches!(self, Self::Haversine))
    }

    /// Checks the metric's parameter, and that it suits rows of so many `columns`.
    pub fn check(self, columns: usize) -> Result<()> {
        match self {
            Self::Minkowski(f64::INFINITY) => Ok(()),
            Self::Minkowski(p) => check::range("p", p, 1.0, f64::MAX),
            Self::Haversine => check::length("columns, a latitude and a longitude,", columns, 2),
            _ => Ok(()),
        }
    }

    /// Checks that `input` is rows that suit this metric, or distances.
    pub fn check_input<F: Float>(self, input: &Input<'_, F>) -> Result<()> {
        match input.source {
            Source::Rows(rows) => self.check(rows.columns()),
            Source::Distances(_) => Ok(()),
            _ => Err(Error::Unsupported("this algorithm needs rows or distances, not neighbours or a graph")),
        }
    }

    /// The distance from which two rows have nothing in common: just under 1, to allow for rounding, for cosine,
    /// correlation, Hamming and Jaccard, and infinity for the others.
    ///
    /// ```
    /// use skerry_neighbors::{Knn, Metric};
    ///
    /// let fit = Knn::new(1).metric(Metric::Cosine).fit(&[[3.0, 1.0, 0.0], [0.0, 0.0, 7.0]])?;
    /// assert!(fit.distances()[0] >= Metric::Cosine.unrelated_distance::<f32>());
    /// # Ok::<(), skerry_neighbors::Error>(())
    /// ```
    pub fn unrelated_distance<F: Float>(self) -> F {
        match self {
            Self::Cosine | Self::Correlation | Self::Hamming | Self::Jaccard => {
                F::ONE - F::of(64.0) * F::EPSILON
            }
            _ => F::INFINITY,
        }
    }

    /// Whether rows are moved onto the unit sphere, where this metric follows the Euclidean one.
    pub(crate) const fn is_spherical(self) -> bool {
        matches!(self, Self::Cosine | Self::Correlation | Self::Haversine)
    }

    /// The columns of the *point* that stands for a row in a search.
    #[doc(hidden)]
    pub const fn point_columns(self, columns: usize) -> usize {
        if let Self::Haversine = self { 3 } else { columns }
    }

    /// How points are compared.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn norm(self) -> Norm {
        match self {
            Self::Euclidean | Self::Cosine | Self::Correlation | Self::Haversine | Self::Minkowski(2.0) => {
                Norm::Squared
            }
            Self::Manhattan | Self::Minkowski(1.0) => Norm::Sum,
            Self::Chebyshev | Self::Minkowski(f64::INFINITY) => Norm::Max,
            Self::Minkowski(p) => Norm::Power(p),
            Self::Hamming => Norm::Mismatches,
            Self::Jaccard => Norm::Jaccard,
        }
    }

    /// The error if `row`, which is number `index`, has no point.
    pub(crate) fn check_row<F: Float>(self, index: usize, row: &[F]) -> Result<()> {
        let invalid = |expected| Err(Error::InvalidRow { row: index, expected });
        match self {
            Self::Cosine if row.iter().all(|&value| value == F::ZERO) => {
                invalid("a value other than 0, for cosine")
            }
            Self::Correlation if row.iter().all(|&value| value == row[0]) => {
                invalid("values that vary, for correlation")
            }
            Self::Haversine if row[0].abs() > F::of(FRAC_PI_2) => Err(Error::InvalidValue {
                row: index,
                column: 0,
                expected: "a latitude in radians, within ±π/2",
            }),
            _ => Ok(()),
        }
    }

    /// Writes the point of a row that passes [`check_row`](Self::check_row).
    #[inline(always)]
    pub(crate) fn place<F: Float, S: Simd>(self, simd: S, row: &[F], point: &mut [F]) {
        if let Self::Haversine = self {
            let ((sin, cos), (east, north)) = (libm::sincos(row[0].as_f64()), libm::sincos(row[1].as_f64()));
            return point.copy_from_slice(&[cos * north, cos * east, sin].map(F::of));
        }
        point.copy_from_slice(row);
        if let Self::Correlation = self {
            // From the first value, so that a large offset does not swamp the mean.
            let mean = row.iter().map(|&value| value - row[0]).sum::<F>() / F::of_usize(row.len());
            point.iter_mut().for_each(|value| *value = *value - row[0] - mean);
        }
        if self.is_spherical() {
            let mut squared = dot(simd, point, point);
            if squared < F::TINY.sqrt() {
                let largest = point.iter().fold(F::ZERO, |largest, value| largest.max(value.abs()));
                point.iter_mut().for_each(|value| *value /= largest);
                squared = dot(simd, point, point);
            }
            let length = squared.sqrt();
            point.iter_mut().for_each(|value| *value /= length);
        }
    }

    /// The distance that a [`Norm`]'s key stands for. It never falls as the key grows.
    #[inline(always)]
    #[doc(hidden)]
    pub fn distance<F: Float>(self, key: F) -> F {
        match self {
            Self::Cosine | Self::Correlation => (key * F::of(0.5)).min(F::of(2.0)),
            Self::Haversine => F::of(2.0 * libm::asin(Float::sqrt(0.25 * key.as_f64()).min(1.0))),
            Self::Euclidean | Self::Minkowski(2.0) => key.sqrt(),
            _ => key,
        }
    }

    /// Turns keys into distances.
    #[inline]
    #[doc(hidden)]
    pub fn finish<F: Float>(self, keys: &mut [F], exec: Exec<'_, impl Known>) {
        match self.known(exec) {
            // On its own, the usual case vectorises.
            Self::Euclidean => keys.iter_mut().for_each(|key| *key = key.sqrt()),
            _ => keys.iter_mut().for_each(|key| *key = self.distance(*key)),
        }
    }

    /// The largest key whose distance is at most `radius`, which is not negative.
    #[inline]
    pub(crate) fn key_within<F: Float>(self, radius: F) -> F {
        let guess = match self {
            _ if self.distance(F::max_value()) <= radius => return F::max_value(),
            Self::Cosine | Self::Correlation => radius + radius,
            Self::Haversine => F::of(2.0 * libm::sin(0.5 * radius.as_f64())),
            Self::Euclidean | Self::Minkowski(2.0) => radius * radius,
            _ => return radius,
        };
        let guess = if let Self::Haversine = self { guess * guess } else { guess };
        // Rounding leaves the answer within a few places of the guess: bisect for it.
        let room = F::of(16.0) * F::EPSILON;
        let (mut inside, mut outside) =
            (guess * (F::ONE - room), (guess * (F::ONE + room)).min(F::max_value()));
        loop {
            let middle = inside + (outside - inside) * F::of(0.5);
            if middle <= inside || middle >= outside {
                return inside;
            }
            *(if self.distance(middle) <= radius { &mut inside } else { &mut outside }) = middle;
        }
    }

    /// The metric as the three numbers of a saved model.
    #[doc(hidden)]
    pub fn to_fields(self) -> [u32; 3] {
        let (number, p) = match self {
            Self::Euclidean => (0, 0.0),
            Self::Cosine => (1, 0.0),
            Self::Correlation => (2, 0.0),
            Self::Manhattan => (3, 0.0),
            Self::Chebyshev => (4, 0.0),
            Self::Minkowski(p) => (5, p),
            Self::Hamming => (6, 0.0),
            Self::Jaccard => (7, 0.0),
            Self::Haversine => (8, 0.0),
        };
        [number, p.to_bits() as u32, (p.to_bits() >> 32) as u32]
    }

    /// The inverse of [`to_fields`](Self::to_fields).
    #[doc(hidden)]
    pub fn from_fields([number, low, high]: [u32; 3]) -> Option<Self> {
        use Metric::*;
        let p = f64::from_bits(u64::from(high) << 32 | u64::from(low));
        let all =
            [Euclidean, Cosine, Correlation, Manhattan, Chebyshev, Minkowski(p), Hamming, Jaccard, Haversine];
        all.get(number as usize).copied()
    }
}
