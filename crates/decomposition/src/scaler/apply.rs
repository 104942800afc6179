//! Scaling rows, both ways. Each task checks its values while they are in its cache.

use skerry_core::{Error, Exec, Float, Known, Result, Rows, SparseRows, check, layout};
use skerry_kernels::{dispatch, simd::*};

use super::{
    Norm,
    model::{Dims, Form, PayloadRef},
    power::{Curve, Family, Lanes},
};
use crate::columns::{for_runs, joined_len, repeated};

layout! {
    pub(super) struct Joined<F>(columns: usize) {
        centers: [F; joined_len(columns)],
        scales: [F; joined_len(columns)],
    }
}

pub(super) fn forward<F: Float>(
    dims: Dims,
    model: PayloadRef<'_, F>,
    rows: Rows<'_, F>,
    out: &mut [F],
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) -> Result<()> {
    let target = model.target[0];
    match dims.form {
        Form::Affine => {
            affine(dims, model, rows, out, scratch, exec, |x, center, scale| (x - center) / scale + target)
        }
        Form::UnitNorm(norm) => in_tasks(dims, rows, out, exec, |rows, out| {
            dispatch!(exec, _simd => {
                for (row, out) in rows.iter().zip(out.chunks_exact_mut(dims.columns)) {
                    let length = length(norm, row);
                    for (out, &value) in out.iter_mut().zip(row) {
                        *out = value / length;
                    }
                }
            });
        }),
        Form::Power(family) => in_tasks(dims, rows, out, exec, |rows, out| {
            dispatch!(exec, simd => bend(simd, family, model, rows, out));
        }),
    }
}

pub(super) fn inverse<F: Float>(
    dims: Dims,
    model: PayloadRef<'_, F>,
    rows: Rows<'_, F>,
    out: &mut [F],
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) -> Result<()> {
    let target = model.target[0];
    match dims.form {
        Form::Affine => {
            affine(dims, model, rows, out, scratch, exec, |y, center, scale| (y - target) * scale + center)
        }
        Form::UnitNorm(_) => {
            Err(Error::Unsupported("unit norm forgets the rows' lengths: use `norms` and `restore`"))
        }
        Form::Power(family) => in_tasks(Dims { form: Form::Affine, ..dims }, rows, out, exec, |rows, out| {
            for (column, &[lambda, pivot]) in model.curves.iter().enumerate() {
                let curve = Curve::new(family, lambda, pivot);
                let (center, scale) = (model.centers[column].as_f64(), model.scales[column].as_f64());
                for (row, out) in rows.iter().zip(out.chunks_exact_mut(dims.columns)) {
                    out[column] = saturate(curve.invert(row[column].as_f64() * scale + center));
                }
            }
        }),
    }
}

/// Checks sparse `rows`, and lets `map` write the new values of each.
pub(crate) fn sparse<F: Float>(
    rows: SparseRows<'_, F>,
    mut out: &mut [F],
    exec: Exec<'_, impl Known>,
    map: impl Fn((&[u32], &[F]), &mut [F]) + Sync,
) -> Result<()> {
    check::length("output values", out.len(), rows.values().len())?;
    rows.check(exec)?;
    let tasks =
        rows.chunks(1024).map(|rows| (rows, out.split_off_mut(..rows.values().len()).unwrap_or_default()));
    exec.for_each(tasks, |(rows, out)| {
        (0..rows.len()).for_each(|row| map(rows.row(row), &mut out[rows.span(row..row + 1)]));
    });
    Ok(())
}

