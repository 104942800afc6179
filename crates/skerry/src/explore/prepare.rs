//! Scaling the rows, and reducing them to their principal components.

use alloc::vec::Vec;

use skerry_core::{__private::zeroed, Exec, Features, Float, Result, Rows};
use skerry_decomposition::{Normalizer, Pca, PcaFit, Scaler, ScalerModel};

use super::{outliers, skew};

/// The share of the variance that the components keep, unless that takes more than the most.
const VARIANCE: f64 = 0.95;
const MOST_COMPONENTS: usize = 50;
/// An axis with this share of an average column's variance is kept too (Jolliffe, 1972). Beside many correlated
/// columns, one that is independent of them holds little of the whole, yet may hold the groups.
const OWN_AXIS: f64 = 0.7;

/// The stages before the rows are grouped.
pub(super) struct Stages<F> {
    pub skewed: Vec<usize>,
    pub far_group: Vec<usize>,
    pub strays: Vec<usize>,
    pub normalizer: Normalizer,
    pub scaler: Option<ScalerModel<F>>,
    pub scaled: Vec<F>,
    pub axes: PcaFit<F>,
    pub reducer: PcaFit<F>,
    pub reduced: Vec<F>,
}

/// The `rows` with their numbers scaled, and the categories in their last columns multiplied by their `weights`.
pub(super) fn scale<F: Float>(
    rows: Rows<'_, F>,
    scaler: Option<&ScalerModel<F>>,
    weights: &[F],
    exec: Exec<'_>,
) -> Result<Vec<F>> {
    let numbers = rows.columns() - weights.len();
    let scaled =
        scaler.map(|scaler| scaler.transform_with(rows.slice_columns(0..numbers), exec)).transpose()?;
    let scaled = scaled.map_or_else(Vec::new, |scaled| scaled.into_vec());
    if weights.is_empty() {
        return Ok(scaled);
    }
    let mut all = zeroed(rows.len() * rows.columns())?;
    for (at, (row, out)) in rows.iter().zip(all.chunks_mut(rows.columns())).enumerate() {
        let categories = row[numbers..].iter().zip(weights).map(|(&value, &weight)| value * weight);
        let values = scaled[at * numbers..][..numbers].iter().copied().chain(categories);
        out.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    }
    Ok(all)
}

impl<F: Float> Stages<F> {
    /// Fits the `asked` scaler, or one that suits the normalised rows, of which `sample` are some.
    pub fn new(
        rows: Features<'_, F>,
        weights: &[F],
        (normalizer, asked): (Normalizer, Option<Scaler>),
        sample: &[usize],
        exec: Exec<'_>,
    ) -> Result<Self> {
        let normalized;
        let rows = match rows {
            Features::Dense(rows) if normalizer == Normalizer::new() => rows,
            Features::Dense(rows) => {
                normalized = normalizer.transform(rows)?;
                Rows::packed(&normalized, rows.columns())
            }
            Features::Sparse(rows) => {
                let values = normalizer.transform_sparse(rows)?;
                let rows = rows.with_values(&values)?;
                let scaler = asked.unwrap_or(Scaler::unit_norm()).fit_with(rows, exec)?;
                let values = scaler.transform_sparse(rows)?;
                return Self::reduce(Features::Sparse(rows.with_values(&values)?), Some(scaler), exec);
            }
        };
        let (mut skewed, mut far_group, mut strays, mut scaler) = (Vec::new(), Vec::new(), Vec::new(), None);
        if weights.len() < rows.columns() {
            let numbers = rows.slice_columns(0..rows.columns() - weights.len());
            let standard = Scaler::standard().fit_with(numbers, exec)?.transform_with(numbers, exec)?;
            // Before a power transform draws them in.
            (far_group, strays) = outliers::far_rows(Rows::packed(&standard, numbers.columns()))?;
            if asked.is_none() {
                skewed = skew::long_tailed(Rows::packed(&standard, numbers.columns()), sample);
            }
            let suited = if skewed.is_empty() { Scaler::standard() } else { Scaler::yeo_johnson() };
            scaler = Some(asked.unwrap_or(suited).fit_with(numbers, exec)?);
        }
        let scaled = scale(rows, scaler.as_ref(), weights, exec)?;
        let reduced = Self::reduce(Features::Dense(Rows::packed(&scaled, rows.columns())), scaler, exec)?;
        Ok(Self { skewed, far_group, strays, normalizer, scaled, ..reduced })
    }

    fn reduce(scaled: Features<'_, F>, scaler: Option<ScalerModel<F>>, exec: Exec<'_>) -> Result<Self> {
        let most = MOST_COMPONENTS.min(scaled.len()).min(scaled.columns());
        let axes = Pca::new(most).fit_with(scaled, exec)?;
        let kept = components_to_keep(axes.model().explained_variance_ratio(), scaled.columns());
        let reducer = if kept == most { axes.clone() } else { Pca::new(kept).fit_with(scaled, exec)? };
        let reduced = reducer.model().transform_with(scaled, exec)?.into_vec();
        let [skewed, far_group, strays] = Default::default();
        let (normalizer, scaled) = (Normalizer::new(), Vec::new());
        Ok(Self { skewed, far_group, strays, normalizer, scaler, scaled, axes, reducer, reduced })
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
