//! Loading a model whose kind is not known until it is read.

use skerry_core::{
    Error, Float, Owned, Predictor, Result,
    model::{Container, ModelError, ModelKind},
};

macro_rules! any_model {
    ($($feature:literal: $kind:ident($module:ident::$model:ident),)+) => {
        /// A model of any kind that the crate's features enable. [`Saved`](crate::Saved) also opens pipelines.
        ///
        /// Loading one links the checks of every kind. Where flash is short, use the model's own `from_bytes`.
        ///
        /// ```
        /// use skerry::{AnyModel, Rows, mixture::KMeans};
        ///
        /// let bytes = KMeans::new(2).fit(&[[0.0f32], [1.0], [9.0]])?.model().to_bytes()?;
        /// let model = AnyModel::<f32>::load(&bytes)?;
        /// assert!(matches!(model, AnyModel::KMeans(_)));
        /// assert_eq!(model.predictor()?.predict(Rows::from(&[[8.0]]))?, [1]);
        /// # Ok::<(), skerry::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub enum AnyModel<F: Float, S = Owned> {$(
            #[doc = concat!("A model of [`ModelKind::", stringify!($kind), "`].")]
            #[cfg(feature = $feature)]
            $kind(crate::$module::$model<F, S>),
        )+}

        impl<F: Float, S: AsRef<[u64]>> AnyModel<F, S> {
            /// What the model is.
            pub fn kind(&self) -> ModelKind {
                match self {
                    $(#[cfg(feature = $feature)] Self::$kind(_) => ModelKind::$kind,)+
                }
            }

            /// A copy that owns its storage, and so outlives the bytes that it came from.
            ///
            /// # Errors
            /// If memory runs out.
            #[cfg(feature = "alloc")]
            pub fn to_owned(&self) -> Result<AnyModel<F>> {
                match self {
                    $(#[cfg(feature = $feature)] Self::$kind(model) => model.to_owned().map(AnyModel::$kind),)+
                }
            }

            /// Saves to new bytes, as the model itself does.
            ///
            /// # Errors
            /// If memory runs out.
            #[cfg(feature = "alloc")]
            pub fn to_bytes(&self) -> Result<alloc::vec::Vec<u8>> {
                match self {
                    $(#[cfg(feature = $feature)] Self::$kind(model) => model.to_bytes(),)+
                }
            }
        }

        impl<'a, F: Float> AnyModel<F, &'a [u64]> {
            /// Checks a saved model and borrows it, without a copy. The bytes must start at a multiple of 8.
            ///
            /// # Errors
            /// [`Error::Model`], which is [`ModelError::UnknownKind`] if no feature enables the model's kind.
            pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
                let container = Container::open(bytes)?;
                $(
                    #[cfg(feature = $feature)]
                    if container.is(ModelKind::$kind) {
                        return crate::$module::$model::from_bytes(bytes).map(Self::$kind);
                    }
                )+
                Err(Error::Model(ModelError::UnknownKind { found: container.kind_number() }))
            }
        }
    };
}

any_model! {
    "decomposition": Scaler(decomposition::ScalerModel),
    "decomposition": Pca(decomposition::PcaModel),
    "decomposition": Accumulator(decomposition::Accumulator),
    "mixture": KMeans(mixture::KMeansModel),
    "mixture": KMeansRound(mixture::KMeansRound),
    "mixture": GaussianMixture(mixture::GaussianMixtureModel),
    "mixture": GaussianMixtureRound(mixture::GaussianMixtureRound),
    "neighbors": NeighborIndex(neighbors::IndexModel),
    "density": Density(density::DensityModel),
    "linkage": Cut(linkage::CutModel),
    "linkage": BirchSummary(linkage::BirchSummary),
    "community": Leiden(community::LeidenModel),
    "tsne": Tsne(tsne::TsneModel),
    "umap": Umap(umap::UmapModel),
}

impl<F: Float, S: AsRef<[u64]>> AnyModel<F, S> {
    /// The model, as one that labels rows.
    ///
    /// # Errors
    /// If it does something else, as a scaler or a map does.
    pub fn predictor(&self) -> Result<&dyn Predictor<F>> {
        #[allow(unreachable_patterns, reason = "some features enable only models that label rows")]
        match self {
            #[cfg(feature = "mixture")]
            Self::KMeans(model) => Ok(model),
            #[cfg(feature = "mixture")]
            Self::GaussianMixture(model) => Ok(model),
            #[cfg(feature = "density")]
            Self::Density(model) => Ok(model),
            #[cfg(feature = "linkage")]
            Self::Cut(model) => Ok(model),
            #[cfg(feature = "community")]
            Self::Leiden(model) => Ok(model),
            _ => Err(Error::Unsupported("this kind of model does not label rows")),
        }
    }
}

#[cfg(feature = "alloc")]
impl<F: Float> AnyModel<F> {
    /// Checks a saved model, at any alignment, and copies it.
    ///
    /// # Errors
    /// Those of [`from_bytes`](AnyModel::from_bytes), or if memory runs out.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        skerry_core::model::aligned(bytes, |bytes| AnyModel::<F, _>::from_bytes(bytes)?.to_owned())
    }
}

#[cfg(feature = "alloc")]
skerry_core::__serde_model!(AnyModel, |any| any.to_bytes(), Self::load);
