//! Lloyd's algorithm on sparse rows. Only the centres are dense.
//!
//! An iteration reads a line of the centres' [`table`] for each stored value, and updates it for the rows that move.

mod predict;
mod seeding;
mod table;

pub(super) use predict::Wanted;
use seeding::Pool;
use skerry_core::{
    Exec, Float, Input, Job, Known, Result, Rows, Shape, SparseRows, Step, Stream,
    bytemuck::cast_slice_mut,
    layout,
    scratch::{any_of, product, take, words},
};
use table::{Buffers, Point, Table};

use super::{
    KMeans, State,
    fit::{Outcome, Summary},
    model::Dims,
};
use crate::{
    order,
    weights::{Weights, finite},
};

layout! {
    pub(super) struct Work<F>(shape: Shape, clusters: usize, workers: usize) {
        table: [u64; Buffers::<F>::len(clusters, shape.columns, workers)],
        /// Each row's label, and the lane that counts it, or −1.
        labels: [i32; shape.rows],
        counted: [i32; shape.rows],
        squared: [f64; shape.rows],
        /// Each cluster's weight, its rows, and two sums that a stage has the use of.
        totals: [[f64; 4]; clusters],
        order: [u32; clusters],
        /// The seeding's pool, and then the centres row after row.
        spare: [u64; any_of(&[Pool::<F>::len(shape, clusters), words::<F>(product(&[clusters, shape.columns]))])],
    }
}

/// The rows and the buffers of one restart.
struct Restart<'a, F, K> {
    options: &'a KMeans,
    rows: SparseRows<'a, F>,
    weights: Weights<'a, F>,
    table: Table<'a, F>,
    labels: &'a mut [i32],
    counted: &'a mut [i32],
    /// Each row's squared distance to its centre, when that was last measured.
    squared: &'a mut [f64],
    totals: &'a mut [[f64; 4]],
    order: &'a mut [u32],
    spare: &'a mut [u64],
    exec: Exec<'a, K>,
}

impl KMeans {
    #[inline(never)]
    pub(super) fn step_sparse<F: Float>(
        &self,
        state: &mut State<F>,
        rows: SparseRows<'_, F>,
        job: Job<'_, F, impl Known>,
    ) -> Result<Step> {
        let (shape, exec, is_first) =
            (job.input.shape(), job.exec, state.restart == 0 && state.current.is_none());
        let Work { table, labels, counted, squared, totals, order, spare, .. } =
            Work::<F>::carve(job.scratch, shape, self.clusters, exec.workers());
        let table =
            Table::carve(table, [self.clusters, shape.columns, exec.workers()], self.is_cosine(), is_first);
        let weights = Weights::new(job.input.weights);
        let mut restart = Restart {
            options: self,
            rows,
            weights,
            table,
            labels,
            counted,
            squared,
            totals,
            order,
            spare,
            exec,
        };
        if is_first && self.tolerance > 0.0 {
            state.least_move = finite(F::of(self.tolerance * restart.mean_variance()));
        }
        match &mut state.current {
            None => {
                restart.seed(job.input.start, &mut Stream::new(self.seed).keyed(state.restart as u64));
                state.current = Some(Summary::default());
            }
            Some(current) if !current.converged && current.iterations < self.max_iterations => {
                current.iterations += 1;
                current.converged = restart.iterate(state.least_move.as_f64());
            }
            Some(current) => {
                let inertia;
                (current.clusters, inertia) = restart.settle();
                if state.restart == 0 || inertia < f64::from_bits(state.best.1) {
                    state.best = (*current, inertia.to_bits());
                    restart.keep(current.clusters, inertia, job.result);
                }
                (state.restart, state.current) = (state.restart + 1, None);
            }
        }
        Ok(self.progress(state.restart, state.current, job.input.start.is_some()))
    }
}

impl<'a, F: Float, K: Known> Restart<'a, F, K> {
    fn shape(&self) -> Shape {
        Input::from(self.rows).shape()
    }

