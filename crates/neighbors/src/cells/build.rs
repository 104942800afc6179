//! Cutting points into cells.

use skerry_core::{
    __private::fearless_simd::i32x8,
    Exec, Float, Rows, Stream, bytemuck, layout,
    scratch::{min, product},
};
use skerry_kernels::{
    codes::{BEYOND, Codes, PANEL, distance_table, dot, put_code},
    dispatch,
    select::{RUN, under},
    simd::*,
};

use super::{
    BLOCK, Coded, Plan, Store,
    codec::{Ball, Codec, SURVEYED},
    lenses::{Frames, Lenses},
};
use crate::best::NO_ROW;

/// The centres are a few rounds of k-means on a sample: enough to make cells compact.
const TRAINING_ROUNDS: usize = 3;
const TRAINING_ROWS_PER_CELL: usize = 24;
const TASK_ROWS: usize = 8 * BLOCK;

/// The steps of [`advance`].
pub(crate) const STEPS: usize = 3;

layout! {
    pub(crate) struct Building<F>(plan: Plan, workers: usize) {
        /// Each row's cell.
        labels: [u32; plan.rows],
        surveyed: [F; min(plan.rows, SURVEYED)],
        sums: [i32; plan.cells, plan.width(), 2],
        counts: [u32; plan.cells],
        heirs: [u32; plan.cells],
        locals: [u64; workers, Local::<F>::len(plan)],
    }
}

layout! {
    struct Local<F>(plan: Plan) {
        /// At [A, B], the least by which this worker's rows of A are farther from centre B, in squares.
        margins: [i32; plan.cells, plan.lanes()],
        centered: [F; plan.columns],
        codes: [i32; BLOCK, plan.width()],
        lengths: [i32; BLOCK],
        table: [i32; BLOCK, plan.lanes()],
    }
}

/// Does one of the [`STEPS`] that build the cells of `points` in `store`.
pub(crate) fn advance<F: Float>(
    step: usize,
    (plan, points): (Plan, Rows<'_, F>),
    seed: u64,
    (store, scratch): (&mut [u64], &mut [u64]),
    exec: Exec<'_>,
) {
    let (store, mut work) =
        (Store::<F>::carve(store, plan), Building::<F>::carve(scratch, plan, exec.workers()));
    let (mut coded, mut lenses) = (Coded::carve(store.coded, plan), Lenses::carve(store.lenses, plan));
    if step == 0 {
        let codec = Codec::fit(points, (store.origin, &mut lenses), work.surveyed, exec);
        (store.scale[0], store.period[0]) = (codec.scale, codec.period);
    }
    let codec =
        Codec { origin: store.origin, scale: store.scale[0], period: store.period[0], ball: Ball::WHOLE };
    let builder = Builder { plan, points, frames: Frames::new(codec, lenses.centers, lenses.radii), exec };
    match step {
        0 => builder.train(&mut coded, &mut work, Stream::new(seed)),
        1 => builder.assign(&mut coded, &mut work),
        _ => {
            builder.fill(&mut coded, &mut work);
            builder.note_frames(work.labels, lenses.of_cells);
        }
    }
}

#[derive(Clone, Copy)]
struct Builder<'a, F> {
    plan: Plan,
    points: Rows<'a, F>,
    frames: Frames<'a, F>,
    exec: Exec<'a>,
}

