//! An index of sparse rows. It holds only the rows: their postings take as long to make as one query does to read
//! them, so each call makes its own.

use skerry_core::{Error, Exec, Float, Known, Result, Shape, SparseRows, check, layout, scratch::all_of};

use super::IndexHeader;
use crate::sparse::{self, Work};

layout! {
    pub(super) struct Payload / PayloadRef<F>(shape: Shape) {
        offsets: [u32; all_of(&[shape.rows, 1])],
        indices: [u32; shape.stored()],
        values: [F; shape.stored()],
    }
}

impl<F: Float> Payload<'_, F> {
    pub fn fill(self, rows: SparseRows<'_, F>) {
        self.offsets.iter_mut().enumerate().for_each(|(row, offset)| *offset = rows.span(0..row).end as u32);
        self.indices.copy_from_slice(rows.indices());
        self.values.copy_from_slice(rows.values());
    }
}

impl IndexHeader {
    pub(super) fn holds_valid_rows<F: Float>(&self, words: &[u64]) -> bool {
        let PayloadRef { offsets, indices, values } = PayloadRef::<F>::carve(words, self.shape());
        let rows = SparseRows::new(offsets, indices, values, self.columns);
        rows.and_then(|rows| rows.check(Exec::serial()).and(sparse::check(self.metric, rows))).is_ok()
    }

    pub(super) fn query_sparse<F: Float>(
        &self,
        words: &[u64],
        queries: SparseRows<'_, F>,
        lists: (&mut [u32], &mut [F]),
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        if self.stored.is_none() {
            return Err(Error::Unsupported("a model that holds dense rows takes only dense ones"));
        }
        check::length("columns", queries.columns(), self.columns)?;
        check::buffer("scratch", scratch.len(), self.scratch_len::<F>(queries.len(), exec.workers()))?;
        queries.check(exec)?;
        sparse::check(self.metric, queries)?;
        let PayloadRef { offsets, indices, values } = PayloadRef::<F>::carve(words, self.shape());
        let rows = SparseRows::packed(offsets, indices, values, self.columns);
        let mut work = Work::of(scratch, rows, exec.workers());
        work.build(self.metric, rows);
        work.nearest((self.metric, rows), (queries, None), lists, exec);
        Ok(())
    }
}
