//! A list of the least (key, row) pairs, kept in order by vectors, with no branch that depends on the data.

use skerry_core::{
    Float,
    scratch::{max, product, round_up},
};
use skerry_kernels::{reservoir, simd::*};

use super::{tag, tags, untag, walk::Mask};

/// After every row, also as a signed number.
pub(super) const LAST: u32 = i32::MAX as u32;

/// The values of a list of `k` pairs: by turns a vector of keys, and one of their rows' [`tag`]s. There is
/// always room for a whole leaf, and a long list has room to be a [`reservoir`] first.
pub(crate) const fn len<F: Float>(k: usize) -> usize {
    if reservoir::is_worthwhile(k) {
        reservoir::len(k)
    } else {
        product(&[2, round_up(max(k, F::WIDE), F::LANES)])
    }
}

/// Empties any number of lists.
#[inline(always)]
fn clear<F: Float>(lists: &mut [F]) {
    for pairs in lists.chunks_exact_mut(F::WIDE) {
        pairs[..F::LANES].fill(F::INFINITY);
        pairs[F::LANES..].fill(tag(LAST));
    }
}

/// Where the key in one `place` is kept.
#[inline(always)]
fn offset<F: Float>(place: usize) -> usize {
    place / F::LANES * F::WIDE + place % F::LANES
}

/// The pair in one `place`.
#[inline(always)]
pub(crate) fn get<F: Float>(list: &[F], place: usize) -> (F, u32) {
    (list[offset::<F>(place)], untag(list[offset::<F>(place) + F::LANES]))
}

/// Copies out as many pairs as fit.
#[inline(always)]
pub(super) fn read<F: Float>(list: &[F], indices: &mut [u32], keys: &mut [F]) {
    let outputs = keys.chunks_mut(F::LANES).zip(indices.chunks_mut(F::LANES));
    for ((keys, indices), pairs) in outputs.zip(list.chunks_exact(F::WIDE)) {
        // A loop of fixed length is unrolled, where a copy of any length would be a call.
        for lane in 0..F::LANES {
            if let (Some(key), Some(index)) = (keys.get_mut(lane), indices.get_mut(lane)) {
                (*key, *index) = (pairs[lane], untag(pairs[F::LANES + lane]));
            }
        }
    }
}

/// The lanes in which the first (key, tag) pair comes before the second. No key is negative.
#[inline(always)]
pub(super) fn precedes<S: Simd, V: SimdFloat<S>>(a: (V, V), b: (V, V)) -> V::Mask {
    // Such keys order as their bits do, and an earlier row takes one off.
    let zero = V::Bits::splat(a.0.token(), Default::default());
    let earlier = a.1.to_bits().cast_signed().simd_lt(b.1.to_bits().cast_signed());
    (a.0.to_bits() + select(earlier, !zero, zero)).cast_signed().simd_lt(b.0.to_bits().cast_signed())
}

/// Puts a pair in its place, if that is among the first `k`.
#[inline(always)]
pub(super) fn insert<F: Float, S: Simd>(simd: S, list: &mut [F], k: usize, (key, row): (F, u32)) {
    let new = (splat(simd, key), splat(simd, tag::<F>(row)));
    let mut before = new;
    for pairs in list.chunks_exact_mut(F::WIDE).take(k.div_ceil(F::LANES)) {
        let old = (load(simd, pairs), load(simd, &pairs[F::LANES..]));
        let later = (old.0.max(new.0), precedes(old, new).select(new.1, old.1));
        store(old.0.min(shift_in::<F, S>(before.0, later.0)), pairs);
        // Where the old pair stays, `later` and its shift both hold the new row, and cancel. A second select
        // would compile to a masked store, which is slow on some processors.
        let rows = old.1.to_bits() ^ later.1.to_bits() ^ shift_in::<F, S>(before.1, later.1).to_bits();
        store(Vector::<F, S>::from_bits(rows), &mut pairs[F::LANES..]);
        before = later;
    }
}

/// Takes `row` out of the first `k` pairs, if it is there.
pub(super) fn remove<F: Float>(list: &mut [F], k: usize, row: u32) {
    let Some(found) = (0..k).find(|&place| get(list, place).1 == row) else { return };
    for place in found..k {
        let (key, row) = if place + 1 < k { get(list, place + 1) } else { (F::INFINITY, LAST) };
        (list[offset::<F>(place)], list[offset::<F>(place) + F::LANES]) = (key, tag(row));
    }
}

/// Starts a list from the `keys` of a leaf's `rows`, in some `lanes`. Each pair's place is the count of those
/// before it, which is quicker than inserting them one by one.
#[inline(always)]
pub(super) fn start<F: Float, S: Simd>(simd: S, list: &mut [F], keys: Wide<F, S>, rows: &[u32], lanes: u32) {
    clear(list);
    let used = Mask::<F, S>::from_bitmask(simd, lanes.into());
    let keys = used.select(keys, splat_wide(simd, F::INFINITY));
    let rows = used.select(tags::<F, S>(simd, rows), splat_wide(simd, tag::<F>(LAST)));
    let zero = splat_wide(simd, F::ZERO).to_bits();
    let mut places = zero;
    for lane in 0..F::WIDE {
        let other = (splat_wide(simd, keys[lane]), splat_wide(simd, rows[lane]));
        places -= select(precedes(other, (keys, rows)), !zero, zero);
    }
    let list = &mut list[..2 * F::WIDE];
    for lane in 0..F::WIDE {
        let at = offset::<F>(F::index_in(places[lane]) as usize % F::WIDE);
        (list[at], list[at + F::LANES]) = (keys[lane], rows[lane]);
    }
}

/// The last lane of `before`, then all but the last of `vector`.
#[inline(always)]
fn shift_in<F: Float, S: Simd>(before: Vector<F, S>, vector: Vector<F, S>) -> Vector<F, S> {
    if F::LANES == 8 { before.slide::<7>(vector) } else { before.slide::<3>(vector) }
}
