//! What a saved model is.

/// What a saved model is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ModelKind {
    /// Any of the scalers.
    Scaler,
    /// Principal components.
    Pca,
    /// The centres of k-means.
    KMeans,
    /// A Gaussian mixture.
    GaussianMixture,
    /// An index for neighbour queries.
    NeighborIndex,
    /// A t-SNE map.
    Tsne,
    /// A UMAP map.
    Umap,
    /// The clusters of DBSCAN or HDBSCAN.
    Density,
    /// Column names, a scaler and PCA, before another model.
    Pipeline,
    /// The moments of rows that came in pieces.
    Accumulator,
    /// A cut of a dendrogram, or of the leaves of BIRCH.
    Cut,
    /// The tree in which BIRCH sums up a stream.
    BirchSummary,
    /// The sums of one k-means iteration.
    KMeansRound,
    /// The sums of one EM iteration.
    GaussianMixtureRound,
    /// The communities of Leiden.
    Leiden,
    /// A model that is not Skerry's, from [`custom`](Self::custom).
    #[non_exhaustive]
    Custom(u32),
}

impl ModelKind {
    /// The kind of a model of your own, named by four printable ASCII characters. Skerry's own numbers stay below
    /// 2²⁴, so no release will take it.
    ///
    /// ```
    /// use skerry_core::model::ModelKind;
    ///
    /// const CANOPY: ModelKind = ModelKind::custom(*b"CNPY");
    /// assert_eq!(&CANOPY.number().to_le_bytes(), b"CNPY");
    /// ```
    ///
    /// # Panics
    /// If a character is not printable. In a constant, that is an error at compile time.
    pub const fn custom(name @ [a, b, c, d]: [u8; 4]) -> Self {
        assert!(a.is_ascii_graphic() && b.is_ascii_graphic() && c.is_ascii_graphic() && d.is_ascii_graphic());
        Self::Custom(u32::from_le_bytes(name))
    }

    /// The number that stands for it in the format.
    #[inline]
    pub const fn number(self) -> u32 {
        match self {
            Self::Scaler => 1,
            Self::Pca => 2,
            Self::KMeans => 3,
            Self::GaussianMixture => 4,
            Self::NeighborIndex => 5,
            Self::Tsne => 6,
            Self::Umap => 7,
            Self::Density => 8,
            Self::Pipeline => 10,
            Self::Accumulator => 16,
            Self::Cut => 20,
            Self::BirchSummary => 21,
            Self::KMeansRound => 24,
            Self::GaussianMixtureRound => 25,
            Self::Leiden => 26,
            Self::Custom(number) => number,
        }
    }
}
