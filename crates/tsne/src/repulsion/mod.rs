//! The push of every point on every other, by whichever of three methods suits the map.

mod grid;
mod pairs;
mod tree;

use grid::{Frame, Grid, Plan};
pub(crate) use pairs::repel_point;
use skerry_core::{
    Branches, Exec, Float, Known, Rows, layout,
    scope::{Branch, branch, pruned},
    scratch::{max, min, take},
};

pub(crate) use tree::{Nodes, Tree};

use crate::{
    kernel::{Kernel, dispatch_kernel},
    points::Bounds,
};

/// Up to so many points, summing every pair is quicker than a tree.
const EXACT_POINTS: usize = 400;
/// From so many points on, a grid can be quicker than a tree.
const GRID_POINTS: usize = 1000;
/// The cells of a grid that cost as much as one point of a tree.
const CELLS_PER_POINT: usize = 32;
/// The limits of a grid that the caller asked for, and of any.
const CELLS: [usize; 2] = [1 << 19, 1 << 23];
/// A grid's Z includes each point's similarity to itself, about 1, so it is trusted only well above that.
const LEAST_SIMILARITY: f64 = 4.0;
/// The iterations for which a tree's order serves.
const SORT_PERIOD: usize = 12;
/// The points of one task.
const TASK_POINTS: usize = 128;

/// How the repulsion between all pairs of points is summed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Repulsion {
    /// Whichever is quickest for the number of rows and the map's size at each iteration.
    #[default]
    Auto,
    /// Every pair, in O(n²) time. No force is then held from one iteration to the next.
    Exact,
    /// A Barnes-Hut tree, in O(n log n) time, within 2% of the exact repulsion at the default
    /// [`angle`](crate::Tsne::angle).
    Tree,
    /// Interpolation on a grid, convolved by FFT, in O(n) time, for 1-D and 2-D maps. It is within 2% of the
    /// exact repulsion where points have several others within a unit, and softer between isolated pairs. The
    /// tree takes over while a map is too wide for the grid's memory, or too sparse for its sum of similarities.
    Grid,
}

const GRID: Branch = branch("FFT grid");
const WALK: Branch = branch("Barnes-Hut");

impl Repulsion {
    /// The code that so many `points` of this `width`, or fewer, can reach.
    pub(crate) const fn branches(self, points: usize, width: usize) -> Branches {
        Branches::NONE.with(GRID, self.cells(points, width) > 0).with(WALK, !self.is_exact(points))
    }

    const fn is_exact(self, points: usize) -> bool {
        matches!(self, Self::Exact) || matches!(self, Self::Auto) && points <= EXACT_POINTS
    }

    /// The most cells of a grid.
    const fn cells(self, points: usize, width: usize) -> usize {
        let affordable = min(points.saturating_mul(CELLS_PER_POINT), CELLS[1]);
        match self {
            Self::Auto if width == 2 && points >= GRID_POINTS => affordable,
            Self::Grid => max(affordable, CELLS[0]),
            _ => 0,
        }
    }
}

layout! {
    pub(crate) struct Work<F>(points: usize, width: usize, method: Repulsion, workers: usize) {
        order: [u64; points],
        /// Where each point is in `order`.
        slots: [u32; points],
        nodes: [u64; Nodes::<F>::len(points, width)],
        forces: [F; points, width],
        sums: [F; points.div_ceil(TASK_POINTS)],
        grid: [u64; Grid::<F>::len(points, method.cells(points, width), workers)],
    }
}

/// The options of the repulsion, and what [`Work`] holds from earlier iterations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Repeller<F> {
    method: Repulsion,
    angle: F,
    pub kernel: Kernel<F>,
    plan: Option<Plan>,
    /// The iterations that the tree's order can still serve.
    sorted_for: usize,
}

/// Σⱼ wᵢⱼ uᵢⱼ (yᵢ − yⱼ) for each point.
#[derive(Clone, Copy)]
pub(crate) enum RepulsiveForces<'a, F, const W: usize> {
    Listed { slots: &'a [u32], forces: &'a [[F; W]] },
    Field { frame: Frame<F>, field: &'a [F] },
}

impl<F: Float, const W: usize> RepulsiveForces<'_, F, W> {
    /// Fills `pushes` with those on `points`, which are numbered from `first` on.
    pub fn write(&self, first: usize, points: &[[F; W]], pushes: &mut [[F; W]], exec: Exec<'_, impl Known>) {
        match *self {
            Self::Listed { slots, forces } => {
                pushes
                    .iter_mut()
                    .zip(&slots[first..])
                    .for_each(|(push, &slot)| *push = forces[slot as usize]);
            }
            Self::Field { frame, field } if exec.reaches::<GRID>() => {
                let points = &points[..pushes.len()];
                frame.interpolate(field, points.as_flattened(), pushes.as_flattened_mut(), exec.erased());
            }
            Self::Field { .. } => pruned(),
        }
    }
}

