//! The distances from a few samples to many, whether they come from rows or are given.

use core::sync::atomic::{AtomicBool, Ordering};

use skerry_core::{
    Distances, Error, Exec, Float, Input, Known, Result, Rows, Shape, Source, bytemuck, layout,
    scope::{DISTANCES, pruned},
    scratch::{product, round_up, words},
};
use skerry_kernels::{
    dispatch,
    simd::*,
    tile::{GAP_ROWS, add_squared_gaps, panels_len, put_row},
};
use skerry_neighbors::{
    __private::{Keys, points},
    Metric,
};

/// The most samples that [`Pairs::visit`] takes at once.
pub(crate) const VISIT_ROWS: usize = if HAS_VECTORS { 16 } else { 1 };

/// The panels that a group of samples meets before the next are fetched take about this many values.
const STRETCH_VALUES: usize = 4096;

/// How many rows ahead a transposing read asks for its cache lines.
const READ_AHEAD: usize = 8;

/// The words of scratch that [`Pairs::visit`] needs for so many `targets`.
pub(crate) const fn visit_len<F: Float>(targets: usize) -> usize {
    words::<F>(product(&[VISIT_ROWS, round_up(targets, F::WIDE)]))
}

/// Whether targets are copied into panels. Without vectors, sums of squares gain nothing from that.
#[inline(always)]
const fn is_packed(metric: Metric) -> bool {
    HAS_VECTORS || !metric.norm().is_squared()
}

layout! {
    pub(crate) struct Prepared<F>(shape: Shape, metric: Metric) {
        points: [F; points::copy_len(metric, shape.rows, shape.columns)],
        panels: [F; if is_packed(metric) { panels_len::<F>(shape.rows, metric.point_columns(shape.columns)) } else { 0 }],
    }
}

/// A source of distances.
#[derive(Debug)]
pub(crate) enum Pairs<'a, F> {
    /// The points of rows, with the targets among them in panels.
    Points {
        metric: Metric,
        points: Rows<'a, F>,
        panels: &'a mut [F],
    },
    Given(Distances<'a, F>),
}

impl<'a, F: Float> Pairs<'a, F> {
    /// Makes the points of `input` in `words`, which are laid out as [`Prepared`].
    pub fn prepare(
        input: &Input<'a, F>,
        metric: Metric,
        words: &'a mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<Self> {
        if let Source::Rows(rows) = input.source {
            let prepared = Prepared::carve(words, input.shape(), metric);
            points::prepare(metric, rows, prepared.points, exec)?;
            prepared.panels.fill(F::ZERO);
        }
        Self::resume(input, metric, words)
    }

    /// What [`prepare`](Self::prepare) left in `words`.
    pub fn resume(input: &Input<'a, F>, metric: Metric, words: &'a mut [u64]) -> Result<Self> {
        if let Source::Distances(distances) = input.source {
            return Ok(Self::Given(distances));
        }
        let Prepared { points, panels } = Prepared::carve(words, input.shape(), metric);
        Ok(Self::Points { metric, points: points::view(metric, input.rows()?, points), panels })
    }

    /// Makes these samples the targets.
    pub fn pack(&mut self, targets: impl Iterator<Item = u32>) {
        if let Self::Points { points, panels, .. } = self
            && !panels.is_empty()
        {
            targets
                .enumerate()
                .for_each(|(place, target)| put_row(panels, place, points.row(target as usize)));
        }
    }

    /// The distance between two samples.
    pub fn between(&self, a: u32, b: u32, exec: Exec<'_, impl Known>) -> Result<F> {
        match self {
            Self::Given(distances) if exec.reaches::<DISTANCES>() => {
                distances.checked(a as usize, b as usize)
            }
            Self::Given(_) => pruned(),
            Self::Points { metric, points, .. } => {
                let metric = metric.known(exec);
                let (a, b) = (points.row(a as usize), points.row(b as usize));
                Ok(metric.distance(dispatch!(exec, simd => metric.norm().known(exec).key(simd, a, b))))
            }
        }
    }

