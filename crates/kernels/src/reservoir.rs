//! The k least of many (key, item) pairs, for a k so large that keeping them sorted would cost k a pair.
//!
//! Pairs are appended. Whenever they fill their room, selection cuts them down to k, and lowers the limit.

use skerry_core::{
    bytemuck::{Pod, cast_slice_mut},
    scratch::{all_of, product, round_up},
};

/// The bytes of a vector of keys.
const VECTOR_BYTES: usize = 32;

/// Whether a reservoir is quicker than a sorted list of `k`.
#[inline(always)]
pub const fn is_worthwhile(k: usize) -> bool {
    k > 128
}

/// The values of a reservoir for `k` pairs.
pub const fn len(k: usize) -> usize {
    product(&[2, round_up(all_of(&[k, k / 2, 10]), 8)])
}

/// A view of [`len`] values of 4 or 8 bytes, which start at a whole word. Keys and items must order as their bits do.
///
/// ```
/// use skerry_kernels::reservoir::{Reservoir, len};
///
/// let mut words = [0u64; len(2) / 2];
/// let values: &mut [i32] = skerry_core::bytemuck::cast_slice_mut(&mut words);
/// let mut least = Reservoir::new(values, 2);
/// least.clear([i32::MAX; 2]);
/// [[5, 0], [2, 1], [5, 2]].into_iter().for_each(|pair| least.push(pair));
/// least.finish([i32::MAX; 2]);
/// assert_eq!((&values[..2], &values[8..10]), (&[2, 5][..], &[1, 0][..]));
/// ```
#[derive(Debug)]
pub struct Reservoir<'a, T> {
    /// Each has its item first, so that two values of 4 bytes order as one word.
    pairs: &'a mut [[T; 2]],
    count: &'a mut u32,
    limit: &'a mut [T; 2],
    k: usize,
}

impl<'a, T: Pod> Reservoir<'a, T> {
    /// The reservoir at the front of `values`.
    #[inline(always)]
    pub fn new(values: &'a mut [T], k: usize) -> Self {
        let [pairs @ .., count, limit] = values[..len(k)].as_chunks_mut().0 else {
            unreachable!("it has room for more")
        };
        Self { pairs, count: &mut cast_slice_mut(count)[0], limit, k }
    }

    /// Empties it. `last` comes after every pair.
    pub fn clear(&mut self, last: [T; 2]) {
        (*self.count, *self.limit) = (0, last);
    }

    /// A pair that none after it need be pushed: the k-th at the latest cut.
    #[inline(always)]
    pub fn limit(&self) -> [T; 2] {
        *self.limit
    }

    /// Adds a pair.
    #[inline(always)]
    pub fn push(&mut self, [key, item]: [T; 2]) {
        self.pairs[*self.count as usize] = [item, key];
        *self.count += 1;
        if *self.count as usize == self.pairs.len() {
            self.cut();
        }
    }

    /// Keeps the k least, if there are so many, and makes the last of them the limit.
    #[inline(never)]
    pub fn cut(&mut self) {
        let (pairs, last) = (&mut self.pairs[..*self.count as usize], self.k - 1);
        if last < pairs.len() {
            match size_of::<T>() {
                4 => _ = cast_slice_mut::<_, u64>(pairs).select_nth_unstable(last),
                _ => _ = cast_slice_mut(pairs).select_nth_unstable_by_key(last, long_order),
            }
            (*self.count, *self.limit) = (self.k as u32, [pairs[last][1], pairs[last][0]]);
        }
    }

    /// Turns the values into a sorted list of the k least, padded with `last` to whole vectors: by turns a vector of
    /// keys, and one of their items.
    #[inline(never)]
    pub fn finish(mut self, last: [T; 2]) {
        self.cut();
        let lanes = VECTOR_BYTES / size_of::<T>();
        let list = &mut self.pairs[..self.k.next_multiple_of(lanes)];
        let (pairs, padding) = list.split_at_mut(*self.count as usize);
        match size_of::<T>() {
            4 => cast_slice_mut::<_, u64>(pairs).sort_unstable(),
            _ => cast_slice_mut(pairs).sort_unstable_by_key(long_order),
        }
        padding.fill([last[1], last[0]]);
        for vectors in list.chunks_exact_mut(lanes) {
            let mut pairs = [last; 8];
            pairs[..lanes].copy_from_slice(vectors);
            let values = vectors.as_flattened_mut();
            (0..lanes).for_each(|lane| [values[lanes + lane], values[lane]] = pairs[lane]);
        }
    }
}

#[inline(always)]
fn long_order(&[item, key]: &[u64; 2]) -> u128 {
    u128::from(key) << 64 | u128::from(item)
}
