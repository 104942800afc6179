//! The whole workflow on one table: scale, reduce, find the groups, map, and check how much of that holds.

mod lattice;
mod maps;
mod opinions;
mod outliers;
mod prepare;
mod sample;
mod segments;
mod skew;
mod survey;
mod verdict;

use alloc::vec::Vec;

pub use maps::JudgedMap;
pub use opinions::{Islands, Opinions, Sweeps};
use prepare::Stages;
use sample::Sample;
pub use segments::Segments;
use skerry_core::{Error, Exec, Features, Float, IntoFeatures, Result, Rows, check, seed_setters};
use skerry_decomposition::{Normalizer, PcaFit, Scaler, ScalerModel};
use skerry_mixture::KMeans;
pub use survey::Survey;
pub use verdict::{Candidate, Method, Verdict};

/// What a careful analyst does first with a table. It allocates.
///
/// Several methods propose groups, and one test of separation judges them all. The best-supported grouping gives every
/// row its segment. If there is none, the segments are slices by k-means.
///
/// ```
/// use skerry::{Stream, explore::Explore};
///
/// let mut noise = Stream::new(0);
/// let rows: Vec<[f32; 2]> = (0..90).map(|row| [(row % 3) as f32 * 9.0, (row % 3 % 2) as f32 * 9.0].map(|x| x + noise.unit::<f32>())).collect();
/// let found = Explore::new().fit(&rows)?;
/// assert_eq!((found.verdict.groups(), found.segments.clusters()), (3, 3));
/// assert!(found.survey.standings.iter().all(|segment| segment.holds()));
/// # Ok::<(), skerry::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Explore {
    clusters: Option<usize>,
    one_unit: bool,
    normalizer: Normalizer,
    scaler: Option<Scaler>,
    seed: u64,
}

/// The result of [`Explore`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exploration<F: Float> {
    /// The columns with a long tail. If there are any, the scaler is Yeo-Johnson's.
    pub skewed: Vec<usize>,
    /// The first stage, for the columns of numbers if there are any.
    pub scaler: Option<ScalerModel<F>>,
    /// Dense rows after it.
    pub scaled: Vec<F>,
    /// Up to 50 principal axes of those.
    pub axes: PcaFit<F>,
    /// The second stage: the axes that hold 95% of the variance, any with most of a column's, and at least two.
    pub reducer: PcaFit<F>,
    /// The rows after that.
    pub reduced: Vec<F>,
    /// Which groups there are, whatever number of segments was asked for.
    pub verdict: Verdict,
    /// What the silhouette, the elbow and BIC suggest.
    pub sweeps: Sweeps,
    /// The last stage.
    pub segments: Segments<F>,
    /// Each row's distance from the centre of its segment, in radii of that. For a segment of under ten rows, the
    /// nearest larger one serves.
    pub anomalies: Vec<F>,
    /// A few rows that lie together, far from all the others; usually none. The sample has some of them.
    pub far_group: Vec<usize>,
    /// Fewer rows than make a group, far from all the others before any power transform; usually none.
    pub strays: Vec<usize>,
    /// For each column of dense rows, the step within which the sample's values were jittered, so that the gaps between
    /// whole numbers do not pass for clusters. It is 0 for a continuous column, and for a few of yes and no.
    pub steps: Vec<f64>,
    /// The maps, and a closer look at a sample.
    pub survey: Survey,
}

impl Explore {
    /// The defaults.
    pub const fn new() -> Self {
        Self { clusters: None, one_unit: false, normalizer: Normalizer::new(), scaler: None, seed: 0 }
    }

    /// Makes so many segments by k-means, in place of the groups that are found. The [`Verdict`] stays the same.
    pub const fn clusters(self, clusters: usize) -> Self {
        Self { clusters: Some(clusters), ..self }
    }

    /// Whether the columns share a unit, as those of an embedding or principal components do, and are not to be scaled.
    /// That would blow up the noise in the least of them.
    pub const fn one_unit(self, one_unit: bool) -> Self {
        Self { one_unit, ..self }
    }

    /// Puts the rows through this first. Give it counts as they are: their steps are harder to tell from gaps afterwards.
    pub const fn normalizer(self, normalizer: Normalizer) -> Self {
        Self { normalizer, ..self }
    }

    /// Scales by this instead. By default, dense columns are standardised, by way of Yeo-Johnson if some have a long
    /// tail, and sparse rows get length 1. [`Scaler::unit_norm`] compares rows as the cosine metric does.
    pub const fn scaler(self, scaler: Scaler) -> Self {
        Self { scaler: Some(scaler), ..self }
    }

    seed_setters!();

