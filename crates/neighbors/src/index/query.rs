//! Answering queries, by the method that the index was built for.

use skerry_core::{
    Error, Exec, Float, Known, Result, Rows, check, layout,
    scratch::{min, product},
};

use super::{IndexHeader, header::PayloadRef};
use crate::{
    best::{Best, NO_ROW},
    cells::probe::{BATCH, Probe, Searcher},
    method::Method,
    points, scan,
};

layout! {
    struct Local<F>(header: IndexHeader, queries: usize) {
        points: [F; points::copy_len(header.metric, min(queries, BATCH), header.columns)],
        search: [u64; match header.method {
            Method::Scan | Method::Tree => 0,
            Method::Cells => Probe::<F>::len(header.plan(), queries),
        }],
    }
}

impl IndexHeader {
    /// The words of scratch that any search for so many `queries` needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, queries: usize, workers: usize) -> usize {
        match self.stored {
            Some(_) => crate::sparse::Work::<F>::len(self.shape(), workers),
            None => product(&[workers, Local::<F>::len(*self, queries)]),
        }
    }
}

/// Checked queries, and the index that they go to.
#[derive(Clone, Copy)]
pub(super) struct Queries<'a, F: Float, K> {
    header: IndexHeader,
    words: &'a [u64],
    rows: Rows<'a, F>,
    exec: Exec<'a, K>,
}

impl<'a, F: Float, K: Known> Queries<'a, F, K> {
    #[inline]
    pub fn new(
        header: IndexHeader,
        words: &'a [u64],
        rows: Rows<'a, F>,
        scratch: &[u64],
        exec: Exec<'a, K>,
    ) -> Result<Self> {
        if header.stored.is_some() {
            return Err(Error::Unsupported(
                "a model that holds sparse rows finds only the nearest to sparse ones",
            ));
        }
        check::length("columns", rows.columns(), header.columns)?;
        check::buffer("scratch", scratch.len(), header.scratch_len::<F>(rows.len(), exec.workers()))?;
        rows.check(exec)?;
        points::check(header.metric, rows, exec)?;
        Ok(Self { header, words, rows, exec })
    }

    pub fn nearest(&self, k: usize, indices: &mut [u32], distances: &mut [F], scratch: &mut [u64]) {
        let Self { header, words, exec, .. } = *self;
        let lists = indices.chunks_mut(BATCH * k).zip(distances.chunks_mut(BATCH * k));
        exec.for_each_with(scratch, self.rows.chunks(BATCH).zip(lists), |(rows, (indices, keys)), local| {
            let (queries, search) = self.points_of(rows, local);
            let method = header.method.known(exec);
            match method {
                Method::Tree => {
                    let tree = header.tree(words);
                    for (number, query) in queries.iter().enumerate() {
                        tree.nearest(query, Best::at(indices, keys, number, k), exec);
                    }
                }
                Method::Cells => {
                    let missed = f64::from(PayloadRef::<F>::carve(words, header).leniency[1]) * k as f64;
                    let request = (k, (missed as usize).min(k - 1));
                    let query = |number| (queries.row(number), NO_ROW);
                    self.searcher().nearest(&query, request, (indices, keys), search, exec.erased());
                }
                Method::Scan => {}
            }
            // Only forged cells can leave a list short.
            if method == Method::Scan || (method == Method::Cells && indices.contains(&NO_ROW)) {
                scan::nearest(header.metric.norm(), self.indexed(), queries, None, (indices, keys), exec);
            }
            header.metric.finish(keys, exec);
        });
    }

    pub fn count(&self, radius: F, counts: &mut [u32], scratch: &mut [u64]) {
        let limit = self.header.metric.key_within(radius);
        self.exec.for_each_with(
            scratch,
            self.rows.chunks(BATCH).zip(counts.chunks_mut(BATCH)),
            |(rows, counts), local| {
                if self.header.method == Method::Tree {
                    let (tree, queries) = (self.header.tree(self.words), self.points_of(rows, local).0);
                    let counts = counts.iter_mut().zip(queries.iter());
                    return counts
                        .for_each(|(count, query)| *count = tree.count_within(query, limit, self.exec));
                }
                counts.fill(0);
                self.within(rows, limit, &mut |query, _, _| counts[query] += 1, local);
            },
        );
    }

    pub fn visit(&self, radius: F, visit: &mut dyn FnMut(usize, usize, F), scratch: &mut [u64]) {
        let (metric, limit) = (self.header.metric, self.header.metric.key_within(radius));
        for (rows, first) in self.rows.chunks(BATCH).zip((0..).step_by(BATCH)) {
            self.within(
                rows,
                limit,
                &mut |query, row, key| visit(first + query, row as usize, metric.distance(key)),
                scratch,
            );
        }
    }

    /// Visits the pairs of one batch whose keys are at most `limit`.
    fn within(&self, rows: Rows<'_, F>, limit: F, visit: &mut dyn FnMut(usize, u32, F), local: &mut [u64]) {
        let (Self { header, exec, .. }, (queries, search)) = (*self, self.points_of(rows, local));
        if header.method == Method::Cells {
            return self.searcher().within(queries, limit, visit, search, exec.erased());
        }
        for (number, query) in queries.iter().enumerate() {
            let visit = &mut |row, key| visit(number, row, key);
            match header.method {
                Method::Tree => header.tree(self.words).within(query, limit, visit, exec),
                _ => scan::within(header.metric.norm(), self.indexed(), query, limit, visit, exec),
            }
        }
    }

    fn indexed(&self) -> Rows<'a, F> {
        Rows::packed(PayloadRef::carve(self.words, self.header).points, self.header.point_columns())
    }

    fn searcher(&self) -> Searcher<'a, F> {
        Searcher::new(
            self.header.plan(),
            self.indexed(),
            PayloadRef::<F>::carve(self.words, self.header).structure,
        )
    }

    /// The points of one batch, and the scratch that is left.
    fn points_of<'b>(&self, rows: Rows<'b, F>, local: &'b mut [u64]) -> (Rows<'b, F>, &'b mut [u64]) {
        let Local { points, search } = Local::carve(local, self.header, rows.len());
        points::place(self.header.metric, rows, points, self.exec.alone());
        (points::view(self.header.metric, rows, points), search)
    }
}
