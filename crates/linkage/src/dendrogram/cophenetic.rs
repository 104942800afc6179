//! The heights at which rows first share a cluster, and how well they follow the distances.

use skerry_core::{Exec, Float, Input, IntoInput, Result, Shape, check, layout};
use skerry_neighbors::Metric;

use super::{Dendrogram, TreeRef};
use crate::pairs::{Pairs, Prepared, VISIT_ROWS, visit_len};

layout! {
    struct Work<F>(shape: Shape, metric: Metric, workers: usize) {
        pairs: [u64; Prepared::<F>::len(shape, metric)],
        /// For each row, the sums of x, y, x², y² and xy over the rows to its left.
        sums: [[f64; 5]; shape.rows],
        locals: [u64; workers, visit_len::<F>(shape.rows)],
    }
}

impl<F: Float, S: AsRef<[u64]>> Dendrogram<F, S> {
    /// For each pair of rows, the height of the merge that joins them, in the order of
    /// [`Distances::condensed`](crate::Distances::condensed).
    ///
    /// ```
    /// use skerry_linkage::{Linkage, Method, Metric};
    ///
    /// let rows = [[0.0], [1.0], [9.0]];
    /// let tree = Linkage::new(Method::Average).fit(&rows)?;
    /// assert_eq!(tree.cophenetic_distances()?, [1.0, 8.5, 8.5]);
    /// assert!(tree.cophenetic_correlation(&rows, Metric::Euclidean)? > 0.99);
    /// # Ok::<(), skerry_linkage::Error>(())
    /// ```
    ///
    /// # Errors
    /// If memory runs out.
    #[cfg(feature = "alloc")]
    pub fn cophenetic_distances(&self) -> Result<alloc::vec::Vec<F>> {
        self.cophenetic_distances_with(Exec::default())
    }

    /// [`cophenetic_distances`](Self::cophenetic_distances), as `exec` says.
    ///
    /// # Errors
    /// If memory runs out.
    #[cfg(feature = "alloc")]
    pub fn cophenetic_distances_with(&self, exec: Exec<'_>) -> Result<alloc::vec::Vec<F>> {
        let mut distances = skerry_core::__private::zeroed(self.pairs())?;
        self.cophenetic_distances_in(&mut distances, exec)?;
        Ok(distances)
    }

    /// As [`cophenetic_distances`](Self::cophenetic_distances), without allocating: writes n(n − 1)/2 values.
    ///
    /// # Errors
    /// Unless `distances` has one value for each pair of rows.
    pub fn cophenetic_distances_in(&self, mut distances: &mut [F], exec: Exec<'_>) -> Result<()> {
        check::length("cophenetic distances", distances.len(), self.pairs())?;
        let (rows, TreeRef { heights, order, places, joins, .. }) = (self.rows, self.tree());
        let tails = (0..rows).filter_map(|row| Some((row, distances.split_off_mut(..rows - row - 1)?)));
        exec.for_each(tails, |(row, tail)| {
            let (place, mut top) = (places[row] as usize, 0);
            let mut visit = |top: &mut u32, (&join, &other): (&u32, &u32)| {
                *top = join.max(*top);
                if let Some(at) = (other as usize).checked_sub(row + 1) {
                    tail[at] = heights[*top as usize];
                }
            };
            joins[place..].iter().zip(&order[place + 1..]).for_each(|step| visit(&mut top, step));
            top = 0;
            joins[..place].iter().zip(&order[..place]).rev().for_each(|step| visit(&mut top, step));
        });
        Ok(())
    }

