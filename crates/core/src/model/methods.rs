//! The methods that every model has, written once.

/// Lets `struct Model<F, S = Owned>(Stored<F, _, S>)` save, load, borrow and copy itself.
///
/// With this crate's `serde` feature, serde takes it too. The calling crate needs an `alloc` feature.
#[macro_export]
macro_rules! model_methods {
    ($model:ident) => {
        $crate::__serde_model!($model, |this| this.0.to_bytes(), |bytes| {
            $crate::model::Stored::load(bytes).map(Self)
        });

        impl<F: $crate::Float, S: AsRef<[u64]>> $model<F, S> {
            /// The same model, borrowed.
            pub fn view(&self) -> $model<F, &[u64]> {
                $model(self.0.view())
            }

            /// A copy that owns its storage, and so outlives the fit or the bytes that it came from.
            ///
            /// # Errors
            /// If memory runs out.
            #[cfg(feature = "alloc")]
            pub fn to_owned(&self) -> $crate::Result<$model<F>> {
                self.0.to_owned().map($model)
            }

            /// The words that [`copy_in`](Self::copy_in) needs.
            pub fn storage_len(&self) -> usize {
                self.0.storage_len()
            }

            /// A copy in the caller's storage.
            ///
            /// # Errors
            /// If `storage` is too short.
            pub fn copy_in<T: $crate::Storage>(&self, storage: T) -> $crate::Result<$model<F, T>> {
                self.0.copy_in(storage).map($model)
            }

            /// The bytes that saving takes.
            pub fn saved_len(&self) -> usize {
                self.0.saved_len()
            }

            /// Saves to the front of `bytes`, and returns that part.
            ///
            /// # Errors
            /// If `bytes` is too short.
            pub fn save_in<'b>(&self, bytes: &'b mut [u8]) -> $crate::Result<&'b [u8]> {
                self.0.save_in(bytes)
            }

            /// Saves to new bytes.
            ///
            /// # Errors
            /// If memory runs out.
            #[cfg(feature = "alloc")]
            pub fn to_bytes(&self) -> $crate::Result<$crate::__private::Vec<u8>> {
                self.0.to_bytes()
            }
        }

        // What `compiled!` code takes in place of a model in any storage.
        #[allow(dead_code, reason = "only some models learn")]
        impl<F: $crate::Float, S: AsRef<[u64]>> $model<F, S> {
            #[inline(always)]
            pub(crate) fn borrowed(&self) -> $model<F, &[u64]> {
                $model($crate::model::Stored::new(self.0.header(), self.0.words()))
            }

            #[inline(always)]
            pub(crate) fn borrowed_mut(&mut self) -> $model<F, &mut [u64]>
            where
                S: AsMut<[u64]>,
            {
                $model($crate::model::Stored::new(self.0.header(), self.0.words_mut()))
            }
        }

        impl<'a, F: $crate::Float> $model<F, &'a [u64]> {
            /// Checks a saved model and borrows it, without a copy. The bytes must start at a multiple of 8,
            /// as those of `include_model!` do.
            ///
            /// # Errors
            /// If the bytes are misaligned, cut short or damaged, come from a later release, or hold another kind
            /// of model or another float.
            pub fn from_bytes(bytes: &'a [u8]) -> $crate::Result<Self> {
                $crate::model::Stored::from_bytes(bytes).map(Self)
            }
        }

        #[cfg(feature = "alloc")]
        impl<F: $crate::Float> $model<F> {
            /// Checks a saved model, at any alignment, and copies it.
            ///
            /// # Errors
            /// Those of [`from_bytes`](Self::from_bytes), but for alignment; and running out of memory.
            pub fn load(bytes: &[u8]) -> $crate::Result<Self> {
                $crate::model::Stored::load(bytes).map(Self)
            }
        }
    };
}

// Chosen by this crate's features, so that the calling crate needs no `serde` of its own.
#[cfg(all(feature = "serde", feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_model {
    ($model:ident, |$this:ident| $to_bytes:expr, $load:expr) => {
        const _: () = {
            use ::core::result::Result;
            use $crate::__private::serialization::{model, serde};

            impl<F: $crate::Float, S: AsRef<[u64]>> serde::Serialize for $model<F, S> {
                fn serialize<T: serde::Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
                    let $this = self;
                    model::serialize($to_bytes, serializer)
                }
            }

            impl<'de, F: $crate::Float> serde::Deserialize<'de> for $model<F> {
                fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    model::deserialize($load, deserializer)
                }
            }
        };
    };
}

#[cfg(not(all(feature = "serde", feature = "alloc")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_model {
    ($($unused:tt)*) => {};
}
