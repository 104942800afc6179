//! One iteration of Lloyd's algorithm over rows that come in pieces.

use skerry_core::{
    Exec, Float, Input, IntoInput, Known, Owned, Result, Storage, allocating_forms, compiled,
    model::{ModelKind, Stored},
    model_methods,
    scratch::product,
};

use super::{
    KMeansModel,
    learn::LabeledBatch,
    model::{Dims, Payload},
};
use crate::{
    tally::{self, Round, Summed, Tally},
    weights::{finite, piece},
};

/// The sums of one k-means iteration, for rows that never fit in memory or lie on several machines.
///
/// Add every piece, merge the rounds of other machines, and [`advance`](Self::advance); repeat until the centres
/// stay. A round saves and loads as a model does.
///
/// ```
/// use skerry_mixture::{KMeans, KMeansRound};
///
/// let start = KMeans::new(2).model_at(&[[0.0], [9.0]])?;
/// let (mut here, mut there) = (KMeansRound::new(&start)?, KMeansRound::new(&start)?);
/// here.add(&[[1.0], [10.0]])?;
/// there.add(&[[3.0]])?;
/// here.merge(&KMeansRound::load(&there.to_bytes()?)?)?;
/// assert_eq!(here.inertia(), 11.0);
/// here.advance();
/// assert_eq!(here.model().centers().as_slice(), Some(&[2.0, 10.0][..]));
/// # Ok::<(), skerry_mixture::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct KMeansRound<F, S = Owned>(Stored<F, Round<Dims>, S>);

model_methods!(KMeansRound);

#[cfg(feature = "alloc")]
impl<F: Float> KMeansRound<F> {
    /// A round with no rows yet, from a copy of `model`.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn new(model: &KMeansModel<F, impl AsRef<[u64]>>) -> Result<Self> {
        Self::new_in(model, Owned::new(model.0.header().round_len::<F>())?)
    }
}

impl<F: Float, S: AsRef<[u64]>> KMeansRound<F, S> {
    /// The model that labels this round's rows.
    pub fn model(&self) -> KMeansModel<F, &[u64]> {
        KMeansModel::new(self.dims(), tally::read(&self.0).model)
    }

    /// The inertia of the rows added so far.
    pub fn inertia(&self) -> F {
        let squared: f64 =
            tally::read(&self.0).sums.chunks_exact(self.dims().columns + 2).map(|sums| sums[1]).sum();
        finite(F::of(if self.dims().cosine { squared / 2.0 } else { squared }))
    }

    /// The words of scratch that adding so many `rows` needs on so many `workers`: what its model needs to learn.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        self.model().learning_scratch_len(rows, workers)
    }

    fn dims(&self) -> Dims {
        self.0.header().0
    }
}

impl<F: Float, S: Storage> KMeansRound<F, S> {
    /// A round with no rows yet, in [`KMeans::round_len`](super::KMeans::round_len) words of `storage`.
    ///
    /// # Errors
    /// If `storage` is too short.
    pub fn new_in(model: &KMeansModel<F, impl AsRef<[u64]>>, storage: S) -> Result<Self> {
        tally::begin(model.0.view(), storage).map(Self)
    }

    allocating_forms! {
        /// Adds rows, with or without weights.
        pub fn add, add_with(&mut self, input: Input) = add_in(scratch_len);
    }

