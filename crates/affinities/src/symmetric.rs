//! From neighbour lists to a symmetric weighted graph.

use core::mem::take;

use skerry_core::{
    Exec, Float, Graph, Known, Neighbors, Result, check, layout,
    scratch::{product, words},
};

use crate::{locality::Locality, locality::LocalityRef};

/// The rows of one task.
const TASK_ROWS: usize = 256;
/// The empty edges after the last, so that a whole vector can be read from any edge on.
const PADDING: usize = 8;

const fn room(rows: usize, k: usize) -> usize {
    product(&[2, rows, k]).saturating_add(PADDING)
}

layout! {
    /// Weighed neighbour lists: the front half of what becomes a [`Symmetric`] graph.
    ///
    /// Until [`symmetrize`], the rest of that graph's buffer is free, and can hold the neighbour search.
    pub struct Directed<F>(rows: usize, k: usize) {
        /// A [`Locality`].
        locality: [u64; Locality::len(rows)],
        /// The places of each place's neighbours.
        targets: [u32; rows, k],
        /// The weights that go with them.
        weights: [F; rows, k],
    }
}

impl<F: Float> Directed<'_, F> {
    /// Orders the rows, and has `weigh` turn the first `k` distances of each into weights of 0 or more.
    #[inline(never)]
    pub fn weigh(
        &mut self,
        neighbors: Neighbors<'_, F>,
        weigh: impl Fn(&[F], &mut [F]) + Sync,
        exec: Exec<'_, impl Known>,
    ) {
        let k = self.targets.len() / neighbors.len();
        let mut locality = Locality::carve(self.locality, neighbors.len());
        locality.arrange(neighbors);
        let (order, places) = (&*locality.order, &*locality.places);
        let lists = self.targets.chunks_mut(TASK_ROWS * k).zip(self.weights.chunks_mut(TASK_ROWS * k));
        exec.for_each(order.chunks(TASK_ROWS).zip(lists), |(rows, (targets, weights))| {
            for (&row, (targets, weights)) in
                rows.iter().zip(targets.chunks_mut(k).zip(weights.chunks_mut(k)))
            {
                let (indices, distances) = neighbors.row(row as usize);
                targets.iter_mut().zip(indices).for_each(|(target, &row)| *target = places[row as usize]);
                weigh(&distances[..k], weights);
            }
        });
    }
}

layout! {
    /// A symmetric graph over `rows` rows with `k` neighbours each, in room for 2 × `rows` × `k` edges.
    ///
    /// Its vertices are the *places* of a [`Locality`], not the rows' own numbers. [`symmetrize`] makes it.
    pub struct Symmetric / SymmetricRef<F>(rows: usize, k: usize) {
        /// A [`Locality`].
        locality: [u64; Locality::len(rows)],
        /// As [`Graph::targets`], then a vector's worth of zeros, then spare room.
        targets: [u32; room(rows, k)],
        /// As [`Graph::weights`], then a vector's worth of zeros, then spare room.
        weights: [F; room(rows, k)],
        /// As [`Graph::offsets`].
        offsets: [u32; rows.saturating_add(1)],
    }
}

impl<F: Float> Symmetric<'_, F> {
    /// An error if there could be more edges than a [`Graph`] can number.
    pub fn check_size(rows: usize, k: usize) -> Result<()> {
        check::limit("edges", room(rows, k), u32::MAX as usize - 1)
    }

    /// Moves the vertices that have no edges to the last places. The others keep their order.
    #[inline(never)]
    pub fn put_isolated_last(self) {
        let (rows, edges) = (self.offsets.len() - 1, self.offsets[self.offsets.len() - 1]);
        let is_isolated = |place: &usize| self.offsets[*place] == self.offsets[place + 1];
        let linked = rows - (0..rows).filter(is_isolated).count();
        if linked == rows {
            return;
        }
        let Locality { order, places, work } = Locality::carve(self.locality, rows);
        let mut next = [0, linked as u32];
        for (place, moved) in work[..rows].iter_mut().enumerate() {
            let next = &mut next[usize::from(is_isolated(&place))];
            (*moved, *next) = (*next, *next + 1);
        }
        for place in (0..rows).filter(|&place| (work[place] as usize) < linked) {
            self.offsets[work[place] as usize] = self.offsets[place];
        }
        self.offsets[linked..].fill(edges);
        for place in self.targets[..edges as usize].iter_mut().chain(&mut *places) {
            *place = work[*place as usize];
        }
        (0..).zip(&*places).for_each(|(row, &place)| order[place as usize] = row);
    }
}

