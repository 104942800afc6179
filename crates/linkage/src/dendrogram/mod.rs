//! The tree of merges, and what can be read from it.
//!
//! Every cluster is a run of the leaf order, and between each two neighbouring leaves stands the merge that
//! joins them. With those two lists, cuts, drawings and cophenetic distances are plain scans, which need
//! neither recursion nor scratch.

mod assemble;
mod cophenetic;
mod cut;
mod drawing;
mod newick;

use core::marker::PhantomData;

pub(crate) use assemble::{Assembly, Merges, assemble};
pub use cut::Cut;
pub use drawing::Link;
use skerry_core::{Float, Owned, Result, bytemuck, check, layout};

layout! {
    pub(crate) struct Tree / TreeRef<F>(rows: usize) {
        heights: [F; rows.saturating_sub(1)],
        children: [[u32; 2]; rows.saturating_sub(1)],
        sizes: [u32; rows.saturating_sub(1)],
        /// The rows from left to right.
        order: [u32; rows],
        /// Each row's place in `order`.
        places: [u32; rows],
        /// The merge that joins the rows at each place and the next.
        joins: [u32; rows.saturating_sub(1)],
    }
}

/// The n − 1 merges that join n rows into one cluster.
///
/// Clusters are numbered as in SciPy: the rows from 0, and the result of merge `i` as n + `i`.
///
/// ```
/// use skerry_linkage::{Linkage, Method};
///
/// let tree = Linkage::new(Method::Single).fit(&[[0.0], [7.0], [2.0]])?;
/// assert_eq!(tree.matrix()?, [0.0, 2.0, 2.0, 2.0, /**/ 1.0, 3.0, 5.0, 3.0]);
/// assert_eq!(tree.leaf_order(), [1, 0, 2]);
/// # Ok::<(), skerry_linkage::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Dendrogram<F, S = Owned> {
    rows: usize,
    storage: S,
    float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> Dendrogram<F, S> {
    pub(crate) fn new(rows: usize, storage: S) -> Self {
        Self { rows, storage, float: PhantomData }
    }

    fn tree(&self) -> TreeRef<'_, F> {
        TreeRef::carve(self.storage.as_ref(), self.rows)
    }

    /// The same dendrogram, borrowed.
    pub fn view(&self) -> Dendrogram<F, &[u64]> {
        Dendrogram::new(self.rows, self.storage.as_ref())
    }

    /// The number of rows, which are its leaves.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The two clusters of each merge, the lower number first.
    pub fn children(&self) -> &[[u32; 2]] {
        self.tree().children
    }

    /// The distance between the two clusters of each merge. Heights never fall, except under centroid or median
    /// linkage or a constraint.
    pub fn heights(&self) -> &[F] {
        self.tree().heights
    }

    /// The number of rows in the result of each merge.
    pub fn sizes(&self) -> &[u32] {
        self.tree().sizes
    }

    /// The rows from left to right, so that no lines cross: SciPy's `leaves_list`.
    pub fn leaf_order(&self) -> &[u32] {
        self.tree().order
    }

    /// SciPy's linkage matrix, row after row: the two clusters, the height and the size of each merge.
    ///
    /// # Errors
    /// If memory runs out.
    #[cfg(feature = "alloc")]
    pub fn matrix(&self) -> Result<alloc::vec::Vec<f64>> {
        let mut matrix = skerry_core::__private::zeroed((self.rows - 1).saturating_mul(4))?;
        self.matrix_in(&mut matrix)?;
        Ok(matrix)
    }

    /// As [`matrix`](Self::matrix), without allocating: writes four values for each merge.
    ///
    /// # Errors
    /// Unless `matrix` has four values for each merge.
    pub fn matrix_in(&self, matrix: &mut [f64]) -> Result<()> {
        check::length("values in the linkage matrix", matrix.len(), (self.rows - 1).saturating_mul(4))?;
        let TreeRef { children, heights, sizes, .. } = self.tree();
        for (merge, row) in bytemuck::cast_slice_mut::<f64, [f64; 4]>(matrix).iter_mut().enumerate() {
            let [left, right] = children[merge].map(f64::from);
            *row = [left, right, heights[merge].as_f64(), sizes[merge].into()];
        }
        Ok(())
    }
}
