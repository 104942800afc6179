//! Lloyd's algorithm: label each row with its nearest centre, then move each centre to the mean of its rows.

use skerry_core::{Exec, Float, Rows, Shape, layout, scratch::any_of};
use skerry_kernels::{
    dispatch,
    distance::{NARROW, squared_distance},
    simd::HAS_VECTORS,
};

use super::{KMeans, batches::Batch, bounds::Bounds, scan::Scan, seeding::Pool, sums::Sums};
use crate::{order, weights::Weights};

layout! {
    pub(super) struct Buffers<F>(options: &KMeans, shape: Shape, workers: usize) {
        centers: [F; options.clusters, shape.columns],
        spare: [F; options.clusters, shape.columns],
        labels: [i32; shape.rows],
        /// Each row's squared distance to its centre, when it was last measured.
        squared: [F; shape.rows],
        /// Each cluster's weight and inertia, when they were last measured.
        totals: [[f64; 2]; options.clusters],
        order: [u32; options.clusters],
        renumbered: [u32; options.clusters],
        sums: [u64; Sums::<F>::len(shape, options.clusters)],
        scan: [u64; Scan::<F>::len(shape, options.clusters, workers)],
        /// The seeding's pool, and then the bounds or the batches.
        shared: [u64; any_of(&[
            Pool::<F>::len(shape, options.clusters),
            match options.batch {
                Some(batch) => Batch::<F>::len(shape, options.clusters, batch),
                None if options.bounds => Bounds::<F>::len(shape, options.clusters, workers),
                None => 0,
            },
        ])],
    }
}

/// What the buffers hold from the last step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Kept {
    pub clusters: usize,
    bounds: bool,
    sums: bool,
    /// Whether the last iteration changed no label.
    still: bool,
}

/// The rows and the buffers of one restart.
pub(super) struct Lloyd<'a, F: Float> {
    pub options: &'a KMeans,
    pub rows: Rows<'a, F>,
    pub weights: Weights<'a, F>,
    pub buffers: Buffers<'a, F>,
    pub kept: &'a mut Kept,
    pub exec: Exec<'a>,
}