/// Turns the [`Directed`] lists at the front of `buffer` into a [`Symmetric`] graph, in place.
///
/// `combine` gives an edge's weight from those of its two directions, a missing one being 0, and must not
/// depend on their order. Edges that weigh 0 are left out. A vertex lists its own neighbours first, nearest
/// first.
///
/// ```
/// use skerry_affinities::{__private::{Directed, Symmetric, SymmetricRef, symmetrize}, Exec, Neighbors};
///
/// // Rows at 0, 1 and 5. Each edge weighs its length, and the two directions add up.
/// let neighbors = Neighbors::new(&[1, 0, 1], &[1.0, 1.0, 4.0], 1)?;
/// let mut buffer = [0; Symmetric::<f64>::len(3, 1)];
/// let weigh = |distances: &[f64], weights: &mut [f64]| weights.copy_from_slice(distances);
/// Directed::carve(&mut buffer, 3, 1).weigh(neighbors, weigh, Exec::serial());
/// symmetrize::<f64>(&mut buffer, 3, 1, |a, b| a + b, Exec::serial());
///
/// let symmetric = SymmetricRef::<f64>::carve(&buffer, 3, 1);
/// let middle = symmetric.locality().places[1] as usize;
/// assert_eq!(symmetric.graph().row(middle).1, [2.0, 4.0]);
/// # Ok::<(), skerry_affinities::Error>(())
/// ```
#[inline(never)]
pub fn symmetrize<F: Float>(
    buffer: &mut [u64],
    rows: usize,
    k: usize,
    combine: impl Fn(F, F) -> F + Sync,
    exec: Exec<'_, impl Known>,
) {
    // The two layouts agree up to where the weights start.
    let [from, to] = [rows * k, room(rows, k)].map(|targets| Locality::len(rows) + words::<u32>(targets));
    buffer.copy_within(from..Directed::<F>::len(rows, k), to);
    let Symmetric { locality, targets, weights, offsets } = Symmetric::<F>::carve(buffer, rows, k);
    let (mut lists, ends) =
        (Edges { offsets, targets, weights }, &mut Locality::carve(locality, rows).work[..rows]);
    lists.open_gaps(k, ends);
    lists.add_reverse_edges(k, ends);
    lists.for_each(ends, exec, |targets, weights| merge(k, targets, weights, &combine));
    lists.close_gaps(ends);
}

impl<'a, F: Float> SymmetricRef<'a, F> {
    /// The graph, whose vertices are places.
    pub fn graph(&self) -> Graph<'a, F> {
        Graph::packed(self.offsets, self.targets, self.weights)
    }

    /// The graph up to the last vertex that has edges: after [`put_isolated_last`](Symmetric::put_isolated_last),
    /// the part that a map optimises.
    pub fn linked(&self) -> Graph<'a, F> {
        let edges = self.offsets[self.offsets.len() - 1];
        let linked = self.offsets.partition_point(|&offset| offset < edges);
        Graph::packed(&self.offsets[..=linked], self.targets, self.weights)
    }

    /// Which row is at which place.
    pub fn locality(&self) -> LocalityRef<'a> {
        LocalityRef::carve(self.locality, self.offsets.len() - 1)
    }
}

/// Edge lists with room to spare. Beside them, `ends` says where each list ends so far.
struct Edges<'a, F> {
    offsets: &'a mut [u32],
    targets: &'a mut [u32],
    weights: &'a mut [F],
}

