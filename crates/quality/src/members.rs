//! The rows under study, cluster after cluster.

use core::{cmp::Ordering, ops::Range};

use skerry_core::{Float, Rows, layout, scratch::round_up};
use skerry_kernels::sort::sort_by;

layout! {
    pub(crate) struct Members<F>(count: usize) {
        /// Their numbers in the input.
        rows: [u32; count],
        labels: [i32; count],
        /// In the end, each one's summed distance to its own cluster.
        sums: [F; round_up(count, F::WIDE)],
    }
}

impl<'a, F: Float> Members<'a, F> {
    /// So many members from the front of `scratch`, and the rest of it.
    pub fn split(scratch: &'a mut [u64], count: usize) -> (Self, &'a mut [u64]) {
        let (front, rest) = scratch.split_at_mut(Self::len(count));
        (Self::carve(front, count), rest)
    }

    /// Sorts the rows by their `labels`, then by their `values` if given, and then by number.
    pub fn sort(&mut self, labels: &[i32], values: Option<Rows<'_, F>>) {
        let key = |row: u32| (labels[row as usize], values.map(|values| values.row(row as usize)), row);
        sort_by(self.rows, |&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
        self.labels.iter_mut().zip(&*self.rows).for_each(|(label, &row)| *label = labels[row as usize]);
    }

    /// The members that share the label of `member`.
    pub fn cluster_of(&self, member: usize) -> Range<usize> {
        let label = self.labels[member];
        self.labels.partition_point(|&other| other < label)
            ..self.labels.partition_point(|&other| other <= label)
    }
}

/// The part of `members` that each cluster has, given the sorted `labels`.
pub(crate) fn clusters(labels: &[i32], mut members: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    core::iter::from_fn(move || {
        let rest = &labels[members.clone()];
        let (start, &label) = (members.start, rest.first()?);
        members.start += rest.partition_point(|&other| other == label);
        Some(start..members.start)
    })
}
