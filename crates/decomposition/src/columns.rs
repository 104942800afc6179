//! Passes that treat each column on its own, at full vector width however narrow the rows are.
//!
//! A few narrow rows are read as one long row, against per-column values that repeat as often.

use skerry_core::{
    Exec, Float, Known, Parts, Rows, layout,
    scratch::{all_of, max, min, product, round_up, take},
};
use skerry_kernels::dispatch;

/// Rows of fewer columns than this are joined.
const NARROW: usize = 32;

/// The most values in a joined row, for so many `columns` or fewer.
pub(crate) const fn joined_len(columns: usize) -> usize {
    // Eight rows are joined, or more of up to three columns.
    max(columns, min(max(product(&[8, columns]), 48), 8 * NARROW))
}

/// How many rows are joined: enough that they fill whole vectors.
pub(crate) fn joined_rows<F: Float>(rows: Rows<'_, F>) -> usize {
    if rows.columns() < NARROW { round_up(NARROW / rows.columns(), 8).min(rows.len().max(1)) } else { 1 }
}

/// One value for each column, repeated in `buffer` along a joined row of `rows`.
pub(crate) fn repeated<'a, F: Float>(values: &'a [F], rows: Rows<'_, F>, buffer: &'a mut [F]) -> &'a [F] {
    let buffer = &mut buffer[..joined_rows(rows) * values.len()];
    if buffer.len() == values.len() {
        return values;
    }
    buffer.chunks_exact_mut(values.len()).for_each(|copy| copy.copy_from_slice(values));
    buffer
}

/// Visits the values of `rows` in order, in runs, each with its position in a joined row of `len` values.
#[inline(always)]
pub(crate) fn for_runs<F: Float>(rows: Rows<'_, F>, len: usize, mut visit: impl FnMut(usize, &[F])) {
    match rows.as_slice() {
        Some(values) => {
            for run in values.chunks(len) {
                visit(0, run);
            }
        }
        None => {
            for (row, at) in rows.iter().zip((0..len).step_by(rows.columns()).cycle()) {
                visit(at, row);
            }
        }
    }
}

layout! {
    /// For each column, with c = value − origin: Σ c, Σ c², and the least and greatest value.
    pub(crate) struct Totals<F>(columns: usize) {
        sums: [f64; columns],
        squares: [f64; columns],
        lows: [F; columns],
        highs: [F; columns],
    }
}

layout! {
    struct Local<F>(columns: usize) {
        origin: [F; joined_len(columns)],
        joined: [u64; Totals::<F>::len(joined_len(columns))],
    }
}

const fn parts(rows: usize, columns: usize) -> Parts {
    Parts::new(rows, max((1 << 16) / max(columns, 1), 64), 32)
}

impl<F: Float> Totals<'_, F> {
    /// The words of scratch that [`add_rows`](Self::add_rows) needs.
    pub(crate) const fn scratch_len(rows: usize, columns: usize, workers: usize) -> usize {
        let partials = product(&[parts(rows, columns).capacity(), Self::len(columns)]);
        all_of(&[partials, product(&[workers, Local::<F>::len(columns)])])
    }

    pub(crate) fn clear(&mut self) {
        self.sums.fill(0.0);
        self.squares.fill(0.0);
        self.lows.fill(F::INFINITY);
        self.highs.fill(-F::INFINITY);
    }

    #[inline(never)]
    pub(crate) fn add_rows(
        &mut self,
        rows: Rows<'_, F>,
        origin: &[F],
        mut scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        let rows = exec.known_rows(rows);
        let (columns, parts) = (rows.columns(), parts(rows.len(), rows.columns()));
        let partials = take::<u64>(&mut scratch, parts.count() * Self::len(columns));
        let tasks = rows.chunks(parts.size()).zip(partials.chunks_exact_mut(Self::len(columns)));
        exec.for_each_with(scratch, tasks, |(rows, partial), local| {
            let local = Local::<F>::carve(local, columns);
            let origin = repeated(origin, rows, local.origin);
            let mut joined = Totals::<F>::carve(local.joined, origin.len());
            joined.clear();
            dispatch!(exec, _simd => for_runs(rows, origin.len(), #[inline(always)] |at, values| {
                let Totals { sums, squares, lows, highs } = &mut joined;
                add_run(values, &origin[at..], &mut sums[at..], &mut squares[at..], &mut lows[at..], &mut highs[at..]);
            }));
            let mut partial = Totals::carve(partial, columns);
            partial.clear();
            partial.absorb(&joined);
        });
        for partial in partials.chunks_exact_mut(Self::len(columns)) {
            self.absorb(&Totals::carve(partial, columns));
        }
    }

    /// Adds the totals of a row, or of a joined row, about the same origin.
    fn absorb(&mut self, other: &Totals<'_, F>) {
        for (from, to) in (0..other.sums.len()).zip((0..self.sums.len()).cycle()) {
            self.sums[to] += other.sums[from];
            self.squares[to] += other.squares[from];
            widen(&mut self.lows[to], &mut self.highs[to], other.lows[from], other.highs[from]);
        }
    }
}

#[inline(always)]
fn add_run<F: Float>(
    values: &[F],
    origin: &[F],
    sums: &mut [f64],
    squares: &mut [f64],
    lows: &mut [F],
    highs: &mut [F],
) {
    let totals = sums.iter_mut().zip(squares).zip(lows.iter_mut().zip(highs));
    for ((&value, origin), ((sum, square), (low, high))) in values.iter().zip(origin).zip(totals) {
        let centered = value.as_f64() - origin.as_f64();
        *sum += centered;
        *square += centered * centered;
        widen(low, high, value, value);
    }
}

/// Makes `low..=high` cover `least..=greatest` too.
#[inline(always)]
pub(crate) fn widen<F: Float>(low: &mut F, high: &mut F, least: F, greatest: F) {
    *low = if least < *low { least } else { *low };
    *high = if greatest > *high { greatest } else { *high };
}
