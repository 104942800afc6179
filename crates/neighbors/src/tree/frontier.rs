//! A [`Frontier`](crate::frontier::Frontier) whose rows wait in the tree.

use skerry_core::{Float, layout, scratch::all_of};
use skerry_kernels::simd::*;

use super::{Plan, Tree};
use crate::{
    best::NO_ROW,
    frontier::Offer,
    rounding::{Candidate, Ties},
};

layout! {
    /// What waits beneath each child. Here a leaf is a node too, whose children are its slots.
    pub(crate) struct Waiting<F>(plan: Plan) {
        /// The least offer, and the first row that has it, but for rounding.
        distances: [F; all_of(&[plan.first_leaf, plan.leaves]), F::WIDE],
        rows: [u32; all_of(&[plan.first_leaf, plan.leaves]), F::WIDE],
        /// The key of the worst of the rows' best offers, or under 0 if no row waits.
        keys: [F; all_of(&[plan.first_leaf, plan.leaves]), F::WIDE],
        /// For each slot, the row that made its offer.
        sources: [u32; plan.slots::<F>()],
    }
}

impl<F: Float> Waiting<'_, F> {
    /// Makes every row wait, with no offer.
    pub fn clear(&mut self, tree: &Tree<'_, F>) {
        let (plan, rows) = (tree.plan, &tree.store.rows[..tree.plan.rows]);
        self.distances.fill(F::INFINITY);
        self.sources.fill(NO_ROW);
        self.rows.fill(NO_ROW);
        self.rows[..tree.store.firsts.len()].copy_from_slice(tree.store.firsts);
        self.rows[plan.first_leaf * F::WIDE..][..plan.rows].copy_from_slice(rows);
        for (key, &row) in self.keys.iter_mut().zip(&*self.rows) {
            *key = if row == NO_ROW { -F::ONE } else { F::INFINITY };
        }
    }

    /// Takes the best row, tells `announce` of it, its source and its distance, and makes the offer that it gives.
    #[inline(always)]
    pub fn take<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree<'_, F>,
        ties: &Ties<'_, F>,
        announce: &mut impl FnMut(u32, u32, F) -> Option<Offer<F>>,
    ) {
        // One limit for the whole descent, or each level could add its own rounding.
        let limit = ties.coarsest.widen(self.least(simd, 0));
        let (mut child, first_slot) = (self.best_child(simd, 0, ties, limit), tree.plan.first_leaf * F::WIDE);
        while child < first_slot {
            child = self.best_child(simd, child + 1, ties, limit);
        }
        let slot = child - first_slot;
        let offer = announce(self.rows[child], self.sources[slot], self.distances[child]);
        (self.distances[child], self.rows[child], self.keys[child]) = (F::INFINITY, NO_ROW, -F::ONE);
        while child >= F::WIDE {
            self.refresh(simd, child / F::WIDE, ties);
            child = child / F::WIDE - 1;
        }
        if let Some(offer) = offer {
            self.offer(simd, tree, slot, 0, (&offer, ties));
        }
    }

    #[inline(always)]
    fn least<S: Simd>(&self, simd: S, node: usize) -> F {
        load_wide(simd, &self.distances[node * F::WIDE..]).reduce_min()
    }

    /// The child of `node` to take from, among those with an offer within `limit`.
    #[inline(always)]
    fn best_child<S: Simd>(&self, simd: S, node: usize, ties: &Ties<'_, F>, limit: F) -> usize {
        let first = node * F::WIDE;
        let near = load_wide(simd, &self.distances[first..]).simd_le(limit).to_bitmask();
        if near.is_power_of_two() {
            return first + near.trailing_zeros() as usize;
        }
        let mut near = set_bits(near).map(|lane| first + lane).map(|place| Candidate {
            row: self.rows[place],
            distance: self.distances[place],
            place,
        });
        near.next().map_or(first, |one| ties.choose(one, near))
    }

    /// Sums up the children of `node` in its own entry.
    #[inline(always)]
    fn refresh<S: Simd>(&mut self, simd: S, node: usize, ties: &Ties<'_, F>) {
        let least = self.least(simd, node);
        let best = self.best_child(simd, node, ties, ties.coarsest.widen(least));
        (self.distances[node - 1], self.rows[node - 1]) = (least, self.rows[best]);
        self.keys[node - 1] = load_wide(simd, &self.keys[node * F::WIDE..]).reduce_max();
    }

    /// The children of `node` whose entries an offer with these `keys`, or greater ones, may improve.
    #[inline(always)]
    fn improvable<S: Simd>(&self, simd: S, node: usize, keys: Wide<F, S>, offer: &Offer<F>) -> u64 {
        let worst = load_wide(simd, &self.keys[node * F::WIDE..]);
        (keys.max(offer.floor_key).simd_lt(worst) & keys.simd_le(offer.limit)).to_bitmask()
    }

    /// Makes the offer of slot `from` beneath `node`, and says whether that changed anything. Calls nest no
    /// deeper than the tree is tall.
    #[inline(never)]
    fn offer<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree<'_, F>,
        from: usize,
        node: usize,
        (offer, ties): (&Offer<F>, &Ties<'_, F>),
    ) -> bool {
        simd.vectorize(
            #[inline(always)]
            || {
                let (point, mut has_changed) = (tree.member(from / F::WIDE, from), false);
                for lane in set_bits(self.improvable(simd, node, tree.bounds(simd, point, node), offer)) {
                    let child = node * F::WIDE + 1 + lane;
                    let is_improved = match child.checked_sub(tree.plan.first_leaf) {
                        None => self.offer(simd, tree, from, child, (offer, ties)),
                        Some(leaf) => {
                            let keys = tree.keys(simd, point, leaf);
                            let improved = self.improvable(simd, child, keys, offer);
                            for lane in set_bits(improved) {
                                let (at, slot) = (child * F::WIDE + lane, leaf * F::WIDE + lane);
                                offer.make(
                                    keys[lane],
                                    (&mut self.distances[at], &mut self.keys[at], &mut self.sources[slot]),
                                );
                            }
                            improved != 0
                        }
                    };
                    if is_improved {
                        self.refresh(simd, child, ties);
                        has_changed = true;
                    }
                }
                has_changed
            },
        )
    }
}
