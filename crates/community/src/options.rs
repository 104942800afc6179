//! The options of Leiden, and the sizes that follow from them.

use skerry_affinities::__private::{Lists, NeighborOptions};
use skerry_core::{
    Branches, Float, Kind, Metric, Result, Shape, calling_convention, check,
    scratch::{max, min},
    seed_setters,
};
use skerry_neighbors::Search;

use crate::{LeidenFit, fit::Outcome, linking, model::LeidenHeader, optimizer, run::MODEL};

/// What a partition is judged by. For a community c, let e be the weight of the edges within it, K the sum of its
/// vertices' degrees and n their number. The whole graph weighs m, and γ is the resolution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Objective {
    /// Σ [e / m − γ (K / 2m)²] (Newman and Girvan, 2004; Reichardt and Bornholdt, 2006).
    #[default]
    Modularity,
    /// The constant Potts model, Σ [e − γ n (n − 1) / 2] (Traag, Van Dooren and Nesterov, 2011). A community's edges
    /// then weigh at least γ for each pair of its vertices, however large the graph is.
    Cpm,
}

/// Leiden (Traag, Waltman and van Eck, 2019): the connected communities that maximise an [`Objective`].
///
/// The input is a symmetric [`Graph`](crate::Graph), or else rows, [`SparseRows`](crate::SparseRows),
/// [`Distances`](crate::Distances) or [`Neighbors`](crate::Neighbors). Those are linked to their nearest neighbours,
/// each with the weight 2^(−d / d̄), where d̄ is the mean of the row's distances d. Two rows that list each other with a
/// and b are linked by a + b − ab.
///
/// Only the distinct rows are linked: a copy gets the community of its first row, and changes nothing for the others. A
/// row with no links is a community of its own. So is each distinct row if together they would not fill one default
/// [neighbourhood](Self::neighbors), as when the rows are a few categories.
///
/// ```
/// use skerry_community::Leiden;
///
/// let rows: Vec<[f64; 1]> = (0..30).map(|row| [(row % 3 * 500 + row) as f64]).collect();
/// assert_eq!(Leiden::new().neighbors(10).resolution(0.5).fit(&rows)?.clusters(), 3);
/// # Ok::<(), skerry_community::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Leiden {
    pub(crate) objective: Objective,
    pub(crate) resolution: f64,
    neighbors: Option<usize>,
    pub(crate) iterations: usize,
    #[cfg_attr(feature = "serde", serde(rename = "neighbor_search"))]
    pub(crate) neighbor_options: NeighborOptions,
    pub(crate) seed: u64,
}

impl Leiden {
    /// Maximises the modularity, at a resolution of 1.
    pub const fn new() -> Self {
        Self {
            objective: Objective::Modularity,
            resolution: 1.0,
            neighbors: None,
            iterations: 2,
            neighbor_options: NeighborOptions::DEFAULT,
            seed: 0,
        }
    }

    /// Maximises the [constant Potts model](Objective::Cpm) at this `resolution`, which is in the unit of the weights.
    pub const fn cpm(resolution: f64) -> Self {
        Self { objective: Objective::Cpm, resolution, ..Self::new() }
    }

    /// The higher it is, the more and the smaller the communities.
    pub const fn resolution(self, resolution: f64) -> Self {
        Self { resolution, ..self }
    }

    /// The rows in a neighbourhood, from 2 up, counting the row itself. The default for n distinct rows is
    /// 2 ⌊log₂ n⌋, and at most 30: it takes about log n to keep a group connected. A graph is used as it is.
    pub const fn neighbors(self, neighbors: usize) -> Self {
        Self { neighbors: Some(neighbors), ..self }
    }

    /// The most times that the whole algorithm runs, each from the communities of the last. It stops sooner once no
    /// vertex moves. The default is 2.
    pub const fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// The distance between rows. The default is Euclidean. Under cosine, correlation, Hamming and Jaccard, rows that
    /// have nothing in common are not linked.
    pub const fn metric(mut self, metric: Metric) -> Self {
        self.neighbor_options.metric = metric;
        self
    }

    /// How neighbours are found. The default is [`Search::Bounded`].
    pub const fn search(mut self, search: Search) -> Self {
        self.neighbor_options.search = search;
        self
    }

    /// The share of true neighbours that an approximate search aims at. The default is 0.99.
    pub const fn recall(mut self, recall: f64) -> Self {
        self.neighbor_options.recall = recall;
        self
    }

    /// Whether to index the rows too, so that the fit's `model` can label new ones. The default is not to.
    pub const fn keep_model(mut self, keep_model: bool) -> Self {
        self.neighbor_options.keep_model = keep_model;
        self
    }

    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        let model = self.neighbor_options.index(self.seed).branches::<F>(shape).with(MODEL, true);
        Branches::NONE
            .with_all(
                self.lists(shape).branches::<F>(shape).with(linking::LINKING, true),
                !matches!(shape.kind, Kind::Graph(_)),
            )
            .with_all(model, self.neighbor_options.keep_model)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        let model = if self.neighbor_options.keep_model { self.header(shape).len::<F>() } else { 0 };
        Outcome::len(shape.rows, model)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        self.linked_len::<F>(shape, workers, optimizer::Buffers::<F>::len(self.graph_shape(shape), workers))
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new `rows` on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        self.header(shape).scratch_len::<F>(rows, workers)
    }

    pub(crate) fn check(&self, shape: Shape) -> Result<()> {
        self.neighbor_options.check(shape)?;
        check::range("resolution", self.resolution, 0.0, 1e30)?;
        check::count("iterations", self.iterations, 1, usize::MAX)?;
        if let Kind::Graph(_) = shape.kind {
            return Ok(());
        }
        check::rows(shape.rows, 2)?;
        check::count("neighbors", self.neighbors.unwrap_or(2), 2, Lists::most(shape) + 1)
    }

    /// The other rows in a neighbourhood. A lone row has one, which is missing.
    pub(crate) const fn k(&self, shape: Shape) -> usize {
        let neighbors =
            if let Some(neighbors) = self.neighbors { neighbors } else { neighborhood(shape.rows) };
        min(neighbors.saturating_sub(1), max(Lists::most(shape), 1))
    }

    pub(crate) const fn lists(&self, shape: Shape) -> Lists {
        self.neighbor_options.lists(self.k(shape), self.seed)
    }

    pub(crate) const fn header(&self, shape: Shape) -> LeidenHeader {
        LeidenHeader { index: self.neighbor_options.index(self.seed).header(shape), neighbors: self.k(shape) }
    }
}

/// The default size of a neighbourhood among so many `rows`.
pub(crate) const fn neighborhood(rows: usize) -> usize {
    min(2 * max(rows, 2).ilog2() as usize, 30)
}

impl Default for Leiden {
    fn default() -> Self {
        Self::new()
    }
}

calling_convention!(Leiden => LeidenFit);
