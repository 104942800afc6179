//! Borrowed graphs over the rows of a table.

use crate::{Error, Float, Result, Stream, check, distances::valid_distance};

/// The same number of nearest neighbours for every row, nearest first.
///
/// ```
/// // Three rows at 0, 1 and 5, with one neighbour each.
/// let neighbors = skerry_core::Neighbors::new(&[1, 0, 1], &[1.0, 1.0, 4.0], 1)?;
/// assert_eq!(neighbors.row(2), (&[1][..], &[4.0][..]));
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Neighbors<'a, F> {
    indices: &'a [u32],
    distances: &'a [F],
    k: usize,
}

impl<'a, F: Float> Neighbors<'a, F> {
    /// `k` indices and distances a row. As an input, a row's list must leave the row itself out.
    ///
    /// # Errors
    /// If `k` is 0, or the indices and distances are not whole lists of the same length.
    pub fn new(indices: &'a [u32], distances: &'a [F], k: usize) -> Result<Self> {
        check::count("neighbors", k, 1, usize::MAX)?;
        let neighbors = Self::packed(indices, distances, k);
        neighbors.check_lengths().map(|()| neighbors)
    }

    /// As [`new`](Self::new), for buffers whose lengths are known to be right. An algorithm checks them all the same.
    #[inline]
    pub fn packed(indices: &'a [u32], distances: &'a [F], k: usize) -> Self {
        Self { indices, distances, k: k.max(1) }
    }

    /// The number of rows.
    pub const fn len(&self) -> usize {
        self.indices.len() / self.k
    }

    /// Whether there are no rows.
    pub const fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The number of neighbours of each row.
    pub const fn k(&self) -> usize {
        self.k
    }

    /// Every row's neighbours, row after row.
    pub const fn indices(&self) -> &'a [u32] {
        self.indices
    }

    /// The distances that go with [`indices`](Self::indices).
    pub const fn distances(&self) -> &'a [F] {
        self.distances
    }

    /// One row's neighbours and their distances.
    ///
    /// # Panics
    /// If there is no such row, as indexing a slice does.
    #[inline(always)]
    pub fn row(&self, row: usize) -> (&'a [u32], &'a [F]) {
        (&self.indices[row * self.k..][..self.k], &self.distances[row * self.k..][..self.k])
    }

    /// Checks that each list names other rows, once each, at valid distances in ascending order.
    ///
    /// # Errors
    /// It names the row and the position of the first bad entry.
    pub fn check(&self) -> Result<()> {
        self.check_lengths()?;
        for row in 0..self.len() {
            let (indices, distances) = self.row(row);
            for (column, (&index, &distance)) in indices.iter().zip(distances).enumerate() {
                let invalid = |expected| Err(Error::InvalidValue { row, column, expected });
                valid_distance(distance, row, column)?;
                if index as usize >= self.len() || index as usize == row {
                    return invalid("the index of another row");
                } else if indices[..column].contains(&index) {
                    return invalid("each neighbour once");
                } else if column > 0 && distance < distances[column - 1] {
                    return invalid("the nearest neighbour first");
                }
            }
        }
        Ok(())
    }

    fn check_lengths(&self) -> Result<()> {
        check::length("indices in whole rows", self.indices.len(), self.len() * self.k)?;
        check::length("distances", self.distances.len(), self.indices.len())
    }
}

/// A weighted graph in compressed sparse rows, as SciPy's `csr_array`.
///
/// ```
/// // A path: 0 - 1 - 2.
/// let graph = skerry_core::Graph::new(&[0, 1, 3, 4], &[1, 0, 2, 1], &[0.5, 0.5, 2.0, 2.0])?;
/// assert_eq!(graph.row(1), (&[0, 2][..], &[0.5, 2.0][..]));
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Graph<'a, F> {
    offsets: &'a [u32],
    targets: &'a [u32],
    weights: &'a [F],
}

