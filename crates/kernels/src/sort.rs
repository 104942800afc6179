//! Sorting, in little code where there are no vectors.

use core::cmp::Ordering;

use crate::simd::HAS_VECTORS;

/// Sorts `items`. Only identical items may `compare` as equal, so that every target gives the same order.
///
/// The standard library's sort takes kilobytes for each use. On a chip, all uses of one type share a heapsort.
///
/// ```
/// let mut values = [2.0f32, 0.5, 1.0];
/// skerry_kernels::sort::sort_by(&mut values, f32::total_cmp);
/// assert_eq!(values, [0.5, 1.0, 2.0]);
/// ```
#[inline]
pub fn sort_by<T: Copy>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if const { HAS_VECTORS } {
        items.sort_unstable_by(compare);
    } else {
        heapsort(items, &(|a: &T, b: &T| compare(a, b).is_lt()) as &dyn Fn(&T, &T) -> bool);
    }
}

/// Sorts whole numbers. On a chip it has a heapsort of its own, which calls nothing.
#[inline]
pub fn sort<T: Copy + Ord>(items: &mut [T]) {
    if const { HAS_VECTORS } { items.sort_unstable() } else { heapsort(items, T::lt) }
}

/// [`sort_by`] a `key`, which must differ between items that do.
#[inline]
pub fn sort_by_key<T: Copy, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// Puts at `index` the item that [`sort_by`] would, with none greater before it and none less after it.
///
/// It takes linear time, but on a chip it sorts, which takes less code.
///
/// ```
/// assert_eq!(skerry_kernels::sort::select_nth_by(&mut [2.0f32, 0.5, 1.0], 1, f32::total_cmp), 1.0);
/// ```
#[inline]
pub fn select_nth_by<T: Copy>(items: &mut [T], index: usize, compare: impl Fn(&T, &T) -> Ordering) -> T {
    if const { HAS_VECTORS } {
        items.select_nth_unstable_by(index, compare);
    } else {
        sort_by(items, compare);
    }
    items[index]
}

/// Williams's heapsort (1964), with Floyd's saving: a hole sinks to a leaf, and its item then rises.
#[inline(never)]
fn heapsort<T: Copy>(items: &mut [T], is_less: impl Fn(&T, &T) -> bool) {
    let len = items.len();
    for round in (0..len + len / 2).rev() {
        // The first rounds build the heap, and each later one moves its top behind it.
        let (top, end) = if round >= len { (round - len, len) } else { (0, round) };
        if round < len {
            items.swap(0, round);
        }
        let (item, mut hole) = (items[top], top);
        while let child = 2 * hole + 1
            && child < end
        {
            let child = child + usize::from(child + 1 < end && is_less(&items[child], &items[child + 1]));
            (items[hole], hole) = (items[child], child);
        }
        while hole > top && is_less(&items[(hole - 1) / 2], &item) {
            (items[hole], hole) = (items[(hole - 1) / 2], (hole - 1) / 2);
        }
        items[hole] = item;
    }
}

#[cfg(test)]
mod tests {
    use skerry_core::Stream;

    #[test]
    fn heapsort_agrees_with_the_standard_sort() {
        let mut stream = Stream::new(0);
        for len in 0..=64 {
            let mut sorted: [usize; 64] = core::array::from_fn(|_| stream.below(40));
            let mut expected = sorted;
            super::heapsort(&mut sorted[..len], usize::lt);
            expected[..len].sort_unstable();
            assert_eq!(sorted, expected);
        }
    }
}
