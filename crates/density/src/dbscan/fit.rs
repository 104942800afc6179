//! What DBSCAN found.

use skerry_core::{__private::NewItem, Float, NOISE, Owned, Result, layout, model::NOT_KEPT};

use crate::{
    DensityModel,
    model::{Dims, Neighbor, Payload},
};

layout! {
    /// Until the labels are known, the first two fields hold a number for each slot.
    pub(super) struct Outcome / OutcomeRef(slots: usize, model_len: usize) {
        labels: [i32; slots],
        core_rows: [u32; slots],
        model: [u64; model_len],
    }
}

/// The result of [`Dbscan`](super::Dbscan).
#[derive(Clone, Copy, Debug)]
pub struct DbscanFit<F, S = Owned> {
    pub(super) rows: usize,
    pub(super) slots: usize,
    pub(super) cores: usize,
    pub(super) clusters: usize,
    pub(super) eps: F,
    pub(super) min_samples: usize,
    pub(super) model: Option<Dims>,
    pub(super) storage: S,
}

impl<F: Float, S: AsRef<[u64]>> DbscanFit<F, S> {
    /// Each row's cluster, numbered in the order of their first rows, or [`NOISE`].
    pub fn labels(&self) -> &[i32] {
        &self.outcome(0).labels[..self.rows]
    }

    /// The number of clusters. [`Summary`](crate::Summary) gives their sizes, centres and extents.
    pub fn clusters(&self) -> usize {
        self.clusters
    }

    /// The core rows, in ascending order.
    pub fn core_rows(&self) -> &[u32] {
        &self.outcome(0).core_rows[..self.cores]
    }

    /// For each row, whether it is a core row.
    pub fn core_flags(&self) -> impl ExactSizeIterator<Item = bool> {
        let mut cores = self.core_rows().iter().peekable();
        (0..self.rows as u32).map(move |row| cores.next_if_eq(&&row).is_some())
    }

    /// The eps that was given or chosen.
    pub fn eps(&self) -> F {
        self.eps
    }

    /// The `min_samples` that was given or chosen.
    pub fn min_samples(&self) -> usize {
        self.min_samples
    }

    /// The model that labels new rows, if [`keep_model`](super::Dbscan::keep_model) asked for one.
    ///
    /// # Errors
    /// If no model was kept.
    pub fn model(&self) -> Result<DensityModel<F, &[u64]>> {
        let dims = self.model.ok_or(NOT_KEPT)?;
        Ok(DensityModel::new(dims, self.outcome(Payload::<F>::len(dims)).model))
    }

    /// The label of a new item, from its `distances` to each fitted one, by the rule of [`DensityModel`]. It needs no
    /// model, and no memory.
    ///
    /// ```
    /// use skerry_density::{Dbscan, Distances, NOISE};
    ///
    /// let fit = Dbscan::new(1.0).min_samples(2).fit(Distances::condensed(&[1.0, 5.0, 4.0])?)?;
    /// assert_eq!(fit.predict_from_distances(&[1.5, 0.5, 3.5])?, 0);
    /// assert_eq!(fit.predict_from_distances(&[4.5, 3.5, 0.5])?, NOISE);
    /// # Ok::<(), skerry_density::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless there is one finite distance of 0 or more for each fitted item.
    pub fn predict_from_distances(&self, distances: &[F]) -> Result<i32> {
        let cores = self.core_rows().iter().map(|&row| row as usize);
        let nearest = NewItem::new(distances, self.rows)?.nearest_first(cores).next();
        let nearest =
            nearest.map(|(row, distance)| Neighbor { distance, label: self.labels()[row], reach: self.eps });
        Ok(nearest.map_or(NOISE, Neighbor::label_within_reach))
    }

    fn outcome(&self, model_len: usize) -> OutcomeRef<'_> {
        OutcomeRef::carve(self.storage.as_ref(), self.slots, model_len)
    }
}

skerry_core::impl_clustering!(DbscanFit, clusters);
