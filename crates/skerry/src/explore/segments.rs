//! A segment for every row, by a model that takes new rows too.

use alloc::{vec, vec::Vec};

use skerry_core::{Exec, Float, Input, Result, Rows};
use skerry_linkage::Placement;
use skerry_mixture::KMeans;

use super::{Candidate, Sample};
use crate::AnyModel;
use crate::stability::{Border, Partition, count};

/// The segments of the sample, whose jitter may have moved a row across a border, and how they fared in the test.
pub(super) struct Tested {
    pub labels: Vec<i32>,
    pub borders: Vec<Option<Border>>,
}

/// Every row's segment.
#[derive(Clone, Debug)]
pub struct Segments<F: Float> {
    labels: Vec<i32>,
    model: AnyModel<F>,
}

impl<F: Float> Segments<F> {
    /// Each row's segment, from 0.
    pub fn labels(&self) -> &[i32] {
        &self.labels
    }

    /// The number of segments.
    pub fn clusters(&self) -> usize {
        count(&self.labels)
    }

    /// What gives a reduced row its segment: k-means, or else a cut that labels it as the nearest of the sample.
    pub fn model(&self) -> &AnyModel<F> {
        &self.model
    }

    /// The segments of the `rows` that follow a `candidate` grouping of the `sample`.
    pub(super) fn following(
        candidate: &Candidate,
        rows: Rows<'_, F>,
        sample: &Sample,
        exec: Exec<'_>,
    ) -> Result<(Self, Tested)> {
        let values = sample.values_as::<F>();
        let values = Rows::packed(&values, rows.columns());
        // Centres make the smaller model, so they serve wherever they give the same groups.
        let starts = Vec::from_iter(centers(values, &candidate.labels).0.into_iter().map(F::of));
        let start = Input::from(values).starting_at(Rows::packed(&starts, rows.columns()));
        let fit = KMeans::new(candidate.groups).fit_with(start, exec)?;
        let model = match fit.labels() == candidate.labels {
            true => AnyModel::KMeans(fit.model().to_owned()?),
            false => AnyModel::Cut(Placement::new(&candidate.labels).fit_with(values, exec)?),
        };
        Ok((
            Self::by(model, rows, exec)?,
            Tested { labels: candidate.labels.clone(), borders: candidate.borders.clone() },
        ))
    }

    /// The segments that `kmeans` cuts the `rows` into.
    pub(super) fn sliced(
        kmeans: KMeans,
        rows: Rows<'_, F>,
        sample: &Sample,
        exec: Exec<'_>,
    ) -> Result<(Self, Tested)> {
        let model = kmeans.fit_with(rows, exec)?.model().to_owned()?;
        let labels = model.predict_with(Rows::packed(&sample.values_as::<F>(), rows.columns()), exec)?;
        let borders = Partition::new(&sample.terrain, &labels).borders(model.clusters());
        Ok((Self::by(AnyModel::KMeans(model), rows, exec)?, Tested { labels, borders }))
    }

    fn by(model: AnyModel<F>, rows: Rows<'_, F>, exec: Exec<'_>) -> Result<Self> {
        Ok(Self { labels: model.predictor()?.predict_with(rows, exec)?, model })
    }
}

/// The mean of the `rows` with each label, row after row, and how many they are.
pub(super) fn centers<F: Float>(rows: Rows<'_, F>, labels: &[i32]) -> (Vec<f64>, Vec<usize>) {
    let (mut sums, mut sizes) = (vec![0.0; count(labels) * rows.columns()], vec![0; count(labels)]);
    for (row, &label) in rows.iter().zip(labels) {
        sizes[label as usize] += 1;
        sums[label as usize * row.len()..]
            .iter_mut()
            .zip(row)
            .for_each(|(sum, value)| *sum += value.as_f64());
    }
    sums.iter_mut().enumerate().for_each(|(at, sum)| *sum /= sizes[at / rows.columns()].max(1) as f64);
    (sums, sizes)
}
