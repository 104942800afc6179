//! Distances that the caller supplies.

use core::fmt;

use crate::{Error, Float, Result, Rows, check};

/// The caller's own distance between two rows. Closures implement it.
///
/// It must be symmetric, finite and not negative. It need not obey the triangle inequality.
pub trait Measure<F>: Sync {
    /// The distance between `a` and `b`, which have the same length.
    fn distance(&self, a: &[F], b: &[F]) -> F;
}

impl<F, T: Fn(&[F], &[F]) -> F + Sync> Measure<F> for T {
    fn distance(&self, a: &[F], b: &[F]) -> F {
        self(a, b)
    }
}

/// The distances between all pairs of samples, stored or computed on demand.
///
/// ```
/// use skerry_core::{Distances, Rows};
///
/// let stored = Distances::condensed(&[1.0, 5.0, 4.0])?;
/// let gap = |a: &[f64], b: &[f64]| (a[0] - b[0]).abs();
/// let computed = Distances::measured(Rows::from(&[[0.0], [1.0], [5.0]]), &gap);
/// assert_eq!(stored.between(2, 1), computed.between(2, 1));
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Distances<'a, F> {
    len: usize,
    form: Form<'a, F>,
}

#[derive(Clone, Copy)]
enum Form<'a, F> {
    Condensed(&'a [F]),
    Square(Rows<'a, F>),
    Measured(Rows<'a, F>, &'a dyn Measure<F>),
    Indexed(&'a (dyn Fn(usize, usize) -> F + Sync)),
}

impl<'a, F: Float> Distances<'a, F> {
    /// The upper triangle, row after row, as SciPy's `pdist` gives it: n(n − 1)/2 values.
    ///
    /// # Errors
    /// If the number of values is not n(n − 1)/2 for any n.
    pub fn condensed(values: &'a [F]) -> Result<Self> {
        let len = (2 * values.len()).isqrt() + 1;
        check::length("condensed distances", values.len(), len * (len - 1) / 2)?;
        Ok(Self { len, form: Form::Condensed(values) })
    }

    /// A symmetric n × n matrix. Only the part above the diagonal is used.
    ///
    /// # Errors
    /// If the matrix is not square.
    pub fn square(matrix: Rows<'a, F>) -> Result<Self> {
        check::length("columns in a square matrix", matrix.columns(), matrix.len())?;
        Ok(Self { len: matrix.len(), form: Form::Square(matrix) })
    }

    /// The distances between `rows` under the caller's own measure.
    pub fn measured(rows: Rows<'a, F>, measure: &'a dyn Measure<F>) -> Self {
        Self { len: rows.len(), form: Form::Measured(rows, measure) }
    }

    /// The distances between `len` items of any type, from a closure over their indices, the lower one first.
    ///
    /// It must give the same finite distance of 0 or more each time. Nothing is stored, so a fit calls it as often
    /// as it needs. `CachedDistances` calls it once for each pair.
    ///
    /// ```
    /// let words = ["skerry", "isle", "rock"];
    /// let gap = |a: usize, b: usize| words[a].len().abs_diff(words[b].len()) as f32;
    /// assert_eq!(skerry_core::Distances::from_fn(words.len(), &gap).between(1, 0), 2.0);
    /// ```
    pub fn from_fn(len: usize, distance: &'a (impl Fn(usize, usize) -> F + Sync)) -> Self {
        Self { len, form: Form::Indexed(distance) }
    }

    /// The number of samples.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no samples.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The distance between samples `a` and `b`.
    ///
    /// # Panics
    /// If there is no such sample, as indexing a slice does.
    #[inline]
    pub fn between(&self, a: usize, b: usize) -> F {
        let (low, high) = (a.min(b), a.max(b));
        assert!(high < self.len, "no such sample");
        match self.form {
            _ if low == high => F::ZERO,
            Form::Condensed(values) => values[low * (2 * self.len - low - 1) / 2 + (high - low - 1)],
            Form::Square(matrix) => matrix.row(low)[high],
            Form::Measured(rows, measure) => measure.distance(rows.row(low), rows.row(high)),
            Form::Indexed(distance) => distance(low, high),
        }
    }

    /// Whether the distances are stored, so that [`after`](Self::after) has them.
    pub const fn is_stored(&self) -> bool {
        matches!(self.form, Form::Condensed(_) | Form::Square(_))
    }

    /// The stored distances from sample `a` to each later sample; none if they are measured.
    ///
    /// # Panics
    /// If there is no such sample, as indexing a slice does.
    #[doc(hidden)]
    #[inline(always)]
    pub fn after(&self, a: usize) -> &'a [F] {
        match self.form {
            Form::Condensed(values) => &values[a * (2 * self.len - a - 1) / 2..][..self.len - a - 1],
            Form::Square(matrix) => &matrix.row(a)[a + 1..],
            Form::Measured(..) | Form::Indexed(_) => &[],
        }
    }

    /// [`between`](Self::between), or an error if that is no valid distance.
    ///
    /// # Errors
    /// If the distance is negative, not finite or too large.
    #[doc(hidden)]
    #[inline]
    pub fn checked(&self, a: usize, b: usize) -> Result<F> {
        valid_distance(self.between(a, b), a.min(b), a.max(b))
    }

    /// Checks every stored distance. Measured ones are not known yet: read them through
    /// [`checked`](Self::checked).
    ///
    /// # Errors
    /// It names the first pair whose distance is negative, not finite or too large.
    pub fn check(&self) -> Result<()> {
        // Without a branch for each value, this vectorises.
        let in_range = |values: &[F]| {
            values.iter().fold(true, |all, &value| all & (F::ZERO <= value) & (value <= F::LARGEST_INPUT))
        };
        if matches!(self.form, Form::Condensed(values) if in_range(values)) {
            return Ok(());
        }
        let spoilt = (0..self.len).find(|&a| !in_range(self.after(a)));
        spoilt.map_or(Ok(()), |a| (a + 1..self.len).try_for_each(|b| self.checked(a, b).map(drop)))
    }
}

/// The distance at `row` and `column`, with −0 made 0, if it is finite, not negative and not too large.
#[inline]
pub fn valid_distance<F: Float>(distance: F, row: usize, column: usize) -> Result<F> {
    match distance {
        _ if F::ZERO <= distance && distance <= F::LARGEST_INPUT => Ok(distance.abs()),
        _ if !distance.is_finite() => Err(Error::NotFinite { row, column }),
        _ if distance < F::ZERO => {
            Err(Error::InvalidValue { row, column, expected: "a distance of 0 or more" })
        }
        _ => Err(Error::ValueTooLarge { row, column, limit: F::LARGEST_INPUT.as_f64() }),
    }
}

impl<F> fmt::Debug for Distances<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Distances").field("len", &self.len).finish_non_exhaustive()
    }
}
