//! The neighbour graph of the tree's own points, found a leaf at a time.

use skerry_core::{
    Exec, Float, Known, Rows, Step,
    scratch::{all_of, any_of, min, product, round_up, take, words},
};
use skerry_kernels::{
    dispatch,
    reservoir::{self, Reservoir},
    simd::*,
};

use super::{
    Plan, Store, Tree, build,
    list::{self, precedes},
    tag, tags, untag,
    walk::{LeafVisitor, Mask},
};
use crate::norm::Norm;

const TASK_SLOTS: usize = 64;

/// The slots of one step. Their lists wait in the cache to go to their rows.
const fn step_slots(plan: Plan) -> usize {
    min(round_up(plan.rows.div_ceil(8), TASK_SLOTS), 8192)
}

/// The words of scratch that [`advance`] needs.
pub(crate) const fn scratch_len<F: Float>(plan: Plan, k: usize) -> usize {
    let lists = words::<F>(product(&[step_slots(plan), list::len::<F>(k)]));
    all_of(&[Store::<F>::len(plan), any_of(&[build::scratch_len(plan), lists])])
}

/// Does step number `step` of writing each point's `k` neighbours, with their keys.
#[inline(never)]
pub(crate) fn advance<F: Float>(
    step: usize,
    (points, norm, k): (Rows<'_, F>, Norm, usize),
    (indices, keys): (&mut [u32], &mut [F]),
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) -> Step {
    let plan = Plan::new::<F>(points.len(), points.columns());
    let (store, mut spare) = scratch.split_at_mut(Store::<F>::len(plan));
    let Some(step) = step.checked_sub(build::steps(plan.rows)) else {
        build::advance(step, points, (store, spare), exec);
        return Step::running("neighbours", 0, plan.rows);
    };

    let (tree, size, first) = (Tree::<F>::new(plan, norm, store), list::len::<F>(k), step * step_slots(plan));
    let end = plan.slots::<F>().min(first + step_slots(plan));
    let lists = take::<F>(&mut spare, (end - first) * size);
    exec.for_each(lists.chunks_mut(TASK_SLOTS * size).enumerate(), |(task, lists)| {
        for (lists, leaf) in
            lists.chunks_exact_mut(F::WIDE * size).zip((first + task * TASK_SLOTS) / F::WIDE..)
        {
            tree.neighbors_of_leaf(leaf, k, lists, exec);
        }
    });

    // Each worker writes its own range of rows, and picks their lists out.
    let (rows, share) = (&tree.store.rows[first..end], plan.rows.div_ceil(exec.workers()));
    exec.for_each(
        indices.chunks_mut(share * k).zip(keys.chunks_mut(share * k)).enumerate(),
        |(part, lists_out)| {
            deliver(rows, lists, (part * share, k), lists_out, exec);
        },
    );
    if end < plan.rows { Step::running("neighbours", end, plan.rows) } else { Step::Done }
}

/// Copies the `lists` of those `rows` that have a place in the output, which starts at row `first`.
fn deliver<F: Float>(
    rows: &[u32],
    lists: &[F],
    (first, k): (usize, usize),
    (indices, keys): (&mut [u32], &mut [F]),
    exec: Exec<'_, impl Known>,
) {
    let (size, count) = (list::len::<F>(k), keys.len() / k);
    dispatch!(exec, simd => for (rows, lists) in rows.chunks(64).zip(lists.chunks(64 * size)) {
        let place = |number: usize| (rows[number] as usize).wrapping_sub(first);
        let own = (0..rows.len()).fold(0, |own, number| own | u64::from(place(number) < count) << number);
        for number in set_bits(own) {
            for at in [place(number) * k, place(number) * k + k - 1] {
                prefetch(simd, &indices[at]);
                prefetch(simd, &keys[at]);
            }
        }
        for number in set_bits(own) {
            let at = place(number) * k;
            list::read(&lists[number * size..][..size], &mut indices[at..][..k], &mut keys[at..][..k]);
        }
    });
}

impl<F: Float> Tree<'_, F> {
    /// Fills a [`list`] of the `k` nearest other points for each lane of `leaf`.
    pub fn neighbors_of_leaf(&self, leaf: usize, k: usize, lists: &mut [F], exec: Exec<'_, impl Known>) {
        // Where the norm is a constant, no call is left in the loops, and values stay in registers.
        if HAS_VECTORS && self.norm == Norm::Squared {
            dispatch!(wide exec, simd => Self { norm: Norm::Squared, ..*self }.fill_lists(simd, leaf, k, lists));
        } else {
            dispatch!(exec, simd => self.fill_lists(simd, leaf, k, lists));
        }
    }

    #[inline(always)]
    fn fill_lists<S: Simd>(&self, simd: S, home: usize, k: usize, lists: &mut [F]) {
        let (members, size) = (self.plan.lanes_of::<F>(home), list::len::<F>(k));
        // Of equal members only the first row searches, and the others follow it.
        let (mut searchers, mut leaders) = (members, [0u8; 16]);
        for (member, list) in set_bits(members.into()).zip(lists.chunks_exact_mut(size)) {
            let (keys, others) = (self.keys(simd, self.member(home, member), home), members & !(1 << member));
            let touching = keys.simd_eq(F::ZERO).to_bitmask() as u32 & others;
            match if touching == 0 { None } else { self.earlier_copy(home, member, touching) } {
                Some(leader) => (searchers, leaders[member]) = (searchers & others, leader as u8),
                None if reservoir::is_worthwhile(k) => {
                    Reservoir::new(list, k).clear(last());
                    gather(list, k, keys.as_slice(), self.rows(home), others);
                }
                None => list::start(simd, list, keys, self.rows(home), others),
            }
        }
        let none = splat_wide(simd, F::ZERO);
        let (limits, last_rows, keys) = (&mut { none }, &mut { none }, &mut [none; 16]);
        let mut visitor = Neighbors { tree: self, home, k, lists, limits, last_rows, keys };
        visitor.tighten(searchers);
        self.walk_together(simd, home, searchers, &mut visitor);
        if reservoir::is_worthwhile(k) {
            set_bits(searchers.into())
                .for_each(|member| Reservoir::new(&mut lists[member * size..], k).finish(last()));
        }

        for member in set_bits((members & !searchers).into()) {
            let (leader, rows) = (usize::from(leaders[member]), self.rows(home));
            lists.copy_within(leader * size..(leader + 1) * size, member * size);
            let list = &mut lists[member * size..][..size];
            list::remove(list, k, rows[member]);
            list::insert(simd, list, k, (F::ZERO, rows[leader]));
        }
    }

    /// Among some `lanes` of a leaf, the one of the first row that equals `member` and comes before it.
    #[inline(never)]
    fn earlier_copy(&self, leaf: usize, member: usize, lanes: u32) -> Option<usize> {
        let (columns, rows) = (self.leaf(leaf).chunks_exact(F::WIDE), self.rows(leaf));
        let mut first = member;
        for lane in set_bits(lanes.into()) {
            if rows[lane] < rows[first] && columns.clone().all(|column| column[lane] == column[member]) {
                first = lane;
            }
        }
        (first != member).then_some(first)
    }
}

