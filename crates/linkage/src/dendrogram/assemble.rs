//! From merges in the order found, each named by one row of either cluster, to SciPy's numbering.

use skerry_core::{__private::UnionFind, Float, layout};
use skerry_kernels::sort::sort_by_key;

use super::Tree;

layout! {
    pub(crate) struct Assembly(rows: usize) {
        /// The bits of each height, and the pair of rows or the merge's number.
        sorted: [[u64; 2]; rows],
        parents: [u32; rows],
        clusters: [u32; rows],
    }
}

/// The merges found so far, in the result buffer.
#[derive(Debug)]
pub(crate) struct Merges<'a, F> {
    /// A row of each of the two clusters.
    pub pairs: &'a mut [[u32; 2]],
    /// Their keys, which order merges as heights do.
    pub keys: &'a mut [F],
}

impl<'a, F: Float> Merges<'a, F> {
    pub fn carve(result: &'a mut [u64], rows: usize) -> Self {
        let Tree { children, heights, .. } = Tree::carve(result, rows);
        Self { pairs: children, keys: heights }
    }

    #[inline(always)]
    pub fn record(&mut self, merge: usize, pair: [u32; 2], key: F) {
        (self.pairs[merge], self.keys[merge]) = (pair, key);
    }
}

/// Turns the [`Merges`] in `result`, whose keys have become heights, into a dendrogram. With `sort`, they
/// are first put in order of height, and equal ones stay in the order found.
#[inline(never)]
pub(crate) fn assemble<F: Float>(result: &mut [u64], rows: usize, sort: bool, scratch: &mut [u64]) {
    let Tree { heights, children, sizes, order, places, joins } = Tree::<F>::carve(result, rows);
    let Assembly { sorted, parents, clusters } = Assembly::carve(scratch, rows);
    // Given distances may hold −0.
    heights.iter_mut().for_each(|height| *height = height.abs());
    if sort && !heights.is_sorted() {
        sort_merges(heights, children, &mut sorted[..rows - 1]);
    }

    let size = |sizes: &[u32], cluster: u32| (cluster as usize).checked_sub(rows).map_or(1, |at| sizes[at]);
    let mut forest = UnionFind::new(parents);
    clusters.iter_mut().zip(0..).for_each(|(cluster, row)| *cluster = row);
    for (merge, pair) in children.iter_mut().enumerate() {
        let roots = [forest.root(pair[0]), forest.root(pair[1])];
        let [a, b] = roots.map(|root| clusters[root as usize]);
        *pair = [a.min(b), a.max(b)];
        sizes[merge] = size(sizes, a) + size(sizes, b);
        clusters[forest.join_roots(roots[0], roots[1]) as usize] = (rows + merge) as u32;
    }

    // From the top down, each cluster's first place.
    let starts = clusters;
    starts[rows.saturating_sub(2)] = 0;
    (order[0], places[0]) = (0, 0);
    for (merge, &[left, right]) in children.iter().enumerate().rev() {
        let (start, middle) = (starts[merge], starts[merge] + size(sizes, left));
        joins[middle as usize - 1] = merge as u32;
        for (cluster, place) in [(left, start), (right, middle)] {
            match (cluster as usize).checked_sub(rows) {
                Some(earlier) => starts[earlier] = place,
                None => (order[place as usize], places[cluster as usize]) = (cluster, place),
            }
        }
    }
}

fn sort_merges<F: Float>(heights: &mut [F], pairs: &mut [[u32; 2]], sorted: &mut [[u64; 2]]) {
    // Heights are not negative, so they order as their bits do.
    for ((entry, height), merge) in sorted.iter_mut().zip(&*heights).zip(0..) {
        *entry = [height.as_f64().to_bits(), merge];
    }
    sort_by_key(sorted, |&[bits, merge]| u128::from(bits) << 64 | u128::from(merge));
    for [_, merge] in sorted.iter_mut() {
        let [a, b] = pairs[*merge as usize];
        *merge = u64::from(a) << 32 | u64::from(b);
    }
    for ((height, pair), &[bits, rows]) in heights.iter_mut().zip(pairs).zip(&*sorted) {
        (*height, *pair) = (F::of(f64::from_bits(bits)), [(rows >> 32) as u32, rows as u32]);
    }
}
