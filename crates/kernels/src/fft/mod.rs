//! Fast Fourier transforms, one in each lane of a vector.
//!
//! The forward transform decimates in frequency (Gentleman and Sande, 1966) and the inverse in time (Cooley
//! and Tukey, 1965). Both work in place, and the spectrum between them stays in digit-reversed order, which a
//! convolution does not mind.

mod butterfly;
mod complex;

use core::f64::consts::TAU;

pub use complex::{Cell, Complex};
use skerry_core::{Exec, Float, Known, layout};

use crate::{dispatch, simd::*};

layout! {
    struct Tables / TablesRef<F>(len: usize) {
        twiddles: [F; 2, len],
        places: [u32; len],
    }
}

/// Transforms of one length, whose only prime factors are 2, 3 and 5.
///
/// ```
/// use skerry_core::{Exec, bytemuck::{cast, cast_slice}};
/// use skerry_kernels::fft::Fft;
///
/// let mut tables = [0; Fft::<f64>::tables_len(6)];
/// let fft = Fft::<f64>::prepare(6, &mut tables);
/// // Four signals: the constants 1, 2, 3 and 4.
/// let mut cells = [cast([1.0, 2.0, 3.0, 4.0, 0.0, 0.0, 0.0, 0.0]); 6];
/// fft.forward(&mut cells, Exec::serial());
/// assert_eq!(cast_slice::<u64, f64>(&cells[fft.place(0)])[..4], [6.0, 12.0, 18.0, 24.0]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Fft<'a, F: Float>(TablesRef<'a, F>);

impl<'a, F: Float> Fft<'a, F> {
    /// The shortest length from `len` up that can be transformed.
    pub fn good_len(len: usize) -> usize {
        let is_good = |len: &usize| stages(*len).all(|(block, radix)| block % radix == 0);
        (len.max(1)..usize::MAX).find(is_good).unwrap_or(usize::MAX)
    }

    /// The words of tables for transforms of `len` cells.
    pub const fn tables_len(len: usize) -> usize {
        Tables::<F>::len(len)
    }

    /// Fills `tables` for transforms of `len` cells.
    ///
    /// # Panics
    /// If `len` is not a [`good_len`](Self::good_len).
    pub fn prepare(len: usize, tables: &'a mut [u64]) -> Self {
        assert_eq!(len, Self::good_len(len), "no transform has this length");
        let Tables { twiddles, places } = Tables::<F>::carve(tables, len);
        let turns = stages(len).flat_map(|(block, radix)| {
            (0..block / radix)
                .flat_map(move |cell| (1..radix).map(move |part| (cell * part) as f64 / block as f64))
        });
        for (twiddle, turn) in twiddles.as_chunks_mut().0.iter_mut().zip(turns) {
            let (sine, cosine) = libm::sincos(-TAU * turn);
            *twiddle = [F::of(cosine), F::of(sine)];
        }
        for (frequency, place) in places.iter_mut().enumerate() {
            let reverse =
                |(place, rest), (block, radix)| (place + rest % radix * (block / radix), rest / radix);
            *place = stages(len).fold((0usize, frequency), reverse).0 as u32;
        }
        Self::view(len, tables)
    }

    /// The transforms that [`prepare`](Self::prepare) left in `tables`.
    #[inline]
    pub fn view(len: usize, tables: &'a [u64]) -> Self {
        Self(TablesRef::carve(tables, len))
    }

    /// The cell in which a spectrum keeps `frequency`.
    #[inline(always)]
    pub fn place(&self, frequency: usize) -> usize {
        self.0.places[frequency] as usize
    }

    /// Replaces the signal x by its spectrum, Xₖ = Σⱼ xⱼ exp(−2πi jk / n), with Xₖ at [`place`](Self::place)`(k)`.
    pub fn forward(&self, cells: &mut [Cell], exec: Exec<'_, impl Known>) {
        let len = self.0.places.len();
        transform::<F, false>(&mut cells[..len], len, self.0.twiddles.as_chunks().0, exec);
    }

    /// Undoes [`forward`](Self::forward), but for a factor of n.
    pub fn inverse(&self, cells: &mut [Cell], exec: Exec<'_, impl Known>) {
        let len = self.0.places.len();
        transform::<F, true>(&mut cells[..len], len, self.0.twiddles.as_chunks().0, exec);
    }
}

/// The size of each stage's blocks, and the number of parts that it splits them into. Fours come last.
fn stages(len: usize) -> impl Iterator<Item = (usize, usize)> {
    let stage = |block: usize| {
        let radix = match block {
            _ if block.is_multiple_of(5) => 5,
            _ if block.is_multiple_of(3) => 3,
            _ if block.trailing_zeros() % 2 == 1 => 2,
            _ => 4,
        };
        (block > 1).then_some((block, radix))
    };
    core::iter::successors(stage(len), move |&(block, radix)| stage(block / radix))
}

/// The most cells that stay in the first-level cache from one stage to the next.
const CACHED_CELLS: usize = 256;

/// Transforms each `block` of `cells`. It recurses once for each factor of `block`.
fn transform<F: Float, const INVERSE: bool>(
    cells: &mut [Cell],
    block: usize,
    twiddles: &[[F; 2]],
    exec: Exec<'_, impl Known>,
) {
    let Some((_, radix)) = stages(block).next() else { return };
    let part = block / radix;
    let (own, later) = twiddles.split_at(block - part);
    let parts = |cells: &mut [Cell]| {
        let together = if cells.len() > CACHED_CELLS { part } else { cells.len() };
        cells.chunks_exact_mut(together).for_each(|cells| transform::<F, INVERSE>(cells, part, later, exec));
    };
    if INVERSE {
        parts(cells);
    }
    dispatch!(wide exec, simd => match radix {
        2 => butterfly::stage::<F, _, 2, INVERSE>(simd, cells, own),
        3 => butterfly::stage::<F, _, 3, INVERSE>(simd, cells, own),
        4 => butterfly::stage::<F, _, 4, INVERSE>(simd, cells, own),
        _ => butterfly::stage::<F, _, 5, INVERSE>(simd, cells, own),
    });
    if !INVERSE {
        parts(cells);
    }
}

/// Transposes the square made by the first `F::LANES` of `vectors`, so that a second pass of transforms
/// can run along the other axis.
#[inline(always)]
pub fn transpose<F: Float, S: Simd>(mut vectors: [Vector<F, S>; 8]) -> [Vector<F, S>; 8] {
    for _ in 0..F::LANES.ilog2() {
        let before = vectors;
        for pair in 0..F::LANES / 2 {
            (vectors[2 * pair], vectors[2 * pair + 1]) = before[pair].interleave(before[pair + F::LANES / 2]);
        }
    }
    vectors
}