    /// Runs `work` on each task. Once it says that a measured distance was bad, the first such is the error.
    pub fn for_each<T: Send>(
        &self,
        locals: &mut [u64],
        tasks: impl Iterator<Item = T> + Send,
        exec: Exec<'_, impl Known>,
        work: impl Fn(T, &mut [u64]) -> bool + Sync,
    ) -> Result<()> {
        let valid = AtomicBool::new(true);
        exec.for_each_with(locals, tasks, |task, local| {
            if valid.load(Ordering::Relaxed) && !work(task, local) {
                valid.store(false, Ordering::Relaxed);
            }
        });
        self.verdict(valid.into_inner(), exec)
    }

    /// The first error, unless the distances were `valid`. Only given ones can fail to be.
    #[inline(always)]
    pub fn verdict(&self, valid: bool, exec: Exec<'_, impl Known>) -> Result<()> {
        if valid || !exec.reaches::<DISTANCES>() { Ok(()) } else { Err(self.first_error()) }
    }

    /// Searches in order, so that the error does not depend on the workers.
    #[cold]
    fn first_error(&self) -> Error {
        let changeable = Error::Unsupported("a measure must give the same distance each time");
        let Self::Given(distances) = self else { return changeable };
        let mut pairs = (0..distances.len()).flat_map(|a| (a + 1..distances.len()).map(move |b| (a, b)));
        pairs.find_map(|(a, b)| distances.checked(a, b).err()).unwrap_or(changeable)
    }

    /// Calls `visit` with the number of each of `samples` and its distances to `targets`, which are the first of
    /// those packed. Returns whether the distances were valid.
    pub fn visit(
        &self,
        samples: &[u32],
        targets: &[u32],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
        mut visit: impl FnMut(usize, &mut [F]),
    ) -> bool {
        let stride = round_up(targets.len(), F::WIDE);
        let mut room = bytemuck::cast_slice_mut::<u64, F>(scratch).chunks_exact_mut(stride);
        let mut rows: [(u32, &mut [F]); VISIT_ROWS] = core::array::from_fn(|_| Default::default());
        let rows = &mut rows[..samples.len()];
        for (row, &sample) in rows.iter_mut().zip(samples) {
            *row = (sample, room.next().unwrap_or_default());
        }
        let valid = self.fill(rows, targets.len(), |place| targets[place] as usize, exec);
        if valid {
            rows.iter_mut()
                .enumerate()
                .for_each(|(number, (_, row))| visit(number, &mut row[..targets.len()]));
        }
        valid
    }

    /// Fills each sample's row with its distances to all `count` samples, which were packed in order. The rows
    /// have room for whole panels, if targets are packed. Returns whether the distances were valid.
    pub fn fill_whole(&self, rows: &mut [(u32, &mut [F])], count: usize, exec: Exec<'_, impl Known>) -> bool {
        match self {
            Self::Given(distances) if exec.reaches::<DISTANCES>() && distances.is_stored() => {
                dispatch!(exec, simd => unfold(simd, distances, rows));
                true
            }
            _ => self.fill(rows, count, |place| place, exec),
        }
    }

    fn fill(
        &self,
        rows: &mut [(u32, &mut [F])],
        count: usize,
        target: impl Fn(usize) -> usize,
        exec: Exec<'_, impl Known>,
    ) -> bool {
        match self {
            Self::Given(distances) if exec.reaches::<DISTANCES>() => (0..count).all(|place| {
                rows.iter_mut().all(|(sample, row)| {
                    distances.checked(*sample as usize, target(place)).map(|found| row[place] = found).is_ok()
                })
            }),
            Self::Given(_) => pruned(),
            Self::Points { metric, points, panels } => {
                let (metric, points) = (metric.known(exec), exec.known_rows(*points));
                if is_packed(metric) {
                    measure(metric, points, &panels[..panels_len::<F>(count, points.columns())], rows, exec);
                    return true;
                }
                for (sample, row) in rows {
                    let point = points.row(*sample as usize);
                    for (place, key) in row[..count].iter_mut().enumerate() {
                        let gaps = points.row(target(place)).iter().zip(point).map(|(&a, &b)| a - b);
                        *key = gaps.fold(F::ZERO, |sum, gap| sum + gap * gap);
                    }
                    metric.finish(&mut row[..count], exec);
                }
                true
            }
        }
    }
}

