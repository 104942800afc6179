//! Clusters as the rows of a matrix of keys, in which no column is ever walked.
//!
//! A merge only joins a log. A row catches up with the log when its cluster is searched, which also closes its
//! gaps: see [`replay`]. So rows shrink with the clusters, and the searches of a batch share nothing.
//!
//! From rows, a row of the matrix is computed when it is first needed, in the room that an absorbed cluster left.
//! Most of the buffer is then never touched.

mod formula;
pub(crate) mod last;
mod replay;
pub(crate) mod small;

use replay::{Log, Search, Stale};
use skerry_core::{
    Exec, Float, Kind, Known, Result, Shape, layout,
    scratch::{all_of, min, round_up},
};
use skerry_kernels::{dispatch, simd::HAS_VECTORS, sort::sort_by_key, tile::GAP_ROWS};

use crate::{
    Method,
    merging::{Clusters, Width},
    pairs::Pairs,
};

pub(crate) const WIDTH: Width = Width { thinning: 6, most: 128 };

/// In place of a row or a merge.
const NONE: u32 = u32::MAX;

/// The most rows that are computed together.
const FILL_ROWS: usize = if HAS_VECTORS { 32 } else { 1 };

/// Below this many values, a batch is not worth sharing.
const SHARED_VALUES: usize = 1 << 15;

/// The room for a row. An odd number of cache lines keeps rows out of each other's cache sets.
const fn stride<F: Float>(rows: usize) -> usize {
    if HAS_VECTORS { round_up(rows, 2 * F::WIDE).saturating_add(F::WIDE) } else { round_up(rows, F::WIDE) }
}

/// The rows that there is room for. At most half as many clusters as samples have merged, and a lone sample's row
/// can be dropped and computed again.
const fn capacity(shape: Shape) -> usize {
    match shape.kind {
        Kind::Rows => min(shape.rows, all_of(&[shape.rows / 2, WIDTH.of(shape.rows)])),
        _ => shape.rows,
    }
}

layout! {
    pub(crate) struct Store<F>(shape: Shape) {
        values: [F; capacity(shape), stride::<F>(shape.rows)],
        /// For each row, the merges that it has had.
        versions: [u32; capacity(shape)],
        /// A stack of the rows not in use, and its height.
        free: [u32; capacity(shape)],
        free_count: [u32; 1],
        /// For each slot, its cluster and that cluster's size.
        members: [u32; shape.rows],
        sizes: [F; stride::<F>(shape.rows)],
        /// For each cluster: its slot, its row, and any merge that its row still lacks.
        slots: [u32; shape.rows],
        rows: [u32; shape.rows],
        growths: [u32; shape.rows],
        /// For each merge, its entry in the [`Log`] and the cluster absorbed.
        log_slots: [[u32; 2]; shape.rows],
        log_terms: [[F; 3]; shape.rows],
        absorbed: [u32; shape.rows],
        /// Rows to lend out, each with whom it is for.
        loans: [[u32; 2]; 2, WIDTH.of(shape.rows)],
    }
}

pub(crate) struct Matrix<'a, F: Float, K> {
    pub store: Store<'a, F>,
    pub pairs: Pairs<'a, F>,
    pub method: Method,
    pub merges: usize,
    pub exec: Exec<'a, K>,
}

