//! The result of Leiden.

use core::marker::PhantomData;

use skerry_core::{Float, Owned, Result, layout, model::NOT_KEPT};

use crate::{LeidenModel, model::LeidenHeader};

layout! {
    pub(crate) struct Outcome / OutcomeRef(rows: usize, model: usize) {
        labels: [i32; rows],
        model: [u64; model],
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    pub clusters: usize,
    pub quality: f64,
    pub iterations: usize,
}

/// The result of [`Leiden`](crate::Leiden).
#[derive(Clone, Copy, Debug)]
pub struct LeidenFit<F, S = Owned> {
    pub(crate) rows: usize,
    pub(crate) summary: Summary,
    pub(crate) header: Option<LeidenHeader>,
    pub(crate) storage: S,
    pub(crate) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> LeidenFit<F, S> {
    /// Each row's community. They are numbered from the largest, and equal ones in the order of their first rows.
    pub fn labels(&self) -> &[i32] {
        OutcomeRef::carve(self.storage.as_ref(), self.rows, 0).labels
    }

    /// The number of communities.
    pub fn clusters(&self) -> usize {
        self.summary.clusters
    }

    /// The value of the [`Objective`](crate::Objective), at the resolution that was asked for.
    pub fn quality(&self) -> f64 {
        self.summary.quality
    }

    /// The times that the whole algorithm ran.
    pub fn iterations(&self) -> usize {
        self.summary.iterations
    }

    /// The model that labels new rows, if [`keep_model`](crate::Leiden::keep_model) asked for one.
    ///
    /// # Errors
    ///
    /// If no model was kept.
    pub fn model(&self) -> Result<LeidenModel<F, &[u64]>> {
        let header = self.header.ok_or(NOT_KEPT)?;
        Ok(LeidenModel::new(
            header,
            OutcomeRef::carve(self.storage.as_ref(), self.rows, header.len::<F>()).model,
        ))
    }
}

skerry_core::impl_clustering!(LeidenFit, clusters);
