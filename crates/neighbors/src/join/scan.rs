//! Offering every pair: for distances that give nothing to prune by.

use skerry_core::Float;
use skerry_kernels::simd::set_bits;

use super::{Candidates, GROUP, Request, Visitor, low_bits, pieces};

/// Searches slots that are their own rows, and whose pairs have a `key`.
#[inline(always)]
pub(super) fn search<F: Float, V: Visitor<F>>(
    request: &Request<F>,
    visitor: &mut V,
    key: impl Fn(usize, usize) -> F,
) {
    for group in pieces(request.queries.clone(), GROUP) {
        if visitor.begin(group.clone()) != 0 {
            for slots in pieces(request.seen_from::<V>(&group), GROUP) {
                for lane in set_bits(visitor.wanting(slots.clone())) {
                    let candidates = Candidates::new(
                        slots.start,
                        low_bits(slots.len()),
                        false,
                        request.limit,
                        #[inline(always)]
                        |slot| key(group.start + lane, slot),
                    );
                    visitor.meet(lane, candidates);
                }
                if visitor.is_done() {
                    break;
                }
            }
        }
        visitor.end(group);
    }
}