    /// Pearson's correlation between the cophenetic distances and those of `input`, which is rows under
    /// `metric` or given distances. It is 0 where either is constant. Memory is linear in the rows.
    ///
    /// # Errors
    /// Those of [`cophenetic_correlation_in`](Self::cophenetic_correlation_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn cophenetic_correlation<'a>(&self, input: impl IntoInput<'a, F>, metric: Metric) -> Result<f64> {
        self.cophenetic_correlation_with(input, metric, Exec::default())
    }

    /// [`cophenetic_correlation`](Self::cophenetic_correlation), as `exec` says.
    ///
    /// # Errors
    /// Those of [`cophenetic_correlation_in`](Self::cophenetic_correlation_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn cophenetic_correlation_with<'a>(
        &self,
        input: impl IntoInput<'a, F>,
        metric: Metric,
        exec: Exec<'_>,
    ) -> Result<f64> {
        let input = input.into();
        let len = Dendrogram::<F>::correlation_scratch_len(input.shape(), metric, exec.workers());
        self.cophenetic_correlation_in(input, metric, skerry_core::Owned::new(len)?.as_mut(), exec)
    }

    /// As [`cophenetic_correlation`](Self::cophenetic_correlation), in scratch of
    /// [`correlation_scratch_len`](Dendrogram::correlation_scratch_len) words.
    ///
    /// # Errors
    /// If the input is not valid rows or distances, as many as were fitted; if it does not suit the metric; or if
    /// the scratch is too short.
    pub fn cophenetic_correlation_in<'a>(
        &self,
        input: impl IntoInput<'a, F>,
        metric: Metric,
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<f64> {
        correlation(self.tree(), input.into(), metric, scratch, exec)
    }

    fn pairs(&self) -> usize {
        usize::try_from(self.rows as u64 * (self.rows as u64 - 1) / 2).unwrap_or(usize::MAX)
    }
}

impl<F: Float> Dendrogram<F> {
    /// The words of scratch that [`cophenetic_correlation_in`](Self::cophenetic_correlation_in) needs for an
    /// input of `shape` on so many `workers`.
    pub const fn correlation_scratch_len(shape: Shape, metric: Metric, workers: usize) -> usize {
        Work::<F>::len(shape, metric, workers)
    }
}

fn correlation<F: Float>(
    TreeRef { heights, order, joins, .. }: TreeRef<'_, F>,
    input: Input<'_, F>,
    metric: Metric,
    scratch: &mut [u64],
    exec: Exec<'_>,
) -> Result<f64> {
    let shape = input.shape();
    check::length("rows", shape.rows, order.len())?;
    input.refuse_weights()?;
    input.refuse_start()?;
    metric.check_input(&input)?;
    check::buffer("scratch", scratch.len(), Work::<F>::len(shape, metric, exec.workers()))?;
    input.check_values(exec)?;
    let Some(top) = heights.last().map(|height| height.as_f64()) else { return Ok(0.0) };
    let work = Work::<F>::carve(scratch, shape, metric, exec.workers());
    let mut pairs = Pairs::prepare(&input, metric, work.pairs, exec)?;
    pairs.pack(order.iter().copied());

    // Both are measured from one of their values, so that constant ones give sums of exactly 0.
    let mut first = 0.0;
    pairs.visit(&order[1..2], &order[..1], work.locals, exec, |_, distances| first = distances[0].as_f64());
    let tasks = (0..).step_by(VISIT_ROWS).zip(order.chunks(VISIT_ROWS).zip(work.sums.chunks_mut(VISIT_ROWS)));
    pairs.for_each(work.locals, tasks, exec, |(start, (rows, sums)), local| {
        pairs.visit(rows, &order[..start + rows.len()], local, exec, |number, distances| {
            let (mut join, mut sum) = (0, [0.0; 5]);
            for (&merge, distance) in joins[..start + number].iter().zip(&*distances).rev() {
                join = merge.max(join);
                let (x, y) = (distance.as_f64() - first, heights[join as usize].as_f64() - top);
                sum = [sum[0] + x, sum[1] + y, sum[2] + x * x, sum[3] + y * y, sum[4] + x * y];
            }
            sums[number] = sum;
        })
    })?;
    let count = shape.rows as f64 * (shape.rows - 1) as f64 / 2.0;
    let [x, y, xx, yy, xy] =
        core::array::from_fn(|term| work.sums.iter().map(|sums| sums[term] / count).sum::<f64>());
    let spread = Float::sqrt((xx - x * x).max(0.0)) * Float::sqrt((yy - y * y).max(0.0));
    Ok(if spread > 0.0 { ((xy - x * y) / spread).clamp(-1.0, 1.0) } else { 0.0 })
}
