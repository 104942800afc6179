//! The survey and the searches of Borůvka's algorithm, over a k-d tree.

use skerry_core::{Exec, Float, Known, Rows, Step, layout, scratch::take};
use skerry_kernels::{dispatch, simd::*};

use super::{
    boruvka::{Candidates, MIXED, Round, TaskBounds, greater},
    survey::{Findings, Survey},
};
use crate::tree::{
    Plan, Store, Tree, build, list, tag, tags,
    walk::{LeafVisitor, Mask},
};

/// The slots of one task and of one step of the survey, and of one task of a search.
const SURVEY_SLOTS: usize = 128;
const STEP_TASKS: usize = 256;
const SEARCH_SLOTS: usize = 1024;

/// Does step number `step` of a survey. Afterwards the tree knows its points by their slots.
pub(super) fn survey<F: Float>(
    survey: &Survey,
    step: usize,
    points: Rows<'_, F>,
    (findings, scratch): (Findings<'_, F>, &mut [u64]),
    exec: Exec<'_, impl Known>,
) -> Step {
    let (plan, k, count) = (survey.tree::<F>(), survey.k(), survey.seeds());
    let (store, spare) = scratch.split_at_mut(Store::<F>::len(plan));
    let Some(step) = step.checked_sub(build::steps(plan.rows)) else {
        build::advance(step, points, (store, spare), exec);
        return Step::running("neighbours", 0, plan.rows);
    };
    if step == 0 {
        build::renumber::<F>(plan, store, findings.rows);
        findings.cores[plan.rows..].fill(F::INFINITY);
    }

    let (tree, size) = (Tree::<F>::new(plan, survey.metric.norm(), store), list::len::<F>(k));
    let tasks = findings.parts(SURVEY_SLOTS).enumerate().skip(step * STEP_TASKS).take(STEP_TASKS);
    exec.for_each_with(spare, tasks, |(task, (cores, seeds, keys)), mut local| {
        let (lists, first) = (take::<F>(&mut local, F::WIDE * size), task * SURVEY_SLOTS);
        for leaf in first / F::WIDE..(first + cores.len()) / F::WIDE {
            tree.neighbors_of_leaf(leaf, k, lists, exec);
            for (at, list) in plan.slots_of::<F>(leaf).map(|slot| slot - first).zip(lists.chunks_exact(size))
            {
                let (seeds, keys) = (&mut seeds[at * count..][..count], &mut keys[at * count..][..count]);
                cores[at] = survey.keep(seeds, keys, |rank| list::get(list, rank));
            }
        }
    });
    let done = (step + 1) * STEP_TASKS * SURVEY_SLOTS;
    if done < plan.rows { Step::running("neighbours", done, plan.rows) } else { Step::Done }
}

layout! {
    /// What lies beneath each child of each node.
    pub(super) struct Subtrees<F>(plan: Plan) {
        least_cores: [F; plan.nodes, F::WIDE],
        /// The one component, or [`MIXED`].
        labels: [u32; plan.nodes, F::WIDE],
    }
}

/// Does the searches of a round.
pub(super) fn search<F: Float>(
    tree: &Tree<'_, F>,
    cores: &[F],
    round: Round<'_, F>,
    (scratch, is_first): (&mut [u64], bool),
    exec: Exec<'_, impl Known>,
) {
    let beneath = Subtrees::<F>::carve(scratch, tree.plan);
    if is_first {
        tree.plan.roll_up::<F, _>(cores, beneath.least_cores, F::INFINITY, F::min);
    }
    tree.plan.roll_up::<F, _>(round.labels, beneath.labels, MIXED, |a, b| if a == b { a } else { MIXED });
    let terrain = SearchInput { tree, cores, labels: round.labels, beneath };
    exec.for_each(round.candidates.parts(SEARCH_SLOTS), |(first, candidates)| {
        let mut lowered = TaskBounds::new(round.limits);
        dispatch!(wide exec, simd => for (offset, candidates) in candidates.parts(F::WIDE) {
            terrain.search_from(simd, (first + offset) / F::WIDE, candidates, &mut lowered);
        });
    });
}

/// All that a search reads.
struct SearchInput<'a, F: Float> {
    tree: &'a Tree<'a, F>,
    cores: &'a [F],
    labels: &'a [u32],
    beneath: Subtrees<'a, F>,
}

