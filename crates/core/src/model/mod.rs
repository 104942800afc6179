//! Saved models: one container for all, versioned, checksummed and loaded without a copy.
//!
//! A model is a [`Header`] of a few `u32` fields, and a payload of words that the header lays out.
//! The model's type wraps a [`Stored`], and [`model_methods!`](crate::model_methods) lets it save and load.

mod calls;
mod container;
mod error;
mod kind;
mod methods;

use core::marker::PhantomData;

pub use container::{Container, FIELDS, Fields, PREFIX_BYTES, VERSION, saved_len, write};
pub use error::ModelError;
pub use kind::ModelKind;

use crate::{Error, Float, Kind, Result, Shape, Storage, check};

/// What `model()` gives for a fit whose model is optional, and was not asked for.
pub const NOT_KEPT: Error = Error::Unsupported("this fit holds no model: set the option `keep_model`");

/// An error if a model, which holds a copy of the rows, is to be kept of an input that is not rows.
///
/// # Errors
/// [`Error::Unsupported`].
pub const fn check_keepable(keep_model: bool, shape: Shape) -> Result<()> {
    match (keep_model, shape.kind) {
        (false, _) | (_, Kind::Rows | Kind::Sparse(_)) => Ok(()),
        _ => Err(Error::Unsupported(
            "a model needs rows, not distances or neighbours: a fit of distances may have `predict_from_distances`",
        )),
    }
}

/// The dimensions and settings of a model, from which the layout of its payload follows.
pub trait Header<F: Float>: Copy {
    /// What the model is.
    const KIND: ModelKind;

    /// The header as saved: at most [`FIELDS`] numbers.
    fn to_fields(&self) -> impl AsRef<[u32]>;

    /// The header from its saved numbers, padded with zeros, if they make sense.
    fn from_fields(fields: &Fields) -> Option<Self>;

    /// The words of payload, saturating.
    fn payload_len(&self) -> usize;

    /// The words in which a model that goes on learning carries what rounding has dropped. They follow the payload
    /// in storage that the model can change, start as zeros, and are not saved.
    fn carries_len(&self) -> usize {
        0
    }

    /// Whether a loaded payload, of the right length, is safe to use: every index in range, every value
    /// finite, so that no call on the model can panic, hang or give NaN.
    fn is_valid(&self, payload: &[u64]) -> bool;
}

/// A header and its payload, in borrowed or owned storage.
#[derive(Clone, Copy, Debug)]
pub struct Stored<F, H, S> {
    header: H,
    storage: S,
    float: PhantomData<F>,
}

impl<F: Float, H: Header<F>, S: AsRef<[u64]>> Stored<F, H, S> {
    /// The model whose payload is at the front of `storage`.
    ///
    /// Saving writes the whole payload, so zero it before filling it in: padding must not hold leftovers.
    #[inline]
    pub fn new(header: H, storage: S) -> Self {
        Self { header, storage, float: PhantomData }
    }

    /// The header.
    #[inline]
    pub fn header(&self) -> H {
        self.header
    }

    /// The payload, and whatever follows it in the storage.
    #[inline]
    pub fn words(&self) -> &[u64] {
        self.storage.as_ref()
    }

    /// The same model, borrowed.
    #[inline]
    pub fn view(&self) -> Stored<F, H, &[u64]> {
        Stored::new(self.header, &self.words()[..self.header.payload_len()])
    }

    /// The words of storage that a copy needs: the payload, and the [carries](Header::carries_len).
    pub fn storage_len(&self) -> usize {
        self.header.payload_len().saturating_add(self.header.carries_len())
    }

    /// A copy in the caller's storage.
    ///
    /// # Errors
    /// If `storage` is too short.
    pub fn copy_in<T: Storage>(&self, mut storage: T) -> Result<Stored<F, H, T>> {
        check::buffer("model", storage.as_ref().len(), self.storage_len())?;
        let words = &mut storage.as_mut()[..self.storage_len()];
        let (payload, carries) = words.split_at_mut(self.header.payload_len());
        payload.copy_from_slice(self.view().storage);
        carries.fill(0);
        Ok(Stored::new(self.header, storage))
    }