impl<F: Float, K: Known> Matrix<'_, F, K> {
    /// Makes each sample a cluster, with no row yet.
    pub fn start(&mut self) {
        let Store { free, free_count, members, sizes, slots, rows, growths, .. } = &mut self.store;
        self.pairs.pack(0..members.len() as u32);
        for numbers in [members, slots] {
            numbers.iter_mut().zip(0..).for_each(|(place, number)| *place = number);
        }
        free.iter_mut().rev().zip(0..).for_each(|(place, row)| *place = row);
        free_count[0] = free.len() as u32;
        sizes.fill(F::ONE);
        rows.fill(NONE);
        growths.fill(NONE);
    }

    /// Copies the rows of given distances from `first` on, as many as make a step, and returns where it stopped.
    /// In order, they come far faster than one by one.
    pub fn copy_rows(&mut self, first: usize) -> Result<usize> {
        const STEP_ROWS: usize = 1024;
        let Store { values, versions, free_count, rows, .. } = &mut self.store;
        let (count, end) = (rows.len(), rows.len().min(first + STEP_ROWS));
        versions[first..end].fill(0);
        rows[first..end].iter_mut().zip(first as u32..).for_each(|(row, sample)| *row = sample);
        free_count[0] = (count - end) as u32;
        let rooms = (first as u32..end as u32).zip(values.chunks_exact_mut(stride::<F>(count)).skip(first));
        fill(&self.pairs, self.method, count, (rooms, end - first), self.exec)?;
        Ok(end)
    }

    /// Gives a row to each cluster of `batch`, and each that they have absorbed, which has none.
    fn provide_rows(&mut self, batch: &[u32]) -> Result<()> {
        let Store {
            values, versions, free, free_count, members, sizes, rows, growths, absorbed, loans, ..
        } = &mut self.store;
        let (count, free_count) = (rows.len(), &mut free_count[0]);
        if matches!(self.pairs, Pairs::Given(_)) {
            return Ok(());
        }
        if (*free_count as usize) < 2 * batch.len() {
            for (&cluster, _) in
                members[..count - self.merges].iter().zip(&**sizes).filter(|m| *m.1 == F::ONE)
            {
                release(&mut rows[cluster as usize], free, free_count);
            }
        }
        let mut lent = 0;
        for &cluster in batch {
            let other = absorbed.get(growths[cluster as usize] as usize).copied();
            for sample in other.into_iter().chain([cluster]) {
                if rows[sample as usize] == NONE {
                    *free_count -= 1;
                    let row = free[*free_count as usize];
                    (rows[sample as usize], versions[row as usize], loans[lent]) = (row, 0, [row, sample]);
                    lent += 1;
                }
            }
        }
        if lent == 0 {
            return Ok(());
        }
        let rooms = lend(values, stride::<F>(count), &mut loans[..lent]);
        fill(&self.pairs, self.method, count, (rooms, lent), self.exec)
    }

    /// Searches up to `N` clusters, whose rows exist.
    #[inline(always)]
    fn search_rows<const N: usize>(&mut self, batch: &[u32], nearest: &mut [u32], keys: &mut [F]) {
        let Store {
            values,
            versions,
            members,
            sizes,
            slots,
            rows,
            growths,
            log_slots,
            log_terms,
            absorbed,
            loans,
            ..
        } = &mut self.store;
        let mut lent = 0;
        for (place, &cluster) in (0..).zip(batch) {
            let other = absorbed.get(growths[cluster as usize] as usize).map(|&other| (other, 2 * place + 1));
            for (cluster, purpose) in other.into_iter().chain([(cluster, 2 * place)]) {
                loans[lent] = [rows[cluster as usize], purpose];
                lent += 1;
            }
        }
        let mut searches: [Search<'_, F>; N] = core::array::from_fn(|_| Search::default());
        for (purpose, values) in lend(values, stride::<F>(rows.len()), &mut loans[..lent]) {
            let (search, cluster) =
                (&mut searches[purpose as usize / 2], batch[purpose as usize / 2] as usize);
            let version = |cluster: usize| versions[rows[cluster] as usize] as usize;
            if purpose % 2 == 0 {
                (search.slot, search.own) =
                    (slots[cluster] as usize, Stale { values, version: version(cluster) });
            } else {
                let merge = growths[cluster] as usize;
                search.growth = Some((merge, Stale { values, version: version(absorbed[merge] as usize) }));
            }
        }
        let log = Log {
            method: self.method,
            rows: rows.len(),
            slots: &log_slots[..self.merges],
            terms: &log_terms[..self.merges],
            sizes,
        };
        let exec = if N > 1 { self.exec } else { self.exec.alone() };
        exec.for_each(searches.iter_mut().zip(nearest.iter_mut().zip(keys)), |(search, (nearest, key))| {
            let found = search_row(&log, search, exec);
            (*nearest, *key) = (members[found.0], found.1);
        });
    }
}

