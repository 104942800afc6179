//! Finding the pairs in a grid. A group of queries is the points of one cell.

use core::ops::Range;

use skerry_core::{Exec, Float, Known, Rows};
use skerry_kernels::{dispatch, simd::*};

use super::{Entry, Grid, STRIDE, StoreRef};
use crate::{
    join::{Candidates, Request, Visitor, overlap, pieces},
    norm::{Keys, Norm},
};

/// The most queries in a group, so that a set of them is one register on a 32-bit target.
const GROUP: usize = 32;

/// The lines of three cells around a cell, as steps along the second and third axes, the nearest first.
const LINES: [[i8; 2]; 9] = [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];

impl Grid {
    pub fn search<F: Float>(
        &self,
        (store, points): (&[u64], Rows<'_, F>),
        norm: Norm,
        request: &Request<F>,
        visitor: &mut impl Visitor<F>,
        exec: Exec<'_, impl Known>,
    ) {
        let store = StoreRef::<F>::carve(store, self.rows, self.columns);
        let points = exec.known_rows(points);
        // A chip computes one key at a time, so there it pays to know the usual norm.
        let is_usual = !HAS_VECTORS && matches!(norm.known(exec), Norm::Squared);
        macro_rules! search {
            ($columns:literal, $norm:expr) => {
                dispatch!(exec, simd => Search::<F, $columns>::new(self, store, points, $norm).run(simd, request, visitor))
            };
        }
        match (points.columns(), is_usual) {
            (..=2, true) => search!(2, Norm::Squared),
            (..=2, false) => search!(2, norm.known(exec)),
            (_, true) => search!(3, Norm::Squared),
            (_, false) => search!(3, norm.known(exec)),
        }
    }
}

struct Search<'a, F, const D: usize> {
    grid: Grid,
    norm: Norm,
    entries: &'a [Entry],
    /// The points by slot where there are vectors, and otherwise by row.
    columns: [&'a [F]; D],
    points: Rows<'a, F>,
    /// The same, if they lie next to each other with `D` columns. Empty otherwise.
    packed: &'a [[F; D]],
}

impl<'a, F: Float, const D: usize> Search<'a, F, D> {
    #[inline(always)]
    fn new(grid: &Grid, store: StoreRef<'a, F>, points: Rows<'a, F>, norm: Norm) -> Self {
        let stride = store.columns.len() / D;
        let columns = core::array::from_fn(|axis| &store.columns[axis * stride..][..stride]);
        let packed = points.as_slice().filter(|_| points.columns() == D).unwrap_or_default().as_chunks().0;
        Self { grid: *grid, norm, entries: store.entries, columns, points, packed }
    }

    #[inline(always)]
    fn run<S: Simd, V: Visitor<F>>(&self, simd: S, request: &Request<F>, visitor: &mut V) {
        let ([step, second, third], Request { queries, among, .. }) = (self.grid.steps, request);
        let slot_of = |cell: Entry| self.entries.partition_point(|&entry| entry < cell);
        // For each line: what leads from a cell to the first of the three, and the slots that they last had.
        let (mut lines, mut count) = ([(0, 0, 0); LINES.len()], 0);
        for &[across, up] in &LINES[..3usize.pow(self.grid.axes as u32 - 1)] {
            let offset = Entry::from(across) * second + Entry::from(up) * third;
            if V::LOOKS_AHEAD || offset <= 0 {
                let start = slot_of(self.grid.cell(self.entries[queries.start]) + offset - step);
                lines[count] = (offset - step, start, start);
                count += 1;
            }
        }
        let lines = &mut lines[..count];
        let farthest = lines.iter().fold(0, |farthest, line| farthest.max(-line.0));
        let end = queries.end.min(slot_of(self.grid.cell(self.entries[among.end - 1]) + farthest + step));

        let (mut group, mut cell_end) = (queries.start..queries.start, queries.start);
        while group.end < end {
            let cell = self.grid.cell(self.entries[group.end]);
            cell_end = self.advance(cell_end, cell + step);
            group = group.end..cell_end.min(end).min(group.end + GROUP);
            if visitor.begin(group.clone()) != 0 {
                let seen = request.seen_from::<V>(&group);
                for (offset, start, end) in &mut *lines {
                    *start = self.advance(*start, cell + *offset);
                    *end = self.advance((*end).max(*start), cell + *offset + 3 * step);
                    self.offer(simd, group.start, overlap(&seen, *start..*end), request.limit, visitor);
                    if visitor.is_done() {
                        break;
                    }
                }
            }
            visitor.end(group.clone());
        }
    }

    /// The first slot from `slot` on that is not before `cell`.
    #[inline(always)]
    fn advance(&self, mut slot: usize, cell: Entry) -> usize {
        while self.entries[slot + STRIDE - 1] < cell {
            slot += STRIDE;
        }
        slot + self.entries[slot..slot + STRIDE - 1].iter().filter(|&&entry| entry < cell).count()
    }

    /// Offers `slots` to the group that starts at slot `group`.
    #[inline(always)]
    fn offer<S: Simd, V: Visitor<F>>(
        &self,
        simd: S,
        group: usize,
        slots: Range<usize>,
        limit: F,
        visitor: &mut V,
    ) {
        if slots.len() > F::WIDE && visitor.wanting(slots.clone()) == 0 {
            return;
        }
        for slots in pieces(slots, if HAS_VECTORS { F::WIDE } else { 31 }) {
            let (first, count) = (slots.start, slots.len());
            for lane in set_bits((visitor.wanting(slots) as u32).into()) {
                let point = self.point(group + lane);
                let count =
                    if V::LOOKS_AHEAD { count } else { count.min((group + lane).saturating_sub(first)) };
                // Without vectors, a key costs too much to compute before the visitor asks for it.
                let bits = if HAS_VECTORS {
                    self.within(simd, point, first, count, limit)
                } else {
                    (1 << count) - 1
                };
                if bits != 0 {
                    let candidates = Candidates::new(
                        first,
                        bits.into(),
                        HAS_VECTORS,
                        limit,
                        #[inline(always)]
                        |slot| self.norm.key(simd, &point, &self.point(slot)),
                    );
                    visitor.meet(lane, candidates);
                }
            }
            if visitor.is_done() {
                return;
            }
        }
    }

    /// A bit for each of `count` slots from `first` on whose key with `point` is within `limit`.
    #[inline(always)]
    fn within<S: Simd>(&self, simd: S, point: [F; D], first: usize, count: usize, limit: F) -> u32 {
        let mut others = self.columns;
        others.iter_mut().for_each(|column| *column = &column[first..first + F::WIDE]);
        let keys: Wide<F, S> = self.norm.keys(
            simd,
            0..D,
            #[inline(always)]
            move |axis| (splat_wide(simd, point[axis]), load_wide(simd, others[axis])),
        );
        keys.simd_le(limit).to_bitmask() as u32 & ((1 << count) - 1)
    }

    #[inline(always)]
    fn point(&self, slot: usize) -> [F; D] {
        if const { !HAS_VECTORS } {
            return self.point_of(self.entries[slot]);
        }
        let mut point = [F::ZERO; D];
        point.iter_mut().zip(self.columns).for_each(|(value, column)| *value = column[slot]);
        point
    }

    #[inline(always)]
    fn point_of(&self, entry: Entry) -> [F; D] {
        let row = (entry & (self.grid.steps[0] - 1)) as usize;
        match self.packed.get(row) {
            Some(point) => core::array::from_fn(|axis| point[axis]),
            None => core::array::from_fn(|axis| self.points.row(row).get(axis).copied().unwrap_or(F::ZERO)),
        }
    }
}