impl<F: Float> Edges<'_, F> {
    /// Spreads out packed lists of `k` edges, leaving room after each for the edges into its vertex.
    fn open_gaps(&mut self, k: usize, ends: &mut [u32]) {
        let rows = ends.len();
        self.offsets.fill(k as u32);
        self.targets[..rows * k].iter().for_each(|&target| self.offsets[target as usize] += 1);
        let mut start = 2 * rows * k;
        self.offsets[rows] = start as u32;
        for place in (0..rows).rev() {
            start -= self.offsets[place] as usize;
            self.targets.copy_within(place * k..(place + 1) * k, start);
            self.weights.copy_within(place * k..(place + 1) * k, start);
            (self.offsets[place], ends[place]) = (start as u32, (start + k) as u32);
        }
    }

    /// Lets `edit` rewrite each vertex's room and return the length of its list.
    fn for_each(
        &mut self,
        ends: &mut [u32],
        exec: Exec<'_, impl Known>,
        edit: impl Fn(&mut [u32], &mut [F]) -> usize + Sync,
    ) {
        let (offsets, mut targets, mut weights) = (&*self.offsets, &mut *self.targets, &mut *self.weights);
        let tasks = ends.chunks_mut(TASK_ROWS).enumerate().map(move |(task, ends)| {
            let first = task * TASK_ROWS;
            let edges = (offsets[first + ends.len()] - offsets[first]) as usize;
            let (own_targets, own_weights);
            (own_targets, targets) = take(&mut targets).split_at_mut(edges);
            (own_weights, weights) = take(&mut weights).split_at_mut(edges);
            (first, ends, own_targets, own_weights)
        });
        exec.for_each(tasks, |(first, ends, targets, weights)| {
            for (place, end) in (first..).zip(ends) {
                let [from, to] = [place, place + 1].map(|place| (offsets[place] - offsets[first]) as usize);
                *end = offsets[place] + edit(&mut targets[from..to], &mut weights[from..to]) as u32;
            }
        });
    }

    /// Appends each edge, reversed, to its target's list. The appended part comes out sorted.
    fn add_reverse_edges(&mut self, k: usize, ends: &mut [u32]) {
        for place in 0..ends.len() {
            let first = self.offsets[place] as usize;
            for edge in first..first + k {
                let end = &mut ends[self.targets[edge] as usize];
                (self.targets[*end as usize], self.weights[*end as usize]) =
                    (place as u32, self.weights[edge]);
                *end += 1;
            }
        }
    }

    fn close_gaps(&mut self, ends: &[u32]) {
        let mut filled = 0;
        for (offset, &end) in self.offsets.iter_mut().zip(ends) {
            let edges = *offset as usize..end as usize;
            self.targets.copy_within(edges.clone(), filled);
            self.weights.copy_within(edges.clone(), filled);
            (*offset, filled) = (filled as u32, filled + edges.len());
        }
        self.offsets[ends.len()] = filled as u32;
        self.targets[filled..][..PADDING].fill(0);
        self.weights[filled..][..PADDING].fill(F::ZERO);
    }
}

/// Combines a vertex's `k` edges out with its sorted edges in, and returns how many edges that leaves.
fn merge<F: Float>(k: usize, targets: &mut [u32], weights: &mut [F], combine: impl Fn(F, F) -> F) -> usize {
    let ((targets_out, targets_in), (weights_out, weights_in)) =
        (targets.split_at(k), weights.split_at_mut(k));
    for (target, weight) in targets_out.iter().zip(weights_out) {
        let back =
            targets_in.binary_search(target).map(|edge| core::mem::replace(&mut weights_in[edge], F::ZERO));
        *weight = combine(*weight, back.unwrap_or(F::ZERO));
    }
    for weight in weights_in {
        *weight = if *weight > F::ZERO { combine(F::ZERO, *weight) } else { F::ZERO };
    }
    let mut kept = 0;
    for edge in 0..targets.len() {
        (targets[kept], weights[kept]) = (targets[edge], weights[edge]);
        kept += usize::from(weights[kept] > F::ZERO);
    }
    kept
}
