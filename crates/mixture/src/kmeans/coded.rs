//! Long rows and their centres as 16-bit codes, whose distances take half the multiplications of `f32`.
//!
//! Rows outside a ball are pulled in to it, which never lengthens a distance, so codes bound distances from below.

use skerry_core::{
    __private::fearless_simd::i32x16, Exec, Float, Known, Rows, Shape, Stream, layout, scratch::round_up,
};
use skerry_kernels::{
    codes::{BEYOND, LONGEST, PANEL, arithmetic_error, code_error, dot_tile, encode, put_code},
    dispatch,
    distance::{dot, squared_distance},
    simd::*,
};

/// Up to so many columns, a tile is too short for its multiplications to matter, or for a larger one to pay.
pub(super) const LONG: usize = 64;
/// The rows that choose the ball.
const SURVEYED: usize = 15;
const TASK_ROWS: usize = 256;

/// Whether so many `clusters` repay encoding rows of so many `columns`.
pub(super) const fn is_coded(clusters: usize, columns: usize) -> bool {
    HAS_VECTORS && columns > LONG && clusters > PANEL
}

layout! {
    pub(super) struct Coded<F>(shape: Shape, clusters: usize, workers: usize) {
        origin: [F; shape.columns],
        /// Code units for each unit of the rows.
        scale: [F; 1],
        /// Each row's code, and then its squared length.
        rows: [i32; shape.rows, shape.columns.div_ceil(2) + 1],
        /// The centres' codes and squared lengths, by slot.
        panels: [i32; round_up(clusters, PANEL), shape.columns.div_ceil(2)],
        lengths: [i32; round_up(clusters, PANEL)],
        code: [i32; shape.columns.div_ceil(2)],
        locals: [u64; workers, shape.columns],
    }
}

/// Writes the code of `row`, by way of `centered`, and returns its squared length.
#[inline(always)]
fn encode_row<F: Float, S: Simd>(
    simd: S,
    (origin, scale): (&[F], F),
    row: &[F],
    centered: &mut [F],
    code: &mut [i32],
) -> i32 {
    let centered = &mut centered[..row.len()];
    centered
        .iter_mut()
        .zip(row)
        .zip(origin)
        .for_each(|((centered, &value), &origin)| *centered = value - origin);
    encode(centered, scale.min(longest::<F>(row.len()) / dot(simd, centered, centered).sqrt()), code)
}

#[inline(always)]
fn longest<F: Float>(columns: usize) -> F {
    F::of(f64::from(LONGEST - code_error::<F>(columns)))
}

impl<F: Float> Coded<'_, F> {
    /// Chooses a ball that holds the usual `rows`, and encodes them all.
    pub fn take_rows(&mut self, rows: Rows<'_, F>, exec: Exec<'_, impl Known>) {
        let mut stream = Stream::new(0);
        let surveyed: [&[F]; SURVEYED] = core::array::from_fn(|_| rows.row(stream.below(rows.len())));
        let median = |mut values: [F; SURVEYED]| *values.select_nth_unstable_by(SURVEYED / 2, F::total_cmp).1;
        (0..)
            .zip(&mut *self.origin)
            .for_each(|(column, origin)| *origin = median(surveyed.map(|row| row[column])));
        let mut lengths =
            surveyed.map(|row| dispatch!(exec, simd => squared_distance(simd, row, self.origin)).sqrt());
        lengths.sort_unstable_by(F::total_cmp);
        // Copies of the origin fit a ball of any size.
        let copies = lengths.partition_point(|&length| length == F::ZERO).min(SURVEYED - 1);
        let radius =
            (F::of(2.0) * lengths[SURVEYED - 1]).min(F::of(8.0) * lengths[copies.midpoint(SURVEYED)]);
        self.scale[0] = longest::<F>(rows.columns()) / radius.max(F::SMALLEST_SPREAD);

        let (ball, width) = ((&*self.origin, self.scale[0]), self.code.len());
        let tasks = rows.chunks(TASK_ROWS).zip(self.rows.chunks_mut(TASK_ROWS * (width + 1)));
        exec.for_each_with(self.locals, tasks, |(rows, codes), local| {
            let centered = skerry_core::bytemuck::cast_slice_mut(local);
            dispatch!(exec, simd => for (row, code) in rows.iter().zip(codes.chunks_exact_mut(width + 1)) {
                code[width] = encode_row(simd, ball, row, centered, &mut code[..width]);
            });
        });
    }

    /// Encodes the `centers`, which are in the order of their slots.
    pub fn take_centers(&mut self, centers: Rows<'_, F>, exec: Exec<'_, impl Known>) {
        let centered = skerry_core::bytemuck::cast_slice_mut(self.locals);
        self.panels.fill(0);
        self.lengths.fill(BEYOND);
        dispatch!(exec, simd => for (slot, center) in centers.iter().enumerate() {
            self.lengths[slot] = encode_row(simd, (self.origin, self.scale[0]), center, centered, self.code);
            put_code(self.panels, slot, self.code);
        });
    }

    /// The code of `row`, and then its squared length.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[i32] {
        &self.rows[row * (self.code.len() + 1)..][..=self.code.len()]
    }

    /// The squared code distances from some `rows` to the panel from `first_slot` on. Padding is [`BEYOND`], or more.
    #[inline(always)]
    pub fn tile<S: Simd, const R: usize>(
        &self,
        simd: S,
        rows: [usize; R],
        first_slot: usize,
    ) -> [i32x16<S>; R] {
        let (width, mut codes) = (self.code.len(), [&*self.code; R]);
        for r in 0..R {
            codes[r] = self.row(rows[r]);
        }
        let dots = dot_tile::<S, R, 1>(simd, codes, &self.panels[first_slot * width..][..PANEL * width]);
        let mut squares = [i32x16::from_slice(simd, &self.lengths[first_slot..][..PANEL]); R];
        for r in 0..R {
            squares[r] += i32x16::splat(simd, codes[r][width]) - (dots[r][0] + dots[r][0]);
        }
        squares
    }

    /// What turns squared code distances into lower bounds on distances.
    #[inline(always)]
    pub fn floors(&self) -> Floors<F> {
        let columns = self.origin.len();
        let unit = F::of(f64::from(1.0 - arithmetic_error::<F>(columns))) / self.scale[0];
        Floors { rounding: 2.0 * code_error::<F>(columns), unit }
    }
}

/// See [`Coded::floors`].
#[derive(Clone, Copy)]
pub(super) struct Floors<F> {
    rounding: f32,
    unit: F,
}

impl<F: Float> Floors<F> {
    #[inline(always)]
    pub fn below(self, squared: i32) -> F {
        let units = Float::sqrt(squared as f32) - self.rounding;
        if squared < BEYOND { F::of(f64::from(units)) * self.unit } else { F::INFINITY }
    }
}
