//! Centres as a table with a line for each column, from which a sparse row gathers its dot products with them all.

use skerry_core::{
    __private::length,
    Exec, Float, Known, Rows, SparseRows, layout,
    scratch::{product, round_up, take, words},
};
use skerry_kernels::{
    dispatch,
    simd::*,
    sparse::{gather, tabulate},
    tile::{aligned, aligned_len},
};

const TASK_ROWS: usize = 1024;

/// The lanes of a line for so many `clusters`.
pub(super) const fn width<F: Float>(clusters: usize) -> usize {
    round_up(clusters, F::WIDE)
}

layout! {
    pub(super) struct Buffers<F>(clusters: usize, columns: usize, workers: usize) {
        lines: [F; aligned_len::<F>(product(&[columns, width::<F>(clusters)]))],
        /// Where the first line is: at a cache line, unless the buffer has moved since.
        padding: [u32; 1],
        scales: [F; width::<F>(clusters)],
        halves: [F; width::<F>(clusters)],
        squares: [f64; width::<F>(clusters)],
        locals: [u64; workers, words::<F>(width::<F>(clusters))],
    }
}

/// Hears of a point and its nearest lane, and fills that row's output.
pub(super) type OnNearest<'a, F, T> = dyn Fn(&Table<'_, F>, Point<'_, F>, usize, &mut [T]) + Sync + 'a;

/// A row, and what its values are multiplied by.
#[derive(Clone, Copy)]
pub(super) struct Point<'a, F> {
    pub row: (&'a [u32], &'a [F]),
    pub factor: F,
}

impl<'a, F: Float> Point<'a, F> {
    /// Under `cosine` it has length 1.
    #[inline(always)]
    pub fn new(row: (&'a [u32], &'a [F]), cosine: bool) -> Self {
        Self { row, factor: if cosine { F::ONE / length(row.1).max(F::TINY) } else { F::ONE } }
    }

    #[inline(always)]
    pub fn entries(self) -> impl Iterator<Item = (usize, F)> + use<'a, F> {
        self.row.0.iter().zip(self.row.1).map(move |(&column, &value)| (column as usize, value * self.factor))
    }
}

/// Each centre is a lane of the `lines`, times its scale. So a lane can be a sum of rows, which a row that moves
/// changes in its own columns alone.
pub(super) struct Table<'a, F> {
    pub lines: &'a mut [F],
    pub scales: &'a mut [F],
    /// Half of each centre's squared length; infinite for a lane without one.
    pub halves: &'a mut [F],
    /// Each lane's squared length.
    pub squares: &'a mut [f64],
    locals: &'a mut [u64],
    pub cosine: bool,
}

impl<'a, F: Float> Table<'a, F> {
    /// The table that the `words` hold, unless it `is_new`.
    pub fn carve(
        words: &'a mut [u64],
        [clusters, columns, workers]: [usize; 3],
        cosine: bool,
        is_new: bool,
    ) -> Self {
        let Buffers { lines, padding, scales, halves, squares, locals } =
            Buffers::carve(words, clusters, columns, workers);
        if is_new {
            padding[0] = (lines.len() - aligned(lines).len()) as u32;
        }
        Self {
            lines: &mut lines[padding[0] as usize..][..columns * scales.len()],
            scales,
            halves,
            squares,
            locals,
            cosine,
        }
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.scales.len()
    }

    /// Leaves no centres.
    pub fn clear(&mut self, exec: Exec<'_, impl Known>) {
        exec.for_each(self.lines.chunks_mut(1 << 16), |lines| lines.fill(F::ZERO));
        self.squares.fill(0.0);
        (0..self.width()).for_each(|lane| self.remove(lane));
    }

    /// Holds just these `centers`.
    pub fn load(&mut self, centers: Rows<'_, F>, exec: Exec<'_, impl Known>) {
        tabulate(centers, self.width(), self.lines, exec);
        (0..self.width()).for_each(|lane| self.remove(lane));
        self.measure(exec);
        (0..centers.len()).for_each(|lane| self.set_weight(lane, 1.0));
    }

    /// Finds each lane's squared length afresh.
    pub fn measure(&mut self, exec: Exec<'_, impl Known>) {
        self.squares.fill(0.0);
        dispatch!(wide exec, _simd => for line in self.lines.chunks_exact(self.squares.len()) {
            self.squares.iter_mut().zip(line).for_each(|(square, value)| *square += value.as_f64() * value.as_f64());
        });
    }

    /// Adds `weight` times a `point` to a lane.
    #[inline(always)]
    pub fn add(&mut self, lane: usize, point: Point<'_, F>, weight: F) {
        let (width, mut growth) = (self.width(), 0.0);
        for (column, value) in point.entries() {
            let sum = &mut self.lines[column * width + lane];
            let before = sum.as_f64();
            *sum += weight * value;
            growth += (sum.as_f64() - before) * (sum.as_f64() + before);
        }
        self.squares[lane] += growth;
    }

