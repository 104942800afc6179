//! Learning from a stream: each centre is the running mean of the rows that it has won.

use skerry_core::{
    __private::add_carried, Exec, Float, Input, IntoInput, Known, Result, Rows, Storage, allocating_forms,
    check, compiled, layout,
};

use super::{
    KMeansModel,
    cosine::directions,
    mean::{Compensation, RunningMean, approach},
    model::{Dims, Payload},
};
use crate::{
    forgetting::{Shares, follows},
    weights::{Weights, piece},
};

layout! {
    /// A batch of rows, labelled by a model that is about to learn from them.
    pub(super) struct LabeledBatch<F>(dims: Dims, rows: usize, workers: usize) {
        labels: [i32; rows],
        direction: [F; dims.columns],
        locals: [u64; dims.scratch_len::<F>(rows, workers)],
    }
}

impl<'s, F: Float> LabeledBatch<'s, F> {
    /// Checks and labels `rows`.
    pub fn new(
        dims: Dims,
        model: &[u64],
        rows: Rows<'_, F>,
        scratch: &'s mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<Self> {
        check::buffer("scratch", scratch.len(), Self::len(dims, rows.len(), exec.workers()))?;
        let labeled = Self::carve(scratch, dims, rows.len(), exec.workers());
        dims.predict(model, rows, labeled.labels, labeled.locals, exec)?;
        Ok(labeled)
    }

    /// Tells `take` the cluster, the values and the weight of each row that has any.
    pub fn each_row(
        &mut self,
        dims: Dims,
        rows: Rows<'_, F>,
        weights: Option<&[F]>,
        mut take: impl FnMut(usize, &[F], F),
    ) {
        let weights = Weights::in_units(weights, F::ONE);
        for (index, &label) in
            self.labels.iter().enumerate().filter(|&(index, _)| weights.at(index) > F::ZERO)
        {
            let row = rows.slice(index..index + 1);
            let row = if dims.cosine { directions(row, self.direction) } else { row };
            take(label as usize, row.row(0), weights.at(index));
        }
    }
}

impl<F: Float, S: AsRef<[u64]>> KMeansModel<F, S> {
    /// The words of scratch that learning from so many `rows` needs on so many `workers`.
    /// [`KMeans::learning_scratch_len`](super::KMeans::learning_scratch_len) gives it at compile time.
    pub fn learning_scratch_len(&self, rows: usize, workers: usize) -> usize {
        LabeledBatch::<F>::len(self.0.header(), rows, workers)
    }
}

impl<F: Float, S: Storage> KMeansModel<F, S> {
    allocating_forms! {
        /// Learns from one row or a mini-batch, with or without weights. Clusters keep their numbers.
        ///
        /// The rows are labelled first, and then join their centres' means and radii.
        ///
        /// ```
        /// let mut model = skerry_mixture::KMeans::new(2).fit(&[[0.0], [2.0], [50.0]])?.model().to_owned()?;
        /// model.learn(&[[60.0]])?;
        /// assert_eq!(model.centers().row(1), [55.0]);
        /// assert_eq!(model.sizes(), [2.0, 2.0]);
        /// # Ok::<(), skerry_mixture::Error>(())
        /// ```
        pub fn learn, learn_with(&mut self, input: Input) = learn_in(learning_scratch_len);
    }

    /// Learns from one row or a mini-batch, without allocating. After an error, the model is as it was.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; if
    /// a weight is negative or not finite; or if the scratch is too short.
    pub fn learn_in<'a>(
        &mut self,
        input: impl IntoInput<'a, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, input) = (&mut self.borrowed_mut(), input.into());
        compiled!(F, exec, |model: &mut KMeansModel<F, &mut [u64]>,
                            input: Input<'_, F>,
                            scratch: &mut [u64]| {
            let (dims, (rows, weights)) = (model.0.header(), piece(input)?);
            let mut labeled = LabeledBatch::new(dims, model.0.words(), rows, scratch, exec)?;
            let (model, mut carries) = model.changing();
            labeled.each_row(dims, rows, weights, |cluster, row, weight| {
                let rests = model.sizes[cluster] + weight < carries.resting_size[0];
                if rests {
                    let centers = dims.centers::<F>(model.centers).rows();
                    let away = |point: &[F]| squared_distance(centers.row(cluster), point).as_f64();
                    let gaps = (0..dims.clusters)
                        .filter(|&other| other != cluster)
                        .map(|other| away(centers.row(other)));
                    if !follows(away(row), model.variances[cluster].as_f64(), gaps) {
                        return add_carried(&mut model.sizes[cluster], &mut carries.sizes[cluster], weight);
                    }
                }
                dims.change(model.centers, cluster, |center: &mut [F]| {
                    let squared = squared_distance(center, row);
                    let mean = RunningMean::new(center, &mut model.sizes[cluster], &mut carries, cluster);
                    let (share, variance) =
                        (mean.add(row, weight, dims.cosine), &mut model.variances[cluster]);
                    if !rests {
                        // Welford's update.
                        approach(
                            variance,
                            &mut carries.variances[cluster],
                            (F::ONE - share) * squared,
                            share,
                        );
                        *variance = variance.max(F::ZERO);
                    }
                });
            });
            Ok(())
        })
    }

    /// Makes the model count as so many `rows` against what it learns next. Capping [`seen`](Self::seen) lets it
    /// follow a drift.
    ///
    /// The rows are shared among the clusters as their sizes are, but none falls below a tenth of an equal share, or
    /// below what it had if that is less. Once a model has forgotten, a cluster under a fifth of an equal share
    /// *rests*: it keeps its spread, and its centre follows only rows that are plainly its own. So a mode can pause
    /// for any length of time.
    ///
    /// ```
    /// let mut model = skerry_mixture::KMeans::new(2).fit(&[[0.0], [50.0]])?.model().to_owned()?;
    /// model.learn(&[[0.0]; 998])?;
    /// model.count_as(20.0)?;
    /// assert_eq!(model.sizes(), [19.0, 1.0]);
    /// # Ok::<(), skerry_mixture::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `rows` is negative, not finite or too large.
    pub fn count_as(&mut self, rows: F) -> Result<()> {
        check::range("rows", rows.as_f64(), 0.0, F::LARGEST_INPUT.as_f64())?;
        let seen = self.seen();
        let (model, carries) = self.changing();
        if seen > F::ZERO {
            let shares = Shares::new(model.sizes.iter().map(|size| size.as_f64()), rows.as_f64());
            model.sizes.iter_mut().for_each(|size| *size = F::of(shares.of(size.as_f64())));
            if rows < seen {
                carries.resting_size[0] = F::of(shares.resting_size());
            }
        } else {
            model.sizes.fill(rows / F::of_usize(model.sizes.len()));
        }
        carries.sizes.fill(F::ZERO);
        Ok(())
    }

    fn changing(&mut self) -> (Payload<'_, F>, Compensation<'_, F>) {
        let (Dims { clusters, columns, .. }, (words, carries)) =
            (self.0.header(), self.0.words_and_carries());
        (Payload::carve(words, clusters, columns), Compensation::carve(carries, clusters, columns))
    }
}

fn squared_distance<F: Float>(a: &[F], b: &[F]) -> F {
    a.iter().zip(b).map(|(&a, &b)| (a - b) * (a - b)).sum()
}