impl<F: Float> Builder<'_, F> {
    /// Places the centres. The sample's codes borrow the room of the panels.
    fn train(&self, coded: &mut Coded<'_>, work: &mut Building<'_, F>, mut stream: Stream) {
        let Self { plan, exec, .. } = *self;
        let (width, count) = (plan.width(), plan.rows.min(product(&[TRAINING_ROWS_PER_CELL, plan.cells])));
        work.labels.iter_mut().zip(0..).for_each(|(row, number)| *row = number);
        stream.sample(work.labels, count);
        let (sample, lengths) = (&mut coded.panels[..count * width], &mut coded.lengths[..count]);
        let labels = &mut work.labels[..count];
        let tasks = labels
            .chunks(TASK_ROWS)
            .zip(sample.chunks_mut(TASK_ROWS * width).zip(lengths.chunks_mut(TASK_ROWS)));
        exec.for_each_with(work.locals, tasks, |(rows, (codes, lengths)), local| {
            self.encode(
                rows.iter().map(|&row| row as usize),
                Local::<F>::carve(local, plan).centered,
                codes,
                lengths,
            );
        });

        coded.centers.copy_from_slice(&sample[..plan.cells * width]);
        for round in 0..if plan.cells > 1 { TRAINING_ROUNDS } else { 0 } {
            let centers = pack_centers(coded.centers, coded.center_panels, coded.center_lengths, width);
            let tasks = labels.chunks_mut(BLOCK).zip(sample.chunks(BLOCK * width).zip(lengths.chunks(BLOCK)));
            exec.for_each_with(work.locals, tasks, |(labels, (pairs, lengths)), local| {
                label(
                    Codes { pairs, lengths },
                    centers,
                    Local::<F>::carve(local, plan).table,
                    labels,
                    None,
                    exec,
                );
            });
            if round + 1 < TRAINING_ROUNDS {
                split_crowded(labels, work.counts, work.heirs);
            }
            move_centers(sample, labels, coded.centers, work.sums, work.counts, exec);
        }
        pack_centers(coded.centers, coded.center_panels, coded.center_lengths, width);
    }

    /// Gives each row to its nearest centre, and finds the planes between cells.
    fn assign(&self, coded: &mut Coded<'_>, work: &mut Building<'_, F>) {
        let (Self { plan, exec, .. }, share) = (*self, Local::<F>::len(self.plan));
        work.locals.chunks_mut(share).for_each(|local| Local::<F>::carve(local, plan).margins.fill(BEYOND));
        let centers = Codes { pairs: coded.center_panels, lengths: coded.center_lengths };
        exec.for_each_with(
            work.locals,
            work.labels.chunks_mut(TASK_ROWS).enumerate(),
            |(task, labels), local| {
                let Local { margins, centered, codes, lengths, table } = Local::<F>::carve(local, plan);
                for (labels, first) in labels.chunks_mut(BLOCK).zip((task * TASK_ROWS..).step_by(BLOCK)) {
                    self.encode(first..first + labels.len(), centered, codes, lengths);
                    label(
                        Codes { pairs: codes, lengths: &lengths[..labels.len()] },
                        centers,
                        table,
                        labels,
                        Some(margins),
                        exec,
                    );
                }
            },
        );

        // The least is the same however the rows were shared out.
        let (first, others) = work.locals.split_at_mut(share);
        let Local { margins, table, .. } = Local::<F>::carve(first, plan);
        for other in others.chunks_mut(share) {
            margins
                .iter_mut()
                .zip(Local::<F>::carve(other, plan).margins)
                .for_each(|(a, b)| *a = (*a).min(*b));
        }
        find_planes(plan, coded, margins, table, exec);
    }

    /// Gives each row a slot, and writes its code there.
    fn fill(&self, coded: &mut Coded<'_>, work: &mut Building<'_, F>) {
        let (Self { plan, exec, .. }, width) = (*self, self.plan.width());
        sort_into_slots(work.labels, work.counts, coded.starts, coded.members);
        let outputs = coded.panels.chunks_mut(TASK_ROWS * width).zip(coded.lengths.chunks_mut(TASK_ROWS));
        exec.for_each_with(
            work.locals,
            coded.members.chunks(TASK_ROWS).zip(outputs),
            |(rows, (panels, lengths)), local| {
                let Local { centered, codes, .. } = Local::<F>::carve(local, plan);
                let rows = rows.iter().map(|&row| row as usize);
                for (number, (panel, lengths)) in
                    panels.chunks_mut(PANEL * width).zip(lengths.chunks_mut(PANEL)).enumerate()
                {
                    self.encode(rows.clone().skip(number * PANEL), centered, codes, lengths);
                    codes
                        .chunks(width)
                        .take(PANEL)
                        .enumerate()
                        .for_each(|(lane, code)| put_code(panel, lane, code));
                }
            },
        );
    }

    /// Notes which frames the rows of each cell are in, if there are lenses.
    fn note_frames(&self, labels: &[u32], of_cells: &mut [u8]) {
        if self.frames.lenses() > 0 {
            of_cells.fill(0);
            for (point, &cell) in self.points.iter().zip(labels) {
                of_cells[cell as usize] |= 1 << self.frames.locate(point, self.exec).frame;
            }
        }
    }

    /// Writes the codes and squared lengths of as many `rows` as fit. One that is no row becomes padding.
    fn encode(
        &self,
        rows: impl Iterator<Item = usize> + Clone,
        centered: &mut [F],
        codes: &mut [i32],
        lengths: &mut [i32],
    ) {
        let mut ahead = rows.clone().skip(2);
        dispatch!(self.exec, simd => {
            for ((length, code), row) in lengths.iter_mut().zip(codes.chunks_exact_mut(self.plan.width())).zip(rows) {
                if let Some(next) = ahead.next().filter(|&next| next < self.plan.rows) {
                    super::rescore::fetch(simd, self.points.row(next));
                }
                *length = if row < self.plan.rows {
                    let point = self.points.row(row);
                    self.frames.codec(self.frames.locate(point, self.exec).frame).encode(simd, point, centered, code)
                } else {
                    code.fill(0);
                    BEYOND
                };
            }
        });
    }
}

fn pack_centers<'a>(
    centers: &[i32],
    panels: &'a mut [i32],
    lengths: &'a mut [i32],
    width: usize,
) -> Codes<'a> {
    panels.fill(0);
    lengths.fill(BEYOND);
    for (cell, center) in centers.chunks_exact(width).enumerate() {
        put_code(panels, cell, center);
        lengths[cell] = dot(bytemuck::cast_slice(center), bytemuck::cast_slice(center));
    }
    Codes { pairs: panels, lengths }
}

