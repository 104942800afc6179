//! Finding the rows that are copies of earlier ones, without a search.
//!
//! Rows that nothing tells apart make one *distinct row*. Those are numbered in the order of their first rows.

use skerry_core::{
    __private::UnionFind,
    Distances, Exec, Float, Known, Neighbors, Result, Rows, Shape, Source, SparseRows, Step, Stream, layout,
    scope::{DISTANCES, NEIGHBORS, ROWS, SPARSE},
    try_tasks,
};
use skerry_kernels::dispatch;

use crate::{Metric, points, sparse};

/// The values that one task hashes.
const TASK_VALUES: usize = 1 << 16;
/// The samples of one task among given distances, and of one step.
const TASK_SAMPLES: usize = 32;
const STEP_SAMPLES: usize = 1024;
/// A free slot of the table.
const FREE: u32 = u32::MAX;

layout! {
    struct Work<F>(metric: Metric, shape: Shape) {
        points: [F; if shape.is_sparse() { 0 } else { points::copy_len(metric, shape.rows, shape.columns) }],
        hashes: [u32; shape.rows],
        /// First rows, by open addressing. Half of it stays free.
        table: [u32; 2, shape.rows],
    }
}

/// The words of scratch that [`advance`] needs.
pub const fn scratch_len<F: Float>(metric: Metric, shape: Shape) -> usize {
    Work::<F>::len(metric, shape)
}