/// Runs `work` on pieces of `rows` whose values the scaler takes, and of `out`.
fn in_tasks<F: Float>(
    dims: Dims,
    rows: Rows<'_, F>,
    out: &mut [F],
    exec: Exec<'_, impl Known>,
    work: impl Fn(Rows<'_, F>, &mut [F]) + Sync,
) -> Result<()> {
    let size = ((1 << 14) / dims.columns).max(64);
    let taken = exec.all(rows.chunks(size).zip(out.chunks_mut(size * dims.columns)), |(rows, out)| {
        dims.takes(rows).then(|| work(rows, out)).is_some()
    });
    if taken { Ok(()) } else { dims.check_values(rows, exec) }
}

/// Writes `map(value, center, scale)` of each value.
fn affine<F: Float>(
    dims: Dims,
    model: PayloadRef<'_, F>,
    rows: Rows<'_, F>,
    out: &mut [F],
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
    map: impl Fn(F, F, F) -> F + Sync,
) -> Result<()> {
    let rows = exec.known_rows(rows);
    let (mut centers, mut scales) = (model.centers, model.scales);
    if rows.len() > 1 {
        let joined = Joined::carve(scratch, rows.columns());
        (centers, scales) = (repeated(centers, rows, joined.centers), repeated(scales, rows, joined.scales));
    }
    in_tasks(dims, rows, out, exec, |rows, mut out| {
        dispatch!(exec, _simd => for_runs(rows, centers.len(), #[inline(always)] |at, values| {
            let out = out.split_off_mut(..values.len()).unwrap_or_default();
            for ((out, &value), (&center, &scale)) in out.iter_mut().zip(values).zip(centers[at..].iter().zip(&scales[at..])) {
                // Comparisons, unlike `min` and `max`, are one instruction each.
                let (value, most) = (map(value, center, scale), F::max_value());
                let value = if value < most { value } else { most };
                *out = if value > -most { value } else { -most };
            }
        }));
    })
}

/// Applies each column's curve, and then its centre and scale. Vectors run down the column.
#[inline(always)]
fn bend<F: Float, S: Simd>(
    simd: S,
    family: Family,
    model: PayloadRef<'_, F>,
    rows: Rows<'_, F>,
    out: &mut [F],
) {
    let columns = rows.columns();
    for (column, &[lambda, pivot]) in model.curves.iter().enumerate() {
        let curve = Curve::new(family, lambda, pivot);
        let (center, scale) = (model.centers[column].as_f64(), model.scales[column].as_f64());
        for (rows, out) in rows.chunks(f64::WIDE).zip(out.chunks_mut(f64::WIDE * columns)) {
            let mut values = [pivot; f64::WIDE];
            for (value, row) in values.iter_mut().zip(rows.iter()) {
                *value = row[column].as_f64();
            }
            let scaled: Lanes<S> = (curve.apply(load_wide(simd, &values)) - center) / scale;
            for (out, &value) in out.chunks_exact_mut(columns).zip(scaled.as_slice()) {
                out[column] = saturate(value);
            }
        }
    }
}

/// The nearest finite value.
#[inline(always)]
fn saturate<F: Float>(value: f64) -> F {
    F::of(value.clamp(F::min_value().as_f64(), F::max_value().as_f64()))
}

/// The length of `row`, or 1 for a row of zeros.
#[inline(always)]
pub(crate) fn length<F: Float>(norm: Norm, row: &[F]) -> F {
    let larger = |a: F, b: F| if b > a { b } else { a };
    let largest = || fold(row, |value| value.abs(), larger);
    let length = match norm {
        Norm::L1 => fold(row, |value| value.abs(), |a, b| a + b),
        Norm::Max => largest(),
        Norm::L2 => match fold(row, |value| value * value, |a, b| a + b) {
            squares if squares >= F::TINY / F::EPSILON => squares.sqrt(),
            // Squares have underflowed.
            _ => {
                let unit = larger(largest(), F::TINY);
                unit * fold(row, |value| (value / unit) * (value / unit), |a, b| a + b).sqrt()
            }
        },
    };
    if length > F::ZERO { length } else { F::ONE }
}

/// Combines the `term` of every value, starting from 0, in independent lanes that the compiler vectorises.
#[inline(always)]
fn fold<F: Float>(row: &[F], term: impl Fn(F) -> F, combine: impl Fn(F, F) -> F) -> F {
    let (chunks, rest) = row.as_chunks::<16>();
    let total = rest.iter().fold(F::ZERO, |total, &value| combine(total, term(value)));
    if chunks.is_empty() {
        return total;
    }
    let mut lanes = [F::ZERO; 16];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = combine(*lane, term(value));
        }
    }
    lanes.into_iter().fold(total, combine)
}
