//! The passes of a real two-dimensional convolution, each a batch of transforms along one axis.
//!
//! Along y, a *strip* of `F::WIDE` columns is transformed at once, half as real parts and half as
//! imaginary. Along x, a *band* of `F::LANES` frequencies of y is. Rows and columns of padding are skipped.

use skerry_core::{Exec, Float};
use skerry_kernels::{
    dispatch,
    fft::{Cell, Complex, Fft, transpose},
    simd::*,
};

use super::Plan;

/// A plan with its transforms.
#[derive(Clone, Copy)]
pub(super) struct Passes<'a, F: Float> {
    pub plan: Plan,
    pub along_x: Fft<'a, F>,
    pub along_y: Fft<'a, F>,
    pub exec: Exec<'a>,
}

impl<F: Float> Passes<'_, F> {
    /// The cells of a transformed strip: for each band, one for each column.
    #[inline(always)]
    pub fn strip_len(&self) -> usize {
        self.plan.bands::<F>() * F::WIDE
    }

    /// The cells of the frequencies of y `frequency` and −`frequency`.
    #[inline(always)]
    fn mirrored(&self, frequency: usize) -> [usize; 2] {
        let opposite = if frequency == 0 { 0 } else { self.plan.periods[1] - frequency };
        [self.along_y.place(frequency), self.along_y.place(opposite)]
    }

    /// Transforms the columns in `line` along y, and writes twice their spectra to `strip`.
    pub fn forward_y(&self, line: &mut [Cell], strip: &mut [Cell]) {
        self.along_y.forward(line, self.exec);
        dispatch!(self.exec, simd => {
            for (band, cells) in strip.chunks_exact_mut(F::WIDE).enumerate() {
                for (half, cells) in cells.chunks_exact_mut(F::LANES).enumerate() {
                    let [mut re, mut im] = [[splat(simd, F::ZERO); 8]; 2];
                    for lane in 0..F::LANES {
                        // A real signal's spectrum is symmetric, which tells the two halves apart.
                        let [plus, minus] = self.mirrored(band * F::LANES + lane);
                        let (plus, minus) = (Complex::<F, _>::load(simd, &line[plus]), Complex::load(simd, &line[minus]).conj());
                        let spectrum = if half == 0 { plus + minus } else { (minus - plus).times_i() };
                        (re[lane], im[lane]) = (spectrum.re, spectrum.im);
                    }
                    let (re, im) = (transpose::<F, _>(re), transpose::<F, _>(im));
                    for lane in 0..F::LANES {
                        Complex::<F, _> { re: re[lane], im: im[lane] }.store(&mut cells[lane]);
                    }
                }
            }
        });
    }

    /// Collects one `band` of all the `strips` in `line`, and transforms it along x.
    pub fn forward_x(&self, strips: &[Cell], band: usize, line: &mut [Cell]) {
        let (filled, padding) =
            line[..self.plan.periods[0]].split_at_mut(strips.len() / self.plan.bands::<F>());
        for (cells, strip) in filled.chunks_exact_mut(F::WIDE).zip(strips.chunks_exact(self.strip_len())) {
            cells.copy_from_slice(&strip[band * F::WIDE..][..F::WIDE]);
        }
        padding.fill([0; 8]);
        self.along_x.forward(line, self.exec);
    }

    /// Multiplies the band in `lines[0]` by the kernels' spectra, and transforms both components of the force
    /// back along x into `band`. Returns the band's share of Σ w, by Parseval's theorem.
    pub fn convolve_x(&self, lines: [&mut [Cell]; 2], spectra: &[F], band: &mut [Cell]) -> F {
        let [first, second] = lines;
        let similarity = dispatch!(self.exec, simd => {
            let mut sum = splat(simd, F::ZERO);
            for ((first, second), spectra) in first.iter_mut().zip(&mut *second).zip(spectra.chunks_exact(3 * F::LANES)) {
                let Complex::<F, _> { re, im } = Complex::load(simd, first);
                sum = re.mul_add(re, im * im).mul_add(load(simd, spectra), sum);
                // The force kernels are odd, so their spectra are imaginary.
                let (x, y) = (load(simd, &spectra[F::LANES..]), load(simd, &spectra[2 * F::LANES..]));
                Complex::<F, _> { re: re * x, im: im * x }.times_i().store(first);
                Complex::<F, _> { re: re * y, im: im * y }.times_i().store(second);
            }
            sum.reduce_sum()
        });
        for (line, out) in [first, second].into_iter().zip(band.chunks_exact_mut(self.plan.columns())) {
            self.along_x.inverse(line, self.exec);
            out.copy_from_slice(&line[..out.len()]);
        }
        similarity
    }

    /// Transforms a vector's worth of columns of `bands`, from `first` on, back along y into `field`. The two
    /// components of the force share one transform, as its real and imaginary parts.
    pub fn inverse_y(&self, bands: &[Cell], first: usize, line: &mut [Cell], field: &mut [F]) {
        let (columns, rows) = (self.plan.columns(), self.plan.rows());
        dispatch!(self.exec, simd => {
            for (band, cells) in bands.chunks_exact(2 * columns).enumerate() {
                let (x, y) = (&cells[first..][..F::LANES], &cells[columns + first..][..F::LANES]);
                for side in [1, 0] {
                    let [mut re, mut im] = [[splat(simd, F::ZERO); 8]; 2];
                    for lane in 0..F::LANES {
                        let (x, y) = (Complex::<F, _>::load(simd, &x[lane]), Complex::load(simd, &y[lane]));
                        let both = if side == 0 { x + y.times_i() } else { x.conj() + y.conj().times_i() };
                        (re[lane], im[lane]) = (both.re, both.im);
                    }
                    let (re, im) = (transpose::<F, _>(re), transpose::<F, _>(im));
                    for lane in 0..F::LANES {
                        if band * F::LANES + lane <= rows {
                            let place = self.mirrored(band * F::LANES + lane)[side];
                            Complex::<F, _> { re: re[lane], im: im[lane] }.store(&mut line[place]);
                        }
                    }
                }
            }
        });
        self.along_y.inverse(line, self.exec);
        dispatch!(self.exec, simd => {
            for (chunk, cells) in line[..rows].chunks_exact(F::LANES / 2).enumerate() {
                let mut vectors = [splat(simd, F::ZERO); 8];
                for (row, cell) in cells.iter().enumerate() {
                    let force = Complex::<F, _>::load(simd, cell);
                    (vectors[2 * row], vectors[2 * row + 1]) = (force.re, force.im);
                }
                let vectors = transpose::<F, _>(vectors);
                for column in 0..F::LANES {
                    store(vectors[column], &mut field[2 * column * rows + chunk * F::LANES..]);
                }
            }
        });
    }
}