impl<F: Float> Repeller<F> {
    pub fn new(method: Repulsion, angle: F, kernel: Kernel<F>) -> Self {
        Self { method, angle, kernel, plan: None, sorted_for: 0 }
    }

    /// The pushes on `points`, which lie in `bounds`, and Z = Σᵢ Σⱼ≠ᵢ wᵢⱼ.
    pub fn repel<'a, const W: usize>(
        &mut self,
        points: &[[F; W]],
        bounds: Bounds<F, W>,
        work: &'a mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> (RepulsiveForces<'a, F, W>, F) {
        let work = Work::<F>::carve(work, points.len(), W, self.method, exec.workers());
        if W == 2
            && exec.reaches::<GRID>()
            && let Some(field) = self.repel_on_grid(points, bounds, work.grid, exec.erased())
        {
            self.sorted_for = 0;
            return field;
        }

        let exact = self.method.is_exact(points.len());
        if self.sorted_for == 0 {
            tree::sort(points, work.order, exec);
            work.order.iter().zip(0..).for_each(|(&entry, slot)| work.slots[entry as u32 as usize] = slot);
            self.sorted_for = if exact { usize::MAX } else { SORT_PERIOD };
        }
        self.sorted_for -= 1;
        Nodes::carve(work.nodes, points.len(), W).refit(points, work.order, exec);
        let (tree, forces) = (Tree::new(work.nodes, points.len()), work.forces.as_chunks_mut().0);
        let (kernel, angle) = (self.kernel, (!exact).then_some(self.angle));
        exec.for_each(
            forces.chunks_mut(TASK_POINTS).zip(&mut *work.sums).enumerate(),
            |(task, (forces, sum))| {
                *sum = F::ZERO;
                dispatch_kernel!(exec, kernel, simd => {
                    for (leaf, forces) in (task * TASK_POINTS / F::WIDE..).zip(forces.chunks_mut(F::WIDE)) {
                        *sum += pairs::repel_leaf(simd, &tree, leaf, kernel, angle.filter(|_| exec.reaches::<WALK>()), forces);
                    }
                });
            },
        );
        (RepulsiveForces::Listed { slots: work.slots, forces }, work.sums.iter().copied().sum())
    }

    /// The same, unless the map is too wide or too sparse for a grid. Inlined, it would deepen the tree's stack.
    #[inline(never)]
    fn repel_on_grid<'a, const W: usize>(
        &mut self,
        points: &[[F; W]],
        bounds: Bounds<F, W>,
        work: &'a mut [u64],
        exec: Exec<'_>,
    ) -> Option<(RepulsiveForces<'a, F, W>, F)> {
        let (cells, count) = (self.method.cells(points.len(), W), F::of_usize(points.len()));
        let sides = [0, 1].map(|axis| bounds.side(axis).as_f64());
        let plan = Plan::choose::<F>(self.plan, sides, self.kernel.scale().as_f64(), cells)?;
        let mut grid = Grid::<F>::carve(work, points.len(), cells, exec.workers());
        if self.plan.replace(plan) != Some(plan) {
            grid.prepare(plan, self.kernel, exec);
        }
        let frame = Frame::new(&plan, [bounds.low[0], bounds.low[1]]);
        let (field, similarity) = grid.solve(plan, frame, points.as_flattened(), exec);
        (similarity > count * F::of(LEAST_SIMILARITY))
            .then_some((RepulsiveForces::Field { frame, field }, similarity - count))
    }
}

/// Builds the tree in which new rows find their repulsion from the `map`. It takes less `scratch` than descending.
#[inline(never)]
pub(crate) fn plant<F: Float, const W: usize>(
    map: Rows<'_, F>,
    mut scratch: &mut [u64],
    nodes: &mut [u64],
    exec: Exec<'_, impl Known>,
) {
    let (order, points) =
        (take(&mut scratch, map.len()), take(&mut scratch, map.len() * W).as_chunks_mut::<W>().0);
    for (point, position) in points.iter_mut().zip(map.iter()) {
        *point = core::array::from_fn(|axis| position.get(axis).copied().unwrap_or(F::ZERO));
    }
    nodes.fill(0);
    tree::sort(points, order, exec);
    Nodes::carve(nodes, points.len(), W).refit(points, order, exec);
}
