//! Gaussian mixtures of each size and shape, judged by the Bayesian information criterion.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Branches, Float, Input, Job, Known, Owned, Progress, Result, Rows, Shape, Step,
    calling_convention, check, compiled_steps, const_sizes, layout,
    scratch::{max, min},
    seed_setters,
};
use skerry_mixture::{Covariance, GaussianMixture};

use super::{collapse, draw, fit_within, sampled};

/// The numbers of components in a row that may fail to lower a shape's BIC before it is given up.
const PATIENCE: usize = 3;
const SHAPES: usize = Covariance::ALL.len();

layout! {
    struct Outcome / OutcomeRef(most: usize) {
        /// For each number of components and each shape: BIC, AIC, the most flat directions, and [`collapse::penalty`].
        scores: [[f64; 4]; most, SHAPES],
    }
}

layout! {
    struct Work<F>(sweep: &MixtureSweep, shape: Shape, workers: usize) {
        sample: [F; shape.rows, shape.columns],
        fit: [u64; sweep.room::<F>(shape, workers)[0]],
        scratch: [u64; sweep.room::<F>(shape, workers)[1]],
    }
}

/// Gaussian mixtures with 1, 2, 3 and more components, in each shape of covariance, to choose among them.
///
/// A shape is given up once three more components have not lowered its BIC.
///
/// ```
/// use skerry::sweep::MixtureSweep;
///
/// let rows: Vec<[f64; 1]> = (0..60).map(|row| [(row % 2 * 50) as f64 + (row as f64).sin().powi(3)]).collect();
/// let options = MixtureSweep::up_to(2);
/// let chosen = options.fit(&rows)?.chosen();
/// assert_eq!(chosen.components, 2);
/// let fit = options.options(chosen.components, chosen.covariance).fit(&rows)?;
/// assert_eq!(fit.labels()[..4], [0, 1, 0, 1]);
/// # Ok::<(), skerry::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct MixtureSweep {
    most: usize,
    mixture: GaussianMixture,
    #[cfg_attr(feature = "serde", serde(rename = "covariance"))]
    only: Option<Covariance>,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    sample: usize,
    seed: u64,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> MixtureSweep {
    MixtureSweep::up_to(0)
}

impl MixtureSweep {
    /// The least tolerance of a fit with two or more components beyond the best so far. Surplus components converge
    /// slowly, and gain little by it. The other fits keep their own, since a loose one can stop on a plateau.
    pub const TOLERANCE: f64 = 1e-5;

    /// Tries from 1 to `most` components, but no more than half as many as there are rows.
    pub const fn up_to(most: usize) -> Self {
        Self { most, mixture: GaussianMixture::new(1), only: None, sample: 10_000, seed: 0 }
    }

    /// The options of each fit, but for its components, covariance and seed.
    pub const fn mixture(self, mixture: GaussianMixture) -> Self {
        Self { mixture, ..self }
    }

    /// Tries this shape alone.
    pub const fn covariance(self, covariance: Covariance) -> Self {
        Self { only: Some(covariance), ..self }
    }

    /// The most rows to fit. The default is 10,000.
    pub const fn sample(self, sample: usize) -> Self {
        Self { sample, ..self }
    }

    seed_setters!();

    /// The options for so many `components` of one shape.
    pub const fn options(&self, components: usize, covariance: Covariance) -> GaussianMixture {
        self.mixture.components(components).covariance(covariance).seed(self.seed)
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        let (most, shape) = (self.within(shape).most, sampled(shape, self.sample));
        let (mut branches, mut index) = (Branches::NONE, 0);
        while index < SHAPES {
            let covariance = if let Some(only) = self.only { only } else { Covariance::ALL[index] };
            // The fewest and the most components reach all that those between do.
            branches = branches
                .with_all(self.options(1, covariance).branches::<F>(shape), true)
                .with_all(self.options(most, covariance).branches::<F>(shape), true);
            index += 1;
        }
        branches
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        Outcome::len(self.within(shape).most)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        Work::<F>::len(&self.within(shape), sampled(shape, self.sample), workers)
    }

    const fn within(&self, shape: Shape) -> Self {
        Self { most: min(self.most, min(shape.rows, self.sample).div_ceil(2)), ..*self }
    }

    fn progress(&self, state: &State) -> Progress {
        let (shapes_done, shapes) = if self.only.is_some() { (0, 1) } else { (state.shape, SHAPES) };
        Progress::new("choosing k", shapes_done * self.most + state.tried[state.shape], shapes * self.most)
    }

    /// The words of result and of scratch for the largest fit to a sample of `shape`, or to a smaller one.
    const fn room<F: Float>(&self, shape: Shape, workers: usize) -> [usize; 2] {
        // Unasked, whole covariances are only tried on fewer columns than rows.
        let narrow = Shape::new(shape.rows, min(shape.columns, shape.rows));
        let (mut room, mut index) = ([0; 2], 0);
        while index < SHAPES {
            let (covariance, shape) = match (self.only, Covariance::ALL[index]) {
                (Some(only), _) => (only, shape),
                (None, whole @ (Covariance::Full | Covariance::Tied)) => (whole, narrow),
                (None, other) => (other, shape),
            };
            let largest = self.options(self.most, covariance);
            room[0] = max(room[0], largest.result_len::<F>(shape));
            room[1] = max(room[1], largest.scratch_len::<F>(shape, workers));
            index += 1;
        }
        room
    }
}