    /// Adds rows, without allocating. After an error, the round is as it was.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; if
    /// a weight is negative or not finite; if the scratch is too short; or if a sum would overflow.
    pub fn add_in<'a>(
        &mut self,
        input: impl IntoInput<'a, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, input) = (&mut self.borrowed_mut(), input.into());
        compiled!(F, exec, |model: &mut KMeansRound<F, &mut [u64]>,
                            input: Input<'_, F>,
                            scratch: &mut [u64]| {
            let (dims, (rows, weights)) = (model.dims(), piece(input)?);
            let Tally { model, sums } = tally::write(&mut model.0);
            let centers = dims.centers::<F>(model).rows();
            let mut labeled = LabeledBatch::new(dims, model, rows, scratch, exec)?;
            if weights.is_some() {
                // No sum grows by more than Σ w (1 + d²).
                let mut growth = 0.0;
                labeled.each_row(dims, rows, weights, |cluster, row, weight| {
                    let gaps = row
                        .iter()
                        .zip(centers.row(cluster))
                        .map(|(&value, &center)| (value - center).as_f64());
                    growth += weight.as_f64() * gaps.fold(1.0, |sum, gap| sum + gap * gap);
                });
                tally::check_room(sums.iter().map(|sum| sum.abs() + growth))?;
            }
            labeled.each_row(dims, rows, weights, |cluster, row, weight| {
                let (totals, gaps) = sums[cluster * (row.len() + 2)..].split_at_mut(2);
                let (weight, mut squared) = (weight.as_f64(), 0.0);
                for ((sum, &value), &center) in gaps.iter_mut().zip(row).zip(centers.row(cluster)) {
                    let gap = (value - center).as_f64();
                    *sum += weight * gap;
                    squared += gap * gap;
                }
                totals[0] += weight;
                totals[1] += weight * squared;
            });
            Ok(())
        })
    }

    /// Adds the rows of another round of the same model.
    ///
    /// # Errors
    /// If `other` began from another model, or a sum would overflow.
    pub fn merge(&mut self, other: &KMeansRound<F, impl AsRef<[u64]>>) -> Result<()> {
        tally::merge(&mut self.0, other.0.view())
    }

    /// Moves each centre that has rows to their mean, and begins the next round. Returns the sum of the centres'
    /// squared moves. With no rows at all, the model stays as it is.
    pub fn advance(&mut self) -> F {
        let dims = self.dims();
        let Tally { model, sums } = tally::write(&mut self.0);
        if sums.iter().all(|&sum| sum == 0.0) {
            return F::ZERO;
        }
        let (model, mut moved) = (Payload::<F>::carve(model, dims.clusters, dims.columns), 0.0);
        for (cluster, sums) in sums.chunks_exact(dims.columns + 2).enumerate() {
            let (weight, mut scatter, gaps) = (sums[0].max(0.0), sums[1], &sums[2..]);
            model.sizes[cluster] = finite(F::of(weight));
            if weight == 0.0 {
                continue;
            }
            dims.change(model.centers, cluster, |center: &mut [F]| {
                let mean = |value: F, gap: f64| value.as_f64() + gap / weight;
                let squares =
                    center.iter().zip(gaps).map(|(&value, &gap)| mean(value, gap) * mean(value, gap));
                let length = if dims.cosine { Float::sqrt(squares.sum::<f64>()) } else { 1.0 };
                // Directions that cancel leave the centre where it is.
                for (value, &gap) in center.iter_mut().zip(gaps).take_while(|_| length > 0.0) {
                    let new = F::of(mean(*value, gap) / length).max(-F::LARGEST_INPUT).min(F::LARGEST_INPUT);
                    let step = (new - core::mem::replace(value, new)).as_f64();
                    scatter += step * (weight * step - 2.0 * gap);
                    moved += step * step;
                }
            });
            model.variances[cluster] = finite(F::of(scatter / weight)).max(F::ZERO);
        }
        sums.fill(0.0);
        F::of(moved)
    }
}

impl Dims {
    /// For each cluster, the weighted sums of 1, of ‖row − centre‖², and of each value of row − centre.
    const fn sums_len(self) -> usize {
        product(&[self.clusters, self.columns.saturating_add(2)])
    }

    pub(super) const fn round_len<F: Float>(self) -> usize {
        Tally::len(Payload::<F>::len(self.clusters, self.columns), self.sums_len())
    }
}

impl<F: Float> Summed<F> for Dims {
    const ROUND_KIND: ModelKind = ModelKind::KMeansRound;

    fn sums_len(&self) -> usize {
        Dims::sums_len(*self)
    }
}
