//! The whole workflow on one table: scale, reduce, choose k, cluster, map, and check how much of that holds.

mod choice;
mod grouping;
mod lattice;
mod opinions;
mod outliers;
mod skew;
mod survey;

use alloc::vec::Vec;

pub use choice::{Choice, Reason};
pub use grouping::Grouping;
use lattice::Lattice;
pub use opinions::Opinions;
use skerry_core::{Error, Exec, Float, IntoRows, Result, Rows, check, seed_setters};
use skerry_decomposition::{Pca, PcaFit, Scaler, ScalerModel};
use skerry_mixture::{KMeans, KMeansFit};
pub use survey::{JudgedMap, Survey};

/// The share of the variance that the components keep, unless that takes more than the most.
const VARIANCE: f64 = 0.95;
const MOST_COMPONENTS: usize = 50;
/// An axis with this share of an average column's variance is kept too (Jolliffe, 1972). Beside many correlated
/// columns, one that is independent of them holds little of the whole, yet may hold the groups.
const OWN_AXIS: f64 = 0.7;

/// What a careful analyst does first with a table. It allocates.
///
/// Every row gets a segment from k-means. Maps, other methods and checks of stability see a sample.
///
/// ```
/// use skerry::{Stream, explore::Explore};
///
/// let mut noise = Stream::new(0);
/// let rows: Vec<[f32; 2]> = (0..90).map(|row| [(row % 3) as f32 * 9.0, (row % 3 % 2) as f32 * 9.0].map(|x| x + noise.unit::<f32>())).collect();
/// let found = Explore::new().fit(&rows)?;
/// assert_eq!(found.segments.clusters(), 3);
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
    seed: u64,
}

/// The result of [`Explore`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exploration<F> {
    /// The columns with a long tail. If there are any, the scaler is Yeo-Johnson's.
    pub skewed: Vec<usize>,
    /// Whether the scaler only centres, as [`Explore::one_unit`] asks.
    pub one_unit: bool,
    /// The first stage.
    pub scaler: ScalerModel<F>,
    /// The rows after it, in standard deviations even if it only centres.
    pub scaled: Vec<F>,
    /// Up to 50 principal axes of those.
    pub axes: PcaFit<F>,
    /// The second stage: the axes that hold 95% of the variance, any with most of a column's, and at least two.
    pub reducer: PcaFit<F>,
    /// The rows after that.
    pub reduced: Vec<F>,
    /// How many segments to make, and why.
    pub choice: Choice,
    /// The last stage.
    pub segments: KMeansFit<F>,
    /// Each row's distance from the centre of its segment, in radii of that. For a segment of under ten rows, the
    /// nearest larger one serves.
    pub anomalies: Vec<F>,
    /// A few rows that lie together, far from all the others; usually none.
    pub far_group: Vec<usize>,
    /// For each column, the step within which the samples' values were moved at random, so that the gaps between
    /// whole numbers do not pass for clusters. It is 0 for a continuous column, and for yes and no.
    pub steps: Vec<f64>,
    /// A closer look at a sample.
    pub survey: Survey,
}

impl Explore {
    /// The defaults.
    pub const fn new() -> Self {
        Self { clusters: None, one_unit: false, seed: 0 }
    }

    /// How many segments to make. By default, it is chosen for a [`Reason`].
    pub const fn clusters(self, clusters: usize) -> Self {
        Self { clusters: Some(clusters), ..self }
    }

    /// Whether the columns share a unit, as principal components do, and are only to be centred. Scaling
    /// those would blow up the noise in the last of them.
    pub const fn one_unit(self, one_unit: bool) -> Self {
        Self { one_unit, ..self }
    }

    seed_setters!();

