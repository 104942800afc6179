//! Lists of neighbours.

use core::marker::PhantomData;

use skerry_core::{Float, Neighbors, Owned, layout};

layout! {
    pub(crate) struct Outcome / OutcomeRef<F>(rows: usize, k: usize) {
        distances: [F; rows, k],
        indices: [u32; rows, k],
    }
}

/// The result of [`Knn`](super::Knn), or of a query: `k` neighbours for each row, nearest first.
#[derive(Clone, Copy, Debug)]
pub struct KnnFit<F, S = Owned> {
    rows: usize,
    k: usize,
    storage: S,
    float: PhantomData<F>,
}

#[cfg(feature = "alloc")]
impl<F: Float> KnnFit<F> {
    /// Lists in storage of their own, which `fill` writes.
    pub(crate) fn filled(
        rows: usize,
        k: usize,
        fill: impl FnOnce(&mut [u32], &mut [F]) -> skerry_core::Result<()>,
    ) -> skerry_core::Result<Self> {
        let mut storage = Owned::new(Outcome::<F>::len(rows, k))?;
        let lists = Outcome::carve(storage.as_mut(), rows, k);
        fill(lists.indices, lists.distances)?;
        Ok(Self::new(rows, k, storage))
    }
}

impl<F: Float, S: AsRef<[u64]>> KnnFit<F, S> {
    pub(crate) fn new(rows: usize, k: usize, storage: S) -> Self {
        Self { rows, k, storage, float: PhantomData }
    }

    /// The lists, as the maps take them for input.
    pub fn neighbors(&self) -> Neighbors<'_, F> {
        let OutcomeRef { distances, indices } = OutcomeRef::carve(self.storage.as_ref(), self.rows, self.k);
        Neighbors::packed(indices, distances, self.k)
    }

    /// The neighbours' row numbers, list after list.
    pub fn indices(&self) -> &[u32] {
        self.neighbors().indices()
    }

    /// The distances that go with [`indices`](Self::indices).
    pub fn distances(&self) -> &[F] {
        self.neighbors().distances()
    }
}
