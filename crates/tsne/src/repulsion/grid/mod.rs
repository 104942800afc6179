//! Repulsion on a 2-D map as a convolution over a grid (Linderman et al., 2019).
//!
//! Each point spreads a unit of charge over the 4 × 4 nodes around it, an FFT convolves the charges with the
//! force kernel, and each point reads its force back from the same nodes, as in the particle-mesh methods of
//! Hockney and Eastwood (1988).

mod passes;
mod plan;
mod spectra;
mod spline;

use passes::Passes;
pub(crate) use plan::Plan;
use plan::longest_period;
use skerry_core::{
    Exec, Float, bytemuck, layout,
    scratch::{max, min},
};
use skerry_kernels::{
    dispatch,
    fft::{Cell, Fft},
    simd::*,
    tile::aligned,
};
pub(crate) use spline::Frame;

use crate::kernel::Kernel;

/// The most parts that spread their points side by side, each onto charges of its own.
const MOST_PARTS: usize = 8;
/// The charges that one point pays for clearing and adding up.
const CHARGES_PER_POINT: usize = 6;
/// Below so many cells, a pass is too short to share among workers.
const SHARED_CELLS: usize = 160 * 160;

layout! {
    /// Room for any [`Plan`] of at most so many `cells`.
    pub(crate) struct Grid<F>(points: usize, cells: usize, workers: usize) {
        x_tables: [u64; Fft::<F>::tables_len(longest_period(cells))],
        y_tables: [u64; Fft::<F>::tables_len(longest_period(cells))],
        spectra: [F; cells.saturating_add(cells / 2).saturating_add(longest_period(cells))],
        /// The charges, and then the bands of the force.
        bands: [F; max(cells, min(points.saturating_mul(CHARGES_PER_POINT), cells.saturating_mul(MOST_PARTS / 4)))],
        /// The strips of the charges, and then the field.
        strips: [F; cells / 2],
        band_sums: [F; longest_period(cells) / 2],
        locals: [u64; workers, 2 * longest_period(cells) + min(cells, 1), size_of::<Cell>() / 8],
    }
}

/// Two lines of `len` cells, each of which is one line of the cache.
fn lines(local: &mut [u64], len: usize) -> [&mut [Cell]; 2] {
    let (first, rest) = cells(aligned::<f64>(bytemuck::cast_slice_mut(local))).split_at_mut(len);
    [first, &mut rest[..len]]
}

fn cells<F: Float>(values: &mut [F]) -> &mut [Cell] {
    let whole = values.len() / F::WIDE * F::WIDE;
    bytemuck::cast_slice_mut(&mut values[..whole])
}

impl<'a, F: Float> Grid<'a, F> {
    /// Computes what depends on `plan` alone.
    pub fn prepare(&mut self, plan: Plan, kernel: Kernel<F>, exec: Exec<'_>) {
        let (along_x, along_y) =
            (Fft::prepare(plan.periods[0], self.x_tables), Fft::prepare(plan.periods[1], self.y_tables));
        spectra::prepare(
            Passes { plan, along_x, along_y, exec },
            kernel,
            cells(self.bands),
            self.spectra,
            self.locals,
        );
    }

    /// The field that `points`, as pairs of coordinates, make on the prepared `plan`, and Σ w over all their pairs, each point's with
    /// itself included.
    pub fn solve(self, plan: Plan, frame: Frame<F>, points: &[F], exec: Exec<'_>) -> (&'a [F], F) {
        let ([width, height], columns, rows) = (plan.periods, plan.columns(), plan.rows());
        let count = points.len() / 2;
        let parts =
            1 << (count * CHARGES_PER_POINT / (columns * rows).max(1 << 13)).clamp(1, MOST_PARTS).ilog2();
        let charges = &mut self.bands[..parts * columns * rows];
        let tasks = charges.chunks_exact_mut(columns * rows).zip(points.chunks(2 * count.div_ceil(parts)));
        exec.for_each(tasks, |(charges, points)| {
            charges.fill(F::ZERO);
            frame.spread(points, charges, exec);
        });

        // A worker's share of `locals` only grows when there are fewer workers.
        let exec = if plan.cells() < SHARED_CELLS { exec.alone() } else { exec };
        let (along_x, along_y) = (Fft::view(width, self.x_tables), Fft::view(height, self.y_tables));
        let (passes, band_count) = (Passes { plan, along_x, along_y, exec }, plan.bands::<F>());
        let strips = &mut cells(self.strips)[..columns * band_count];
        exec.for_each_with(
            self.locals,
            strips.chunks_exact_mut(passes.strip_len()).enumerate(),
            |(strip, cells), local| {
                let [line, _] = lines(local, height);
                line.fill([0; 8]);
                dispatch!(exec, simd => {
                    for charges in charges.chunks_exact(columns * rows) {
                        for (cell, row) in line.iter_mut().zip(charges.chunks_exact(columns)) {
                            let cell: &mut [F] = bytemuck::cast_slice_mut(cell);
                            store(load_wide(simd, cell) + load_wide(simd, &row[strip * F::WIDE..]), cell);
                        }
                    }
                });
                passes.forward_y(line, cells);
            },
        );

        let (bands, sums) =
            (&mut cells(self.bands)[..2 * columns * band_count], &mut self.band_sums[..band_count]);
        let spectra = self.spectra[width..].chunks_exact(3 * F::LANES * width);
        let tasks = bands.chunks_exact_mut(2 * columns).zip(spectra).zip(&mut *sums).enumerate();
        exec.for_each_with(self.locals, tasks, |(band, ((cells, spectra), sum)), local| {
            let lines = lines(local, width);
            passes.forward_x(strips, band, lines[0]);
            *sum = passes.convolve_x(lines, spectra, cells);
        });

        let field = &mut self.strips[..width * rows];
        exec.for_each_with(
            self.locals,
            field.chunks_exact_mut(2 * rows * F::LANES).enumerate(),
            |(chunk, field), local| {
                passes.inverse_y(bands, chunk * F::LANES, lines(local, height)[0], field);
            },
        );
        (field, sums.iter().copied().sum())
    }
}
