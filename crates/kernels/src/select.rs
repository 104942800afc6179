//! Selecting from a table of integer distances: those under a limit, and the k least.

use skerry_core::__private::fearless_simd::{i32x8, i32x16};

use crate::simd::*;

/// The distances that [`under`] takes at once.
pub const RUN: usize = 64;

/// A bit for each of up to [`RUN`] `distances` that is under `limit`. Their number is a multiple of 16.
///
/// ```
/// use skerry_kernels::{dispatch, select::under};
///
/// let distances: [i32; 16] = core::array::from_fn(|lane| lane as i32);
/// assert_eq!(dispatch!(skerry_core::Exec::serial(), simd => under(simd, &distances, 3)), 0b111);
/// ```
#[inline(always)]
pub fn under<S: Simd>(simd: S, distances: &[i32], limit: i32) -> u64 {
    let mut bits = 0;
    for (number, distances) in distances.as_chunks::<16>().0.iter().enumerate() {
        bits |= i32x16::load_array_ref(simd, distances).simd_lt(limit).to_bitmask() << (16 * number);
    }
    bits
}

/// As [`under`], with a limit for each distance.
#[inline(always)]
pub fn under_each<S: Simd>(simd: S, distances: &[i32], limits: &[i32]) -> u64 {
    let mut bits = 0;
    for (number, (distances, limits)) in
        distances.as_chunks::<16>().0.iter().zip(limits.as_chunks().0).enumerate()
    {
        let under = i32x16::load_array_ref(simd, distances).simd_lt(i32x16::load_array_ref(simd, limits));
        bits |= under.to_bitmask() << (16 * number);
    }
    bits
}

/// Eight entries of a list that [`insert`] keeps sorted: their distances, then their items.
pub type Entries = [[i32; 8]; 2];

/// Puts `item` after every entry that is no farther, and drops the last. No branch depends on the data.
///
/// ```
/// use skerry_kernels::{dispatch, select::insert};
///
/// let mut list = [[[i32::MAX; 8], [-1; 8]]];
/// dispatch!(skerry_core::Exec::serial(), simd => for (distance, item) in [(5, 0), (2, 1), (5, 2)] {
///     insert(simd, &mut list, distance, item);
/// });
/// assert_eq!(list[0][1][..4], [1, 0, 2, -1]);
/// ```
#[inline(always)]
pub fn insert<S: Simd>(simd: S, list: &mut [Entries], distance: i32, item: i32) {
    let (distance, item) = (i32x8::splat(simd, distance), i32x8::splat(simd, item));
    let (mut distances_before, mut items_before) = (distance, item);
    for entries in list {
        let (distances, items) = (i32x8::load_array(simd, entries[0]), i32x8::load_array(simd, entries[1]));
        let (nearer, nearer_items) = (distances_before.slide::<7>(distances), items_before.slide::<7>(items));
        let arriving = nearer.simd_gt(distance).select(nearer_items, item);
        entries[0] = distances.min(nearer.max(distance)).to_array();
        entries[1] = distances.simd_gt(distance).select(arriving, items).to_array();
        (distances_before, items_before) = (distances, items);
    }
}
