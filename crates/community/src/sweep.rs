//! Trying a range of resolutions on one graph.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Branches, Exec, Float, Input, Job, Known, Owned, Result, Shape, Step, calling_convention,
    check, compiled_steps, const_sizes, layout, scratch::all_of,
};
use skerry_kernels::sort::sort;

use crate::{
    Leiden,
    linking::{LINKING, Linking},
    optimizer::{Buffers, Optimizer},
};

/// By how much the resolution of each second run is higher.
const NUDGE: f64 = 1.2;

/// Runs [`Leiden`] at resolutions a factor of √2 apart, and says which are stable.
///
/// Each is run twice: as it is, and a fifth higher from another seed. Real groups come out alike both times, while the
/// borders of mere slices wander.
///
/// ```
/// use skerry_community::{Leiden, LeidenSweep};
///
/// let rows: Vec<[f64; 1]> = (0..30).map(|row| [(row % 3 * 500 + row) as f64]).collect();
/// let sweep = LeidenSweep::around(Leiden::new().neighbors(10)).fit(&rows)?;
/// assert_eq!(sweep.candidates().find(|candidate| candidate.is_stable()).map(|stable| stable.clusters), Some(3));
/// # Ok::<(), skerry_community::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct LeidenSweep {
    leiden: Leiden,
    below: usize,
    above: usize,
}

/// What one resolution gave.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The resolution. With it, the sweep's [`Leiden`] finds these communities again.
    pub resolution: f64,
    /// The number of communities.
    pub clusters: usize,
    /// The value of the objective.
    pub quality: f64,
    /// The adjusted Rand index of the two runs, over the distinct rows: 1 if they agree.
    pub stability: f64,
}

impl Candidate {
    /// Whether there are several communities, and the two runs agree with an index of 0.9 or more.
    pub fn is_stable(&self) -> bool {
        self.clusters > 1 && self.stability >= 0.9
    }
}

impl LeidenSweep {
    /// Tries from a sixteenth of the resolution of `leiden` to four times it.
    pub const fn around(leiden: Leiden) -> Self {
        Self { leiden: leiden.keep_model(false), below: 8, above: 4 }
    }

    /// Tries so many resolutions `below` that one, and so many `above`: up to 64 of each.
    pub const fn steps(self, below: usize, above: usize) -> Self {
        Self { below, above, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.leiden.branches::<F>(shape)
    }

    /// The words of result that any input needs.
    pub const fn result_len<F: Float>(&self, _shape: Shape) -> usize {
        Outcome::len(self.count())
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        let optimizing = Buffers::<F>::len(self.leiden.graph_shape(shape), workers);
        all_of(&[shape.rows, self.leiden.linked_len::<F>(shape, workers, optimizing)])
    }

    const fn count(&self) -> usize {
        all_of(&[self.below, 1, self.above])
    }

    /// The options of the run of this `number`.
    fn run(&self, number: usize) -> Leiden {
        let resolution =
            self.leiden.resolution * Float::powf(2.0, ((number / 2) as f64 - self.below as f64) / 2.0);
        match number % 2 {
            0 => self.leiden.resolution(resolution),
            _ => self.leiden.resolution(NUDGE * resolution).seed(!self.leiden.seed),
        }
    }
}

calling_convention!(LeidenSweep => LeidenSweepFit);

layout! {
    struct Outcome / OutcomeRef(count: usize) {
        /// The fields of each [`Candidate`].
        candidates: [[f64; 4]; count],
    }
}

/// Where a sweep stands.
#[derive(Clone, Copy, Debug)]
pub struct State {
    linking: Linking,
    runs: usize,
    optimizer: Optimizer,
}

impl<F: Float> Algorithm<F> for LeidenSweep {
    type State = State;
    type Fit<S: AsRef<[u64]>> = LeidenSweepFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, LeidenSweep);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        check::count("steps", self.below.max(self.above), 0, 64)?;
        Ok(State { linking: Linking::begin(&self.leiden, input)?, runs: 0, optimizer: Optimizer::default() })
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        Leiden::check_graph(input, exec)
    }

    fn advance(&self, state: &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (rows, source) = (job.input.shape().rows, job.input.source);
        let (pairs, scratch) = job.scratch.split_at_mut(rows);
        if job.exec.reaches::<LINKING>() && !state.linking.is_done() {
            let vertices = &mut skerry_core::bytemuck::cast_slice_mut(pairs)[..rows];
            return state.linking.advance(&self.leiden, (source, vertices), scratch, job.exec);
        }
        let ((graph, _, scratch), options) =
            (state.linking.split(&self.leiden, source, scratch), self.run(state.runs));
        if let Some(partition) = state.optimizer.advance(&options, graph, scratch, job.exec) {
            let (candidate, pairs) = (
                &mut Outcome::carve(job.result, self.count()).candidates[state.runs / 2],
                &mut pairs[..graph.len()],
            );
            // After both runs, each vertex has its two communities in one word.
            pairs
                .iter_mut()
                .zip(partition.communities)
                .for_each(|(pair, &community)| *pair = *pair << 32 | u64::from(community));
            match state.runs % 2 {
                0 => *candidate = [options.resolution, partition.count as f64, partition.quality, 0.0],
                _ => candidate[3] = adjusted_rand(pairs),
            }
            (state.runs, state.optimizer) = (state.runs + 1, Optimizer::default());
        }
        Ok(if state.runs == 2 * self.count() {
            Step::Done
        } else {
            Step::running("resolutions", state.runs / 2, self.count())
        })
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &State, _: Shape, storage: S) -> LeidenSweepFit<F, S> {
        LeidenSweepFit { count: self.count(), storage, float: PhantomData }
    }
}

/// The adjusted Rand index (Hubert and Arabie, 1985) of the two halves of the `words`. There may be too many
/// communities for a table of them, so it sorts.
fn adjusted_rand(words: &mut [u64]) -> f64 {
    let pairs = |count: usize| count as f64 * (count as f64 - 1.0) / 2.0;
    let alike = |words: &[u64], shift: u32| {
        words.chunk_by(|a, b| a >> shift == b >> shift).map(|run| pairs(run.len())).sum::<f64>()
    };
    sort(words);
    let (both, first) = (alike(words, 0), alike(words, 32));
    words.iter_mut().for_each(|word| *word <<= 32);
    sort(words);
    let second = alike(words, 32);
    let chance = first * second / pairs(words.len()).max(1.0);
    if first == both && second == both { 1.0 } else { (both - chance) / ((first + second) / 2.0 - chance) }
}

/// The result of [`LeidenSweep`].
#[derive(Clone, Copy, Debug)]
pub struct LeidenSweepFit<F, S = Owned> {
    count: usize,
    storage: S,
    float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> LeidenSweepFit<F, S> {
    /// What each resolution gave, from the lowest.
    pub fn candidates(&self) -> impl ExactSizeIterator<Item = Candidate> + Clone {
        OutcomeRef::carve(self.storage.as_ref(), self.count).candidates.iter().map(
            |&[resolution, clusters, quality, stability]| Candidate {
                resolution,
                clusters: clusters as usize,
                quality,
                stability,
            },
        )
    }
}
