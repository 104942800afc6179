//! What models say of new rows.

use numpy::Element;
use skerry::neighbors::IndexModel;
use skerry::{AnyModel, Exec, Features, Input, Owned, Rows};

use super::WRONG_KIND;
use crate::call::Call;
use crate::failure::{Result, out_of_memory, reserved};
use crate::results::Results;
use crate::samples::Real;

/// Has `$model.$method` write `$width` values for each row. The scratch that it needs follows in brackets, and then
/// that for sparse rows, if it takes those.
macro_rules! each_row {
    ($call:ident, $width:expr, $model:ident.$method:ident($dense:ident)) => {
        each_row($call, $width, |rows, values, exec| {
            let mut scratch = Owned::new($model.$dense(rows.len(), exec.workers()))?;
            $model.$method(dense(rows)?, values, scratch.as_mut(), exec)
        })
    };
    ($call:ident, $width:expr, $model:ident.$method:ident($dense:ident, $sparse:ident)) => {
        each_row($call, $width, |rows, values, exec| {
            let mut scratch = Owned::new(match rows {
                Features::Dense(_) => $model.$dense(rows.len(), exec.workers()),
                Features::Sparse(_) => $model.$sparse(rows.len(), exec.workers()),
            })?;
            $model.$method(rows, values, scratch.as_mut(), exec)
        })
    };
}

pub fn apply<F: Real>(model: &AnyModel<F>, method: &str, call: &Call<'_, '_, F>) -> Result<()> {
    use AnyModel::{Cut, Density, GaussianMixture, KMeans, Leiden, NeighborIndex, Pca, Tsne, Umap};
    match (method, model) {
        ("predict", KMeans(model)) => each_row!(call, 1, model.predict_in(scratch_len, sparse_scratch_len)),
        ("predict", Leiden(model)) => each_row!(call, 1, model.predict_in(scratch_len, scratch_len)),
        ("predict", GaussianMixture(model)) => each_row!(call, 1, model.predict_in(scratch_len)),
        ("predict", Density(model)) => each_row!(call, 1, model.predict_in(scratch_len)),
        ("predict", Cut(model)) => each_row!(call, 1, model.predict_in(scratch_len)),
        ("transform", KMeans(model)) => {
            each_row!(call, model.clusters(), model.distances_in(scratch_len, sparse_scratch_len))
        }
        ("transform", Pca(model)) => {
            each_row!(call, model.components().len(), model.transform_in(scratch_len, sparse_scratch_len))
        }
        ("transform", Tsne(model)) => {
            each_row!(call, model.embedding().columns(), model.transform_in(scratch_len, scratch_len))
        }
        ("transform", Umap(model)) => {
            each_row!(call, model.embedding().columns(), model.transform_in(scratch_len, scratch_len))
        }
        ("inverse_transform", Pca(model)) => {
            each_row!(call, model.columns(), model.inverse_transform_in(inverse_scratch_len))
        }
        ("reconstruction_errors", Pca(model)) => {
            each_row!(call, 1, model.reconstruction_errors_in(inverse_scratch_len))
        }
        ("probabilities", GaussianMixture(model)) => {
            each_row!(call, model.components(), model.probabilities_in(scratch_len))
        }
        ("log_densities", GaussianMixture(model)) => each_row!(call, 1, model.log_densities_in(scratch_len)),
        ("nearest", NeighborIndex(index)) => nearest(index, call),
        ("within", NeighborIndex(index)) => within(index, call),
        _ => Err(WRONG_KIND.into()),
    }
}

fn dense<F: Real>(rows: Features<'_, F>) -> skerry::Result<Rows<'_, F>> {
    Input::from(rows).rows()
}

fn each_row<F: Real, T: Element>(
    call: &Call<'_, '_, F>,
    width: usize,
    work: impl Fn(Features<'_, F>, &mut [T], Exec<'_>) -> skerry::Result<()> + Sync,
) -> Result<()> {
    call.results.filled("values", &[call.input.shape().rows, width], |values| {
        call.in_batches(|first, rows, exec| {
            work(rows, &mut values[first * width..][..rows.len() * width], exec)
        })
    })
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