impl<F: Float, K: Known> Clusters<F> for Matrix<'_, F, K> {
    fn search(&mut self, batch: &mut [u32], nearest: &mut [u32], keys: &mut [F]) -> Result<()> {
        self.provide_rows(batch)?;
        if HAS_VECTORS && batch.len() > 1 && batch.len() * self.store.rows.len() >= SHARED_VALUES {
            self.search_rows::<{ WIDTH.most }>(batch, nearest, keys);
        } else {
            for place in 0..batch.len() {
                self.search_rows::<1>(&batch[place..=place], &mut nearest[place..], &mut keys[place..]);
            }
        }
        let Store { versions, free, free_count, rows, growths, absorbed, .. } = &mut self.store;
        for &cluster in &*batch {
            versions[rows[cluster as usize] as usize] = self.merges as u32;
            if let Some(&other) =
                absorbed.get(core::mem::replace(&mut growths[cluster as usize], NONE) as usize)
            {
                release(&mut rows[other as usize], free, &mut free_count[0]);
            }
        }
        Ok(())
    }

    fn merge(&mut self, kept: u32, other: u32, key: F) {
        let Store { members, sizes, slots, growths, log_slots, log_terms, absorbed, .. } = &mut self.store;
        let (merge, last) = (self.merges, members.len() - self.merges - 1);
        log_slots[merge] = [slots[kept as usize], slots[other as usize]];
        let [a, b] = log_slots[merge].map(|slot| slot as usize);
        log_terms[merge] = formula::terms(self.method.known(self.exec), sizes[a], sizes[b], key);
        (absorbed[merge], growths[kept as usize]) = (other, merge as u32);
        sizes[a] += sizes[b];
        (sizes[b], members[b]) = (sizes[last], members[last]);
        slots[members[b] as usize] = b as u32;
        self.merges += 1;
    }
}

fn search_row<F: Float>(
    log: &Log<'_, F>,
    search: &mut Search<'_, F>,
    exec: Exec<'_, impl Known>,
) -> (usize, F) {
    dispatch!(exec, simd => Log { method: log.method.known(exec), ..*log }.search(simd, search))
}

#[inline(always)]
fn release(row: &mut u32, free: &mut [u32], free_count: &mut u32) {
    if *row != NONE {
        free[*free_count as usize] = core::mem::replace(row, NONE);
        *free_count += 1;
    }
}

/// The distinct rows that `loans` name, each with whom it is for.
#[inline(always)]
fn lend<'a, F>(
    mut values: &'a mut [F],
    stride: usize,
    loans: &'a mut [[u32; 2]],
) -> impl Iterator<Item = (u32, &'a mut [F])> {
    sort_by_key(loans, |loan| loan[0]);
    let mut passed = 0;
    loans.iter().map(move |&[row, whom]| {
        let (lent, rest) =
            core::mem::take(&mut values)[(row as usize - passed) * stride..].split_at_mut(stride);
        (values, passed) = (rest, row as usize + 1);
        (whom, lent)
    })
}

/// Fills so many `rooms` with their samples' keys to all `count` samples.
fn fill<'a, F: Float>(
    pairs: &Pairs<'_, F>,
    method: Method,
    count: usize,
    (mut rooms, len): (impl Iterator<Item = (u32, &'a mut [F])> + Send, usize),
    exec: Exec<'_, impl Known>,
) -> Result<()> {
    let exec = if len * count < SHARED_VALUES { exec.alone() } else { exec };
    // Equal shares, in whole tiles.
    let tasks = len.div_ceil(exec.workers() * FILL_ROWS) * exec.workers();
    let size = round_up(len.div_ceil(tasks), GAP_ROWS);
    let groups = (0..len).step_by(size).map(|first| {
        let mut rooms = rooms.by_ref().take(size);
        let group: [_; FILL_ROWS] = core::array::from_fn(|_| rooms.next().unwrap_or_default());
        (group, size.min(len - first))
    });
    pairs.for_each(&mut [], groups, exec, |(mut group, len), _| {
        let valid = pairs.fill_whole(&mut group[..len], count, exec);
        if method.known(exec).is_geometric() {
            group[..len].iter_mut().flat_map(|(_, row)| &mut row[..count]).for_each(|key| *key *= *key);
        }
        valid
    })
}