impl<F: Float> Lloyd<'_, F> {
    /// Starts over from the first `clusters` centres.
    pub fn restart(&mut self, clusters: usize) {
        *self.kept = Kept { clusters, ..Kept::default() };
    }

    /// The mean of the columns' variances: the inertia of one cluster, for each value.
    pub fn mean_variance(&mut self) -> F {
        self.restart(1);
        self.buffers.centers[..self.rows.columns()].copy_from_slice(self.rows.row(0));
        self.buffers.labels.fill(0);
        self.sum(true);
        self.move_centers(false);
        self.measure();
        let [weight, inertia] = self.buffers.totals[0];
        F::of(inertia / weight / self.rows.columns() as f64)
    }

    /// Does one iteration. Returns whether it changed no label, or moved the centres by `least_move` at most.
    pub fn iterate(&mut self, least_move: F, last: bool) -> bool {
        self.relabel();
        let unchanged = self.labels_are_counted();
        // Taking a heavy row out of a sum would leave its rounding error to the light ones.
        let afresh = last || !self.kept.sums || !self.weights.are_equal();
        let filled = self.sum(afresh).counts.contains(&0) && {
            self.measure();
            self.fill_empty_clusters()
        };
        if filled {
            self.sum(true);
        }
        let moved = self.move_centers(self.options.cosine);
        let converged = !filled && (unchanged || moved <= least_move);
        self.kept.still = converged && unchanged;
        if converged {
            // The final means owe nothing to the rounding of earlier iterations.
            self.sum(true);
            self.move_centers(self.options.cosine);
        }
        converged
    }

    /// Puts the centres in their canonical order, labels the rows by them, and measures the clusters. Those that
    /// no row can fill are dropped.
    pub fn settle(&mut self) {
        // Each repair lowers the inertia, so only rounding could make them go on.
        let (mut repairs_left, mut drop_empty) = (self.kept.clusters + 100, false);
        loop {
            self.sort(drop_empty);
            self.relabel();
            self.measure();
            repairs_left = repairs_left.saturating_sub(1);
            drop_empty = self.buffers.totals[..self.kept.clusters].iter().any(|&[weight, _]| weight == 0.0);
            if drop_empty {
                drop_empty = repairs_left == 0 || !self.fill_empty_clusters();
            } else if self.kept.still && repairs_left > 0 && !self.labels_are_counted() {
                // The new order broke a tie the other way, and a fixed point must stay one.
                self.sum(true);
                self.move_centers(self.options.cosine);
            } else {
                return;
            }
        }
    }

    /// Whether every row has the label with which it was last summed.
    fn labels_are_counted(&mut self) -> bool {
        let sums = Sums::<F>::carve(self.buffers.sums, shape(self.rows), self.kept.clusters);
        self.kept.sums && self.buffers.labels == sums.counted
    }

    /// The centres as they stand.
    pub fn centers(&self) -> Rows<'_, F> {
        front(self.buffers.centers, self.kept.clusters, self.rows)
    }

    /// Labels every row, and measures its squared distance, by a search of all the centres.
    pub fn scan(&mut self) {
        let Buffers { centers, labels, squared, scan, .. } = &mut self.buffers;
        let centers = front(centers, self.kept.clusters, self.rows);
        let mut scan = Scan::carve(scan, shape(self.rows), centers.len(), self.exec.workers());
        scan.nearest(self.rows, centers, labels, squared, self.exec);
    }

    fn relabel(&mut self) {
        if !self.options.bounds || self.options.batch.is_some() {
            return self.scan();
        }
        // For narrow rows, a scan costs less than correcting bad guesses one by one.
        match self.rows.columns() {
            _ if self.kept.bounds => {}
            ..=NARROW if HAS_VECTORS => self.scan(),
            _ => self.buffers.labels.fill(0),
        }
        let Buffers { centers, labels, shared, .. } = &mut self.buffers;
        let centers = front(centers, self.kept.clusters, self.rows);
        let mut bounds = Bounds::carve(shared, shape(self.rows), centers.len(), self.exec.workers());
        bounds.relabel(self.rows, centers, labels, !self.kept.bounds, self.exec);
        self.kept.bounds = true;
    }

    fn sum(&mut self, afresh: bool) -> Sums<'_, F> {
        let centers = front(self.buffers.centers, self.kept.clusters, self.rows);
        let mut sums = Sums::carve(self.buffers.sums, shape(self.rows), centers.len());
        if afresh {
            sums.clear();
        }
        sums.update(self.rows, self.weights, self.buffers.labels, centers, self.exec);
        self.kept.sums = true;
        sums
    }

    fn move_centers(&mut self, cosine: bool) -> F {
        let mut sums = Sums::carve(self.buffers.sums, shape(self.rows), self.kept.clusters);
        sums.move_centers(self.buffers.centers, &mut self.buffers.spare[..self.rows.columns()], cosine)
    }

    /// Measures each row's squared distance to its centre, and each cluster's totals.
    fn measure(&mut self) {
        let Buffers { centers, labels, squared, totals, .. } = &mut self.buffers;
        let (centers, exec) = (front(centers, self.kept.clusters, self.rows), self.exec);
        let size = (1usize << 16).div_ceil(self.rows.columns());
        let tasks = self.rows.chunks(size).zip(labels.chunks(size)).zip(squared.chunks_mut(size));
        exec.for_each(tasks, |((rows, labels), squared)| {
            dispatch!(exec, simd => for ((row, &label), squared) in rows.iter().zip(labels).zip(squared) {
                *squared = squared_distance(simd, row, centers.row(label as usize));
            });
        });
        totals.fill([0.0; 2]);
        for (row, (&label, &squared)) in labels.iter().zip(&**squared).enumerate() {
            let ([weight, inertia], own) = (&mut totals[label as usize], self.weights.at(row).as_f64());
            *weight += own;
            *inertia += own * squared.as_f64();
        }
    }

    /// Gives each empty cluster the row that was measured farthest from its centre. Returns whether any was filled.
    fn fill_empty_clusters(&mut self) -> bool {
        let Buffers { centers, labels, squared, totals, .. } = &mut self.buffers;
        let mut filled = false;
        for cluster in (0..self.kept.clusters).filter(|&cluster| totals[cluster][0] == 0.0) {
            let mut farthest = (F::ZERO, None);
            for (row, &squared) in squared.iter().enumerate() {
                if squared > farthest.0 && self.weights.at(row) > F::ZERO {
                    farthest = (squared, Some(self.rows.row(row)));
                }
            }
            let (distance, Some(center)) = farthest else { break };
            centers[cluster * center.len()..][..center.len()].copy_from_slice(center);
            for (row, (label, squared)) in labels.iter_mut().zip(&mut **squared).enumerate() {
                if *squared == distance && self.rows.row(row) == center {
                    (*label, *squared) = (cluster as i32, F::ZERO);
                }
            }
            filled = true;
        }
        self.kept.bounds &= !filled;
        filled
    }

    /// Renumbers the clusters in their canonical order. Only sums that start afresh are good after it.
    fn sort(&mut self, drop_empty: bool) {
        let Buffers { centers, spare, labels, totals, order, renumbered, sums, shared, .. } =
            &mut self.buffers;
        let unsorted = front(centers, self.kept.clusters, self.rows);
        let order = order::by_coordinates(unsorted, |cluster| !drop_empty || totals[cluster][0] > 0.0, order);
        order::gather(unsorted, order, spare);
        centers.copy_from_slice(spare);
        let (bounds, counted) = (self.kept.bounds && !drop_empty, self.kept.sums && !drop_empty);
        *self.kept = Kept { clusters: order.len(), bounds, sums: counted, ..*self.kept };
        order.iter().zip(0..).for_each(|(&old, new)| renumbered[old as usize] = new);
        let renumber = |labels: &mut [i32]| {
            labels.iter_mut().for_each(|label| *label = renumbered[*label as usize] as i32);
        };
        if counted && self.kept.still {
            renumber(Sums::<F>::carve(sums, shape(self.rows), order.len()).counted);
        }
        if bounds {
            renumber(labels);
            let mut bounds = Bounds::<F>::carve(shared, shape(self.rows), order.len(), self.exec.workers());
            bounds.renumber(&renumbered[..order.len()], self.rows.columns());
        }
    }
}

pub(super) fn shape<F: Float>(rows: Rows<'_, F>) -> Shape {
    Shape::new(rows.len(), rows.columns())
}

/// The first `count` rows in `values`, as wide as `like`.
pub(super) fn front<'v, F: Float>(values: &'v [F], count: usize, like: Rows<'_, F>) -> Rows<'v, F> {
    Rows::packed(&values[..count * like.columns()], like.columns())
}
