//! The result of UMAP.

use skerry_affinities::{Atlas, AtlasHeader, AtlasRef};
use skerry_core::{Error, Float, Owned, Result, Rows, Shape, model::Stored};

use crate::{Umap, UmapModel, curve::Curve, model::Settling};

/// The words of the model's index.
pub(crate) const fn index_len<F: Float>(umap: &Umap, shape: Shape) -> usize {
    if let Some(header) = umap.index_header(shape) { header.len::<F>() } else { 0 }
}

pub(crate) const fn result_len<F: Float>(umap: &Umap, shape: Shape) -> usize {
    Atlas::<F>::len(shape.rows, umap.dimensions, index_len::<F>(umap, shape))
}

/// The result of [`Umap`].
#[derive(Clone, Copy, Debug)]
pub struct UmapFit<F, S = Owned> {
    pub(crate) umap: Umap,
    pub(crate) shape: Shape,
    pub(crate) curve: Curve<F>,
    pub(crate) epochs: usize,
    pub(crate) storage: S,
}

impl<F: Float, S: AsRef<[u64]>> UmapFit<F, S> {
    /// The map: a position for each row.
    pub fn embedding(&self) -> Rows<'_, F> {
        let atlas = AtlasRef::carve(self.storage.as_ref(), self.shape.rows, self.umap.dimensions, 0);
        Rows::packed(atlas.positions, self.umap.dimensions)
    }

    /// The a and b of the curve 1 / (1 + a d²ᵇ), fitted to the minimum distance and the spread.
    pub fn curve(&self) -> (F, F) {
        (self.curve.a(), self.curve.b)
    }

    /// The rows in each neighbourhood, counting the row itself.
    pub fn neighbors(&self) -> usize {
        self.umap.k(self.shape) + 1
    }

    /// The epochs that have run.
    pub fn epochs(&self) -> usize {
        self.epochs
    }

    /// The model, to place new rows with or to save. Only a fit to rows has one, and only with
    /// [`keep_model`](Umap::keep_model).
    pub fn model(&self) -> Result<UmapModel<F, &[u64]>> {
        let missing = Error::Unsupported("only a map of rows, fitted with keep_model, has a model");
        let header = AtlasHeader {
            index: self.umap.index_header(self.shape).ok_or(missing)?,
            dimensions: self.umap.dimensions,
            neighbors: self.umap.k(self.shape),
            placement: Settling::new(&self.umap, self.curve),
        };
        Ok(UmapModel(Stored::new(header, self.storage.as_ref())))
    }
}
