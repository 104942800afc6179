//! Saved models take new rows, and survive bad bytes.

use skerry_core::{Error, Exec, Float, Result, Rows, Shape, Stream, bytemuck, model::ModelError};
use skerry_testkit::data::{Table, blobs};

use super::{Subject, fit, tables};
use crate::{Threads, reseal, widen};

/// An algorithm whose model saves.
pub trait Saved<F: Float>: Subject<F> {
    /// Borrows the model in `bytes`, and gives the same number of values for each of `rows`.
    fn apply(bytes: &[u8], rows: Rows<'_, F>, exec: Exec<'_>) -> Result<Vec<f64>>;

    /// The scratch for so many `rows` and `workers`: as the options give it for an input of `shape`, and as the
    /// model in `bytes` does.
    fn scratch_lens(bytes: &[u8], shape: Shape, rows: usize, workers: usize) -> [usize; 2];
}

/// The `len` values that `call` writes, widened.
pub fn written<F: Float>(len: usize, call: impl FnOnce(&mut [F]) -> Result<()>) -> Result<Vec<f64>> {
    let mut values = vec![F::ZERO; len];
    call(&mut values)?;
    Ok(widen(&values))
}

/// The labels that `call` writes for so many `rows`, widened.
pub fn labeled(rows: usize, call: impl FnOnce(&mut [i32]) -> Result<()>) -> Result<Vec<f64>> {
    let mut labels = vec![0; rows];
    call(&mut labels)?;
    Ok(labels.into_iter().map(f64::from).collect())
}

/// For each shape, the saved model as aligned words, and rows that it has not seen.
fn models<F: Float, T: Saved<F>>() -> impl Iterator<Item = (Vec<u64>, Table<F>)> {
    tables::<F, T>().map(|table| {
        let words = bytemuck::pod_collect_to_vec(&fit::<F, T>(&table, Exec::serial()).unwrap().model);
        (words, blobs(70, table.rows().columns(), 3, 1))
    })
}

fn apply<F: Float, T: Saved<F>>(words: &[u64], rows: Rows<'_, F>) -> Result<Vec<f64>> {
    T::apply(bytemuck::cast_slice(words), rows, Exec::serial())
}

/// Scratch that the options size at compile time serves the model.
pub fn constant_scratch_serves<F: Float, T: Saved<F>>() {
    for ((words, _), &(fitted, columns)) in models::<F, T>().zip(T::SHAPES) {
        for (rows, workers) in [(1, 1), (70, 1), (100_000, 7)] {
            let shape = Shape::new(fitted, columns);
            let [constant, needed] = T::scratch_lens(bytemuck::cast_slice(&words), shape, rows, workers);
            assert!(
                constant >= needed,
                "{shape:?}, {rows} rows: {constant} words, where {needed} are needed"
            );
        }
    }
}

/// A row gives the same bits alone, in any batch and on any workers.
pub fn rows_are_independent<F: Float, T: Saved<F>>() {
    for (words, table) in models::<F, T>() {
        let whole = apply::<F, T>(&words, table.rows()).unwrap();
        assert!(!whole.is_empty() && whole.iter().all(|value| value.is_finite()));
        for size in [1, 2, 33] {
            let batches = table.rows().chunks(size).flat_map(|rows| apply::<F, T>(&words, rows).unwrap());
            assert_eq!(batches.collect::<Vec<_>>(), whole, "in batches of {size}");
        }
        assert_eq!(T::apply(bytemuck::cast_slice(&words), table.rows(), Exec::on(&Threads(7))), Ok(whole));
        assert_eq!(apply::<F, T>(&words, table.rows().slice(0..0)), Ok(vec![]));
    }
}

/// New rows with a NaN, or with other columns, get an error.
pub fn bad_rows_are_refused<F: Float, T: Saved<F>>() {
    for (words, table) in models::<F, T>() {
        let spoilt =
            table.map::<F>(|row, column, value| if (row, column) == (41, 0) { f64::NAN } else { value });
        assert_eq!(apply::<F, T>(&words, spoilt.rows()), Err(Error::NotFinite { row: 41, column: 0 }));
        let expected = table.rows().columns();
        let wider = apply::<F, T>(&words, blobs(3, expected + 1, 1, 0).rows());
        assert_eq!(wider, Err(Error::Mismatch { what: "columns", expected, given: expected + 1 }));
    }
}

/// Truncated, corrupted, newer and misaligned bytes each get their error.
pub fn damage_is_refused<F: Float, T: Saved<F>>() {
    let (words, table) = models::<F, T>().next().unwrap();
    let error = |bytes: &[u8]| match T::apply(bytes, table.rows(), Exec::serial()) {
        Err(Error::Model(error)) => error,
        other => panic!("damaged bytes gave {other:?}"),
    };
    let bytes: &[u8] = bytemuck::cast_slice(&words);
    let flipped = |at: usize| {
        let mut words = words.clone();
        bytemuck::cast_slice_mut::<u64, u8>(&mut words)[at] ^= 2;
        error(bytemuck::cast_slice(&words))
    };
    for at in (32..bytes.len()).step_by(1 + bytes.len() / 100) {
        assert!(matches!(error(&bytes[..at]), ModelError::Truncated { .. }));
        assert_eq!(flipped(at), ModelError::Corrupted);
    }
    assert_eq!(flipped(0), ModelError::NotAModel);
    assert!(matches!(flipped(9), ModelError::Newer { .. }));

    let mut shifted = vec![0u64; words.len() + 1];
    let shifted = &mut bytemuck::cast_slice_mut::<u64, u8>(&mut shifted)[4..][..bytes.len()];
    shifted.copy_from_slice(bytes);
    assert_eq!(error(shifted), ModelError::Misaligned);
}

/// Changed bytes under a right checksum give an error or output without NaN, never a panic.
pub fn forgeries_are_harmless<F: Float, T: Saved<F>>() {
    const HEADER_NUMBERS: usize = 24;
    let mut stream = Stream::new(0);
    for (words, table) in models::<F, T>() {
        for attempt in 0..200 {
            let mut forged = words.clone();
            let numbers: &mut [u32] = bytemuck::cast_slice_mut(&mut forged);
            let at = 2 + stream.below(if attempt < 60 { HEADER_NUMBERS } else { numbers.len() } - 2);
            let choices = [0, 1, numbers[at].wrapping_add(1), u32::MAX, 0x7f00_0000, stream.bits() as u32];
            numbers[at] = choices[stream.below(choices.len())];
            reseal(bytemuck::cast_slice_mut(numbers));
            let output = apply::<F, T>(&forged, table.rows().slice(0..3)).unwrap_or_default();
            assert!(!output.iter().any(|value| value.is_nan()), "NaN from a forged number {at}");
        }
    }
}