    /// Explores at least four rows, on every core if the `rayon` feature is on.
    ///
    /// # Errors
    /// Those of [`fit_with`](Self::fit_with).
    pub fn fit<'a, F: Float>(&self, rows: impl IntoRows<'a, F>) -> Result<Exploration<F>> {
        self.fit_with(rows, Exec::default())
    }

    /// Explores them as `exec` says.
    ///
    /// # Errors
    /// If there are fewer than four rows, a value is not finite or is too large, an option is out of range, memory
    /// runs out, or the observer cancels.
    pub fn fit_with<'a, F: Float>(
        &self,
        rows: impl IntoRows<'a, F>,
        exec: Exec<'a>,
    ) -> Result<Exploration<F>> {
        let rows: Rows<'_, F> = rows.into();
        check::rows(rows.len(), 4)?;
        check::count("clusters", self.clusters.unwrap_or(2), 2, 100)?;
        let scale = |scaler: Scaler| -> Result<(ScalerModel<F>, Vec<F>)> {
            let model = scaler.fit_with(rows, exec)?;
            let scaled = model.transform_with(rows, exec)?;
            Ok((model, scaled.into_vec()))
        };
        let standard = scale(Scaler::standard())?;
        let mut sample = survey::shuffled(rows.len(), self.seed)?;
        sample.truncate(Choice::MAX_ROWS);
        let skewed = match self.one_unit {
            true => Vec::new(),
            false => skew::long_tailed(Rows::packed(&standard.1, rows.columns()), &sample),
        };
        // Before a power transform draws it in.
        let far_group = outliers::far_group(Rows::packed(&standard.1, rows.columns()))?;
        let (scaler, scaled) = if skewed.is_empty() {
            standard
        } else {
            drop(standard);
            scale(Scaler::yeo_johnson())?
        };

        let centered = self.one_unit.then(|| scale(Scaler::standard().scale(false))).transpose()?;
        let wide = Rows::packed(centered.as_ref().map_or(&scaled, |(_, values)| values), rows.columns());
        let most = MOST_COMPONENTS.min(rows.len()).min(rows.columns());
        let axes = Pca::new(most).fit_with(wide, exec)?;
        let kept = components_to_keep(axes.model().explained_variance_ratio(), rows.columns());
        let reducer = if kept == most { axes.clone() } else { Pca::new(kept).fit_with(wide, exec)? };
        let reduced = reducer.model().transform_with(wide, exec)?.into_vec();

        let (scaler, narrow) = (centered.map_or(scaler, |(model, _)| model), Rows::packed(&reduced, kept));

        let lattice = Lattice::new(rows, &sample);
        let prepare = |sample: &mut Vec<usize>| -> Result<Vec<f32>> {
            lattice.thin_out(rows, sample);
            let filled = lattice.fill_in(rows, sample, self.seed);
            let scaled = scaler.transform_with(Rows::packed(&filled, rows.columns()), exec)?;
            let reduced = reducer.model().transform_with(&scaled, exec)?;
            Ok(reduced.iter().map(|value| value.as_f64() as f32).collect())
        };
        let choice = Choice::new(Rows::packed(&prepare(&mut sample)?, kept), self.clusters, self.seed, exec)?;
        let segments = KMeans::new(choice.clusters).seed(self.seed).fit_with(narrow, exec)?;
        if segments.clusters() < 2 {
            return Err(Error::Unsupported("the rows are all alike, so there is nothing to explore"));
        }
        let anomalies = outliers::anomalies(narrow, &segments, exec)?;
        let mut sample = survey::sample(segments.labels(), 1, Survey::MAX_ROWS, self.seed)?;
        let values = prepare(&mut sample)?;
        let labels = sample.iter().map(|&row| segments.labels()[row]).collect();
        let survey = Survey::new(sample, Rows::packed(&values, kept), labels, self.seed, exec)?;
        Ok(Exploration {
            skewed,
            one_unit: self.one_unit,
            scaler,
            scaled,
            axes,
            reducer,
            reduced,
            choice,
            segments,
            anomalies,
            far_group,
            steps: lattice.steps,
            survey,
        })
    }
}

/// How many axes with these `shares` of the variance of so many `columns` to keep.
fn components_to_keep<F: Float>(shares: &[F], columns: usize) -> usize {
    let is_enough = |&kept: &usize| {
        shares[..kept].iter().map(|share| share.as_f64()).sum::<f64>() >= VARIANCE
            && shares[kept].as_f64() * (columns as f64) < OWN_AXIS
    };
    (2..shares.len()).find(is_enough).unwrap_or(shares.len())
}
