//! The distance between two rows, by its definition.

use super::Metric::{self, *};
use crate::{Float, Result, check};

impl Metric {
    /// The distance between two rows.
    ///
    /// It has the bits that a search reports under Chebyshev, Hamming, Jaccard and haversine, and under Euclidean and
    /// Manhattan up to 16 columns. Otherwise the two add in different orders. They then differ by at most
    /// (columns + 16) ε under cosine and correlation, and by that share of the distance under the others.
    ///
    /// ```
    /// use skerry_core::Metric;
    ///
    /// assert_eq!(Metric::Euclidean.between(&[0.0, 0.0], &[3.0, 4.0])?, 5.0);
    /// assert_eq!(Metric::Cosine.between(&[2.0, 0.0], &[0.0, 7.0])?, 1.0);
    /// assert!(Metric::Cosine.between(&[2.0, 0.0], &[0.0, 0.0]).is_err());
    /// # Ok::<(), skerry_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rows are empty or differ in length, if a value is not finite or is too large, or if the metric
    /// [refuses](Self::check) its parameter or a row. The error calls `a` row 0, and `b` row 1.
    pub fn between<F: Float>(self, a: &[F], b: &[F]) -> Result<F> {
        check::length("columns", b.len(), a.len())?;
        check::count("columns", a.len(), 1, usize::MAX)?;
        self.check(a.len())?;
        for (index, row) in [a, b].into_iter().enumerate() {
            check_values(index, row)?;
            self.check_row(index, row)?;
        }
        let pairs = || a.iter().copied().zip(b.iter().copied());
        let gaps = || pairs().map(|(a, b)| (a - b).abs());
        let count = |holds: fn(F, F) -> bool| F::of_usize(pairs().filter(|&(a, b)| holds(a, b)).count());
        let key = match self {
            Euclidean | Minkowski(2.0) => sum_of_squares(gaps()),
            Cosine => squared_chord(widened(a), widened(b)),
            Correlation => squared_chord(centered(a), centered(b)),
            Manhattan | Minkowski(1.0) => gaps().sum(),
            Chebyshev | Minkowski(f64::INFINITY) => largest(gaps()),
            Minkowski(p) => {
                // Relative to the largest gap, no power overflows or vanishes.
                let unit = largest(gaps()).as_f64().max(f64::MIN_POSITIVE);
                let sum = gaps().map(|gap| libm::pow(gap.as_f64() / unit, p)).sum();
                F::of(unit * libm::pow(sum, 1.0 / p))
            }
            Hamming => count(|a, b| a != b) / F::of_usize(a.len()),
            Jaccard => {
                let either = count(|a, b| a != F::ZERO || b != F::ZERO);
                count(|a, b| (a == F::ZERO) != (b == F::ZERO)) / either.max(F::ONE)
            }
            Haversine => {
                sum_of_squares(Self::on_sphere(a).into_iter().zip(Self::on_sphere(b)).map(|(a, b)| a - b))
            }
        };
        Ok(self.distance(key))
    }
}

/// The error for the first value of `row`, which is number `index`, that no input may hold.
fn check_values<F: Float>(index: usize, row: &[F]) -> Result<()> {
    row.iter()
        .enumerate()
        .try_for_each(|(column, value)| check::distance(value.abs(), index, column).map(drop))
}

fn largest<F: Float>(values: impl Iterator<Item = F>) -> F {
    values.fold(F::ZERO, |largest, value| largest.max(value.abs()))
}

fn sum_of_squares<F: Float>(values: impl Iterator<Item = F>) -> F {
    values.map(|value| value * value).sum()
}

fn widened<F: Float>(row: &[F]) -> impl Iterator<Item = f64> + Clone {
    row.iter().map(|value| value.as_f64())
}

fn centered<F: Float>(row: &[F]) -> impl Iterator<Item = f64> + Clone {
    // From the first value, so that a large offset does not swamp the mean.
    let shifted = widened(row).map(|value| value - row[0].as_f64());
    let mean = shifted.clone().sum::<f64>() / row.len() as f64;
    shifted.map(move |value| value - mean)
}

/// The squared distance between two rows at length 1. Unlike a dot product, it keeps the digits of small angles.
fn squared_chord<F: Float, Row: Iterator<Item = f64> + Clone>(a: Row, b: Row) -> F {
    let [a, b] = [a, b].map(|row| {
        // Dividing by the largest value first keeps the squares from underflowing.
        let unit = largest(row.clone());
        let length = Float::sqrt(sum_of_squares(row.clone().map(|value| value / unit)));
        row.map(move |value| value / unit / length)
    });
    F::of(sum_of_squares(a.zip(b).map(|(a, b)| a - b)))
}
