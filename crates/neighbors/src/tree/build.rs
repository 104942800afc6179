//! Building the tree: halving an order of the rows, then copying the points in that order.

use skerry_core::{Exec, Float, Known, Rows, bytemuck};
use skerry_kernels::distance::NARROW;

use super::{Plan, Store};
use crate::best::NO_ROW;

/// The rows that one task halves down to leaves, while they are in its cache.
const TASK_ROWS: usize = 2048;

/// The words of scratch that [`advance`] needs.
pub(crate) const fn scratch_len(plan: Plan) -> usize {
    plan.rows
}

/// The steps of [`advance`]: one for each halving of more than a task's rows, and one for the rest.
pub(crate) const fn steps(rows: usize) -> usize {
    rows.div_ceil(TASK_ROWS).next_power_of_two().ilog2() as usize + 1
}

/// Does one of the [`steps`] that build the tree of `points` in `store`.
pub(crate) fn advance<F: Float>(
    step: usize,
    points: Rows<'_, F>,
    (store, scratch): (&mut [u64], &mut [u64]),
    exec: Exec<'_, impl Known>,
) {
    let plan = Plan::new::<F>(points.len(), points.columns());
    let (halver, order) = (MedianSplit::new(points), &mut scratch[..plan.rows]);
    if step + 1 < steps(plan.rows) {
        return halver.halve_large(step, order, exec);
    }

    let Store { points: leaves, boxes, rows, firsts } = Store::<F>::carve(store, plan);
    let outputs = leaves.chunks_mut(TASK_ROWS * plan.columns).zip(rows.chunks_mut(TASK_ROWS));
    exec.for_each(order.chunks_mut(TASK_ROWS).zip(outputs), |(entries, (leaves, rows))| {
        halver.halve_small(entries);
        halver.fill(entries, leaves, rows);
    });
    for node in (0..plan.nodes).rev() {
        for column in 0..plan.columns {
            for lane in 0..F::WIDE {
                let at = (node * plan.columns + column) * 2 * F::WIDE + lane;
                [boxes[at], boxes[at + F::WIDE]] =
                    extent(plan, leaves, boxes, node * F::WIDE + 1 + lane, column);
            }
        }
    }
    plan.roll_up::<F, _>(rows, firsts, NO_ROW, u32::min);
}

/// The least and greatest value in `column` beneath `child`, from its points or its own children's boxes.
#[inline(always)]
fn extent<F: Float>(plan: Plan, points: &[F], boxes: &[F], child: usize, column: usize) -> [F; 2] {
    let (lows, highs) = match child.checked_sub(plan.first_leaf) {
        Some(leaf) if leaf < plan.leaves => {
            let values = &points[(leaf * plan.columns + column) * F::WIDE..][..F::WIDE];
            (values, values)
        }
        None if child < plan.nodes => {
            boxes[(child * plan.columns + column) * 2 * F::WIDE..][..2 * F::WIDE].split_at(F::WIDE)
        }
        _ => return [F::INFINITY; 2],
    };
    // A child that does not exist has infinite sides.
    let high = |lane: usize| if highs[lane] < F::INFINITY { highs[lane] } else { highs[0] };
    [
        tournament(|lane| lows[lane], |a: F, b| if b < a { b } else { a }),
        tournament(high, |a: F, b| if b > a { b } else { a }),
    ]
}

/// The `winner` among `F::WIDE` values, four at a time, which vectorises as a fold does not.
#[inline(always)]
fn tournament<F: Float>(value: impl Fn(usize) -> F, winner: impl Fn(F, F) -> F) -> F {
    let mut left: [F; 4] = core::array::from_fn(&value);
    for first in (4..F::WIDE).step_by(4) {
        left = core::array::from_fn(|lane| winner(left[lane], value(first + lane)));
    }
    winner(winner(left[0], left[2]), winner(left[1], left[3]))
}

/// Makes a built tree know its points by their slots, and writes each slot's row to `rows`.
pub(crate) fn renumber<F: Float>(plan: Plan, store: &mut [u64], rows: &mut [u32]) {
    let store = Store::<F>::carve(store, plan);
    rows.copy_from_slice(store.rows);
    store.rows.iter_mut().zip(0..).for_each(|(row, slot)| *row = slot);
    plan.roll_up::<F, _>(store.rows, store.firsts, NO_ROW, u32::min);
}

/// Writes the numbers of narrow `points` to `order`, as they lie along the leaves of a k-d tree: each run of
/// 2ᵏ places that starts at a multiple of 2ᵏ is one box, from 16 places up.
///
/// ```
/// use skerry_neighbors::{__private::points::kd_order, Exec, Rows};
///
/// let values: Vec<f32> = (0..32).map(|row| (row % 2) as f32).collect();
/// let mut order = [0; 32];
/// kd_order(Rows::new(&values, 1)?, &mut order, &mut [0; 32], Exec::serial());
/// assert!(order[..16].iter().all(|row| row % 2 == 0));
/// # Ok::<(), skerry_neighbors::Error>(())
/// ```
///
/// # Panics
/// If `scratch` has fewer words than there are points.
pub fn kd_order<F: Float>(
    points: Rows<'_, F>,
    order: &mut [u32],
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) {
    let (halver, entries) = (MedianSplit::new(points), &mut scratch[..points.len()]);
    (0..steps(points.len()) - 1).for_each(|step| halver.halve_large(step, entries, exec));
    exec.for_each(entries.chunks_mut(TASK_ROWS).zip(order.chunks_mut(TASK_ROWS)), |(entries, order)| {
        halver.halve_small(entries);
        order.iter_mut().zip(entries).for_each(|(row, entry)| *row = halver.row(*entry));
    });
}