    #[inline(always)]
    fn point(&self, row: usize) -> Point<'a, F> {
        Point::new(self.rows.row(row), self.table.cosine)
    }

    /// The mean of the columns' variances.
    fn mean_variance(&mut self) -> f64 {
        self.labels.fill(0);
        self.sum();
        let lengths = (0..self.rows.len()).map(|row| {
            self.point(row).entries().map(|(_, value)| value.as_f64() * value.as_f64()).sum::<f64>()
                * self.weights.at(row).as_f64()
        });
        let weight = self.totals[0][0];
        (lengths.sum::<f64>() - self.table.squares[0] / weight).max(0.0) / weight / self.rows.columns() as f64
    }

    fn label(&mut self) {
        self.table.for_each_nearest(self.rows, (self.labels, 1), self.exec, &|_, _, lane, label| {
            label[0] = lane as i32;
        });
    }

    fn label_and_measure(&mut self) {
        const TASK_ROWS: usize = 4096;
        self.label();
        let (table, labels) = (&self.table, self.labels.chunks(TASK_ROWS));
        let tasks = self.rows.chunks(TASK_ROWS).zip(labels.zip(self.squared.chunks_mut(TASK_ROWS)));
        self.exec.for_each(tasks, |(rows, (labels, squared))| {
            for ((row, &label), squared) in rows.iter().zip(labels).zip(squared) {
                *squared = table.squared_distance(label as usize, Point::new(row, table.cosine));
            }
        });
    }

    /// Does one iteration. Returns whether it changed no label, or moved the centres by `least_move` at most.
    fn iterate(&mut self, least_move: f64) -> bool {
        self.label();
        let is_filled = self.has_empty_cluster() && {
            self.label_and_measure();
            self.fill_empty_clusters()
        };
        if self.labels == self.counted {
            return true;
        }
        // The move of a centre from c to c' is ‖c‖² − 2 c·c' + ‖c'‖². This finds the old lanes' dot products with the new.
        let is_counted = self.counted[0] >= 0;
        for (lane, totals) in self.totals.iter_mut().enumerate() {
            (totals[2], totals[3]) =
                (if is_counted { self.table.squares[lane] } else { 0.0 }, self.table.scales[lane].as_f64());
        }
        let before = self.squared_lengths();
        for row in
            (0..self.rows.len()).filter(|&row| least_move > 0.0 && self.labels[row] != self.counted[row])
        {
            let (point, weight) = (self.point(row), self.weights.at(row).as_f64());
            for (lane, sign) in [(self.labels[row], 1.0), (self.counted[row], -1.0)]
                .into_iter()
                .filter(|&(lane, _)| lane >= 0)
            {
                self.totals[lane as usize][2] += sign * weight * self.table.dot(lane as usize, point);
            }
        }
        // Taking a heavy row out of a sum would leave its rounding error to the light ones.
        if is_counted && self.weights.are_equal() && !is_filled {
            self.update();
        } else {
            self.sum();
        }
        let overlaps = self
            .totals
            .iter()
            .zip(&*self.table.scales)
            .map(|(totals, scale)| totals[2] * totals[3] * scale.as_f64());
        least_move > 0.0
            && !is_filled
            && before - 2.0 * overlaps.sum::<f64>() + self.squared_lengths() <= least_move
    }

    /// The sum of the centres' squared lengths.
    fn squared_lengths(&self) -> f64 {
        self.table
            .squares
            .iter()
            .zip(&*self.table.scales)
            .map(|(square, scale)| square * scale.as_f64() * scale.as_f64())
            .sum()
    }

    /// Counts the rows by their labels, and says whether some centre has none.
    fn has_empty_cluster(&mut self) -> bool {
        self.totals.iter_mut().for_each(|totals| totals[..2].fill(0.0));
        for (row, &label) in self.labels.iter().enumerate() {
            let ([weight, rows, ..], own) = (&mut self.totals[label as usize], self.weights.at(row).as_f64());
            (*weight, *rows) = (*weight + own, *rows + f64::from(own > 0.0));
        }
        (0..self.totals.len()).any(|lane| self.totals[lane][1] == 0.0 && self.table.halves[lane].is_finite())
    }

    /// Gives each empty cluster the row that was measured farthest from its centre. Returns whether any was filled.
    fn fill_empty_clusters(&mut self) -> bool {
        let mut is_filled = false;
        for lane in (0..self.totals.len()).filter(|&lane| self.totals[lane][1] == 0.0) {
            let weighed = (0..self.rows.len()).filter(|&row| self.weights.at(row) > F::ZERO);
            let farthest =
                weighed.reduce(|best, row| if self.squared[row] > self.squared[best] { row } else { best });
            let Some(farthest) = farthest.filter(|&row| self.squared[row] > 0.0) else { break };
            let distance = self.squared[farthest];
            for row in (farthest..self.rows.len())
                .filter(|&row| self.rows.entries(row).eq(self.rows.entries(farthest)))
            {
                if self.squared[row] == distance {
                    (self.labels[row], self.squared[row]) = (lane as i32, 0.0);
                }
            }
            is_filled = true;
        }
        is_filled
    }

    /// Makes each centre the mean of its rows, afresh.
    fn sum(&mut self) {
        self.table.clear(self.exec);
        self.counted.fill(-1);
        self.update();
    }

    /// The same, from the rows whose labels have changed.
    #[inline(never)]
    fn update(&mut self) {
        for row in 0..self.rows.len() {
            let (from, to) = (self.counted[row], self.labels[row]);
            if from != to {
                let (point, weight) = (self.point(row), self.weights.at(row));
                self.table.add(to as usize, point, weight);
                if from >= 0 {
                    self.table.add(from as usize, point, -weight);
                }
            }
        }
        self.counted.copy_from_slice(self.labels);
        self.has_empty_cluster();
        for (lane, &[weight, rows, ..]) in self.totals.iter().enumerate() {
            if rows > 0.0 { self.table.set_weight(lane, weight) } else { self.table.remove(lane) }
        }
    }

    /// Leaves the centres, in their canonical order, at the front of the spare words, and labels the rows as a model of
    /// them does. Those with no row are dropped. Returns their number, and the inertia.
    fn settle(&mut self) -> (usize, f64) {
        let (columns, width) = (self.rows.columns(), self.table.width());
        // The final means owe nothing to the rounding of earlier iterations.
        self.sum();
        loop {
            let (table, count) = (&self.table, self.totals.len());
            let value = |lane: usize, column: usize| table.lines[column * width + lane] * table.scales[lane];
            let order =
                order::by_values((count, columns), value, |lane| self.totals[lane][1] > 0.0, self.order);
            let centers = &mut cast_slice_mut::<u64, F>(self.spare)[..order.len() * columns];
            self.exec.for_each(
                centers.chunks_mut(F::WIDE * columns).zip(order.chunks(F::WIDE)),
                |(centers, lanes)| {
                    for first in (0..columns).step_by(64) {
                        for (center, &lane) in centers.chunks_exact_mut(columns).zip(lanes) {
                            (first..columns.min(first + 64))
                                .for_each(|column| center[column] = value(lane as usize, column));
                        }
                    }
                },
            );
            let clusters = order.len();
            self.table.load(Rows::packed(centers, columns), self.exec);
            self.label_and_measure();
            if !self.has_empty_cluster() {
                self.totals.iter_mut().for_each(|totals| totals[2] = 0.0);
                for (row, (&label, &squared)) in self.labels.iter().zip(&*self.squared).enumerate() {
                    self.totals[label as usize][2] += self.weights.at(row).as_f64() * squared;
                }
                return (clusters, self.totals.iter().map(|totals| totals[2]).sum());
            }
        }
    }

    /// Makes a settled restart the result.
    fn keep(&mut self, clusters: usize, inertia: f64, result: &mut [u64]) {
        let (unit, columns, cosine) = (self.weights.unit.as_f64(), self.rows.columns(), self.table.cosine);
        let outcome = Outcome::<F>::carve(result, self.shape(), self.options.clusters);
        outcome.labels.copy_from_slice(self.labels);
        // Between rows of length 1, the squared distance is twice the cosine distance.
        outcome.inertia[0] = finite(F::of(inertia * if cosine { 0.5 * unit } else { unit }));
        let centers = Rows::packed(take(&mut self.spare, clusters * columns), columns);
        let model = Dims { clusters, columns, cosine }.write(centers, outcome.model);
        for (cluster, &[weight, _, inertia, _]) in self.totals[..clusters].iter().enumerate() {
            (model.sizes[cluster], model.variances[cluster]) =
                (F::of(weight * unit), F::of(inertia / weight));
        }
    }
}
