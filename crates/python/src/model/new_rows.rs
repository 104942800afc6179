//! What models say of new rows.

use numpy::Element;
use skerry::neighbors::IndexModel;
use skerry::{AnyModel, Exec, Features, Input, Rows};

use super::WRONG_KIND;
use crate::call::Call;
use crate::failure::{Result, out_of_memory, reserved};
use crate::results::Results;
use crate::samples::Real;

pub fn apply<F: Real>(model: &AnyModel<F>, method: &str, call: &Call<'_, '_, F>) -> Result<()> {
    use AnyModel::{GaussianMixture, KMeans, Leiden, NeighborIndex, Pca, Tsne, Umap};
    match (method, model) {
        ("predict", KMeans(model)) => each_row(call, 1, |rows, exec| model.predict_with(rows, exec)),
        ("predict", Leiden(model)) => each_row(call, 1, |rows, exec| model.predict_with(rows, exec)),
        ("predict", _) => each_row(call, 1, |rows, exec| model.predictor()?.predict_with(dense(rows)?, exec)),
        ("transform", KMeans(model)) => {
            each_row(call, model.clusters(), |rows, exec| model.distances_with(rows, exec))
        }
        ("transform", Pca(model)) => {
            each_row(call, model.components().len(), |rows, exec| model.transform_with(rows, exec))
        }
        ("transform", Tsne(model)) => {
            each_row(call, model.embedding().columns(), |rows, exec| model.transform_with(rows, exec))
        }
        ("transform", Umap(model)) => {
            each_row(call, model.embedding().columns(), |rows, exec| model.transform_with(rows, exec))
        }
        ("inverse_transform", Pca(model)) => {
            each_row(call, model.columns(), |rows, exec| model.inverse_transform_with(dense(rows)?, exec))
        }
        ("probabilities", GaussianMixture(model)) => {
            each_row(call, model.components(), |rows, exec| model.probabilities_with(dense(rows)?, exec))
        }
        ("log_densities", GaussianMixture(model)) => {
            each_row(call, 1, |rows, exec| model.log_densities_with(dense(rows)?, exec))
        }
        ("nearest", NeighborIndex(index)) => nearest(index, call),
        ("within", NeighborIndex(index)) => within(index, call),
        _ => Err(WRONG_KIND.into()),
    }
}

fn dense<F: Real>(rows: Features<'_, F>) -> skerry::Result<Rows<'_, F>> {
    Input::from(rows).rows()
}

/// Gathers the `width` values that `work` gives for each row.
fn each_row<F: Real, T: Element + Copy, V: AsRef<[T]>>(
    call: &Call<'_, '_, F>,
    width: usize,
    work: impl Fn(Features<'_, F>, Exec<'_>) -> skerry::Result<V> + Sync,
) -> Result<()> {
    let mut values = reserved(call.input.shape().rows.saturating_mul(width))?;
    call.in_batches(|_, rows, exec| work(rows, exec).map(|found| values.extend_from_slice(found.as_ref())))?;
    call.results.matrix("values", values, width)
}

fn nearest<F: Real>(index: &IndexModel<F>, call: &Call<'_, '_, F>) -> Result<()> {
    let k: usize = call.options.need("k")?;
    // The first batch refuses any larger k.
    let len = call.input.shape().rows.saturating_mul(k.min(index.shape().rows));
    let (mut indices, mut distances) = (reserved(len)?, reserved(len)?);
    call.in_batches(|_, rows, exec| {
        let found = index.query_with(rows, k, exec)?;
        indices.extend(found.indices().iter().map(|&row| row as isize));
        distances.extend_from_slice(found.distances());
        Ok(())
    })?;
    call.results.vector("indices", indices)?;
    call.results.vector("distances", distances)
}

/// Every pair of a query and an indexed row within the radius, in no set order.
fn within<F: Real>(index: &IndexModel<F>, call: &Call<'_, '_, F>) -> Result<()> {
    let radius = F::of(call.options.need("radius")?);
    let (mut pairs, mut distances) = (Vec::new(), Vec::new());
    call.in_batches(|first, rows, _| {
        let mut has_room = true;
        index.within(dense(rows)?, radius, |query, row, distance| {
            has_room = has_room && pairs.try_reserve(2).and(distances.try_reserve(1)).is_ok();
            if has_room {
                pairs.extend([(first + query) as isize, row as isize]);
                distances.push(distance);
            }
        })?;
        if has_room { Ok(()) } else { Err(out_of_memory::<isize>(2 * pairs.len())) }
    })?;
    call.results.matrix("pairs", pairs, 2)?;
    call.results.vector("distances", distances)
}

pub fn sample<F: Real>(model: &AnyModel<F>, count: usize, seed: u64, results: &Results<'_>) -> Result<()> {
    let AnyModel::GaussianMixture(mixture) = model else { return Err(WRONG_KIND.into()) };
    let (values, labels) = results.0.py().detach(|| mixture.sample_with(count, seed, Exec::serial()))?;
    results.matrix("values", values, mixture.columns())?;
    results.vector("labels", labels)
}