/// Does the step of this number. After the last, `numbers` has the distinct row that each row of `source` is.
///
/// Rows are copies if the `metric` sees the same point in them. Given distances and neighbours show copies by a
/// distance of 0. A graph has none.
#[inline(never)]
pub fn advance<F: Float>(
    step: usize,
    (source, metric): (Source<'_, F>, Metric),
    numbers: &mut [u32],
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) -> Result<Step> {
    // Until they are numbered, each row names an earlier copy, or itself.
    if step == 0 {
        UnionFind::new(numbers);
    }
    match source {
        Source::Rows(rows) if exec.reaches::<ROWS>() => among_rows(rows, metric, numbers, scratch, exec)?,
        Source::Distances(distances) if exec.reaches::<DISTANCES>() => {
            let end = among_distances(distances, step * STEP_SAMPLES, numbers, exec)?;
            if end < numbers.len() {
                return Ok(Step::running("distinct rows", end, numbers.len()));
            }
        }
        Source::Neighbors(neighbors) if exec.reaches::<NEIGHBORS>() => among_neighbors(neighbors, numbers),
        Source::Sparse(rows) if exec.reaches::<SPARSE>() => {
            among_sparse_rows(rows, metric, numbers, scratch)?;
        }
        _ => {}
    }
    let mut distinct = 0;
    for row in 0..numbers.len() {
        let earlier = numbers[row] as usize;
        numbers[row] = if earlier == row { distinct } else { numbers[earlier] };
        distinct += u32::from(earlier == row);
    }
    Ok(Step::Done)
}

/// The first row of each distinct row, in order, from the `numbers` that [`advance`] wrote.
pub fn first_rows(numbers: &[u32]) -> impl Iterator<Item = usize> {
    let mut distinct = 0;
    (0..numbers.len()).filter(move |&row| {
        let is_first = numbers[row] == distinct;
        distinct += u32::from(is_first);
        is_first
    })
}

fn among_rows<F: Float>(
    rows: Rows<'_, F>,
    metric: Metric,
    earlier: &mut [u32],
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) -> Result<()> {
    let metric = metric.known(exec);
    let work = Work::<F>::carve(scratch, metric, Shape::new(rows.len(), rows.columns()));
    points::prepare(metric, rows, work.points, exec)?;
    let (points, only_support) = (points::view(metric, rows, work.points), metric.norm().sees_only_zeros());
    let task_rows = TASK_VALUES.div_ceil(points.columns());
    exec.for_each(work.hashes.chunks_mut(task_rows).zip(points.chunks(task_rows)), |(hashes, points)| {
        dispatch!(exec, _simd => for (slot, point) in hashes.iter_mut().zip(points.iter()) {
            *slot = hash(point, only_support);
        });
    });

    link_equal((work.hashes, work.table), earlier, |a, b| {
        points.row(a).iter().zip(points.row(b)).all(|(&a, &b)| bits(a, only_support) == bits(b, only_support))
    });
    Ok(())
}

#[inline(never)]
fn among_sparse_rows<F: Float>(
    rows: SparseRows<'_, F>,
    metric: Metric,
    earlier: &mut [u32],
    scratch: &mut [u64],
) -> Result<()> {
    sparse::check(metric, rows)?;
    let (work, point) = (Work::<F>::carve(scratch, metric, Shape::sparse(rows.len(), 0, 0)), |row| {
        sparse::point(metric, rows, row)
    });
    for (row, hash) in work.hashes.iter_mut().enumerate() {
        let hashes =
            point(row).map(|(column, value)| Stream::new(column as u64).keyed(bits(value, false)).bits());
        *hash = hashes.fold(0, u64::wrapping_add) as u32;
    }
    link_equal((work.hashes, work.table), earlier, |a, b| point(a).eq(point(b)));
    Ok(())
}

/// Has each row name the first with its hash that it is equal to.
#[inline(always)]
fn link_equal(
    (hashes, table): (&[u32], &mut [u32]),
    earlier: &mut [u32],
    are_equal: impl Fn(usize, usize) -> bool,
) {
    table.fill(FREE);
    for (row, &hash) in hashes.iter().enumerate() {
        let is_copy_of = |first: usize| hashes[first] == hash && are_equal(first, row);
        let mut slot = ((u64::from(hash) * table.len() as u64) >> 32) as usize;
        while table[slot] != FREE && !is_copy_of(table[slot] as usize) {
            slot = if slot + 1 == table.len() { 0 } else { slot + 1 };
        }
        earlier[row] = table[slot].min(row as u32);
        table[slot] = earlier[row];
    }
}

/// What counts of a value. Adding 0 turns −0 into 0.
#[inline(always)]
fn bits<F: Float>(value: F, only_support: bool) -> u64 {
    let value = if only_support && value != F::ZERO { F::ONE } else { value + F::ZERO };
    value.as_f64().to_bits()
}

/// A sum of products of halves, as in NH (Black et al., 1999). No term waits for another, so it vectorises.
#[inline(always)]
fn hash<F: Float>(point: &[F], only_support: bool) -> u32 {
    let (mut sum, mut key) = (0u64, 0u64);
    for &value in point {
        key = key.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let word = bits(value, only_support) ^ key;
        sum = sum.wrapping_add((word >> 32) * (word & 0xffff_ffff)).wrapping_add(word);
    }
    Stream::new(sum).bits() as u32
}

/// Goes through one step's samples from `start` on, and returns where they end.
fn among_distances<F: Float>(
    distances: Distances<'_, F>,
    start: usize,
    earlier: &mut [u32],
    exec: Exec<'_, impl Known>,
) -> Result<usize> {
    let end = earlier.len().min(start + STEP_SAMPLES);
    if distances.is_stored() {
        // In the order of memory.
        for sample in start..end {
            for (earlier, &distance) in earlier[sample + 1..].iter_mut().zip(distances.after(sample)) {
                *earlier = (*earlier).min(if distance == F::ZERO { sample as u32 } else { FREE });
            }
        }
        return Ok(end);
    }
    let measure = |(first, earlier): (usize, &mut [u32])| -> Result<()> {
        for (sample, earlier) in (first..).zip(earlier) {
            *earlier = 0;
            while distances.checked(*earlier as usize, sample)? != F::ZERO {
                *earlier += 1;
            }
        }
        Ok(())
    };
    try_tasks!(
        exec,
        (start..).step_by(TASK_SAMPLES).zip(earlier[start..end].chunks_mut(TASK_SAMPLES)),
        measure
    )?;
    Ok(end)
}

fn among_neighbors<F: Float>(neighbors: Neighbors<'_, F>, earlier: &mut [u32]) {
    let mut forest = UnionFind::resume(earlier);
    for row in 0..neighbors.len() {
        let (others, distances) = neighbors.row(row);
        for (&other, _) in others.iter().zip(distances).take_while(|&(_, &distance)| distance == F::ZERO) {
            forest.join(row as u32, other);
        }
    }
}
