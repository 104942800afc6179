//! The result of UMAP.

use skerry_affinities::__private::{AllRowsRef, MapHeader};
use skerry_core::{
    Float, Owned, Result, Rows, Shape,
    model::{NOT_KEPT, Stored},
};

use crate::{Umap, UmapModel, curve::Curve, model::PlacingOptions};

/// The result of [`Umap`].
#[derive(Clone, Copy, Debug)]
pub struct UmapFit<F, S = Owned> {
    pub(crate) options: Umap,
    pub(crate) rows: usize,
    /// The shape of the distinct rows.
    pub(crate) shape: Shape,
    pub(crate) curve: Curve<F>,
    pub(crate) epochs: usize,
    pub(crate) storage: S,
}

impl<F: Float, S: AsRef<[u64]>> UmapFit<F, S> {
    /// The map: a position for each row.
    pub fn embedding(&self) -> Rows<'_, F> {
        AllRowsRef::embedding(self.storage.as_ref(), self.rows, self.shape.rows, self.options.dimensions)
    }

    /// The a and b of the curve 1 / (1 + a d²ᵇ), fitted to the minimum distance and the spread.
    pub fn curve(&self) -> (F, F) {
        (self.curve.a(), self.curve.b)
    }

    /// The rows in each neighbourhood, counting the row itself.
    pub fn neighbors(&self) -> usize {
        (self.options.k(self.shape) + 1).min(self.shape.rows)
    }

    /// The epochs that have run.
    pub fn epochs(&self) -> usize {
        self.epochs
    }

    /// The model that places new rows, if [`keep_model`](Umap::keep_model) asked for one.
    ///
    /// # Errors
    /// If no model was kept.
    pub fn model(&self) -> Result<UmapModel<F, &[u64]>> {
        let header = MapHeader {
            index: self.options.index().ok_or(NOT_KEPT)?.header(self.shape),
            dimensions: self.options.dimensions,
            neighbors: self.options.k(self.shape),
            placer: PlacingOptions::new(&self.options, self.curve),
        };
        let payload = &self.storage.as_ref()[AllRowsRef::<F>::len(self.rows, self.options.dimensions)..];
        Ok(UmapModel(Stored::new(header, payload)))
    }
}
