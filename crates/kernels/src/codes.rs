//! Register tiles over rows rounded to 16-bit *codes*.
//!
//! Integer multiply-adds take two values a lane, in half the memory of `f32`, and are exact. So distances
//! between codes are the same at every SIMD level, and differ from the rows' by a known amount.
//!
//! A code row is `i32`s that each hold two values. A panel is [`PANEL`] code rows, stored pair by pair.

use skerry_core::{
    __private::fearless_simd::{i16x32, i32x16},
    Exec, Float, Known, bytemuck,
};

use crate::{dispatch, simd::*, tile::TILE_ROWS};

/// The rows of a panel of codes.
pub const PANEL: usize = 16;

/// The greatest length of a code row.
pub const LONGEST: f32 = 16383.0;

/// Above every squared distance between codes. As a squared length, it keeps a lane out of every selection.
pub const BEYOND: i32 = 1 << 30;

/// Rounds `values × scale`, whose length is at most [`LONGEST`] once rounded, into `code`, and returns its
/// squared length.
///
/// ```
/// use skerry_kernels::codes::encode;
///
/// let mut code = [0; 2];
/// assert_eq!(encode(&[0.31, -0.4, 0.0], 10.0, &mut code), 25);
/// ```
#[inline(always)]
pub fn encode<F: Float>(values: &[F], scale: F, code: &mut [i32]) -> i32 {
    /// Adding 1.5 × 2²³ rounds to a whole number, and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let (code, spare) = bytemuck::cast_slice_mut::<i32, i16>(code).split_at_mut(values.len());
    spare.fill(0);
    for (code, &value) in code.iter_mut().zip(values) {
        *code = ((value * scale).as_f64() as f32 + ROUNDER).to_bits() as i16;
    }
    dot(code, code)
}

/// The relative error of a length that is centred or folded, summed in lanes, and then handled in `f32`.
#[inline(always)]
pub fn arithmetic_error<F: Float>(columns: usize) -> f32 {
    (columns / 16 + 16) as f32 * F::EPSILON.as_f64() as f32 + 24.0 * f32::EPSILON
}

/// The farthest that a code can be from its exact place: half a unit in each column, and arithmetic.
#[inline(always)]
pub fn code_error<F: Float>(columns: usize) -> f32 {
    0.5 * Float::sqrt(columns as f32) + LONGEST * arithmetic_error::<F>(columns)
}

/// The dot product of the values of two code rows.
#[inline(always)]
pub fn dot(a: &[i16], b: &[i16]) -> i32 {
    a.iter().zip(b).fold(0, |sum: i32, (&a, &b)| sum.wrapping_add(i32::from(a) * i32::from(b)))
}

/// Code rows with their squared lengths: row after row, or in whole panels.
#[derive(Clone, Copy, Debug)]
pub struct Codes<'a> {
    /// The values, two in each `i32`.
    pub pairs: &'a [i32],
    /// One squared length for each row.
    pub lengths: &'a [i32],
}

/// Writes `code` into `panels` as row number `index`.
#[inline(always)]
pub fn put_code(panels: &mut [i32], index: usize, code: &[i32]) {
    let panel = &mut panels[index / PANEL * PANEL * code.len()..][..PANEL * code.len()];
    for (lanes, &pair) in panel.as_chunks_mut::<PANEL>().0.iter_mut().zip(code) {
        lanes[index % PANEL] = pair;
    }
}

/// Reads row number `index` of `panels` into `code`.
#[inline(always)]
pub fn get_code(panels: &[i32], index: usize, code: &mut [i32]) {
    let panel = &panels[index / PANEL * PANEL * code.len()..][..PANEL * code.len()];
    for (lanes, pair) in panel.as_chunks::<PANEL>().0.iter().zip(code) {
        *pair = lanes[index % PANEL];
    }
}