/// Orders *entries*: a row's number in the low bits, and the leading bits of one of its values above.
///
/// No two are equal, so halves are even, and copies of a point stay in the order of their rows.
#[derive(Clone, Copy)]
struct MedianSplit<'a, F> {
    points: Rows<'a, F>,
    row_bits: u64,
}

impl<'a, F: Float> MedianSplit<'a, F> {
    fn new(points: Rows<'a, F>) -> Self {
        Self { points, row_bits: (points.len() as u64).next_power_of_two() - 1 }
    }

    #[inline(always)]
    fn row(&self, entry: u64) -> u32 {
        (entry & self.row_bits) as u32
    }

    #[inline(always)]
    fn point(&self, entry: u64) -> &'a [F] {
        self.points.row(self.row(entry) as usize)
    }

    /// Does one round of the halvings of more than a task's rows.
    fn halve_large(&self, round: usize, entries: &mut [u64], exec: Exec<'_, impl Known>) {
        if round == 0 {
            entries.iter_mut().zip(0..).for_each(|(entry, row)| *entry = row);
        }
        let span = TASK_ROWS << (steps(entries.len()) - 1 - round);
        exec.for_each(entries.chunks_mut(span), |entries| self.halve(entries, span / 2));
    }

    /// Halves one task's entries down to leaves.
    fn halve_small(&self, entries: &mut [u64]) {
        if steps(self.points.len()) == 1 {
            entries.iter_mut().zip(0..).for_each(|(entry, row)| *entry = row);
        }
        for half in (F::WIDE.ilog2()..TASK_ROWS.ilog2()).rev().map(|power| 1 << power) {
            entries.chunks_mut(2 * half).for_each(|entries| self.halve(entries, half));
        }
    }

    /// Puts first the `half` entries that are lowest in the most spread column.
    fn halve(&self, entries: &mut [u64], half: usize) {
        if entries.len() <= half {
            return;
        }
        let stride = entries.len() / (2 * entries.len().isqrt());
        let Some((column, origin)) =
            self.most_spread(entries, stride.max(1)).or_else(|| self.most_spread(entries, 1))
        else {
            entries.iter_mut().for_each(|entry| *entry &= self.row_bits);
            entries.select_nth_unstable(half);
            return;
        };
        for entry in &mut *entries {
            *entry = in_order(self.point(*entry)[column] - origin) & !self.row_bits | *entry & self.row_bits;
        }
        entries.select_nth_unstable(half);
    }

    /// The column in which every `stride`-th point varies most, if any varies, and an origin for its values
    /// that takes away a common offset, so that leading bits tell them apart.
    fn most_spread(&self, entries: &[u64], stride: usize) -> Option<(usize, F)> {
        let (first, sample) = (self.point(entries[0]), entries.iter().step_by(stride));
        let share = F::ONE / F::of_usize(sample.len());
        let mut best = (None, F::ZERO);
        for (first, start) in first.chunks(NARROW).zip((0..).step_by(NARROW)) {
            let mut moments = [[F::ZERO; 2]; NARROW];
            for &entry in sample.clone() {
                for (([sum, squares], &value), &first) in
                    moments.iter_mut().zip(&self.point(entry)[start..]).zip(first)
                {
                    let gap = value - first;
                    (*sum, *squares) = (*sum + gap, *squares + gap * gap * share);
                }
            }
            for (column, &[sum, squares]) in (start..).zip(&moments[..first.len()]) {
                let variance = squares - (sum * share) * (sum * share);
                if variance > best.1 {
                    best = (Some(column), variance);
                }
            }
        }
        let column = best.0?;
        // All the bits of an `f32` fit in an entry.
        let values = sample
            .take(if size_of::<F>() == 4 { 0 } else { usize::MAX })
            .map(|&entry| self.point(entry)[column]);
        Some((column, values.reduce(|a, b| if b.abs() < a.abs() { b } else { a }).unwrap_or(F::ZERO)))
    }

    /// Copies the points of `entries` to `leaves`, and their numbers to `rows`.
    fn fill(&self, entries: &[u64], leaves: &mut [F], rows: &mut [u32]) {
        let leaves = leaves.chunks_exact_mut(F::WIDE * self.points.columns());
        for ((entries, leaf), rows) in entries.chunks(F::WIDE).zip(leaves).zip(rows.chunks_exact_mut(F::WIDE))
        {
            for (lane, row) in rows.iter_mut().enumerate() {
                *row = entries.get(lane).map_or(NO_ROW, |&entry| self.row(entry));
                let point = self.point(*entries.get(lane).unwrap_or(&entries[0]));
                leaf.chunks_exact_mut(F::WIDE).zip(point).for_each(|(column, &value)| column[lane] = value);
            }
        }
    }
}

/// The bits of `value` at the top of an integer that orders as it does.
#[inline(always)]
pub(crate) fn in_order<F: Float>(value: F) -> u64 {
    let bits = match size_of::<F>() {
        4 => u64::from(bytemuck::cast::<F, u32>(value)) << 32,
        _ => bytemuck::cast(value),
    };
    bits ^ ((bits.cast_signed() >> 63).cast_unsigned() | 1 << 63)
}
