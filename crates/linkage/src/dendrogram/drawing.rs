//! The coordinates of a drawn dendrogram.

use skerry_core::{Float, Result, check};

use super::{Dendrogram, TreeRef};

/// One merge as it is drawn: up from `left` to `height`, across, and down to `right`.
///
/// The *tips* at the foot of the drawing stand at x = 0, 1, 2 and so on, at height 0. (SciPy's stand at 5, 15,
/// 25.) A merge stands midway between its two clusters.
///
/// ```
/// use skerry_linkage::{Linkage, Method};
///
/// let tree = Linkage::new(Method::Single).fit(&[[0.0], [1.0], [4.0], [9.0]])?;
/// // Only the last two merges: rows 0 and 1 share a tip.
/// assert!(tree.tips(3)?.eq([&[3][..], &[2], &[0, 1]]));
/// let top = tree.links(3)?[1];
/// assert_eq!((top.left, top.height, top.right), ([0.0, 0.0], 5.0, [1.5, 3.0]));
/// # Ok::<(), skerry_linkage::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Link<F> {
    /// The x and the height of the left cluster.
    pub left: [F; 2],
    /// The x and the height of the right cluster.
    pub right: [F; 2],
    /// The height of the merge.
    pub height: F,
    /// The number of the merge. It lies within a cluster of a cut into k if that is under n − k.
    pub merge: usize,
    /// One of the rows beneath it, whose label can colour it.
    pub row: usize,
}

impl<F: Float, S: AsRef<[u64]>> Dendrogram<F, S> {
    /// The rows of each tip, from left to right, of a drawing that is truncated to so many `tips`. They are the
    /// clusters of a cut into that many.
    ///
    /// # Errors
    /// Unless `tips` is from 1 to the number of rows.
    pub fn tips(&self, tips: usize) -> Result<impl Iterator<Item = &[u32]>> {
        check::count("tips", tips, 1, self.rows)?;
        let (TreeRef { order, places, joins, .. }, hidden) = (self.tree(), self.rows - tips);
        Ok(order.chunk_by(move |&row, _| (joins[places[row as usize] as usize] as usize) < hidden))
    }

    /// The links between so many `tips`: the last `tips − 1` merges, in order.
    ///
    /// # Errors
    /// Those of [`tips`](Self::tips), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn links(&self, tips: usize) -> Result<alloc::vec::Vec<Link<F>>> {
        check::count("tips", tips, 1, self.rows)?;
        let mut links = alloc::vec::Vec::new();
        let bytes = (tips as u64 - 1) * size_of::<Link<F>>() as u64;
        links.try_reserve_exact(tips - 1).map_err(|_| skerry_core::Error::OutOfMemory { bytes })?;
        links.resize(tips - 1, Link::default());
        self.links_in(&mut links)?;
        Ok(links)
    }

    /// As [`links`](Self::links), without allocating: fills `links`, which are one fewer than the tips.
    ///
    /// # Errors
    /// If there are as many links as rows, or more.
    pub fn links_in(&self, links: &mut [Link<F>]) -> Result<()> {
        check::count("tips", links.len() + 1, 1, self.rows)?;
        let TreeRef { heights, children, order, joins, .. } = self.tree();
        let hidden = heights.len() - links.len();
        // First as if each link joined the two tips beside it.
        let shown = joins.iter().zip(order).filter(|&(&merge, _)| merge as usize >= hidden);
        for (tip, (&merge, &row)) in shown.enumerate() {
            let (merge, [left, right]) = (merge as usize, [tip, tip + 1].map(|x| [F::of_usize(x), F::ZERO]));
            links[merge - hidden] = Link { left, right, height: heights[merge], merge, row: row as usize };
        }
        for (index, pair) in children[hidden..].iter().enumerate() {
            let [left, right] = pair.map(|cluster| {
                let below = &links[(cluster as usize).checked_sub(self.rows + hidden)?];
                Some([(below.left[0] + below.right[0]) * F::of(0.5), below.height])
            });
            let link = &mut links[index];
            (link.left, link.right) = (left.unwrap_or(link.left), right.unwrap_or(link.right));
        }
        Ok(())
    }
}
