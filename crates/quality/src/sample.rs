//! Drawing rows without a buffer.

use skerry_core::Stream;

/// Fills `picked` with a uniform sample of the `count` `rows`, in their order.
pub(crate) fn draw(rows: impl Iterator<Item = u32>, count: usize, picked: &mut [u32], stream: Stream) {
    for (row, slot) in stream.select(rows, count, picked.len()).zip(picked) {
        *slot = row;
    }
}
