//! Lloyd's algorithm: label each row with its nearest centre, then move each centre to the mean of its rows.

use skerry_core::{
    Exec, Float, Known, Rows, Shape, Stream,
    bytemuck::Pod,
    layout,
    scratch::{all_of, take, words},
};
use skerry_kernels::{dispatch, distance::squared_distance};

use super::{KMeans, batches::InertiaTrend, cosine::COSINE, sums::Sums};
use crate::{order, weights::Weights};

/// The passes over the rows, which [small](super::small) and [large](super::large) inputs make in their own ways.
pub(super) trait Engine<'a, F: Float>: Sized {
    /// What holds a row's label.
    type Label: Label;
    /// The float in which a whole cluster is added up.
    type Total: Float;

    /// The engine's own buffers.
    fn new(words: &'a mut [u64], options: &KMeans, shape: Shape, workers: usize) -> Self;

    /// Adds centres to the first by greedy k-means++, until there are enough or the distinct rows run out.
    fn add_greedy_centers(lloyd: &mut Lloyd<'a, F, Self, impl Known>, stream: &mut Stream);

    /// Gives each row its nearest centre. If the sums were good, returns whether they count every row by its new
    /// label, before it `updates_sums` or not.
    fn relabel(lloyd: &mut Lloyd<'a, F, Self, impl Known>, updates_sums: bool) -> bool;

    /// Puts every row into the empty sums.
    fn add_rows(lloyd: &mut Lloyd<'a, F, Self, impl Known>);

    /// Follows the clusters to their new `order`.
    fn renumber(lloyd: &mut Lloyd<'a, F, Self, impl Known>);

    /// Learns from `size` rows drawn at random. Returns whether the inertia has stopped falling.
    fn learn_batch(
        lloyd: &mut Lloyd<'a, F, Self, impl Known>,
        size: usize,
        trend: &mut InertiaTrend<F>,
        stream: &Stream,
    ) -> bool;
}

/// A cluster's number.
pub(super) trait Label: Pod + Send + Sync + Into<i32> {
    fn of(cluster: usize) -> Self;

    #[inline(always)]
    fn cluster(self) -> usize {
        self.into() as usize
    }
}

impl Label for u8 {
    fn of(cluster: usize) -> Self {
        cluster as Self
    }
}

impl Label for i32 {
    fn of(cluster: usize) -> Self {
        cluster as Self
    }
}

layout! {
    pub(super) struct Buffers<F>(shape: Shape, clusters: usize) {
        centers: [F; clusters, shape.columns],
        /// Room for one centre.
        mean: [F; shape.columns],
        /// Each row's squared distance to its centre, from when it is measured until it is labelled again.
        squared: [F; shape.rows],
        order: [u32; clusters],
        renumbered: [u32; clusters],
    }
}

/// What the buffers hold from the last step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Kept {
    pub clusters: usize,
    /// Whether the engine's bounds hold for the labels.
    pub bounds: bool,
    /// Whether the sums count each row by its label.
    pub sums: bool,
    /// Whether the last iteration changed no label.
    still: bool,
}

/// The rows and the buffers of one restart.
pub(super) struct Lloyd<'a, F: Float, E: Engine<'a, F>, K> {
    pub options: &'a KMeans,
    rows: Rows<'a, F>,
    weights: Weights<'a, F>,
    pub buffers: Buffers<'a, F>,
    pub sums: Sums<'a, F>,
    pub labels: &'a mut [E::Label],
    /// Each cluster's weight and inertia, when they were last measured.
    pub totals: &'a mut [[E::Total; 2]],
    pub engine: E,
    pub kept: &'a mut Kept,
    pub exec: Exec<'a, K>,
}

impl<'a, F: Float, E: Engine<'a, F>, K: Known> Lloyd<'a, F, E, K> {
    /// Takes [`scratch_len`] of the `words`, and leaves the rest to the engine.
    #[inline(always)]
    pub fn new(
        options: &'a KMeans,
        (rows, weights): (Rows<'a, F>, Weights<'a, F>),
        mut words: &'a mut [u64],
        kept: &'a mut Kept,
        exec: Exec<'a, K>,
    ) -> Self {
        let (shape, clusters, rest) = (shape(rows), options.clusters, &mut words);
        let buffers = Buffers::carve(take(rest, Buffers::<F>::len(shape, clusters)), shape, clusters);
        let sums = Sums::carve(take(rest, Sums::<F>::len(clusters, shape.columns)), clusters, shape.columns);
        let (labels, totals) = (take(rest, shape.rows), take(rest, clusters));
        let engine = E::new(words, options, shape, exec.workers());
        Self { options, rows, weights, buffers, sums, labels, totals, engine, kept, exec }
    }

    #[inline(always)]
    pub fn rows(&self) -> Rows<'a, F> {
        self.exec.known_rows(self.rows)
    }

    #[inline(always)]
    pub fn shape(&self) -> Shape {
        shape(self.rows())
    }

    #[inline(always)]
    pub fn weights(&self) -> Weights<'a, F> {
        self.weights.known(self.exec)
    }

    #[inline(always)]
    pub fn is_cosine(&self) -> bool {
        self.exec.reaches::<COSINE>() && self.options.is_cosine()
    }

    /// The centres as they stand.
    #[inline(always)]
    pub fn centers(&self) -> Rows<'_, F> {
        front(self.buffers.centers, self.kept.clusters, self.rows())
    }

    /// Starts over from the first `clusters` centres.
    pub fn restart(&mut self, clusters: usize) {
        *self.kept = Kept { clusters, ..Kept::default() };
    }

    /// Adds a centre to a restart that is being seeded.
    pub fn add_center(&mut self, center: &[F]) {
        self.buffers.centers[self.kept.clusters * center.len()..][..center.len()].copy_from_slice(center);
        self.kept.clusters += 1;
    }

    /// The mean of the columns' variances: the inertia of one cluster, for each value.
    pub fn mean_variance(&mut self) -> F {
        self.restart(0);
        self.add_center(self.rows().row(0));
        self.labels.fill(Label::of(0));
        self.sum();
        self.move_centers(false);
        self.measure();
        let [weight, inertia] = self.totals[0];
        convert(inertia / weight / E::Total::of_usize(self.rows().columns()))
    }

    /// Does one iteration. Returns whether it changed no label, or moved the centres by `least_move` at most.
    pub fn iterate(&mut self, least_move: F, last: bool) -> bool {
        // Taking a heavy row out of a sum would leave its rounding error to the light ones.
        let afresh = last || !self.kept.sums || !self.weights().are_equal();
        let unchanged = E::relabel(self, !afresh) && self.kept.sums;
        if afresh {
            self.sum();
        }
        let filled = self.sums.counts[..self.kept.clusters].contains(&0) && {
            self.measure();
            self.fill_empty_clusters()
        };
        if filled {
            self.sum();
        }
        let moved = self.move_centers(self.is_cosine());
        let converged = !filled && (unchanged || moved <= least_move);
        self.kept.still = converged && unchanged;
        if converged {
            // The final means owe nothing to the rounding of earlier iterations.
            self.sum();
            self.move_centers(self.is_cosine());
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
            let unchanged = E::relabel(self, false);
            self.kept.sums &= unchanged;
            self.measure();
            repairs_left = repairs_left.saturating_sub(1);
            drop_empty = (0..self.kept.clusters).any(|cluster| is_empty(self.totals[cluster]));
            if drop_empty {
                drop_empty = repairs_left == 0 || !self.fill_empty_clusters();
            } else if self.kept.still && repairs_left > 0 && !self.kept.sums {
                // The new order broke a tie the other way, and a fixed point must stay one.
                self.sum();
                self.move_centers(self.is_cosine());
            } else {
                return;
            }
        }
    }

    /// Sums the rows afresh.
    #[inline(never)]
    fn sum(&mut self) {
        self.sums.clear();
        E::add_rows(self);
        self.kept.sums = true;
    }

    #[inline(never)]
    fn move_centers(&mut self, cosine: bool) -> F {
        let (columns, cosine) = (self.rows().columns(), self.exec.reaches::<COSINE>() && cosine);
        self.sums.move_centers(self.buffers.centers, &mut self.buffers.mean[..columns], cosine)
    }

    /// Measures each row's squared distance to its centre, and each cluster's totals.
    #[inline(never)]
    fn measure(&mut self) {
        let (rows, weights, exec) = (self.rows(), self.weights(), self.exec);
        let (centers, labels) = (&*self.buffers.centers, &*self.labels);
        let size = (1usize << 16).div_ceil(rows.columns());
        exec.for_each(self.buffers.squared.chunks_mut(size).enumerate(), |(task, squared)| {
            let rows = exec.known_rows(rows);
            dispatch!(exec, simd => for (row, squared) in (task * size..).zip(squared) {
                *squared = squared_distance(simd, rows.row(row), &centers[labels[row].cluster() * rows.columns()..]);
            });
        });
        let totals = &mut *self.totals;
        totals.fill([Float::ZERO; 2]);
        for (row, (&label, &squared)) in labels.iter().zip(&*self.buffers.squared).enumerate() {
            let ([weight, inertia], own) =
                (&mut totals[label.cluster()], convert::<F, E::Total>(weights.at(row)));
            *weight += own;
            *inertia += convert::<F, E::Total>(squared) * own;
        }
        self.kept.bounds = false;
    }

    /// Gives each empty cluster the row that was measured farthest from its centre. Returns whether any was filled.
    #[inline(never)]
    fn fill_empty_clusters(&mut self) -> bool {
        let (rows, weights, mut filled) = (self.rows(), self.weights(), false);
        let Buffers { centers, squared, .. } = &mut self.buffers;
        for cluster in (0..self.kept.clusters).filter(|&cluster| is_empty(self.totals[cluster])) {
            let mut farthest = (F::ZERO, None);
            for (row, &squared) in squared.iter().enumerate() {
                if squared > farthest.0 && weights.at(row) > F::ZERO {
                    farthest = (squared, Some(row));
                }
            }
            let (distance, Some(center)) = (farthest.0, farthest.1.map(|row| rows.row(row))) else { break };
            centers[cluster * center.len()..][..center.len()].copy_from_slice(center);
            for (row, squared) in squared.iter_mut().enumerate() {
                if *squared == distance && rows.row(row) == center {
                    (self.labels[row], *squared) = (Label::of(cluster), F::ZERO);
                }
            }
            filled = true;
        }
        self.kept.sums &= !filled;
        filled
    }

    /// Renumbers the clusters in their canonical order. Only sums that start afresh are good after it.
    #[inline(never)]
    fn sort(&mut self, drop_empty: bool) {
        let rows = self.rows();
        let Buffers { centers, order, renumbered, .. } = &mut self.buffers;
        let is_kept = |cluster: usize| !drop_empty || !is_empty(self.totals[cluster]);
        let order = order::by_coordinates(front(centers, self.kept.clusters, rows), is_kept, order);
        order::permute(centers, rows.columns(), order, self.sums.gaps);
        let (bounds, sums) = (self.kept.bounds && !drop_empty, self.kept.sums && !drop_empty);
        *self.kept = Kept { clusters: order.len(), bounds, sums, ..*self.kept };
        if bounds || sums {
            order.iter().enumerate().for_each(|(new, &old)| renumbered[old as usize] = new as u32);
            self.labels.iter_mut().for_each(|label| *label = Label::of(renumbered[label.cluster()] as usize));
            E::renumber(self);
        }
    }
}

/// The words that a restart needs beside its engine's own, with labels of `L` and totals of `T`.
pub(super) const fn scratch_len<F: Float, L, T>(shape: Shape, clusters: usize) -> usize {
    all_of(&[
        Buffers::<F>::len(shape, clusters),
        Sums::<F>::len(clusters, shape.columns),
        words::<L>(shape.rows),
        words::<[T; 2]>(clusters),
    ])
}

fn is_empty<T: Float>([weight, _]: [T; 2]) -> bool {
    weight == T::ZERO
}

/// The nearest value in another float. Between two `f32` the compiler drops the `f64`.
#[inline(always)]
pub(super) fn convert<F: Float, T: Float>(value: F) -> T {
    T::of(value.as_f64())
}

#[inline(always)]
pub(super) fn shape<F: Float>(rows: Rows<'_, F>) -> Shape {
    Shape::new(rows.len(), rows.columns())
}

/// The first `count` rows in `values`, as wide as `like`.
#[inline(always)]
pub(super) fn front<'v, F: Float>(values: &'v [F], count: usize, like: Rows<'_, F>) -> Rows<'v, F> {
    Rows::packed(&values[..count * like.columns()], like.columns())
}