    /// A copy that owns its storage.
    ///
    /// # Errors
    /// If memory runs out.
    #[cfg(feature = "alloc")]
    pub fn to_owned(&self) -> Result<Stored<F, H, crate::Owned>> {
        Ok(Stored::new(self.header, crate::Owned::padded(self.view().storage, self.storage_len())?))
    }

    /// The bytes that saving takes.
    pub fn saved_len(&self) -> usize {
        saved_len(self.header.payload_len())
    }

    /// Saves to the front of `bytes`, and returns that part.
    ///
    /// # Errors
    /// If `bytes` is too short.
    pub fn save_in<'b>(&self, bytes: &'b mut [u8]) -> Result<&'b [u8]> {
        let payload = self.view().storage;
        write::<F>((H::KIND, self.header.to_fields().as_ref()), payload.len(), bytes, |out| {
            out.copy_from_slice(bytemuck::cast_slice(payload));
            Ok(())
        })
    }

    /// Saves to new bytes.
    ///
    /// # Errors
    /// If memory runs out.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> Result<alloc::vec::Vec<u8>> {
        container::to_bytes::<F>((H::KIND, self.header.to_fields().as_ref()), self.view().storage)
    }
}

impl<F: Float, H: Header<F>, S: AsMut<[u64]>> Stored<F, H, S> {
    /// The payload, for a model that goes on learning.
    #[inline]
    pub fn words_mut(&mut self) -> &mut [u64] {
        self.storage.as_mut()
    }

    /// The header and the storage, for a model whose header changes as it learns. The payload keeps its length.
    #[inline]
    pub fn header_and_words(&mut self) -> (&mut H, &mut [u64]) {
        (&mut self.header, self.storage.as_mut())
    }

    /// The payload and the [carries](Header::carries_len).
    #[inline]
    pub fn words_and_carries(&mut self) -> (&mut [u64], &mut [u64]) {
        self.storage.as_mut().split_at_mut(self.header.payload_len())
    }
}

impl<'a, F: Float, H: Header<F>> Stored<F, H, &'a [u64]> {
    /// Checks saved bytes and borrows them. Bytes after the model, such as erased flash, are ignored.
    ///
    /// # Errors
    /// If the bytes are misaligned, cut short or damaged, come from a later release, or hold another kind of model
    /// or another float.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let (fields, payload) = Container::open(bytes)?.contents::<F>(H::KIND)?;
        H::from_fields(fields)
            .filter(|header| header.payload_len() == payload.len() && header.is_valid(payload))
            .map(|header| Self::new(header, payload))
            .ok_or(Error::Model(ModelError::Invalid))
    }

    /// The payload, for as long as it is borrowed.
    #[inline]
    pub fn into_words(self) -> &'a [u64] {
        self.storage
    }
}

#[cfg(feature = "alloc")]
impl<F: Float, H: Header<F>> Stored<F, H, crate::Owned> {
    /// Checks saved bytes, at any alignment, and copies them.
    ///
    /// # Errors
    /// Those of [`from_bytes`](Self::from_bytes), but for alignment; and running out of memory.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        aligned(bytes, |bytes| Stored::<F, H, _>::from_bytes(bytes)?.to_owned())
    }
}

/// Calls `read` with `bytes`, or with a copy of them if they do not start at a multiple of 8.
#[cfg(feature = "alloc")]
#[doc(hidden)]
pub fn aligned<T>(bytes: &[u8], read: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let is_aligned = bytes.as_ptr().cast::<u64>().is_aligned();
    let copy = if is_aligned { None } else { Some(crate::Owned::copy_of(bytes)?) };
    read(copy.as_ref().map_or(bytes, |copy| &copy.as_bytes()[..bytes.len()]))
}

/// Includes a saved model in the program, aligned so that `from_bytes` can borrow it from flash.
///
/// ```
/// static BYTES: &[u8] = skerry_core::include_model!("../../README.md");
/// assert_eq!(BYTES.as_ptr().addr() % 8, 0);
/// ```
#[macro_export]
macro_rules! include_model {
    ($path:expr) => {{
        #[repr(C, align(8))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static ALIGNED: &Aligned<[u8]> = &Aligned(*include_bytes!($path));
        &ALIGNED.0
    }};
}