/// The pair after all others.
fn last<F: Float>() -> [F; 2] {
    [F::INFINITY, tag(list::LAST)]
}

/// Adds some `lanes` of a leaf to a `list` that is still a reservoir.
#[inline(never)]
fn gather<F: Float>(list: &mut [F], k: usize, keys: &[F], rows: &[u32], lanes: u32) {
    let mut reservoir = Reservoir::new(list, k);
    set_bits(lanes.into()).for_each(|lane| reservoir.push([keys[lane], tag(rows[lane])]));
}

/// The members of a leaf, looking for their neighbours.
struct Neighbors<'a, F: Float, S: Simd> {
    tree: &'a Tree<'a, F>,
    home: usize,
    k: usize,
    lists: &'a mut [F],
    /// Each member's k-th pair.
    limits: &'a mut Wide<F, S>,
    last_rows: &'a mut Wide<F, S>,
    /// Each member's keys to the leaf that it is meeting.
    keys: &'a mut [Wide<F, S>; 16],
}

impl<F: Float, S: Simd> Neighbors<'_, F, S> {
    #[inline(always)]
    fn tighten(&mut self, members: u32) {
        for member in set_bits(members.into()).map(|member| member % F::WIDE) {
            let list = &mut self.lists[member * list::len::<F>(self.k)..];
            let (limit, row) = if reservoir::is_worthwhile(self.k) {
                let [limit, row] = Reservoir::new(list, self.k).limit();
                (limit, untag(row))
            } else {
                list::get(list, self.k - 1)
            };
            (self.limits[member], self.last_rows[member]) = (limit, tag(row));
        }
    }
}

impl<F: Float, S: Simd> LeafVisitor<F, S> for Neighbors<'_, F, S> {
    #[inline(always)]
    fn may_need(&self, member: usize, _node: usize, bounds: Wide<F, S>) -> Mask<F, S> {
        bounds.simd_le(self.limits[member % F::WIDE])
    }

    #[inline(always)]
    fn visitors(&self, child: usize, bounds: Wide<F, S>) -> Mask<F, S> {
        let first = splat_wide(bounds.token(), tag::<F>(self.tree.store.firsts[child]));
        precedes((bounds, first), (*self.limits, *self.last_rows))
    }

    #[inline(always)]
    fn meet(&mut self, simd: S, leaf: usize, visitors: u32) {
        let (tree, size) = (self.tree, list::len::<F>(self.k));
        let (lanes, rows) = (tree.plan.lanes_of::<F>(leaf), tree.rows(leaf));
        let (keys, tags, mut hits, mut waiting) = (&mut *self.keys, tags::<F, S>(simd, rows), [0; 16], 0);
        for member in set_bits(visitors.into()).map(|member| member % F::WIDE) {
            let found = tree.keys(simd, tree.member(self.home, member), leaf);
            let last = (splat_wide(simd, self.limits[member]), splat_wide(simd, self.last_rows[member]));
            (keys[member], hits[member]) = (found, precedes((found, tags), last).to_bitmask() as u32 & lanes);
            waiting |= u32::from(hits[member] != 0) << member;
        }
        let (changed, mut turn) = (waiting, waiting);
        if reservoir::is_worthwhile(self.k) {
            for member in set_bits(core::mem::take(&mut turn).into()) {
                gather(&mut self.lists[member * size..], self.k, keys[member].as_slice(), rows, hits[member]);
            }
        }
        // Members take turns, so that no insertion waits for the one before, and one branch serves them all.
        while turn != 0 {
            let member = turn.trailing_zeros() as usize % F::WIDE;
            let (lane, list) =
                (hits[member].trailing_zeros() as usize % F::WIDE, &mut self.lists[member * size..][..size]);
            hits[member] &= hits[member] - 1;
            waiting &= !(u32::from(hits[member] == 0) << member);
            turn &= turn - 1;
            turn = core::hint::select_unpredictable(turn == 0, waiting, turn);
            list::insert(simd, list, self.k, (keys[member][lane], rows[lane]));
        }
        self.tighten(changed);
    }
}
