//! Wide rows as bits, under the norms that only count columns.
//!
//! A row's bits fill a few floats, which are moved and never computed with. Keys are the same as the rows' own.

use skerry_core::{
    Exec, Float, Known, Rows, bytemuck,
    scratch::{all_of, product},
};
use skerry_kernels::{dispatch, distance::NARROW, simd::HAS_VECTORS};

use crate::norm::Norm;

const TASK_ROWS: usize = 256;

/// The floats that hold a bit for each of so many `columns`.
const fn width<F>(columns: usize) -> usize {
    columns.div_ceil(8 * size_of::<F>())
}

/// The floats that [`pack`] needs: whether it succeeded, and the bits.
#[inline(always)]
pub(crate) const fn len<F>(norm: Norm, rows: usize, columns: usize) -> usize {
    match HAS_VECTORS && columns > NARROW && norm.of_bits(columns).is_some() {
        true => all_of(&[1, product(&[rows, width::<F>(columns)])]),
        false => 0,
    }
}

/// Packs the `rows`, unless the norm tells apart more than two values of some column.
pub(crate) fn pack<F: Float>(norm: Norm, rows: Rows<'_, F>, packed: &mut [F], exec: Exec<'_, impl Known>) {
    let (is_packed, packed) = packed.split_at_mut(1);
    let (width, first, lanes) = (width::<F>(rows.columns()), rows.row(0), 8 * size_of::<F>());
    let has_two_values = |piece: usize| {
        let rows = rows.slice_columns(piece * lanes..rows.columns().min((piece + 1) * lanes));
        let mut seconds = [F::ZERO; 64];
        seconds[..rows.columns()].copy_from_slice(rows.row(0));
        dispatch!(exec, _simd => rows.iter().all(|row| {
            let mut has_third = false;
            for ((&value, &first), second) in row.iter().zip(rows.row(0)).zip(&mut seconds) {
                *second = if *second == first { value } else { *second };
                has_third |= (value != first) & (value != *second);
            }
            !has_third
        }))
    };
    is_packed[0] = F::ZERO;
    if !norm.sees_only_zeros() && !exec.all(0..width, has_two_values) {
        return;
    }
    is_packed[0] = F::ONE;
    exec.for_each(rows.chunks(TASK_ROWS).zip(packed.chunks_mut(TASK_ROWS * width)), |(rows, packed)| {
        dispatch!(exec, _simd => for (row, packed) in rows.iter().zip(packed.chunks_exact_mut(width)) {
            let words: &mut [u32] = bytemuck::cast_slice_mut(packed);
            words.fill(0);
            for (word, (values, firsts)) in words.iter_mut().zip(row.chunks(32).zip(first.chunks(32))) {
                for (lane, (&value, &first)) in values.iter().zip(firsts).enumerate() {
                    *word |= u32::from(value != if norm.sees_only_zeros() { F::ZERO } else { first }) << lane;
                }
            }
        });
    });
}

/// The bits that [`pack`] left and their norm, or else the `rows` and theirs.
pub(crate) fn view<'a, F: Float>(norm: Norm, rows: Rows<'a, F>, packed: &'a [F]) -> (Rows<'a, F>, Norm) {
    match norm.of_bits(rows.columns()) {
        Some(norm) if packed[0] == F::ONE => (Rows::packed(&packed[1..], width::<F>(rows.columns())), norm),
        _ => (rows, norm),
    }
}
