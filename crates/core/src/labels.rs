//! Cluster labels.

/// The label of a row that belongs to no cluster. Clusters count from 0.
pub const NOISE: i32 = -1;

/// Renumbers clusters from 0 in the order of their first rows, and returns how many there are.
///
/// `renumbered` needs an entry for each old label, and receives its new one, or [`NOISE`] if no row had it.
///
/// ```
/// let mut labels = [2, -1, 0, 2];
/// assert_eq!(skerry_core::__private::number_by_first_row(&mut labels, &mut [0; 3]), 2);
/// assert_eq!(labels, [0, -1, 1, 0]);
/// ```
///
/// # Panics
/// If `renumbered` has no entry for some label.
pub fn number_by_first_row(labels: &mut [i32], renumbered: &mut [i32]) -> usize {
    renumbered.fill(NOISE);
    let mut clusters = 0;
    for label in labels.iter_mut().filter(|label| **label >= 0) {
        let new = &mut renumbered[*label as usize];
        if *new == NOISE {
            *new = clusters;
            clusters += 1;
        }
        *label = *new;
    }
    clusters as usize
}
