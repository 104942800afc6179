//! Writing a file that is about to be synced, so that the disk works while the rest is still being copied.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;

/// The bytes that go to the disk together.
const STRETCH: usize = 2 << 20;

/// A new, empty file.
pub struct Eager<'a> {
    file: &'a File,
    /// What is written, but not yet on its way to the disk.
    waiting: Range<u64>,
}

impl<'a> Eager<'a> {
    pub fn new(file: &'a File) -> Self {
        Self { file, waiting: 0..0 }
    }
}

// Reserving and sending are only advice: where a file system declines them, the write and the sync do it all.
impl Write for Eager<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        #[cfg(target_os = "linux")]
        if bytes.len() >= STRETCH {
            use rustix::fs::{FallocateFlags, fallocate};

            // One extent costs less than a reservation for each block.
            let _ = fallocate(self.file, FallocateFlags::KEEP_SIZE, self.waiting.end, bytes.len() as u64);
        }
        let len = self.file.write(&bytes[..bytes.len().min(STRETCH)])?;
        self.waiting.end += len as u64;
        let waiting = self.waiting.end - self.waiting.start;
        if waiting >= STRETCH as u64 {
            // Linux starts to write these pages back, and keeps them, since they are not yet clean.
            #[cfg(target_os = "linux")]
            let _ = rustix::fs::fadvise(
                self.file,
                self.waiting.start,
                waiting.try_into().ok(),
                rustix::fs::Advice::DontNeed,
            );
            self.waiting.start = self.waiting.end;
        }
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
