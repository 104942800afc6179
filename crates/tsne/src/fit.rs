//! The result of t-SNE.

use skerry_affinities::__private::{AllRowsRef, MapHeader};
use skerry_core::{
    Float, Owned, Result, Rows, Shape, layout,
    model::{NOT_KEPT, Stored},
};

use crate::{
    Tsne, TsneModel,
    model::{NEIGHBORS, Settings},
    points::width,
    repulsion::Nodes,
};

layout! {
    /// A `MapPayload` and its annex: the payload of the model, for the distinct rows.
    pub(crate) struct Outcome<F>(tsne: &Tsne, shape: Shape) {
        positions: [F; shape.rows, tsne.dimensions],
        index: [u64; tsne.neighbor_options.index_len::<F>(shape)],
        tree: [u64; if tsne.neighbor_options.keep_model { Nodes::<F>::len(shape.rows, width(tsne.dimensions)) } else { 0 }],
    }
}

/// The result of [`Tsne`].
#[derive(Clone, Copy, Debug)]
pub struct TsneFit<F, S = Owned> {
    pub(crate) options: Tsne,
    pub(crate) rows: usize,
    /// The shape of the distinct rows.
    pub(crate) shape: Shape,
    pub(crate) iterations: usize,
    pub(crate) divergence: F,
    pub(crate) storage: S,
}

impl<F: Float, S: AsRef<[u64]>> TsneFit<F, S> {
    /// Each row's position on the map.
    pub fn embedding(&self) -> Rows<'_, F> {
        AllRowsRef::embedding(self.storage.as_ref(), self.rows, self.shape.rows, self.options.dimensions)
    }

    /// KL(P ‖ Q), without exaggeration, over the distinct rows that have links. It is measured once, at the end: in
    /// a preview it is 0.
    pub fn kl_divergence(&self) -> F {
        self.divergence
    }

    /// The model that places new rows, if [`keep_model`](Tsne::keep_model) asked for one.
    ///
    /// # Errors
    /// If no model was kept.
    pub fn model(&self) -> Result<TsneModel<F, &[u64]>> {
        let (options, shape) = (&self.options, self.shape);
        let header = MapHeader {
            index: options.index().ok_or(NOT_KEPT)?.header(shape),
            dimensions: options.dimensions,
            neighbors: NEIGHBORS.min(shape.rows),
            placer: Settings {
                degrees_of_freedom: options.degrees_of_freedom as f32,
                exaggeration: options.exaggeration as f32,
            },
        };
        let payload = &self.storage.as_ref()[AllRowsRef::<F>::len(self.rows, options.dimensions)..];
        Ok(TsneModel(Stored::new(header, payload)))
    }

    /// The iterations done.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// The perplexity that was used: the first, if there were several.
    pub fn perplexity(&self) -> f64 {
        self.options.perplexities_for(self.shape).0[0]
    }
}