/// Fills `table`, row after row, with the squared distances from each of `rows` to each row of `panels`.
///
/// ```
/// use skerry_kernels::codes::*;
///
/// let (mut a, mut b, mut panel, mut lengths) = ([0], [0], [0; PANEL], [0; PANEL]);
/// let length = encode(&[0.0, 3.0], 1.0, &mut a);
/// lengths[5] = encode(&[4.0, 0.0], 1.0, &mut b);
/// put_code(&mut panel, 5, &b);
///
/// let (rows, panels) = (Codes { pairs: &a, lengths: &[length] }, Codes { pairs: &panel, lengths: &lengths });
/// let mut table = [0; PANEL];
/// distance_table(rows, panels, &mut table, skerry_core::Exec::serial());
/// assert_eq!(table[5], 25);
/// ```
pub fn distance_table(rows: Codes<'_>, panels: Codes<'_>, table: &mut [i32], exec: Exec<'_, impl Known>) {
    let count = panels.lengths.len() / PANEL;
    dispatch!(wide exec, simd => {
        let paired = if has_wide_registers(simd) { count / 2 * 2 } else { 0 };
        for number in (0..paired).step_by(2) {
            distance_columns::<_, 2>(simd, rows, (panels, number), table);
        }
        for number in paired..count {
            distance_columns::<_, 1>(simd, rows, (panels, number), table);
        }
    });
}

/// The part of a [`distance_table`] for the `P` panels from `number` on.
#[inline(always)]
fn distance_columns<S: Simd, const P: usize>(
    simd: S,
    rows: Codes<'_>,
    (panels, number): (Codes<'_>, usize),
    table: &mut [i32],
) {
    let (count, lanes, mut first) = (rows.lengths.len(), panels.lengths.len(), 0);
    let (width, start) = (panels.pairs.len() / lanes, number * PANEL);
    let panels = Codes {
        pairs: &panels.pairs[start * width..][..P * PANEL * width],
        lengths: &panels.lengths[start..],
    };
    while first < count {
        let out = (&mut table[first * lanes + start..], lanes);
        first += match count - first {
            left if left >= TILE_ROWS => distance_tile::<_, TILE_ROWS, P>(simd, (rows, first), panels, out),
            3.. if HAS_VECTORS => distance_tile::<_, 3, P>(simd, (rows, first), panels, out),
            _ => distance_tile::<_, 1, P>(simd, (rows, first), panels, out),
        };
    }
}

/// The distances from the `R` rows at `first` to `P` panels, written `stride` apart. Returns `R`.
#[inline(always)]
fn distance_tile<S: Simd, const R: usize, const P: usize>(
    simd: S,
    (rows, first): (Codes<'_>, usize),
    panels: Codes<'_>,
    (out, stride): (&mut [i32], usize),
) -> usize {
    let width = panels.pairs.len() / (P * PANEL);
    let mut tile = [rows.pairs; R];
    for (offset, row) in tile.iter_mut().enumerate() {
        *row = &rows.pairs[(first + offset) * width..][..width];
    }
    let (dots, own) = (dot_tile::<S, R, P>(simd, tile, panels.pairs), &rows.lengths[first..][..R]);
    for r in 0..R {
        let out = &mut out[r * stride..][..P * PANEL];
        for p in 0..P {
            let lengths = i32x16::from_slice(simd, &panels.lengths[p * PANEL..][..PANEL]);
            store(lengths + own[r] - (dots[r][p] + dots[r][p]), &mut out[p * PANEL..]);
        }
    }
    R
}

/// The dot products of `R` code rows with each row of `P` `panels`.
#[inline(always)]
pub fn dot_tile<S: Simd, const R: usize, const P: usize>(
    simd: S,
    mut rows: [&[i32]; R],
    panels: &[i32],
) -> [[i32x16<S>; P]; R] {
    let (width, mut each) = (panels.len() / (P * PANEL), [panels.as_chunks::<PANEL>().0; P]);
    for (number, panel) in each.iter_mut().enumerate() {
        *panel = &panel[number * width..][..width];
    }
    for row in &mut rows {
        *row = &row[..width];
    }
    let mut sums = [[i32x16::splat(simd, 0); P]; R];
    for index in 0..width {
        for r in 0..R {
            let pair: i16x32<S> = i32x16::splat(simd, rows[r][index]).bitcast();
            for p in 0..P {
                let lanes: i16x32<S> = i32x16::load_array_ref(simd, &each[p][index]).bitcast();
                sums[r][p] += lanes.pairwise_dot_product(pair);
            }
        }
    }
    sums
}
