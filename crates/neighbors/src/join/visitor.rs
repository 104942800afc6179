//! What a search of pairs reports to.

use core::ops::Range;

use skerry_core::Float;
use skerry_kernels::simd::set_bits;

/// The most slots in a group of queries.
pub const GROUP: usize = 64;

/// Hears of the pairs within a radius, and steers the search past those that it has no use for.
///
/// Queries come in *groups* of consecutive slots that lie close together. A query's *lane* is its place in its
/// group, and a set of queries is a bit for each lane. Mark the methods `#[inline(always)]`.
pub trait Visitor<F> {
    /// Whether a query has any use for the slots from its own on. If not, it may still be offered some.
    const LOOKS_AHEAD: bool = true;

    /// Starts a group, and returns those of its queries that are to search.
    fn begin(&mut self, group: Range<usize>) -> u64;

    /// The queries that may still have a use for some of `slots`.
    fn wanting(&mut self, slots: Range<usize>) -> u64;

    /// Takes those of the slots last asked about that may be within the radius of one query, which may be
    /// among them. None comes twice.
    fn meet(&mut self, lane: usize, candidates: Candidates<F, impl Fn(usize) -> F>);

    /// Whether no query of the group has a use for any more.
    fn is_done(&self) -> bool {
        false
    }

    /// Ends a group.
    fn end(&mut self, _group: Range<usize>) {}
}

/// Up to 64 slots that may be within the radius of a query. Whatever it takes to be sure is left until asked.
#[derive(Clone, Copy, Debug)]
pub struct Candidates<F, K> {
    first: usize,
    bits: u64,
    /// Whether all are known to be within the radius.
    are_near: bool,
    /// The greatest key within the radius.
    limit: F,
    key: K,
}

impl<F: Float, K: Fn(usize) -> F> Candidates<F, K> {
    #[inline(always)]
    pub(crate) fn new(first: usize, bits: u64, are_near: bool, limit: F, key: K) -> Self {
        Self { first, bits, are_near, limit, key }
    }

    /// The slots, in ascending order.
    #[inline(always)]
    pub fn slots(&self) -> impl Iterator<Item = usize> + use<F, K> {
        let first = self.first;
        set_bits(self.bits).map(move |bit| first + bit)
    }

    /// Leaves out the slots from `end` on.
    #[inline(always)]
    pub fn truncate(&mut self, end: usize) {
        self.bits &= low_bits(end.saturating_sub(self.first));
    }

    /// How many are within the radius, if that is known already.
    #[inline(always)]
    pub fn count(&self) -> Option<u32> {
        self.are_near.then(|| self.bits.count_ones())
    }

    /// Whether one of the slots is within the radius.
    #[inline(always)]
    pub fn is_near(&self, slot: usize) -> bool {
        self.are_near || (self.key)(slot) <= self.limit
    }

    /// If one of the slots is within the radius, a number that orders slots as their distances do.
    #[inline(always)]
    pub fn key_if_near(&self, slot: usize) -> Option<F> {
        Some((self.key)(slot)).filter(|&key| key <= self.limit)
    }
}

/// The lowest `count` bits, or all 64.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

/// What to search for.
#[derive(Clone, Debug)]
pub(crate) struct Request<F> {
    pub queries: Range<usize>,
    pub among: Range<usize>,
    /// The greatest key within the radius.
    pub limit: F,
}

impl<F> Request<F> {
    /// The slots that a `group` of the queries of `V` looks among.
    #[inline(always)]
    pub fn seen_from<V: Visitor<F>>(&self, group: &Range<usize>) -> Range<usize> {
        if V::LOOKS_AHEAD { self.among.clone() } else { overlap(&self.among, 0..group.end) }
    }
}

/// The slots in both ranges.
#[inline(always)]
pub(crate) fn overlap(a: &Range<usize>, b: Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

/// `slots` in pieces of at most `size`.
#[inline(always)]
pub(crate) fn pieces(mut slots: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    core::iter::from_fn(
        #[inline(always)]
        move || {
            let piece = slots.start..slots.end.min(slots.start + size);
            slots.start += size;
            (!piece.is_empty()).then_some(piece)
        },
    )
}
