//! The spectra of the kernels that the grid convolves with.

use skerry_core::{Float, bytemuck};
use skerry_kernels::{
    dispatch,
    fft::{Cell, Complex},
    simd::*,
};

use super::{lines, passes::Passes, spline::damping};
use crate::kernel::Kernel;

/// Writes, for each band and each frequency of x, the spectra of w, of w u x and of w u y.
///
/// w is even, and the others are odd along one axis each, so one transform of their sum gives all three.
pub(super) fn prepare<F: Float>(
    passes: Passes<'_, F>,
    kernel: Kernel<F>,
    strips: &mut [Cell],
    spectra: &mut [F],
    locals: &mut [u64],
) {
    let Passes { plan, exec, .. } = passes;
    let [width, height] = plan.periods;
    // On a tiny map the forces would drown in the rounding of w.
    let boost = (1.0 / (plan.spacing * width.max(height) as f64)).max(1.0);
    let strips = &mut strips[..width * plan.bands::<F>()];
    exec.for_each_with(
        locals,
        strips.chunks_exact_mut(passes.strip_len()).enumerate(),
        |(strip, cells), local| {
            let [line, _] = lines(local, height);
            sample(passes, kernel, F::of(boost), strip * F::WIDE, line);
            passes.forward_y(line, cells);
        },
    );

    // Besides the splines' damping, the spectra undo the inverse's factor, and the 2 of each `forward_y`.
    let scale = 1.0 / (4 * width * height) as f64;
    let sharpen = |frequency, period| 1.0 / (damping(frequency, period) * damping(frequency, period));
    let (sharpen_x, spectra) = spectra.split_at_mut(width);
    sharpen_x
        .iter_mut()
        .enumerate()
        .for_each(|(frequency, factor)| *factor = F::of(sharpen(frequency, width)));
    let bands = spectra.chunks_exact_mut(3 * F::LANES * width).take(plan.bands::<F>());
    exec.for_each_with(locals, bands.enumerate(), |(band, spectra), local| {
        let [line, _] = lines(local, width);
        passes.forward_x(strips, band, line);
        let [mut of_sum, mut of_force] = [[F::ZERO; 8]; 2];
        for (lane, frequency) in (band * F::LANES..=height / 2).take(F::LANES).enumerate() {
            let twins = if frequency == 0 || frequency == height / 2 { 1.0 } else { 2.0 };
            of_sum[lane] = F::of(scale * sharpen(frequency, height) * twins / 2.0);
            of_force[lane] = F::of(scale * sharpen(frequency, height) / boost / 2.0);
        }
        dispatch!(exec, simd => {
            for (frequency, &factor) in sharpen_x.iter().enumerate() {
                let place = passes.along_x.place(frequency);
                let plus = Complex::<F, _>::load(simd, &line[place]);
                let minus = Complex::<F, _>::load(simd, &line[passes.along_x.place((width - frequency) % width)]);
                let (spectra, of_force) = (&mut spectra[3 * F::LANES * place..], load(simd, &of_force) * factor);
                store(plus.re * load(simd, &of_sum) * factor, spectra);
                store((plus.im - minus.im) * of_force, &mut spectra[F::LANES..]);
                store((plus.im + minus.im) * of_force, &mut spectra[2 * F::LANES..]);
            }
        });
    });
}

/// Fills `line` with w + `boost` × w u (x + y), for the strip of columns from `first` on.
fn sample<F: Float>(passes: Passes<'_, F>, kernel: Kernel<F>, boost: F, first: usize, line: &mut [Cell]) {
    let [width, height] = passes.plan.periods;
    // A node's offset, and the same but 0 half-way round, where an odd kernel has no sign to take.
    let offsets = |node: usize, period: usize| {
        let offset =
            F::of(passes.plan.spacing * (node as f64 - if 2 * node > period { period as f64 } else { 0.0 }));
        (offset, if 2 * node == period { F::ZERO } else { offset })
    };
    let [mut xs, mut odd_xs] = [[F::ZERO; 16]; 2];
    for lane in 0..F::WIDE {
        (xs[lane], odd_xs[lane]) = offsets(first + lane, width);
    }
    dispatch!(passes.exec, simd => {
        for (row, cell) in line.iter_mut().enumerate() {
            let (y, odd_y) = offsets(row, height);
            for (half, out) in bytemuck::cast_slice_mut::<u64, F>(cell).chunks_exact_mut(F::LANES).enumerate() {
                let terms = kernel.at(&[load(simd, &xs[half * F::LANES..]), splat(simd, y)]);
                let gaps = load(simd, &odd_xs[half * F::LANES..]) + odd_y;
                store(terms.similarity * (terms.slope * gaps * boost + F::ONE), out);
            }
        }
    });
}
