//! What HDBSCAN found.

use core::marker::PhantomData;

use skerry_core::{
    __private::{NewItem, UnionFind, number_by_first_row},
    Float, NOISE, Owned, Result, Shape, check, layout,
    model::NOT_KEPT,
};
use skerry_neighbors::SpanningTreeFit;

use super::{
    CondensedTree, Hdbscan,
    tree::{self, Tree, TreeRef},
};
use crate::{
    DensityModel,
    model::{Neighbor, Payload, label_by_mutual_reachability},
};

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(hdbscan: &Hdbscan, shape: Shape) {
        spanning_tree: [u64; hdbscan.spanning_tree().result_len::<F>(shape)],
        condensed_tree: [u64; Tree::<F>::len(shape.rows, hdbscan.min_cluster_size)],
        labels: [i32; shape.rows],
        strengths: [F; shape.rows],
        outlier_scores: [F; shape.rows],
        model: [u64; if hdbscan.keep_model { Payload::<F>::len(hdbscan.dims(shape)) } else { 0 }],
    }
}

layout! {
    struct Cutting(rows: usize) {
        parents: [u32; rows],
        sizes: [i32; rows],
    }
}

/// The result of [`Hdbscan`].
#[derive(Clone, Copy, Debug)]
pub struct HdbscanFit<F, S = Owned> {
    pub(super) options: Hdbscan,
    pub(super) shape: Shape,
    pub(super) branches: usize,
    pub(super) clusters: usize,
    pub(super) storage: S,
    pub(super) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> HdbscanFit<F, S> {
    /// Each row's cluster, numbered in the order of their first rows, or [`NOISE`].
    pub fn labels(&self) -> &[i32] {
        self.outcome().labels
    }

    /// The number of clusters.
    pub fn clusters(&self) -> usize {
        self.clusters
    }

    /// How firmly each row is in its cluster, from 0 for noise to 1: the distance at which the cluster splits
    /// or vanishes, over that at which the row leaves it. scikit-learn calls these probabilities.
    pub fn strengths(&self) -> &[F] {
        self.outcome().strengths
    }

    /// Each row's GLOSH score (Campello et al., 2015), from 0 to 1 for an outlier: 1 less the row's density
    /// as a share of the greatest in the branch that it falls from.
    pub fn outlier_scores(&self) -> &[F] {
        self.outcome().outlier_scores
    }

    /// The hierarchy that the clusters were chosen from.
    pub fn condensed_tree(&self) -> CondensedTree<'_, F> {
        CondensedTree {
            tree: TreeRef::carve(
                self.outcome().condensed_tree,
                self.shape.rows,
                self.options.min_cluster_size,
            ),
            branches: self.branches,
            floor: tree::floor(self.spanning_tree().weights()),
        }
    }

    /// The minimum spanning tree under mutual reachability, with the core distances.
    pub fn spanning_tree(&self) -> SpanningTreeFit<F, &[u64]> {
        SpanningTreeFit::from_parts(self.shape.rows, self.outcome().spanning_tree)
    }

    /// The model that labels new rows, if [`keep_model`](Hdbscan::keep_model) asked for one.
    ///
    /// # Errors
    /// If no model was kept.
    pub fn model(&self) -> Result<DensityModel<F, &[u64]>> {
        let model = || DensityModel::new(self.options.dims(self.shape), self.outcome().model);
        self.options.keep_model.then(model).ok_or(NOT_KEPT)
    }

    /// The label of a new item, from its `distances` to each fitted one, by the rule of [`DensityModel`]. It needs no
    /// model and no memory, and its time is the number of items times `min_samples`.
    ///
    /// The crate's front page has an example.
    ///
    /// # Errors
    /// Unless there is one finite distance of 0 or more for each fitted item.
    pub fn predict_from_distances(&self, distances: &[F]) -> Result<i32> {
        let (rows, spanning_tree) = (self.shape.rows, self.spanning_tree());
        let CondensedTree { tree, branches, .. } = self.condensed_tree();
        let neighbors = NewItem::new(distances, rows)?.nearest_first(0..rows).map(|(row, distance)| {
            // A row's cluster is the highest branch above it that has its label.
            let (label, mut cluster) = (self.labels()[row], tree.homes[row] as usize);
            while label != NOISE && tree.labels.get(tree.parents[cluster] as usize) == Some(&label) {
                cluster = tree.parents[cluster] as usize;
            }
            let reach = self.options.reach(tree.parents, &tree.deaths[..branches], cluster);
            (Neighbor { distance, label, reach }, spanning_tree.core_distances()[row])
        });
        Ok(label_by_mutual_reachability(neighbors, self.options.samples()))
    }

    /// The options of this fit, with its `min_samples` set, to change for [`Hdbscan::refit_in`].
    pub fn options(&self) -> Hdbscan {
        self.options.min_samples(self.options.samples())
    }

    /// The labels of DBSCAN* at `eps`, without fitting again: DBSCAN's clusters of the core rows alone, of which
    /// those under `min_cluster_size` are noise too.
    ///
    /// ```
    /// let fit = skerry_density::Hdbscan::new(2).fit(&[[0.0], [1.0], [5.0], [6.0], [20.0]])?;
    /// assert_eq!(fit.dbscan_star(1.0, 1)?, [0, 0, 1, 1, -1]);
    /// assert_eq!(fit.dbscan_star(4.0, 1)?, [0, 0, 0, 0, -1]);
    /// # Ok::<(), skerry_density::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`dbscan_star_in`](Self::dbscan_star_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn dbscan_star(&self, eps: F, min_cluster_size: usize) -> Result<alloc::vec::Vec<i32>> {
        let mut labels = skerry_core::__private::zeroed(self.shape.rows)?;
        self.dbscan_star_in(
            eps,
            min_cluster_size,
            &mut labels,
            Owned::new(Cutting::len(self.shape.rows))?.as_mut(),
        )?;
        Ok(labels)
    }

    /// As [`dbscan_star`](Self::dbscan_star), without allocating. Returns the number of clusters.
    ///
    /// # Errors
    /// If `eps` is negative or not finite, or if a buffer has the wrong length.
    pub fn dbscan_star_in(
        &self,
        eps: F,
        min_cluster_size: usize,
        labels: &mut [i32],
        scratch: &mut [u64],
    ) -> Result<usize> {
        check::range("eps", eps.as_f64(), 0.0, f64::MAX)?;
        check::length("labels", labels.len(), self.shape.rows)?;
        check::buffer("scratch", scratch.len(), Cutting::len(labels.len()))?;
        let (tree, Cutting { parents, sizes }) =
            (self.spanning_tree(), Cutting::carve(scratch, labels.len()));
        let mut forest = UnionFind::new(parents);
        for &[a, b] in &tree.edges()[..tree.weights().partition_point(|&weight| weight <= eps)] {
            forest.join(a, b);
        }
        sizes.fill(0);
        for (row, label) in labels.iter_mut().enumerate() {
            *label = forest.root(row as u32) as i32;
            sizes[*label as usize] += 1;
        }
        for (label, &core) in labels.iter_mut().zip(tree.core_distances()) {
            if core > eps || (sizes[*label as usize] as usize) < min_cluster_size {
                *label = NOISE;
            }
        }
        Ok(number_by_first_row(labels, sizes))
    }

    pub(super) fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), &self.options, self.shape)
    }
}

skerry_core::impl_clustering!(HdbscanFit, clusters);
