//! Cutting work by its size alone.

use crate::scratch::{max, min};

/// A cut of `len` items into a bounded number of equal parts, each with its own partial result.
///
/// The cut never depends on the workers, so sums over the parts do not either.
///
/// ```
/// use skerry_core::Parts;
///
/// let parts = Parts::new(1_000_000, 4096, 64);
/// assert_eq!((parts.size(), parts.count(), parts.capacity()), (15_625, 64, 64));
/// assert_eq!(Parts::new(100, 4096, 64).count(), 1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts {
    len: usize,
    capacity: usize,
}

impl Parts {
    /// One part for each `grain` items or fewer, but no more than `most` parts.
    #[inline]
    pub const fn new(len: usize, grain: usize, most: usize) -> Self {
        Self { len, capacity: max(min(len.div_ceil(max(grain, 1)), most), 1) }
    }

    /// The items in each part but the last; at least 1.
    #[inline]
    pub const fn size(&self) -> usize {
        max(self.len.div_ceil(self.capacity), 1)
    }

    /// The number of parts.
    #[inline]
    pub const fn count(&self) -> usize {
        self.len.div_ceil(self.size())
    }

    /// The parts to size buffers for: at least [`count`](Self::count), and never less for a larger `len`.
    #[inline]
    pub const fn capacity(&self) -> usize {
        self.capacity
    }
}
