//! Flat clusters from a dendrogram.

use skerry_core::{Float, NOISE, Result, check};

use super::{Dendrogram, TreeRef};

/// The most clusters that are ever suggested.
const MOST_SUGGESTED: usize = 50;

/// Where to cut a dendrogram.
///
/// ```
/// use skerry_linkage::{Cut, Linkage, Method};
///
/// let tree = Linkage::new(Method::Single).fit(&[[0.0], [20.0], [1.0], [22.0]])?;
/// assert_eq!(tree.cut(Cut::Clusters(3))?, [0, 1, 0, 2]);
/// assert_eq!(tree.cut(Cut::Height(2.0))?, [0, 1, 0, 1]);
/// assert_eq!(tree.clusters(Cut::Suggested)?, 2);
/// # Ok::<(), skerry_linkage::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Cut {
    /// Into exactly so many clusters, by undoing the last merges, even where heights tie or fall.
    Clusters(usize),
    /// Into the largest clusters that hold no merge above this height: SciPy's `distance` criterion.
    Height(f64),
    /// Where the height grows by the greatest factor from one merge to the next, among cuts into 2 to
    /// min(2√n, n/2, 50) clusters. Rows that are all equal stay in one.
    Suggested,
}

impl<F: Float, S: AsRef<[u64]>> Dendrogram<F, S> {
    /// The number of clusters that `cut` gives.
    ///
    /// # Errors
    /// If the number of clusters is not from 1 to the number of rows, or the height is negative or not finite.
    #[inline(always)]
    pub fn clusters(&self, cut: Cut) -> Result<usize> {
        match cut {
            Cut::Clusters(clusters) => check::count("clusters", clusters, 1, self.rows).map(|()| clusters),
            Cut::Height(limit) => {
                check::range("height", limit, 0.0, f64::MAX)?;
                // Merges are in the order made, so a later one that is lower lies above a higher one.
                Ok(self.rows - self.heights().iter().take_while(|&&height| height <= F::of(limit)).count())
            }
            Cut::Suggested => Ok(self.suggested_clusters()),
        }
    }

    /// Each row's cluster, numbered from 0 in the order of their first rows.
    ///
    /// # Errors
    /// Those of [`cut_in`](Self::cut_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn cut(&self, cut: Cut) -> Result<alloc::vec::Vec<i32>> {
        let mut labels = skerry_core::__private::zeroed(self.rows)?;
        self.cut_in(cut, &mut labels)?;
        Ok(labels)
    }

    /// As [`cut`](Self::cut), without allocating. Returns the number of clusters.
    ///
    /// # Errors
    /// Those of [`clusters`](Self::clusters), and one unless there is a label for each row.
    #[inline(always)]
    pub fn cut_in(&self, cut: Cut, labels: &mut [i32]) -> Result<usize> {
        // Inlined, a constant cut links none of the others.
        self.label(self.clusters(cut)?, labels)
    }

    fn label(&self, clusters: usize, labels: &mut [i32]) -> Result<usize> {
        check::length("labels", labels.len(), self.rows)?;
        let TreeRef { order, places, joins, .. } = self.tree();
        let is_made = |&&merge: &&u32| (merge as usize) < self.rows - clusters;
        labels.fill(NOISE);
        let mut label = 0;
        for (row, &place) in places.iter().enumerate() {
            if labels[row] == NOISE {
                let (before, after) = joins.split_at(place as usize);
                let first = before.len() - before.iter().rev().take_while(is_made).count();
                let last = before.len() + after.iter().take_while(is_made).count();
                order[first..=last].iter().for_each(|&member| labels[member as usize] = label);
                label += 1;
            }
        }
        Ok(clusters)
    }

    fn suggested_clusters(&self) -> usize {
        let most = (2 * self.rows.isqrt()).min(self.rows / 2).clamp(2, MOST_SUGGESTED);
        let (mut best, mut reached) = ((1, F::ZERO), F::ZERO);
        for (merge, &height) in self.heights().iter().enumerate() {
            let clusters = self.rows - merge;
            if clusters <= most && height > F::ZERO {
                // If every earlier merge joined equal rows, the growth counts as fair, not as infinite.
                let growth = if reached > F::ZERO { height / reached } else { F::of(2.0) };
                best = if growth >= best.1 { (clusters, growth) } else { best };
            }
            reached = reached.max(height);
        }
        best.0
    }
}
