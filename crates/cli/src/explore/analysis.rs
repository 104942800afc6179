//! The library's stages, one after another: scale, reduce, choose k, cluster, map.

use skerry::Stream;
use skerry::decomposition::{Pca, Scaler};
use skerry::quality::Silhouette;
use skerry::sweep::KMeansSweep;
use skerry::tsne::Tsne;

use crate::commands::pca;
use crate::failure::{Failure, Result};
use crate::input::Matrix;
use crate::plot::Panel;
use crate::prepare::{project, scale, shares};
use crate::session::{Real, Session};
use crate::summary::{levels, skewness};
use crate::sweeps;

/// The most segments that are tried.
pub const MOST_SEGMENTS: usize = 10;
/// The most rows on the map. More would add little to the picture, and much to the page.
const MOST_MAPPED: usize = 5000;
/// The most rows that a silhouette is taken on.
const MOST_SCORED: usize = 5000;
/// The share of the variance that the components keep, unless that takes more than the most.
const VARIANCE: f64 = 0.95;
const MOST_COMPONENTS: usize = 50;
/// From this skewness on, a column's few extreme rows would decide the segments.
const HEAVY_SKEW: f64 = 2.0;
const FEWEST_ROWS: usize = 4;

/// All that was computed.
pub struct Analysis {
    /// The columns, of those used, whose skew was evened out.
    pub unskewed: Vec<usize>,
    /// The columns at mean 0 and deviation 1.
    pub scaled: Matrix,
    /// Each component's share of the variance.
    pub variance_shares: Vec<f64>,
    /// How many components the later stages saw.
    pub kept: usize,
    pub axes_panels: [Panel; 2],
    /// Each number of segments that was tried from 2, with its silhouette.
    pub silhouettes: Vec<(usize, f64)>,
    pub elbow: Option<usize>,
    /// On how many rows they were tried, and scored.
    pub swept: usize,
    pub scored: usize,
    /// Whether the user gave the number of segments.
    pub given: bool,
    pub choice_panels: [Panel; 2],
    /// Each row's segment.
    pub labels: Vec<i32>,
    /// Each segment's rows.
    pub members: Vec<Vec<usize>>,
    pub silhouette: f64,
    /// The rows on the map, ascending, and their places.
    pub mapped: Vec<usize>,
    pub map: Vec<[f32; 2]>,
}

impl Analysis {
    pub fn new(session: &Session, clusters: Option<usize>) -> Result<Self> {
        let (input, seed) = (session.input.matrix(), session.seed);
        session.check(skerry_core::check::rows(input.rows, FEWEST_ROWS))?;
        let (unskewed, scaled) =
            if input.is_single() { standardize::<f32>(session) } else { standardize::<f64>(session) }?;

        let components = MOST_COMPONENTS.min(scaled.rows).min(scaled.columns);
        let (axes, projected) = project(session, Pca::new(components), session.rows::<f32>(&scaled)?)?;
        let variance_shares = shares(&axes);
        let enough = |&kept: &usize| variance_shares[..kept].iter().sum::<f64>() >= VARIANCE;
        let kept = (2..components).find(enough).unwrap_or(components);
        let reduced = projected.derive(projected.rows, kept, projected.reader())?;
        let rows = session.rows::<f32>(&reduced)?;

        let options = KMeansSweep::up_to(MOST_SEGMENTS).silhouette_sample(MOST_SCORED).seed(seed);
        let sweep = session.fit(options, rows)?;
        let fit = session.fit(options.options(clusters.unwrap_or(sweep.chosen().clusters)), rows)?;
        if fit.clusters() < 2 {
            return Err(Failure::Data("the rows are all alike, so there is nothing to explore".into()));
        }
        let mut members = vec![Vec::new(); fit.clusters()];
        fit.labels().iter().enumerate().for_each(|(row, &label)| members[label as usize].push(row));
        let silhouette = session.fit(Silhouette::new(fit.labels()).sample(MOST_SCORED).seed(seed), rows)?;

        let mut mapped: Vec<usize> = (0..rows.len()).collect();
        Stream::new(seed).sample(&mut mapped, MOST_MAPPED);
        mapped.truncate(MOST_MAPPED);
        mapped.sort_unstable();
        let sample = Matrix::from_fn(mapped.len(), kept, |row, column| rows.row(mapped[row])[column])?;
        let map = session.fit(Tsne::new().keep_model(false).seed(seed), session.rows::<f32>(&sample)?)?;

        Ok(Self {
            unskewed,
            scaled,
            variance_shares,
            kept,
            axes_panels: pca::panels(&axes, session.input.names()),
            silhouettes: sweep
                .candidates()
                .filter_map(|k| Some((k.clusters, k.silhouette?.into())))
                .collect(),
            elbow: sweep.elbow(),
            swept: sweep.rows(),
            scored: silhouette.rows().len(),
            given: clusters.is_some(),
            choice_panels: sweeps::kmeans_panels(&sweep, fit.clusters()),
            labels: fit.labels().into(),
            members,
            silhouette: silhouette.mean().into(),
            mapped,
            map: map.embedding().iter().map(|place| [place[0], place[1]]).collect(),
        })
    }
}

/// The heavily skewed columns, and all the columns standardised. From there on `f32` loses nothing that shows.
fn standardize<F: Real>(session: &Session) -> Result<(Vec<usize>, Matrix)> {
    let input = session.input.matrix();
    let standard = scale(session, Scaler::standard(), session.rows::<F>(input)?)?;
    // No transform can even out a column of a few values, such as yes and no.
    let is_skewed = |&column: &usize| {
        let values = standard.column_sample(column, 100_000);
        skewness(&values).abs() > HEAVY_SKEW && levels(values, 10).is_none()
    };
    let skewed: Vec<usize> = (0..input.columns).filter(is_skewed).collect();
    let value = input.reader();
    let even = |_| {
        let columns = input.derive(input.rows, skewed.len(), |row, at| value(row, skewed[at]))?;
        scale(session, Scaler::yeo_johnson(), session.rows::<F>(&columns)?)
    };
    let evened = skewed.first().map(even).transpose()?;
    let (plain, evened) = (standard.reader(), evened.as_ref().unwrap_or(&standard).reader());
    let scaled = Matrix::from_fn(input.rows, input.columns, |row, column| {
        skewed.binary_search(&column).map_or_else(|_| plain(row, column), |at| evened(row, at)) as f32
    })?;
    Ok((skewed, scaled))
}
