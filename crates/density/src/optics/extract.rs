//! Reading clusters off a finished ordering.

use core::marker::PhantomData;

use skerry_core::{
    __private::number_by_first_row, Error, Float, NOISE, Result, Storage, check, scratch::take,
};
use skerry_neighbors::__private::Rounding;

use super::{
    Extraction, Optics, OpticsFit,
    fit::Outcome,
    xi::{Valleys, Work},
};

impl Optics {
    /// Finds clusters by these options in the ordering of an earlier `fit`, which is far quicker than fitting.
    ///
    /// ```
    /// use skerry_density::{Extraction, Optics};
    ///
    /// let fit = Optics::new().min_samples(2).fit(&[[0.0], [1.0], [5.0], [6.0]])?;
    /// let at = |eps| fit.options().extraction(Extraction::Eps(eps)).refit(&fit);
    /// assert_eq!((at(1.0)?.clusters(), at(4.0)?.clusters()), (2, 1));
    /// # Ok::<(), skerry_density::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`refit_in`](Self::refit_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn refit<F: Float>(&self, fit: &OpticsFit<F, impl AsRef<[u64]>>) -> Result<OpticsFit<F>> {
        use skerry_core::Owned;
        self.refit_in(
            fit,
            Owned::new(Outcome::<F>::len(fit.rows))?,
            Owned::new(Work::<F>::len(fit.rows))?.as_mut(),
        )
    }

    /// As [`refit`](Self::refit), in buffers as for [`fit_in`](Self::fit_in).
    ///
    /// # Errors
    /// If `min_samples`, `max_eps` or the metric differs from the fit's, an option is out of range, or a buffer is
    /// too short.
    pub fn refit_in<F: Float, R: Storage>(
        &self,
        fit: &OpticsFit<F, impl AsRef<[u64]>>,
        mut result: R,
        scratch: &mut [u64],
    ) -> Result<OpticsFit<F, R>> {
        let (rows, len, walk) =
            (fit.rows, Outcome::<F>::len(fit.rows), |of: &Self| (of.min_samples, of.max_eps, of.metric));
        if walk(self) != walk(&fit.options) {
            return Err(Error::Unsupported("a refit keeps the fit's min_samples, max_eps and metric"));
        }
        self.check()?;
        check::buffer("result", result.as_ref().len(), len)?;
        check::buffer("scratch", scratch.len(), Work::<F>::len(rows))?;
        result.as_mut()[..len].copy_from_slice(&fit.storage.as_ref()[..len]);
        let (clusters, valleys) = self.extract(Outcome::<F>::carve(result.as_mut(), rows), scratch);
        Ok(OpticsFit { options: *self, rows, clusters, valleys, storage: result, float: PhantomData })
    }

    pub(super) fn check(&self) -> Result<()> {
        check::count("min_samples", self.min_samples, 2, usize::MAX)?;
        check::count("min_cluster_size", self.min_cluster_size.unwrap_or(2), 2, usize::MAX)?;
        if self.max_eps != f64::INFINITY {
            check::positive("max_eps", self.max_eps)?;
        }
        match self.extraction {
            Extraction::Xi(xi) => check::range("xi", xi, f64::MIN_POSITIVE, 0.999_999),
            Extraction::Eps(eps) => check::range("eps", eps, f64::MIN_POSITIVE, self.max_eps.min(f64::MAX)),
        }
    }

    /// Labels the rows, and returns the numbers of clusters and of valleys.
    // Out of line, so that its frame is not on the stack during the other stages.
    #[inline(never)]
    pub(super) fn extract<F: Float>(
        &self,
        mut outcome: Outcome<'_, F>,
        mut scratch: &mut [u64],
    ) -> (usize, usize) {
        let (rows, mut valleys) = (outcome.ordering.len(), 0);
        match self.extraction {
            Extraction::Xi(xi) => valleys = self.by_xi(xi, &mut outcome, Work::carve(scratch, rows)),
            Extraction::Eps(eps) => by_eps(F::of(eps).min(F::max_value()), &mut outcome),
        }
        unite_copies(outcome.labels, outcome.originals);
        (number_by_first_row(outcome.labels, take(&mut scratch, rows)), valleys)
    }

    fn by_xi<F: Float>(&self, xi: f64, outcome: &mut Outcome<'_, F>, work: Work<'_, F>) -> usize {
        let Outcome { ordering, reachability, roundings, predecessors, labels, valleys, .. } = outcome;
        // For now the labels hold the rows' places. A predecessor's is known before it is needed.
        for (place, &row) in ordering.iter().enumerate() {
            let row = row as usize;
            labels[row] = place as i32;
            (work.heights[place], work.roundings[place]) = (reachability[row], roundings[row]);
            work.sources[place] =
                labels.get(predecessors[row] as usize).map_or(u32::MAX, |&place| place as u32);
        }
        work.heights[ordering.len()] = F::INFINITY;
        labels.fill(NOISE);

        let finder = Valleys {
            share: F::of(1.0 - xi).min(F::ONE - F::EPSILON),
            patience: self.min_samples,
            min_cluster_size: self.min_cluster_size.unwrap_or(self.min_samples),
            predecessor_correction: self.predecessor_correction,
        };
        let (mut count, mut labeled) = (0, 0);
        finder.find(work, &mut |places| {
            let (first, end) = (*places.start(), places.end() + 1);
            valleys[count] = [first as u32, end as u32];
            if first >= labeled {
                ordering[places].iter().for_each(|&row| labels[row as usize] = count as i32);
                labeled = end;
            }
            count += 1;
        });
        count
    }
}

fn by_eps<F: Float>(eps: F, outcome: &mut Outcome<'_, F>) {
    let mut clusters = 0;
    for row in outcome.ordering.iter().map(|&row| row as usize) {
        let eps = Rounding(outcome.roundings[row]).widen(eps).min(F::max_value());
        // Not the latest cluster: where reachabilities tie around eps, the next may have begun already.
        let is_reached = outcome.reachability[row] <= eps;
        let mut label = if is_reached { outcome.labels[outcome.predecessors[row] as usize] } else { NOISE };
        if label == NOISE && outcome.core_distances[row] <= eps {
            (label, clusters) = (clusters, clusters + 1);
        }
        outcome.labels[row] = label;
    }
}

fn unite_copies(labels: &mut [i32], originals: &[u32]) {
    for (row, &original) in originals.iter().enumerate() {
        if labels[original as usize] == NOISE {
            labels[original as usize] = labels[row];
        }
    }
    for (row, &original) in originals.iter().enumerate() {
        labels[row] = labels[original as usize];
    }
}