impl<'a, F: Float> Graph<'a, F> {
    /// Row `i` has the edges `offsets[i]..offsets[i + 1]`. Weights are finite and not negative.
    ///
    /// # Errors
    /// Those of [`check`](Self::check).
    pub fn new(offsets: &'a [u32], targets: &'a [u32], weights: &'a [F]) -> Result<Self> {
        let graph = Self { offsets, targets, weights };
        graph.check().map(|()| graph)
    }

    /// As [`new`](Self::new), for buffers known to hold a graph. Spare room after the last edge is ignored. An
    /// algorithm [checks](Self::check) it all the same.
    #[inline]
    pub fn packed(offsets: &'a [u32], targets: &'a [u32], weights: &'a [F]) -> Self {
        let edges = offsets.last().map_or(0, |&end| end as usize).min(targets.len()).min(weights.len());
        Self { offsets, targets: &targets[..edges], weights: &weights[..edges] }
    }

    /// The number of rows.
    pub const fn len(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    /// Whether there are no rows.
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where each row's edges start, and where the last row's end.
    pub const fn offsets(&self) -> &'a [u32] {
        self.offsets
    }

    /// The far end of every edge.
    pub const fn targets(&self) -> &'a [u32] {
        self.targets
    }

    /// The weight of every edge.
    pub const fn weights(&self) -> &'a [F] {
        self.weights
    }

    /// The targets and weights of one row's edges.
    ///
    /// # Panics
    /// If there is no such row, as indexing a slice does.
    #[inline(always)]
    pub fn row(&self, row: usize) -> (&'a [u32], &'a [F]) {
        let edges = self.offsets[row] as usize..self.offsets[row + 1] as usize;
        (&self.targets[edges.clone()], &self.weights[edges])
    }

    /// Checks, of a graph that passes [`check`](Self::check), that each edge has a reverse of equal weight.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] otherwise.
    #[doc(hidden)]
    pub fn check_symmetry(&self) -> Result<()> {
        // The hashes of the edges that lead up then cancel those of the edges that lead down.
        let mut balance = 0u64;
        for row in 0..self.len() as u32 {
            let (targets, weights) = self.row(row as usize);
            for (&target, &weight) in targets.iter().zip(weights) {
                let ends = u64::from(row.min(target)) << 32 | u64::from(row.max(target));
                let hash = Stream::new(Stream::new(ends).bits() ^ weight.as_f64().to_bits()).bits();
                let sign = i64::from(weight > F::ZERO) * row.cmp(&target) as i64;
                balance = balance.wrapping_add(hash.wrapping_mul(sign as u64));
            }
        }
        match balance {
            0 => Ok(()),
            _ => Err(Error::Unsupported(
                "the graph must be symmetric: each edge needs a reverse of equal weight",
            )),
        }
    }

    /// Checks that the offsets cover the edges in order, and that each edge has a row at its end and a valid weight.
    ///
    /// ```
    /// assert!(skerry_core::Graph::packed(&[0, 5, 2], &[1, 0], &[1.0, 1.0]).check().is_err());
    /// ```
    ///
    /// # Errors
    /// It names the first bad row, or the length that is wrong.
    pub fn check(&self) -> Result<()> {
        if self.offsets.first() != Some(&0) || !self.offsets.is_sorted() {
            return Err(Error::Unsupported("a graph's offsets must start at 0 and never fall"));
        }
        check::length("targets", self.targets.len(), self.offsets[self.len()] as usize)?;
        check::length("weights", self.weights.len(), self.targets.len())?;
        for row in 0..self.len() {
            let (targets, weights) = self.row(row);
            if targets.iter().any(|&target| target as usize >= self.len()) {
                return Err(Error::InvalidRow { row, expected: "edges to rows that exist" });
            } else if !weights.iter().all(|&weight| F::ZERO <= weight && weight <= F::LARGEST_INPUT) {
                return Err(Error::InvalidRow { row, expected: "finite edge weights of 0 or more" });
            }
        }
        Ok(())
    }
}
