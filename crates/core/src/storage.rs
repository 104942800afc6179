//! Where results and scratch live.

/// A buffer of words that a run or a result can keep: `&mut [u64]`, `&mut [u64; N]`, a `Vec`, [`Owned`].
pub trait Storage: AsRef<[u64]> + AsMut<[u64]> {}

impl<S: AsRef<[u64]> + AsMut<[u64]>> Storage for S {}

/// The heap storage behind what `fit` returns. Without the `alloc` feature, none can be made.
#[derive(Clone)]
pub struct Owned {
    #[cfg(feature = "alloc")]
    words: alloc::vec::Vec<u64>,
    #[cfg(not(feature = "alloc"))]
    words: [u64; 0],
}

#[cfg(feature = "alloc")]
impl Owned {
    /// `len` zeroed words, or [`Error::OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use skerry_core::Owned;
    ///
    /// assert_eq!(Owned::new(3)?.as_ref(), [0, 0, 0]);
    /// assert!(Owned::new(usize::MAX).is_err());
    /// # Ok::<(), skerry_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If memory runs out.
    pub fn new(len: usize) -> crate::Result<Self> {
        Ok(Self { words: zeroed(len)? })
    }

    /// A copy of `bytes`, padded to whole words: aligned, as a saved model must be for `from_bytes`.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn copy_of(bytes: &[u8]) -> crate::Result<Self> {
        let mut copy = Self::new(bytes.len().div_ceil(8))?;
        bytemuck::cast_slice_mut(&mut copy.words)[..bytes.len()].copy_from_slice(bytes);
        Ok(copy)
    }

    /// A copy of `words`, padded with zeros to `len`.
    pub(crate) fn padded(words: &[u64], len: usize) -> crate::Result<Self> {
        Ok(Self { words: joined(&[words], len)? })
    }

    /// The words as bytes.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }
}

/// `len` zeros, or [`Error::OutOfMemory`](crate::Error::OutOfMemory) in place of an abort.
#[cfg(feature = "alloc")]
pub fn zeroed<T: bytemuck::Zeroable>(len: usize) -> crate::Result<alloc::vec::Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| out_of_memory::<T>(len))
}

/// The `parts` one after another, padded with zeros to `len`.
#[cfg(feature = "alloc")]
pub(crate) fn joined<T: bytemuck::Pod>(parts: &[&[T]], len: usize) -> crate::Result<alloc::vec::Vec<T>> {
    let mut values = alloc::vec::Vec::new();
    values.try_reserve_exact(len).map_err(|_| out_of_memory::<T>(len))?;
    parts.iter().for_each(|part| values.extend_from_slice(part));
    values.resize(len, T::zeroed());
    Ok(values)
}

#[cfg(feature = "alloc")]
fn out_of_memory<T>(len: usize) -> crate::Error {
    crate::Error::OutOfMemory { bytes: (len as u64).saturating_mul(size_of::<T>() as u64) }
}

impl AsRef<[u64]> for Owned {
    #[inline]
    fn as_ref(&self) -> &[u64] {
        &self.words
    }
}

impl AsMut<[u64]> for Owned {
    #[inline]
    fn as_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }
}

impl core::fmt::Debug for Owned {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Owned({} words)", self.words.len())
    }
}
