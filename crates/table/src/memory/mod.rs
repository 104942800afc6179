//! Large buffers that cost few page faults, and the limit on all memory.

mod limit;

use bytemuck::Pod;
use memmap2::MmapMut;

pub use limit::{Allocator, Shortage, hold_to_machine};

use crate::failure::{Failure, Result};

const HUGE_PAGE: usize = 2 << 20;

/// From this size, clearing a whole huge page is cheaper than faulting in small ones.
const WORTH_A_HUGE_PAGE: usize = 128 << 10;

/// Zeroed memory, in huge pages where the system has them. It serves as scratch and as result storage.
#[derive(Debug)]
pub struct Buffer {
    map: MmapMut,
    bytes: usize,
}

impl Buffer {
    /// Room for `len` values of type `T`, or a failure that says how much memory was wanted.
    pub fn new<T: Pod>(len: usize) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        let huge = bytes >= WORTH_A_HUGE_PAGE;
        // Linux aligns a map to huge pages when its length is a multiple of them.
        let unit = if huge { HUGE_PAGE } else { size_of::<u64>() };
        let map = bytes.checked_next_multiple_of(unit).and_then(|length| MmapMut::map_anon(length).ok());
        let map = map.ok_or_else(|| Failure::Data(Shortage(bytes as u64).to_string()))?;
        #[cfg(target_os = "linux")]
        if huge {
            // Only advice: a kernel without huge pages declines it, and small pages serve.
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        Ok(Self { map, bytes })
    }

    /// Keeps only the first so many `bytes`.
    pub fn truncate(&mut self, bytes: usize) {
        self.bytes = self.bytes.min(bytes);
    }

    /// The buffer as values of the type that it was made for.
    pub fn values<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.map[..self.bytes])
    }

    /// The buffer as values of the type that it was made for.
    pub fn values_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map[..self.bytes])
    }
}

impl<T: Pod> AsRef<[T]> for Buffer {
    fn as_ref(&self) -> &[T] {
        self.values()
    }
}

impl<T: Pod> AsMut<[T]> for Buffer {
    fn as_mut(&mut self) -> &mut [T] {
        self.values_mut()
    }
}