calling_convention!(MixtureSweep => MixtureSweepFit);

/// Where a sweep stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    drawn: bool,
    /// The shape under way.
    shape: usize,
    /// The candidates of each shape so far.
    tried: [usize; SHAPES],
}

impl<F: Float> Algorithm<F> for MixtureSweep {
    type State = State;
    type Fit<S: AsRef<[u64]>> = MixtureSweepFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, MixtureSweep);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        input.refuse_weights()?;
        input.refuse_start()?;
        check::count("components", self.most, 1, usize::MAX)?;
        check::count("sample", self.sample, 1, usize::MAX)?;
        // With no more rows than columns, a full or tied covariance is singular.
        let wide = input.shape().rows.min(self.sample) <= input.shape().columns;
        let first = self.only.unwrap_or(if wide { Covariance::Diagonal } else { Covariance::ALL[0] });
        self.options(1, first).begin(input)?;
        Ok(State { shape: first as usize, ..State::default() })
    }

    fn advance(&self, state: &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        let sweep = self.within(job.input.shape());
        let (progress, exec) = (sweep.progress(state), job.exec);
        let shape = sampled(job.input.shape(), self.sample);
        let work = Work::<F>::carve(job.scratch, &sweep, shape, exec.workers());
        if !core::mem::replace(&mut state.drawn, true) {
            draw(job.input.rows()?, work.sample, self.seed);
        } else {
            let (tried, rows) = (&mut state.tried[state.shape], Rows::packed(work.sample, shape.columns));
            let options = self.options(*tried + 1, Covariance::ALL[state.shape]);
            let scores = &mut Outcome::carve(job.result, sweep.most).scores[state.shape * sweep.most..];
            let best_count =
                |scores: &[_]| best(candidates(scores, state.shape)).map_or(0, |best| best.components);
            let looks_ahead = *tried > best_count(&scores[..*tried]);
            let options = if looks_ahead { options.tolerance_at_least(Self::TOLERANCE) } else { options };
            let fit = fit_within(options, rows, (work.fit, work.scratch), progress, exec)?;
            let all_found = fit.components() > *tried;
            if all_found {
                scores[*tried] = [
                    fit.bic(),
                    fit.aic(),
                    fit.model().flat_directions().as_f64(),
                    collapse::penalty(rows, fit.model()),
                ];
                *tried += 1;
            }
            if !all_found || *tried == sweep.most || *tried >= best_count(&scores[..*tried]) + PATIENCE {
                state.shape = if self.only.is_some() { SHAPES } else { state.shape + 1 };
            }
        }
        Ok(if state.shape < SHAPES { Step::Running(sweep.progress(state)) } else { Step::Done })
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State, shape: Shape, storage: S) -> Self::Fit<S> {
        let (most, rows) = (self.within(shape).most, shape.rows.min(self.sample));
        MixtureSweepFit { tried: state.tried, most, rows, storage, float: PhantomData }
    }
}

/// How one mixture did on the rows that were fitted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MixtureCandidate {
    /// The number of components.
    pub components: usize,
    /// Their shape.
    pub covariance: Covariance,
    /// The Bayesian information criterion. Lower is better.
    pub bic: f64,
    /// Akaike's information criterion.
    pub aic: f64,
    /// Whether a component is [flat](skerry_mixture::GaussianMixtureModel::flat_directions) in a direction in which
    /// the rows as a whole are not. Its criteria then measure the regularisation, not the fit.
    pub collapsed: bool,
    /// The BIC without what those flat directions gain it: what the choice goes by.
    pub fair_bic: f64,
}

/// The result of [`MixtureSweep`].
#[derive(Clone, Copy, Debug)]
pub struct MixtureSweepFit<F, S = Owned> {
    tried: [usize; SHAPES],
    most: usize,
    rows: usize,
    storage: S,
    float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> MixtureSweepFit<F, S> {
    /// The candidates, shape by shape, from one component up.
    pub fn candidates(&self) -> impl Iterator<Item = MixtureCandidate> + Clone {
        let shapes =
            OutcomeRef::carve(self.storage.as_ref(), self.most).scores.chunks(self.most).zip(self.tried);
        shapes.enumerate().flat_map(|(shape, (scores, tried))| candidates(&scores[..tried], shape))
    }

    /// The candidate with the lowest [fair BIC](MixtureCandidate::fair_bic); of equals, the first.
    pub fn chosen(&self) -> MixtureCandidate {
        // One component is always tried.
        best(self.candidates()).unwrap_or_default()
    }

    /// The number of rows that were fitted: all, or the sample.
    pub fn rows(&self) -> usize {
        self.rows
    }
}

fn candidates(scores: &[[f64; 4]], shape: usize) -> impl Iterator<Item = MixtureCandidate> + Clone {
    scores.iter().zip(1..).map(move |(&[bic, aic, flat, penalty], components)| {
        let collapsed = flat > scores[0][2] + 0.5;
        let fair_bic = if collapsed { bic + (penalty - scores[0][3]).max(0.0) } else { bic };
        MixtureCandidate { components, covariance: Covariance::ALL[shape], bic, aic, collapsed, fair_bic }
    })
}

fn best(candidates: impl Iterator<Item = MixtureCandidate>) -> Option<MixtureCandidate> {
    candidates.min_by(|a, b| a.fair_bic.total_cmp(&b.fair_bic))
}
