//! A narrow row's distances to a few centres, with no scratch.

use skerry_core::Float;

use crate::{
    distance::{NARROW, squared_distance, squared_distances},
    simd::*,
};

/// The most centres that [`FewCenters`] holds.
pub const FEW: usize = 8;

/// Up to [`FEW`] centres of up to [`NARROW`] columns, laid out on the stack.
///
/// ```
/// use skerry_kernels::{dispatch, few::FewCenters};
///
/// let (mut centers, mut found) = (FewCenters::EMPTY, [0.0; 2]);
/// centers.push(&[0.0, 0.0]);
/// centers.push(&[3.0, 0.0]);
/// dispatch!(skerry_core::Exec::serial(), simd => {
///     centers.measure(simd, &[3.0, 4.0], |center, squared| found[center] = squared);
/// });
/// assert_eq!(found, [25.0, 16.0]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct FewCenters<F> {
    /// Column by column for vectors, and otherwise centre by centre.
    values: [F; FEW * NARROW],
    len: usize,
}

impl<F: Float> FewCenters<F> {
    /// No centres.
    pub const EMPTY: Self = Self { values: [F::ZERO; _], len: 0 };

    /// Adds a centre.
    ///
    /// # Panics
    /// If there is no room for it.
    #[inline(always)]
    pub fn push(&mut self, center: &[F]) {
        assert!(self.len < FEW && center.len() <= NARROW);
        for (column, &value) in center.iter().enumerate() {
            self.values[if HAS_VECTORS { column * FEW + self.len } else { self.len * NARROW + column }] =
                value;
        }
        self.len += 1;
    }

    /// Tells `take` each centre's number and its [`squared_distance`] to `row`, in order.
    #[inline(always)]
    pub fn measure<S: Simd>(&self, simd: S, row: &[F], mut take: impl FnMut(usize, F)) {
        assert!(self.len <= FEW && row.len() <= NARROW);
        if const { HAS_VECTORS } {
            let mut found = [F::ZERO; FEW];
            for first in (0..FEW).step_by(F::LANES).filter(|&first| first == 0 || first < self.len) {
                let columns = self.values.as_chunks::<FEW>().0.iter().map(|column| &column[first..]);
                store(squared_distances::<F, S, Vector<F, S>>(simd, row, columns), &mut found[first..]);
            }
            for (number, &squared) in found[..self.len].iter().enumerate() {
                take(number, squared);
            }
        } else {
            for (number, center) in self.values.as_chunks::<NARROW>().0[..self.len].iter().enumerate() {
                take(number, squared_distance(simd, row, center));
            }
        }
    }
}
