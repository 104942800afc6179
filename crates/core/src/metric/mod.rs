//! The built-in distances, and what each is capable of.
//!
//! A search turns each row into a *point*, compares points by a [`Norm`], and turns the resulting *key* into a
//! distance. Every `match` in this module names every variant, so a new one must answer each question for itself.

#![deny(clippy::wildcard_enum_match_arm)]

mod between;
mod keys;
mod names;
mod norm;

use core::f64::consts::FRAC_PI_2;

use Metric::*;
pub use norm::Norm;

use crate::{
    Branches, Error, Float, Input, Result, Shape, Source, check, narrow,
    scope::{Branch, OTHER_WIDTHS, branch},
};

/// A distance between rows, with SciPy's meaning. For your own, see [`Distances`](crate::Distances).
///
/// Algorithms take one through their `metric` setter. It prints as its name, and parses from it.
///
/// ```
/// use skerry_core::Metric;
///
/// let metric: Metric = "cityblock".parse()?;
/// assert_eq!(metric, Metric::Manhattan);
/// assert_eq!(metric.between(&[0.0, 0.0], &[3.0, 4.0])?, 7.0);
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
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
    Minkowski(#[cfg_attr(feature = "serde", serde(with = "crate::serialization::float"))] f64),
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
        if shape.has_features() { self } else { Self::Manhattan }
    }

    /// The code that comparing rows by this metric reaches.
    #[doc(hidden)]
    pub const fn branches(self) -> Branches {
        let own = Branches::NONE.with(self.branch(), true).with(self.norm().branch(), true);
        own.with(OTHER_WIDTHS, self.point_columns(1) != 1)
    }

    /// Checks the metric's parameter, and that it suits rows of so many `columns`.
    ///
    /// # Errors
    /// If Minkowski's p is under 1, or haversine has other than two columns.
    pub fn check(self, columns: usize) -> Result<()> {
        match self {
            Minkowski(f64::INFINITY) => Ok(()),
            Minkowski(p) => check::range("p", p, 1.0, f64::MAX),
            Haversine => check::length("columns, a latitude and a longitude,", columns, 2),
            Euclidean | Cosine | Correlation | Manhattan | Chebyshev | Hamming | Jaccard => Ok(()),
        }
    }

    /// Checks that `input` is rows that suit this metric, or distances.
    ///
    /// # Errors
    /// Those of [`check`](Self::check), and one for neighbours or a graph.
    #[doc(hidden)]
    pub fn check_input<F: Float>(self, input: &Input<'_, F>) -> Result<()> {
        match input.source {
            Source::Rows(rows) => self.check(rows.columns()),
            Source::Distances(_) => Ok(()),
            Source::Sparse(_) => Err(Error::NEEDS_DENSE_ROWS),
            Source::Neighbors(_) | Source::Graph(_) => {
                Err(Error::Unsupported("this algorithm needs rows or distances, not neighbours or a graph"))
            }
        }
    }

    /// Checks that this metric can measure sparse rows without a look at their zeros.
    #[doc(hidden)]
    pub const fn check_sparse(self) -> Result<()> {
        match self {
            Euclidean | Minkowski(2.0) | Cosine | Jaccard => Ok(()),
            Correlation | Manhattan | Chebyshev | Minkowski(_) | Hamming | Haversine => {
                Err(Error::Unsupported(
                    "sparse rows take the Euclidean, cosine and Jaccard metrics: for any other, reduce them by PCA first",
                ))
            }
        }
    }

    /// The error if `row`, which is number `index`, has no point.
    #[doc(hidden)]
    pub fn check_row<F: Float>(self, index: usize, row: &[F]) -> Result<()> {
        let invalid = |expected| Err(Error::InvalidRow { row: index, expected });
        match self {
            Cosine if row.iter().all(|&value| value == F::ZERO) => {
                invalid("a value other than 0, for cosine")
            }
            Correlation if row.iter().all(|&value| value == row[0]) => {
                invalid("values that vary, for correlation")
            }
            Haversine if row[0].abs() > F::of(FRAC_PI_2) => Err(Error::InvalidValue {
                row: index,
                column: 0,
                expected: "a latitude in radians, within ±π/2",
            }),
            Cosine | Correlation | Haversine => Ok(()),
            Euclidean | Manhattan | Chebyshev | Minkowski(_) | Hamming | Jaccard => Ok(()),
        }
    }

    /// The distance from which two rows have nothing in common: just under 1, to allow for rounding, for cosine,
    /// correlation, Hamming and Jaccard, and infinity for the others.
    ///
    /// ```
    /// use skerry_core::Metric;
    ///
    /// let distance = Metric::Cosine.between(&[3.0, 1.0, 0.0], &[0.0, 0.0, 7.0])?;
    /// assert!(distance >= Metric::Cosine.unrelated_distance::<f32>());
    /// # Ok::<(), skerry_core::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn unrelated_distance<F: Float>(self) -> F {
        match self {
            Cosine | Correlation | Hamming | Jaccard => F::ONE - F::of(64.0) * F::EPSILON,
            Euclidean | Manhattan | Chebyshev | Minkowski(_) | Haversine => F::INFINITY,
        }
    }

    /// Whether this is the Euclidean distance under either of its names, as Ward's linkage needs.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn is_euclidean(self) -> bool {
        match self {
            Euclidean | Minkowski(2.0) => true,
            Cosine | Correlation | Manhattan | Chebyshev | Minkowski(_) | Hamming | Jaccard | Haversine => {
                false
            }
        }
    }

    /// Whether the distance is 1 − the cosine of two points' angle, which is half their squared distance.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn is_angular(self) -> bool {
        match self {
            Cosine | Correlation => true,
            Euclidean | Manhattan | Chebyshev | Minkowski(_) | Hamming | Jaccard | Haversine => false,
        }
    }

    /// Whether rows are moved onto the unit sphere, where this metric follows the Euclidean one.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn is_spherical(self) -> bool {
        match self {
            Cosine | Correlation | Haversine => true,
            Euclidean | Manhattan | Chebyshev | Minkowski(_) | Hamming | Jaccard => false,
        }
    }

    /// Whether the mean of some points is their centre: the place with the least sum of keys to them.
    #[doc(hidden)]
    pub const fn has_centroids(self) -> bool {
        self.norm().is_squared()
    }

    /// Whether a column in large units outweighs the others.
    #[doc(hidden)]
    pub const fn depends_on_units(self) -> bool {
        match self {
            Euclidean | Cosine | Correlation | Manhattan | Chebyshev | Minkowski(_) => true,
            Hamming | Jaccard | Haversine => false,
        }
    }

    /// Whether distances, and so their rounding errors, grow with the coordinates.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn grows_with_coordinates(self) -> bool {
        match self {
            Euclidean | Manhattan | Chebyshev | Minkowski(_) | Haversine => true,
            Cosine | Correlation | Hamming | Jaccard => false,
        }
    }

    /// The columns of the point that stands for a row.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn point_columns(self, columns: usize) -> usize {
        match self {
            Haversine => 3,
            Euclidean | Cosine | Correlation | Manhattan | Chebyshev | Minkowski(_) | Hamming | Jaccard => {
                columns
            }
        }
    }

    /// The point of the unit sphere at a latitude and a longitude.
    #[doc(hidden)]
    #[inline(always)]
    pub fn on_sphere<F: Float>(place: &[F]) -> [F; 3] {
        let ((sin, cos), (east, north)) = (libm::sincos(place[0].as_f64()), libm::sincos(place[1].as_f64()));
        [cos * north, cos * east, sin].map(F::of)
    }

    /// How points are compared.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn norm(self) -> Norm {
        match self {
            Euclidean | Cosine | Correlation | Haversine | Minkowski(2.0) => Norm::Squared,
            Manhattan | Minkowski(1.0) => Norm::Sum,
            Chebyshev | Minkowski(f64::INFINITY) => Norm::Max,
            Minkowski(p) => Norm::Power(p),
            Hamming => Norm::Mismatches,
            Jaccard => Norm::Jaccard,
        }
    }
}