    /// Explores at least four rows, dense or sparse, on every core if the `rayon` feature is on.
    ///
    /// # Errors
    /// Those of [`fit_with`](Self::fit_with).
    pub fn fit<'a, F: Float>(&self, rows: impl IntoFeatures<'a, F>) -> Result<Exploration<F>> {
        self.fit_with(rows, Exec::default())
    }

    /// Explores them as `exec` says.
    ///
    /// # Errors
    /// If there are fewer than four rows or they are all alike, a value is not finite or is too large, an option is out
    /// of range, memory runs out, or the observer cancels.
    pub fn fit_with<'a, F: Float>(
        &self,
        rows: impl IntoFeatures<'a, F>,
        exec: Exec<'a>,
    ) -> Result<Exploration<F>> {
        self.fit_categories_with(rows, &[], exec)
    }

    /// Explores dense rows whose last columns mark categories with a 1. Those are multiplied by their `weights` instead
    /// of being scaled, as in a [`Pipeline`](crate::Pipeline::with_categories).
    ///
    /// ```
    /// use skerry::{Exec, explore::Explore};
    ///
    /// let rows: Vec<[f32; 3]> = (0..60).map(|row| [row, row % 2, 1 - row % 2].map(|value| value as f32)).collect();
    /// let found = Explore::new().fit_categories_with(&rows, &[2.0, 2.0], Exec::default())?;
    /// assert_eq!(found.verdict.groups(), 2);
    /// # Ok::<(), skerry::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`fit_with`](Self::fit_with), and if there are more weights than dense columns, or any beside a
    /// [`normalizer`](Self::normalizer).
    pub fn fit_categories_with<'a, F: Float>(
        &self,
        rows: impl IntoFeatures<'a, F>,
        weights: &[F],
        exec: Exec<'a>,
    ) -> Result<Exploration<F>> {
        let ((stages, sample), seed) = (self.prepare(rows.into(), weights, exec)?, self.seed);
        let reduced = Rows::packed(&stages.reduced, sample.values().columns());
        let (verdict, density) = Verdict::new(sample.values(), &sample.terrain, seed, exec)?;
        let sweeps = Sweeps::new(sample.values(), verdict.groups(), seed, exec)?;
        let (segments, tested) =
            match verdict.best().or(verdict.guess.as_ref()).filter(|_| self.clusters.is_none()) {
                Some(candidate) => Segments::following(candidate, reduced, &sample, exec)?,
                None => Segments::sliced(
                    KMeans::new(self.clusters.unwrap_or(sweeps.slices())).seed(seed),
                    reduced,
                    &sample,
                    exec,
                )?,
            };
        let anomalies = outliers::anomalies(reduced, segments.labels())?;
        let survey = Survey::new(reduced, &sample, (&segments, tested), density, seed, exec)?;
        let Stages { skewed, far_group, strays, scaler, scaled, axes, reducer, reduced, .. } = stages;
        let steps = sample.steps;
        Ok(Exploration {
            skewed,
            scaler,
            scaled,
            axes,
            reducer,
            reduced,
            verdict,
            sweeps,
            segments,
            anomalies,
            far_group,
            strays,
            steps,
            survey,
        })
    }

    /// Only the [`Verdict`] of [`fit`](Self::fit), without the time that the maps take.
    ///
    /// # Errors
    /// Those of [`fit_with`](Self::fit_with).
    pub fn verdict<'a, F: Float>(&self, rows: impl IntoFeatures<'a, F>) -> Result<Verdict> {
        let (_, sample) = self.prepare(rows.into(), &[], Exec::default())?;
        Ok(Verdict::new(sample.values(), &sample.terrain, self.seed, Exec::default())?.0)
    }

    fn prepare<F: Float>(
        &self,
        rows: Features<'_, F>,
        weights: &[F],
        exec: Exec<'_>,
    ) -> Result<(Stages<F>, Sample)> {
        let seed = self.seed;
        check::rows(rows.len(), 4)?;
        check::count("clusters", self.clusters.unwrap_or(2), 2, 100)?;
        check::limit(
            "weights",
            weights.len(),
            if let Features::Dense(rows) = rows { rows.columns() } else { 0 },
        )?;
        if self.normalizer != Normalizer::new() && !weights.is_empty() {
            return Err(Error::Unsupported("rows with categories cannot be normalised"));
        }
        let mut chosen = survey::shuffled(rows.len(), seed)?;
        chosen.truncate(Survey::MAX_ROWS);
        let scaler = self.scaler.or(self.one_unit.then(|| Scaler::standard().center(false).scale(false)));
        let stages = Stages::new(rows, weights, (self.normalizer, scaler), &chosen, exec)?;
        let reduced = Rows::packed(&stages.reduced, stages.reduced.len() / rows.len());
        if reduced.iter().all(|row| row == reduced.row(0)) {
            return Err(Error::Unsupported("the rows are all alike, so there is nothing to explore"));
        }
        if !F::all_within(&stages.reduced, F::of(f32::LARGEST_INPUT.into())) {
            return Err(Error::Unsupported("values beyond 1e15 can be explored only if they are scaled"));
        }
        let sample = Sample::new(rows, weights, &stages, chosen, seed, exec)?;
        Ok((stages, sample))
    }
}

/// Hands `work` the `rows` in `f32`, a batch at a time, with the number of its first.
fn in_batches<F: Float>(
    rows: Rows<'_, F>,
    mut work: impl FnMut(usize, Rows<'_, f32>) -> Result<()>,
) -> Result<()> {
    const BATCH: usize = 1 << 15;
    (0..rows.len()).step_by(BATCH).try_for_each(|start| {
        let batch = rows.slice(start..rows.len().min(start + BATCH));
        work(
            start,
            Rows::packed(
                &Vec::from_iter(batch.iter().flatten().map(|value| value.as_f64() as f32)),
                rows.columns(),
            ),
        )
    })
}
