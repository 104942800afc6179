//! The dimensions and the layout of a model.

use skerry_core::{
    Branches, Float, NOISE, Shape, layout,
    model::{Fields, Header, ModelKind},
    scope::{Branch, branch},
};
use skerry_neighbors::{__private::IndexHeader, Index, Metric, Search};

layout! {
    pub(crate) struct Payload / PayloadRef<F>(dims: Dims) {
        /// Each known row's cluster.
        labels: [i32; dims.rows()],
        /// DBSCAN's eps, or for each known row the greatest distance at which its cluster takes a new row.
        reaches: [F; if dims.is_hierarchical() { dims.rows() } else { 1 }],
        core_distances: [F; if dims.is_hierarchical() { dims.rows() } else { 0 }],
        index: [u64; dims.index.len::<F>()],
    }
}

/// The header of a [`DensityModel`](super::DensityModel).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dims {
    pub index: IndexHeader,
    /// HDBSCAN's `min_samples`, or 0 for DBSCAN.
    pub min_samples: usize,
}

/// The options of a model's index.
pub(crate) const fn index(metric: Metric) -> Index {
    Index::new().metric(metric).search(Search::Exact)
}

pub(crate) const MODEL: Branch = branch("density model");

/// The code that making a model reaches.
pub(crate) const fn branches<F: Float>(metric: Metric, shape: Shape) -> Branches {
    index(metric).branches::<F>(shape).with(MODEL, true)
}

impl Dims {
    pub const fn new(metric: Metric, shape: Shape, min_samples: usize) -> Self {
        Self { index: index(metric).header(shape), min_samples }
    }

    pub const fn rows(&self) -> usize {
        self.index.shape().rows
    }

    pub const fn is_hierarchical(&self) -> bool {
        self.min_samples > 0
    }

    /// The known rows that a new row is compared with.
    pub const fn neighbors(&self) -> usize {
        if self.is_hierarchical() { self.min_samples } else { 1 }
    }
}

impl<F: Float> Header<F> for Dims {
    const KIND: ModelKind = ModelKind::Density;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        let mut fields = [self.min_samples as u32; IndexHeader::FIELDS + 1];
        fields[..IndexHeader::FIELDS].copy_from_slice(Header::<F>::to_fields(&self.index).as_ref());
        fields
    }

    fn from_fields(fields: &Fields) -> Option<Self> {
        let (index, min_samples) = (Header::<F>::from_fields(fields)?, fields[IndexHeader::FIELDS] as usize);
        Some(Self { index, min_samples }).filter(|dims| min_samples <= dims.rows())
    }

    fn payload_len(&self) -> usize {
        Payload::<F>::len(*self)
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let PayloadRef { labels, reaches, core_distances, index } = PayloadRef::<F>::carve(payload, *self);
        labels.iter().all(|&label| label >= NOISE)
            && F::all_within(reaches, F::max_value())
            && F::all_within(core_distances, F::max_value())
            && Header::<F>::is_valid(&self.index, index)
    }
}