    /// Makes a centre of a lane that adds up rows of this `weight`.
    pub fn set_weight(&mut self, lane: usize, weight: f64) {
        let square = self.squares[lane].max(0.0);
        let scale = 1.0 / if self.cosine { Float::sqrt(square) } else { weight }.max(F::TINY.as_f64());
        self.scales[lane] = F::of(scale);
        self.halves[lane] = F::of(if self.cosine { 0.5 } else { 0.5 * square * scale * scale });
    }

    pub fn remove(&mut self, lane: usize) {
        (self.scales[lane], self.halves[lane]) = (F::ZERO, F::INFINITY);
    }

    /// The dot product of a `point` with a lane.
    #[inline(always)]
    pub fn dot(&self, lane: usize, point: Point<'_, F>) -> f64 {
        point
            .entries()
            .map(|(column, value)| value.as_f64() * self.lines[column * self.width() + lane].as_f64())
            .sum()
    }

    /// The squared distance from a `point` to a centre, in `f64`: over the point's columns, and the rest of the centre.
    pub fn squared_distance(&self, lane: usize, point: Point<'_, F>) -> f64 {
        let (scale, mut inside, mut outside) = (self.scales[lane].as_f64(), 0.0, self.squares[lane]);
        for (column, value) in point.entries() {
            let own = self.lines[column * self.width() + lane].as_f64();
            let gap = value.as_f64() - own * scale;
            (inside, outside) = (inside + gap * gap, outside - own * own);
        }
        let is_rounding = outside <= 16.0 * f64::EPSILON * self.squares[lane];
        // Rows of one direction differ by rounding once they have length 1.
        if self.cosine && is_rounding && inside <= 4096.0 * (F::EPSILON * F::EPSILON).as_f64() {
            return 0.0;
        }
        inside + if is_rounding { 0.0 } else { outside * scale * scale }
    }

    /// Tells `take` each row's point and nearest centre, with that row's `width` values of `out`.
    pub fn for_each_nearest<T: Send>(
        &mut self,
        rows: SparseRows<'_, F>,
        (out, width): (&mut [T], usize),
        exec: Exec<'_, impl Known>,
        take: &OnNearest<'_, F, T>,
    ) {
        let locals = core::mem::take(&mut self.locals);
        let tasks = rows.chunks(TASK_ROWS).zip(out.chunks_mut(TASK_ROWS * width));
        exec.for_each_with(locals, tasks, |(rows, out), local| {
            let mut nearest = [(0, F::ONE); 64];
            for (rows, out) in rows.chunks(nearest.len()).zip(out.chunks_mut(nearest.len() * width)) {
                self.find_nearest(rows, &mut nearest, local, exec);
                for ((row, out), &(lane, factor)) in
                    rows.iter().zip(out.chunks_exact_mut(width)).zip(&nearest)
                {
                    take(self, Point { row, factor }, lane, out);
                }
            }
        });
        self.locals = locals;
    }

    /// Writes each row's nearest centre, the first among equals, and its point's factor.
    #[inline(never)]
    fn find_nearest(
        &self,
        rows: SparseRows<'_, F>,
        out: &mut [(usize, F)],
        mut local: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        let scores = take::<F>(&mut local, self.width());
        dispatch!(wide exec, simd => for (row, out) in rows.iter().zip(out) {
            let point = Point::new(row, self.cosine);
            gather(simd, row, self.lines, scores);
            // Half the squared distance, less half the point's squared length.
            let (mut least, mut largest) = (splat_wide(simd, F::INFINITY), splat_wide(simd, F::ZERO));
            for at in (0..scores.len()).step_by(F::WIDE) {
                let dots = load_wide(simd, &scores[at..]) * point.factor * load_wide(simd, &self.scales[at..]);
                let own = load_wide(simd, &self.halves[at..]) - dots;
                (least, largest) = (least.min(own), largest.max(dots.abs()));
                store(own, &mut scores[at..]);
            }
            let (least, slack) = (least.reduce_min(), F::of_usize(row.0.len() + 4) * F::EPSILON);
            let limit = least + slack * (least.abs() + largest.reduce_max());
            let (mut best, mut distance) = (None, None);
            for at in (0..scores.len()).step_by(F::WIDE) {
                for lane in set_bits(load_wide(simd, &scores[at..]).simd_le(limit).to_bitmask()).map(|lane| at + lane) {
                    let first = *best.get_or_insert(lane);
                    // Rounding leaves these two in doubt.
                    if first != lane
                        && let own = self.squared_distance(lane, point)
                        && own < *distance.get_or_insert_with(|| self.squared_distance(first, point))
                    {
                        (best, distance) = (Some(lane), Some(own));
                    }
                }
            }
            *out = (best.unwrap_or(0), point.factor);
        });
    }
}