/// The first of the least `distances`, whose number is a multiple of 16, and its value.
#[inline(always)]
pub(super) fn nearest<S: Simd>(simd: S, distances: &[i32]) -> (usize, i32) {
    let mut least = i32x8::splat(simd, i32::MAX - 1);
    for distances in distances.as_chunks().0 {
        least = least.min(i32x8::load_array_ref(simd, distances));
    }
    let least = least.reduce_min();
    for (number, run) in distances.chunks(RUN).enumerate() {
        if let bits @ 1.. = under(simd, run, least + 1) {
            return (number * RUN + bits.trailing_zeros() as usize, least);
        }
    }
    (0, least)
}

/// Labels a block of rows with their nearest centres, and lowers those cells' `margins`.
fn label(
    rows: Codes<'_>,
    centers: Codes<'_>,
    table: &mut [i32],
    labels: &mut [u32],
    mut margins: Option<&mut [i32]>,
    exec: Exec<'_>,
) {
    let lanes = centers.lengths.len();
    distance_table(rows, centers, table, exec);
    dispatch!(exec, simd => for (label, distances) in labels.iter_mut().zip(table.chunks_exact(lanes)) {
        let (cell, least) = nearest(simd, distances);
        *label = cell as u32;
        if let Some(margins) = &mut margins {
            for (margin, &distance) in margins[cell * lanes..].iter_mut().zip(distances) {
                *margin = (*margin).min(distance.wrapping_sub(least));
            }
        }
    });
}

/// Gives every second row of each crowded cell to a nearly empty one, its heir.
///
/// Among many dimensions, plain k-means lets a few central cells take most of the rows.
fn split_crowded(labels: &mut [u32], counts: &mut [u32], heirs: &mut [u32]) {
    count_labels(labels, counts);
    let mean = (labels.len() / counts.len()) as u32;
    heirs.iter_mut().zip(0..).for_each(|(heir, cell)| *heir = cell);
    for sparse in 0..counts.len() {
        if counts[sparse] <= mean / 4 {
            let unsplit = (0..counts.len())
                .filter(|&cell| counts[cell] > mean + mean / 2 && heirs[cell] as usize == cell);
            let Some(crowded) = unsplit.max_by_key(|&cell| counts[cell]) else { break };
            heirs[crowded] = sparse as u32;
        }
    }
    for label in labels {
        let cell = *label as usize;
        counts[cell] -= 1;
        if counts[cell] % 2 == 1 {
            *label = heirs[cell];
        }
    }
}

fn count_labels(labels: &[u32], counts: &mut [u32]) {
    counts.fill(0);
    labels.iter().for_each(|&cell| counts[cell as usize] += 1);
}

/// Moves each centre that has rows to their mean, rounded toward 0 so that it stays in the ball.
fn move_centers(
    sample: &[i32],
    labels: &[u32],
    centers: &mut [i32],
    sums: &mut [i32],
    counts: &mut [u32],
    exec: Exec<'_>,
) {
    let (sample, centers): (&[i16], &mut [i16]) =
        (bytemuck::cast_slice(sample), bytemuck::cast_slice_mut(centers));
    let columns = centers.len() / counts.len();
    sums.fill(0);
    counts.fill(0);
    dispatch!(exec, _simd => for (code, &label) in sample.chunks_exact(columns).zip(labels) {
        counts[label as usize] += 1;
        sums[label as usize * columns..].iter_mut().zip(code).for_each(|(sum, &value)| *sum += i32::from(value));
    });
    for ((center, sums), &count) in
        centers.chunks_exact_mut(columns).zip(sums.chunks_exact(columns)).zip(&*counts)
    {
        if count > 0 {
            center.iter_mut().zip(sums).for_each(|(value, sum)| *value = (sum / count as i32) as i16);
        }
    }
}

fn find_planes(plan: Plan, coded: &mut Coded<'_>, margins: &[i32], table: &mut [i32], exec: Exec<'_>) {
    let centers = Codes { pairs: coded.center_panels, lengths: coded.center_lengths };
    for (from, center) in coded.centers.chunks_exact(plan.width()).enumerate() {
        distance_table(Codes { pairs: center, lengths: &centers.lengths[from..=from] }, centers, table, exec);
        for (to, &squared) in table[..plan.cells].iter().enumerate() {
            let slope = if squared > 0 { 0.5 / Float::sqrt(squared as f32) } else { 0.0 };
            coded.slopes[from * plan.cells + to] = slope;
            coded.offsets[from * plan.cells + to] = margins[to * plan.lanes() + from] as f32 * slope;
        }
    }
}

/// A counting sort of the rows by cell, with each cell padded to whole panels.
fn sort_into_slots(labels: &[u32], next: &mut [u32], starts: &mut [u32], members: &mut [u32]) {
    count_labels(labels, next);
    starts[0] = 0;
    for (cell, next) in next.iter_mut().enumerate() {
        starts[cell + 1] = starts[cell] + next.next_multiple_of(PANEL as u32);
        *next = starts[cell];
    }
    members.fill(NO_ROW);
    for (&cell, row) in labels.iter().zip(0..) {
        members[next[cell as usize] as usize] = row;
        next[cell as usize] += 1;
    }
}
