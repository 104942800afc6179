//! Preparing counts, a row at a time.

use skerry_core::{Error, Exec, Float, IntoRows, Known, Result, Rows, SparseRows, check};

use crate::{Norm, scaler::apply};

/// Scales each row to one length, and then takes ln(1 + x) of each value; or does one of the two.
///
/// Counts of genes or words are usually prepared so (Ahlmann-Eltze and Huber, 2023): the first step evens out the sizes
/// of cells or texts, and the second keeps the largest counts from deciding everything. Zeros stay zeros, and nothing
/// is learnt, so there is no fit.
///
/// ```
/// use skerry_decomposition::{Norm, Normalizer};
///
/// let prepared = Normalizer::new().length(Norm::L1, 100.0).log1p(true).transform(&[[1.0, 0.0, 3.0]])?;
/// assert!((prepared[0] - 26f64.ln()).abs() < 1e-12 && prepared[1] == 0.0);
/// # Ok::<(), skerry_decomposition::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Normalizer {
    length: Option<(Norm, f64)>,
    log1p: bool,
}

/// Each norm, at the number under which it is saved.
const NORMS: [Option<Norm>; 4] = [None, Some(Norm::L1), Some(Norm::L2), Some(Norm::Max)];

impl Normalizer {
    /// One that changes nothing.
    pub const fn new() -> Self {
        Self { length: None, log1p: false }
    }

    /// Gives each row this `length` in a `norm`. A row of zeros stays as it is.
    pub const fn length(self, norm: Norm, length: f64) -> Self {
        Self { length: Some((norm, length)), ..self }
    }

    /// Whether to then take ln(1 + x) of each value, none of which may be negative.
    pub const fn log1p(self, log1p: bool) -> Self {
        Self { log1p, ..self }
    }

    /// The new rows.
    ///
    /// # Errors
    ///
    /// Those of [`transform_in`](Self::transform_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn transform<'a, F: Float>(&self, rows: impl IntoRows<'a, F>) -> Result<skerry_core::OwnedRows<F>> {
        let rows: Rows<'_, F> = rows.into();
        let mut values = skerry_core::__private::zeroed(rows.len().saturating_mul(rows.columns()))?;
        self.transform_in(rows, &mut values, Exec::default())?;
        skerry_core::OwnedRows::new(values, rows.columns())
    }

    /// Writes the new rows to `out`, without allocating.
    ///
    /// # Errors
    ///
    /// If the length is out of range; if a value is not finite, is too large, or is negative under `log1p`; or if `out`
    /// has the wrong length.
    pub fn transform_in<'a, F: Float>(
        &self,
        rows: impl IntoRows<'a, F>,
        out: &mut [F],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let rows: Rows<'_, F> = rows.into();
        check::call((rows, rows.columns()), ("output values", out, rows.columns()), (&[], 0))?;
        rows.check(exec)?;
        self.check(rows.iter(), |_, at| at)?;
        exec.for_each(rows.chunks(256).zip(out.chunks_mut(256 * rows.columns())), |(rows, out)| {
            rows.iter().zip(out.chunks_exact_mut(rows.columns())).for_each(|(row, out)| self.map(row, out));
        });
        Ok(())
    }

    /// The new values of sparse rows, which [`SparseRows::with_values`] puts in their pattern.
    ///
    /// # Errors
    ///
    /// Those of [`transform_in`](Self::transform_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn transform_sparse<F: Float>(&self, rows: SparseRows<'_, F>) -> Result<alloc::vec::Vec<F>> {
        let mut values = skerry_core::__private::zeroed(rows.values().len())?;
        self.transform_sparse_in(rows, &mut values, Exec::default()).map(|()| values)
    }

    /// Writes the new values of sparse rows to `out`, without allocating.
    ///
    /// # Errors
    ///
    /// Those of [`transform_in`](Self::transform_in).
    pub fn transform_sparse_in<F: Float>(
        &self,
        rows: SparseRows<'_, F>,
        out: &mut [F],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        self.check(rows.iter().map(|(_, values)| values), |row, at| rows.row(row).0[at] as usize)?;
        apply::sparse(rows, out, exec, |(_, values), out| self.map(values, out))
    }

    /// The numbers that a pipeline saves it as. All are 0 for one that changes nothing.
    #[doc(hidden)]
    pub fn to_fields(self) -> [u32; 4] {
        let (norm, length) = self.length.unzip();
        let bits = length.map_or(0, f64::to_bits);
        [
            NORMS.iter().take_while(|&&other| other != norm).count() as u32,
            bits as u32,
            (bits >> 32) as u32,
            self.log1p.into(),
        ]
    }

    /// The inverse of [`to_fields`](Self::to_fields).
    #[doc(hidden)]
    pub fn from_fields([norm, low, high, log1p]: [u32; 4]) -> Option<Self> {
        let length = f64::from_bits(u64::from(high) << 32 | u64::from(low));
        Some(Self { length: NORMS.get(norm as usize)?.map(|norm| (norm, length)), log1p: log1p != 0 })
    }

    fn check<'a, F: Float>(
        &self,
        rows: impl Iterator<Item = &'a [F]>,
        column: impl Fn(usize, usize) -> usize,
    ) -> Result<()> {
        check::range("length", self.length.map_or(1.0, |(_, length)| length), 1e-9, 1e9)?;
        rows.take(if self.log1p { usize::MAX } else { 0 }).enumerate().try_for_each(|(row, values)| {
            values.iter().position(|&value| value < F::ZERO).map_or(Ok(()), |at| {
                Err(Error::InvalidValue {
                    row,
                    column: column(row, at),
                    expected: "a count of 0 or more, for ln(1 + x)",
                })
            })
        })
    }

    fn map<F: Float>(&self, values: &[F], out: &mut [F]) {
        let (own, wanted) = self
            .length
            .map_or((F::ONE, F::ONE), |(norm, length)| (apply::length(norm, values), F::of(length)));
        // Counts repeat, so the last result often serves again.
        let mut last = (F::ZERO, F::ZERO);
        for (out, &value) in out.iter_mut().zip(values) {
            if value != last.0 {
                let scaled = value / own * wanted;
                last = (value, if self.log1p { F::of(libm::log1p(scaled.as_f64())) } else { scaled });
            }
            *out = last.1;
        }
    }
}
