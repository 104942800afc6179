//! Prim's algorithm: one tree grows by its lightest edge, in quadratic time and with nothing to build.

use skerry_core::{
    Exec, Float, Known, Parts, Result, Source, layout,
    scope::{DISTANCES, ROWS, pruned},
};
use skerry_kernels::dispatch;

use super::{boruvka::greater, run::Edges};
use crate::norm::{Keys, Norm};

/// The values that one task compares with the newest row, and the pairs of one step.
const TASK_VALUES: usize = 1 << 14;
const MOST_TASKS: usize = 64;
const STEP_PAIRS: usize = 1 << 20;

layout! {
    /// The rows outside the tree, each with its lightest edge into it. The tree's newest row follows them.
    pub(super) struct Outside<F>(rows: usize) {
        rows: [u32; rows],
        weights: [F; rows],
        targets: [u32; rows],
        /// The place of the lightest edge in each task's part.
        lightest: [u32; MOST_TASKS],
    }
}

/// One task's rows, their weights and their targets.
type Part<'a, F> = (&'a [u32], &'a mut [F], &'a mut [u32]);

impl<F: Float> Outside<'_, F> {
    /// Starts the tree from the last row.
    pub(super) fn start(&mut self) {
        self.rows.iter_mut().zip(0..).for_each(|(row, number)| *row = number);
        self.weights.fill(F::INFINITY);
    }

    /// Adds one step's edges.
    pub(super) fn grow(
        &mut self,
        (source, norm, cores): (Source<'_, F>, Norm, &[F]),
        edges: &mut Edges<'_, F>,
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let grain = TASK_VALUES / if let Source::Rows(points) = source { points.columns() } else { 4 };
        for count in (1..=edges.missing()).rev().take(STEP_PAIRS.div_ceil(cores.len()).max(16)) {
            let (newest, parts) = (self.rows[count] as usize, Parts::new(count, grain, MOST_TASKS));
            let update = |(part, lightest): (Part<'_, F>, &mut u32)| {
                *lightest = match source {
                    Source::Rows(points) if exec.reaches::<ROWS>() => {
                        let (norm, points) = (norm.known(exec), exec.known_rows(points));
                        dispatch!(exec, simd => relax(part, newest, cores, #[inline(always)] |row| {
                            Ok(norm.inlined_key(simd, points.row(newest), points.row(row)))
                        }))?
                    }
                    Source::Distances(given) if exec.reaches::<DISTANCES>() => {
                        relax(part, newest, cores, |row| given.checked(newest, row))?
                    }
                    _ => pruned(),
                };
                Ok(())
            };
            skerry_core::try_tasks!(exec, self.tasks(count, parts.size()), update)?;

            let places = (0..parts.count()).map(|part| part * parts.size() + self.lightest[part] as usize);
            let place = places.min_by(|&a, &b| self.weights[a].total_cmp(&self.weights[b])).unwrap_or(0);
            edges.push([self.rows[place], self.targets[place]], self.weights[place]);
            self.rows.swap(place, count - 1);
            (self.weights[place], self.targets[place]) = (self.weights[count - 1], self.targets[count - 1]);
        }
        Ok(())
    }

    fn tasks(&mut self, count: usize, size: usize) -> impl Iterator<Item = (Part<'_, F>, &mut u32)> + Send {
        let parts = self.rows[..count]
            .chunks(size)
            .zip(self.weights.chunks_mut(size))
            .zip(self.targets.chunks_mut(size));
        parts.map(|((rows, weights), targets)| (rows, weights, targets)).zip(&mut *self.lightest)
    }
}

/// Offers each row its edge to the `newest`, and returns the place of the lightest edge.
#[inline(always)]
fn relax<F: Float>(
    (rows, weights, targets): Part<'_, F>,
    newest: usize,
    cores: &[F],
    key: impl Fn(usize) -> Result<F>,
) -> Result<u32> {
    let mut lightest = (F::INFINITY, 0);
    for (((&row, weight), target), place) in rows.iter().zip(weights).zip(targets).zip(0..) {
        let floor = greater(cores[newest], cores[row as usize]);
        if floor < *weight {
            let new = greater(key(row as usize)?, floor);
            if new < *weight {
                (*weight, *target) = (new, newest as u32);
            }
        }
        if *weight < lightest.0 {
            lightest = (*weight, place);
        }
    }
    Ok(lightest.1)
}
