//! Drawing rows without a buffer.

use skerry_core::Stream;

/// Fills `picked` with a uniform sample of the `count` `rows`, in their order, by Knuth's selection sampling.
pub(crate) fn draw(rows: impl Iterator<Item = u32>, count: usize, picked: &mut [u32], mut stream: Stream) {
    let mut taken = 0;
    for (passed, row) in rows.enumerate() {
        if stream.below(count - passed) < picked.len() - taken {
            picked[taken] = row;
            taken += 1;
        }
    }
}