/// Copies whole rows out of an upper triangle. For neighbouring samples, the part below the diagonal comes a
/// cache line at a time.
#[inline(always)]
fn unfold<F: Float, S: Simd>(simd: S, distances: &Distances<'_, F>, rows: &mut [(u32, &mut [F])]) {
    let (mut first, mut last) = (usize::MAX, 0);
    for (sample, row) in rows.iter_mut() {
        let sample = *sample as usize;
        row[sample + 1..distances.len()].copy_from_slice(distances.after(sample));
        row[sample] = F::ZERO;
        (first, last) = (first.min(sample), last.max(sample));
    }
    for earlier in 0..last {
        if earlier + READ_AHEAD < first {
            let ahead = &distances.after(earlier + READ_AHEAD)[first - earlier - READ_AHEAD - 1..];
            ahead[..=last - first].chunks(F::WIDE).for_each(|line| prefetch(simd, &line[line.len() - 1]));
            prefetch(simd, &ahead[0]);
        }
        let tail = distances.after(earlier);
        for (sample, row) in rows.iter_mut() {
            if let Some(&distance) = tail.get((*sample as usize).wrapping_sub(earlier + 1)) {
                row[earlier] = distance;
            }
        }
    }
}

/// Fills each sample's row with the distances from its point to those in `panels`.
fn measure<F: Float>(
    metric: Metric,
    points: Rows<'_, F>,
    panels: &[F],
    rows: &mut [(u32, &mut [F])],
    exec: Exec<'_, impl Known>,
) {
    let panel_len = F::WIDE * points.columns();
    let stretch = STRETCH_VALUES.div_ceil(panel_len);
    let (is_euclidean, norm) = (metric.is_euclidean(), metric.known(exec).norm());
    dispatch!(wide exec, simd => for (number, panels) in panels.chunks(stretch * panel_len).enumerate() {
        let places = number * stretch * F::WIDE..number * stretch * F::WIDE + panels.len() / points.columns();
        let mut rest = &mut *rows;
        if has_wide_registers(simd) && norm.is_squared() {
            let (tiles, left_over) = rest.as_chunks_mut::<{ 2 * GAP_ROWS }>();
            for tile in tiles {
                squared_tile(simd, points, panels, tile, places.start, is_euclidean);
            }
            rest = left_over;
        }
        if HAS_VECTORS && norm.is_squared() {
            let (tiles, left_over) = rest.as_chunks_mut::<GAP_ROWS>();
            for tile in tiles {
                squared_tile(simd, points, panels, tile, places.start, is_euclidean);
            }
            rest = left_over;
        }
        for row in rest {
            if HAS_VECTORS && norm.is_squared() {
                squared_tile(simd, points, panels, core::array::from_mut(row), places.start, is_euclidean);
                continue;
            }
            let point = points.row(row.0 as usize);
            for (panel, keys) in panels.chunks_exact(panel_len).zip(row.1[places.clone()].chunks_exact_mut(F::WIDE)) {
                store(norm.known(exec).panel_keys(simd, point, panel), keys);
            }
        }
        if !is_euclidean {
            rows.iter_mut().for_each(|(_, row)| metric.finish(&mut row[places.clone()], exec));
        }
    });
}

/// Writes, from place `first` on, the squared distances of `R` samples to `panels`, or their `roots`.
#[inline(always)]
fn squared_tile<F: Float, S: Simd, const R: usize>(
    simd: S,
    points: Rows<'_, F>,
    panels: &[F],
    rows: &mut [(u32, &mut [F]); R],
    first: usize,
    roots: bool,
) {
    let mut tile = [points.row(0); R];
    for (point, (sample, _)) in tile.iter_mut().zip(&*rows) {
        *point = points.row(*sample as usize);
    }
    for (number, panel) in panels.chunks_exact(F::WIDE * points.columns()).enumerate() {
        let sums = add_squared_gaps(simd, tile, panel, [splat_wide(simd, F::ZERO); R]);
        for r in 0..R {
            store(if roots { sums[r].sqrt() } else { sums[r] }, &mut rows[r].1[first + number * F::WIDE..]);
        }
    }
}