impl<F: Float> SearchInput<'_, F> {
    #[inline(always)]
    fn search_from<S: Simd>(
        &self,
        simd: S,
        home: usize,
        candidates: Candidates<'_, F>,
        lowered: &mut TaskBounds<'_, F>,
    ) {
        let own_labels = &self.labels[home * F::WIDE..][..F::WIDE];
        let limits = Wide::<F, S>::from_fn(
            simd,
            #[inline(always)]
            |lane| lowered.get(own_labels[lane]),
        );
        let (labels, floors) = (tags::<F, S>(simd, own_labels), load_wide(simd, candidates.floors));
        let members = floors.simd_lt(limits).to_bitmask() as u32;
        if members == 0 {
            return;
        }
        let mut visitor = LeafEdgeSearch { terrain: self, home, labels, floors, limits, candidates };
        visitor.meet(simd, home, members);
        self.tree.walk_together(simd, home, members, &mut visitor);
        for member in set_bits(members.into()) {
            visitor.candidates.floors[member] = greater(floors[member], visitor.limits[member]);
            lowered.set(own_labels[member], visitor.limits[member]);
        }
    }
}

/// The members of a leaf, looking for edges that leave their components.
struct LeafEdgeSearch<'a, F: Float, S: Simd> {
    terrain: &'a SearchInput<'a, F>,
    home: usize,
    labels: Wide<F, S>,
    floors: Wide<F, S>,
    /// The lightest edge that each member's component is known to have.
    limits: Wide<F, S>,
    candidates: Candidates<'a, F>,
}

impl<F: Float, S: Simd> LeafEdgeSearch<'_, F, S> {
    /// The lanes of `labels` that are another component than `member`'s.
    #[inline(always)]
    fn foreign(&self, member: usize, labels: Wide<F, S>) -> Mask<F, S> {
        !labels.to_bits().simd_eq(self.labels.to_bits()[member % F::WIDE])
    }
}

impl<F: Float, S: Simd> LeafVisitor<F, S> for LeafEdgeSearch<'_, F, S> {
    #[inline(always)]
    fn may_need(&self, member: usize, node: usize, bounds: Wide<F, S>) -> Mask<F, S> {
        let (simd, beneath, first) = (bounds.token(), &self.terrain.beneath, node * F::WIDE);
        bounds.max(load_wide(simd, &beneath.least_cores[first..])).simd_lt(self.limits[member % F::WIDE])
            & self.foreign(member, tags::<F, S>(simd, &beneath.labels[first..]))
    }

    #[inline(always)]
    fn visitors(&self, child: usize, bounds: Wide<F, S>) -> Mask<F, S> {
        let beneath = &self.terrain.beneath;
        bounds.max(self.floors).max(beneath.least_cores[child]).simd_lt(self.limits)
            & !self
                .labels
                .to_bits()
                .simd_eq(splat_wide(bounds.token(), tag::<F>(beneath.labels[child])).to_bits())
    }

    #[inline(always)]
    fn meet(&mut self, simd: S, leaf: usize, visitors: u32) {
        let (SearchInput { tree, cores, labels, .. }, first) = (self.terrain, leaf * F::WIDE);
        let (their_cores, labels) = (load_wide(simd, &cores[first..]), tags::<F, S>(simd, &labels[first..]));
        for member in set_bits(visitors.into()).map(|member| member % F::WIDE) {
            let keys = tree.keys(simd, tree.member(self.home, member), leaf);
            let weights = keys.max(their_cores).max(cores[self.home * F::WIDE + member]);
            let lighter = weights.simd_lt(self.limits[member]) & self.foreign(member, labels);
            if lighter.any_true() {
                let weights = lighter.select(weights, splat_wide(simd, F::INFINITY));
                let weight = weights.reduce_min();
                self.candidates.weights[member] = weight;
                self.candidates.targets[member] =
                    first as u32 + weights.simd_eq(weight).to_bitmask().trailing_zeros();
                self.limits = self.foreign(member, self.labels).select(self.limits, splat_wide(simd, weight));
            }
        }
    }
}
