//! Joining core rows into clusters, while passing over whatever is joined already.
//!
//! Each core row looks only at earlier slots, which are by then joined among themselves. So the time stays
//! near linear even when every row is within eps of every other.

use core::ops::Range;

use skerry_core::{__private::UnionFind, Float};
use skerry_kernels::simd::set_bits;
use skerry_neighbors::__private::join::{Candidates, Visitor};

use super::parent::{ALONE, is_core};

/// The slots for which one [`Stretch`] is kept.
pub(super) const GRAIN: usize = 16;

/// From some slot on: the end of the slots whose core rows are known to be in one set, and one of those rows
/// or [`ALONE`]. Sets only merge, so a stretch stays true. Zeros stand for none.
pub(super) type Stretch = [u32; 2];

/// Joins core rows in a forest over the slots from `first` on, whose members count from there.
pub(super) struct Linker<'a> {
    forest: UnionFind<'a>,
    stretches: &'a mut [Stretch],
    first: usize,
    group: usize,
    /// The group's core rows.
    cores: u64,
    /// A root, and some of the group's core rows that are known to be under it.
    joined: (u32, u64),
    /// Whether the core rows of the slots last asked about are in one set, so that meeting one is enough.
    is_one_set: bool,
}

impl<'a> Linker<'a> {
    pub fn new(first: usize, parents: &'a mut [u32], stretches: &'a mut [Stretch]) -> Self {
        Self {
            forest: UnionFind::resume(parents),
            stretches,
            first,
            group: 0,
            cores: 0,
            joined: (ALONE, 0),
            is_one_set: false,
        }
    }

    /// The root of all the core rows among `members`, or [`ALONE`] if there are none, unless they have several.
    #[inline(always)]
    fn sole_root(&mut self, members: Range<usize>) -> Option<u32> {
        let (mut at, mut root) = (members.start, ALONE);
        while at < members.end {
            let [end, member] = match at.is_multiple_of(GRAIN) {
                true if self.stretches[at / GRAIN][0] > 0 => self.stretches[at / GRAIN],
                _ => [at as u32 + 1, self.forest.parents()[at]],
            };
            if member != root && is_core(member) {
                let own = self.forest.root(member);
                if root != ALONE && own != root {
                    break;
                }
                root = own;
            }
            at = end as usize;
        }
        let grain = members.start.div_ceil(GRAIN);
        if at > grain * GRAIN + 1 && at > self.stretches[grain][0] as usize {
            self.stretches[grain] = [at as u32, root];
        }
        (at >= members.end).then_some(root)
    }
}

impl<F: Float> Visitor<F> for Linker<'_> {
    const LOOKS_AHEAD: bool = false;

    #[inline(always)]
    fn begin(&mut self, group: Range<usize>) -> u64 {
        (self.group, self.joined) = (group.start - self.first, (ALONE, 0));
        let parents = &self.forest.parents()[self.group..][..group.len()];
        self.cores = parents.iter().rev().fold(0, |cores, &parent| cores << 1 | u64::from(is_core(parent)));
        self.cores
    }

    #[inline(always)]
    fn wanting(&mut self, slots: Range<usize>) -> u64 {
        let root = self.sole_root(slots.start - self.first..slots.end - self.first);
        self.is_one_set = root.is_some();
        let root = match root {
            None => return self.cores,
            Some(ALONE) => return 0,
            Some(root) => root,
        };
        let mut joined = if self.joined.0 == root { self.joined.1 } else { 0 };
        for lane in set_bits(self.cores & !joined) {
            joined |= u64::from(self.forest.root((self.group + lane) as u32) == root) << lane;
        }
        self.joined = (root, joined);
        self.cores & !joined
    }

    #[inline(always)]
    fn meet(&mut self, lane: usize, mut candidates: Candidates<F, impl Fn(usize) -> F>) {
        let own = self.group + lane;
        let mut root = self.forest.root(own as u32);
        candidates.truncate(self.first + own);
        for slot in candidates.slots() {
            let parent = self.forest.parents()[slot - self.first];
            if parent != root && is_core(parent) {
                let other = self.forest.root((slot - self.first) as u32);
                if other != root && candidates.is_near(slot) {
                    root = self.forest.join_roots(root, other);
                    if self.is_one_set {
                        return;
                    }
                }
            }
        }
    }
}

/// Points every core row of a forest straight at its root, and adds `offset` to that.
pub(super) fn flatten(parents: &mut [u32], offset: u32) {
    // Parents come before their children.
    for at in 0..parents.len() {
        let parent = parents[at];
        if is_core(parent) {
            parents[at] = if parent as usize == at { parent + offset } else { parents[parent as usize] };
        }
    }
}

/// Adds the joins of `other`, a forest over the same slots, to `parents`.
pub(super) fn merge(parents: &mut [u32], other: &[u32]) {
    let mut forest = UnionFind::resume(parents);
    for (slot, &parent) in other.iter().enumerate() {
        if parent != forest.parents()[slot] {
            forest.join(slot as u32, parent);
        }
    }
}
