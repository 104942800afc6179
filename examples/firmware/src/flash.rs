//! Stands in for a chip's flash driver under QEMU, whose flash is plain memory. On a board, use the HAL's.

use core::sync::atomic::{AtomicBool, Ordering};

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

use crate::store::PAGE;

/// The two pages that `memory.x` sets aside. Erasing sets every bit, and writing can only clear bits.
pub struct EmulatedFlash {
    bytes: &'static mut [u8; 2 * PAGE],
    /// The power fails after so many more bytes have been erased or written.
    pub power: usize,
}

impl EmulatedFlash {
    /// The flash of a new chip. There is only one.
    pub fn erased() -> Self {
        unsafe extern "C" {
            static mut _model_pages: [u8; 2 * PAGE];
        }
        static TAKEN: AtomicBool = AtomicBool::new(false);
        assert!(!TAKEN.swap(true, Ordering::Relaxed));
        let pages = &raw mut _model_pages;
        // SAFETY: nothing else is linked there, and this runs once.
        let bytes = unsafe { &mut *pages };
        bytes.fill(0xff);
        Self { bytes, power: usize::MAX }
    }

    fn change(&mut self, at: usize, change: impl FnOnce(u8) -> u8) -> Result<(), NorFlashErrorKind> {
        self.power = self.power.checked_sub(1).ok_or(NorFlashErrorKind::Other)?;
        self.bytes[at] = change(self.bytes[at]);
        Ok(())
    }
}

impl ErrorType for EmulatedFlash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for EmulatedFlash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        bytes.copy_from_slice(&self.bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl NorFlash for EmulatedFlash {
    const WRITE_SIZE: usize = 8;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        (from..to).try_for_each(|at| self.change(at as usize, |_| 0xff))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        (offset as usize..).zip(bytes).try_for_each(|(at, byte)| self.change(at, |old| old & byte))
    }
}
