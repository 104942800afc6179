//! Rows with many copies, in a graph of the distinct rows.

use skerry_affinities::__private::{Directed, Locality};
use skerry_core::Float;

/// A row with more copies than a whole neighbourhood has rows needs no others to make a cluster. It keeps only
/// its edges to the rows that list it too, so that it is an island if it lies apart.
///
/// `numbers` has the distinct row that each row is, and there are so many `distinct` ones.
#[inline(never)]
pub(super) fn free_heavy_rows<F: Float>(directed: Directed<'_, F>, numbers: &[u32], distinct: usize) {
    let Locality { order, work: counts, .. } = Locality::carve(directed.locality, distinct);
    counts.fill(0);
    numbers.iter().for_each(|&number| counts[number as usize] += 1);
    let k = directed.targets.len() / distinct;
    let heavy = (k as u64 + 1) * numbers.len() as u64 / distinct as u64;
    let list = |place: u32| place as usize * k..(place as usize + 1) * k;
    for (place, &row) in (0..).zip(&*order) {
        if u64::from(counts[row as usize]) >= heavy {
            for edge in list(place) {
                if !directed.targets[list(directed.targets[edge])].contains(&place) {
                    directed.weights[edge] = F::ZERO;
                }
            }
        }
    }
}
