//! Keeps a model in the first two pages of a flash, so that losing power never loses the last good one.
//!
//! A save replaces the other page. It writes the model, and last a stamp: a serial number and its complement,
//! which no write or erasure that stops halfway can turn into another stamp.

use embedded_storage::nor_flash::NorFlash;
use skerry::model::Container;

/// The bytes of a page.
pub const PAGE: usize = 2048;
/// Where in a page its stamp starts.
const STAMP: usize = PAGE - 8;

/// A page's worth of RAM, aligned as `from_bytes` needs.
#[repr(align(8))]
pub struct Page([u8; PAGE]);

/// Why a model was not saved. The one before it still loads.
#[derive(Debug)]
pub enum SaveError<E> {
    /// It does not fit a page.
    Model(skerry::Error),
    /// The flash failed.
    Flash(E),
}

impl Page {
    #[expect(clippy::new_without_default, reason = "it belongs in a static, not on the stack")]
    pub const fn new() -> Self {
        Self([0; PAGE])
    }

    /// The bytes of the newest sound model, if there is one.
    pub fn load(&mut self, flash: &mut impl NorFlash) -> Option<&[u8]> {
        let (_, offset) = self.newest(flash)?;
        self.read(flash, offset).map(|_| &self.0[..STAMP])
    }

    /// Saves what a model's `save_in` writes.
    pub fn save<N: NorFlash>(
        &mut self,
        flash: &mut N,
        save_in: impl FnOnce(&mut [u8]) -> skerry::Result<&[u8]>,
    ) -> Result<(), SaveError<N::Error>> {
        const { assert!(PAGE.is_multiple_of(N::ERASE_SIZE) && 8usize.is_multiple_of(N::WRITE_SIZE)) };
        let (serial, offset) =
            self.newest(flash).map_or((0, 0), |(serial, offset)| (serial + 1, PAGE as u32 - offset));
        let model = save_in(&mut self.0[..STAMP]).map_err(SaveError::Model)?;
        let stamp = [serial, !serial].map(u32::to_le_bytes);
        flash.erase(offset, offset + PAGE as u32).map_err(SaveError::Flash)?;
        flash.write(offset, model).map_err(SaveError::Flash)?;
        flash.write(offset + STAMP as u32, stamp.as_flattened()).map_err(SaveError::Flash)
    }

    /// The serial number and the offset of the newest sound page.
    fn newest(&mut self, flash: &mut impl NorFlash) -> Option<(u32, u32)> {
        [0, PAGE as u32].into_iter().filter_map(|offset| Some((self.read(flash, offset)?, offset))).max()
    }

    /// Reads a page, and returns its serial number if its stamp and its model's checksum hold.
    fn read(&mut self, flash: &mut impl NorFlash, offset: u32) -> Option<u32> {
        // Flash with error correction may refuse to read a torn word.
        flash.read(offset, &mut self.0).ok()?;
        let stamp = u64::from_le_bytes(*self.0.last_chunk()?);
        let (serial, complement) = (stamp as u32, (stamp >> 32) as u32);
        (serial == !complement && Container::open(&self.0[..STAMP]).is_ok()).then_some(serial)
    }
}
