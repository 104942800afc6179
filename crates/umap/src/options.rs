//! The options of UMAP, and the sizes that follow from them.

use skerry_affinities::{
    __private::{AllRows, Front, Lists, MapPayload, NeighborOptions, placing_len},
    FuzzySet, neighbor_setters,
};
use skerry_core::{
    Branches, Float, Result, Shape, calling_convention, check,
    scratch::{all_of, max, min},
    seed_setters,
};
use skerry_neighbors::Index;

use crate::{UmapFit, block, density::DENSMAP, model::Local, run};

/// The range of [`Umap::spread`], and the bound of every other factor.
pub(crate) const FACTORS: [f64; 2] = [1e-6, 1e6];
/// The most [`Umap::negative_samples`].
pub(crate) const MOST_NEGATIVE_SAMPLES: usize = 1000;

/// How a map starts when the input brings no start of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Init {
    /// [`Pca`](Self::Pca) for rows, and [`Spectral`](Self::Spectral) for distances and neighbours.
    #[default]
    Auto,
    /// At the rows' first principal components, which keeps their global structure.
    Pca,
    /// At the graph's smoothest eigenvectors, which unrolls curved sheets and chains.
    Spectral,
    /// At independent normal positions.
    Random,
}

/// UMAP (McInnes, Healy and Melville, 2018): a map in which neighbours stay neighbours, and clusters part.
///
/// Each row's nearest neighbours make a graph of weights w, the [fuzzy set](skerry_affinities::FuzzySet). Points
/// of the map at distance d are alike by q = 1 / (1 + a d²ᵇ). The map minimises the loss that umap-learn's
/// sampling does (Damrich and Hamprecht, 2021), for n rows of degrees Dᵢ = Σⱼ wᵢⱼ, m negative samples and a
/// repulsion strength γ:
///
/// −Σᵢⱼ [wᵢⱼ ln qᵢⱼ + γ m (Dᵢ + Dⱼ) / 4n × ln(1 − qᵢⱼ)]
///
/// The input is rows, [`Distances`](crate::Distances) or [`Neighbors`](crate::Neighbors). A start given through
/// [`Input::starting_at`](crate::Input::starting_at) is centred and scaled, and keeps its shape. Only the distinct
/// rows are mapped: a copy gets the position of its first row, and changes nothing for the others.
///
/// ```
/// use skerry_umap::Umap;
///
/// let rows: Vec<[f32; 3]> = (0..60).map(|row| [(row % 2 * 1000) as f32, row as f32, 0.0]).collect();
/// let fit = Umap::new().neighbors(8).dimensions(1).fit(&rows)?;
/// let gap = |a: usize, b: usize| (fit.embedding().row(a)[0] - fit.embedding().row(b)[0]).abs();
/// assert!(gap(20, 22) < gap(20, 21));
/// # Ok::<(), skerry_umap::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Umap {
    pub(crate) dimensions: usize,
    neighbors: Option<usize>,
    pub(crate) min_dist: f64,
    pub(crate) spread: f64,
    epochs: Option<usize>,
    pub(crate) learning_rate: f64,
    pub(crate) negative_samples: usize,
    pub(crate) repulsion_strength: f64,
    pub(crate) local_connectivity: f64,
    union_share: f64,
    pub(crate) density_weight: f64,
    pub(crate) density_share: f64,
    pub(crate) density_variance_shift: f64,
    pub(crate) init: Init,
    #[cfg_attr(feature = "serde", serde(rename = "neighbor_search"))]
    pub(crate) neighbor_options: NeighborOptions,
    pub(crate) seed: u64,
}

impl Umap {
    /// The defaults.
    pub const fn new() -> Self {
        Self {
            dimensions: 2,
            neighbors: None,
            min_dist: 0.1,
            spread: 1.0,
            epochs: None,
            learning_rate: 1.0,
            negative_samples: 5,
            repulsion_strength: 1.0,
            local_connectivity: 1.0,
            union_share: 1.0,
            density_weight: 0.0,
            density_share: 0.3,
            density_variance_shift: 0.1,
            init: Init::Auto,
            neighbor_options: NeighborOptions::DEFAULT,
            seed: 0,
        }
    }

    /// densMAP (Narayan, Berger and Cho, 2021), in which the size of an island follows the spread of its rows:
    /// the defaults, with a [`density_weight`](Self::density_weight) of 2.
    pub const fn densmap() -> Self {
        Self::new().density_weight(2.0)
    }

    /// The map's dimensions. The default is 2.
    pub const fn dimensions(self, dimensions: usize) -> Self {
        Self { dimensions, ..self }
    }

    /// The rows in a neighbourhood, from 2 up, counting the row itself as umap-learn does. The default is 15,
    /// or as many as the input has if that is fewer. It never exceeds the distinct rows.
    pub const fn neighbors(self, neighbors: usize) -> Self {
        Self { neighbors: Some(neighbors), ..self }
    }

    /// The distance within which points count as fully alike, from 0 to the spread. The default is 0.1.
    pub const fn min_dist(self, min_dist: f64) -> Self {
        Self { min_dist, ..self }
    }

    /// The distance over which likeness then falls by a factor of e. The default is 1.
    pub const fn spread(self, spread: f64) -> Self {
        Self { spread, ..self }
    }

    /// How many times every point moves. The default is 300, or 200 for plain UMAP on over 10,000 rows.
    /// With 0, the map is its start.
    pub const fn epochs(self, epochs: usize) -> Self {
        Self { epochs: Some(epochs), ..self }
    }

    /// The size of the first step, from which steps fall evenly to 0. The default, 1, takes a point straight to
    /// where its forces balance. Steps stop growing at 1.3, past which they would diverge.
    pub const fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate, ..self }
    }

    /// Negative samples drawn for each edge. The default is 5.
    pub const fn negative_samples(self, negative_samples: usize) -> Self {
        Self { negative_samples, ..self }
    }

    /// The weight of each such pair. The default is 1.
    pub const fn repulsion_strength(self, repulsion_strength: f64) -> Self {
        Self { repulsion_strength, ..self }
    }

    /// As [`FuzzySet::local_connectivity`].
    pub const fn local_connectivity(self, local_connectivity: f64) -> Self {
        Self { local_connectivity, ..self }
    }

    /// As [`FuzzySet::union_share`].
    pub const fn union_share(self, union_share: f64) -> Self {
        Self { union_share, ..self }
    }

    /// How much the correlation of local radii in the input and the map counts: umap-learn's `dens_lambda`. The
    /// default, 0, is plain UMAP.
    pub const fn density_weight(self, density_weight: f64) -> Self {
        Self { density_weight, ..self }
    }

    /// The share of the epochs, at the end, in which it counts: `dens_frac`. The default is 0.3.
    pub const fn density_share(self, density_share: f64) -> Self {
        Self { density_share, ..self }
    }

    /// What is added to the variance of the map's log radii in it: `dens_var_shift`. The default is 0.1.
    pub const fn density_variance_shift(self, density_variance_shift: f64) -> Self {
        Self { density_variance_shift, ..self }
    }

    /// Where the points start, unless the input says. The default is [`Init::Auto`].
    pub const fn init(self, init: Init) -> Self {
        Self { init, ..self }
    }

    neighbor_setters!();
    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        let own = self.front(shape).branches::<F>(shape).with(block::branch_for(self.dimensions), true);
        own.with(run::SPECTRAL, self.spectral(shape).is_some()).with(DENSMAP, self.is_densmap())
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        let payload =
            MapPayload::<F>::len(shape.rows, self.dimensions, self.neighbor_options.index_len::<F>(shape));
        all_of(&[AllRows::<F>::len(shape.rows, self.dimensions), payload])
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        run::scratch_len::<F>(self, shape, workers)
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new `rows` on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        let (index, k) = (self.neighbor_options.index(self.seed).header(shape), self.k(shape));
        placing_len::<F>(index, k, Local::<F>::len(k, self.dimensions), rows, workers)
    }

    pub(crate) fn check(&self, shape: Shape) -> Result<()> {
        let [least, most] = FACTORS;
        check::rows(shape.rows, 2)?;
        self.neighbor_options.check(shape)?;
        check::count("dimensions", self.dimensions, 1, Shape::MAX_COLUMNS)?;
        check::count("neighbors", self.neighbors.unwrap_or(2), 2, Lists::most(shape) + 1)?;
        check::range("spread", self.spread, least, most)?;
        check::range("min_dist", self.min_dist, 0.0, self.spread)?;
        check::positive("learning_rate", self.learning_rate)?;
        check::count("negative_samples", self.negative_samples, 0, MOST_NEGATIVE_SAMPLES)?;
        check::range("repulsion_strength", self.repulsion_strength, 0.0, most)?;
        check::range("density_weight", self.density_weight, 0.0, most)?;
        check::range("density_share", self.density_share, 0.0, 1.0)?;
        check::range("density_variance_shift", self.density_variance_shift, 0.0, most)?;
        self.fuzzy_set().check()
    }

    /// The other rows in a neighbourhood. A lone row has one, which is missing.
    pub(crate) const fn k(&self, shape: Shape) -> usize {
        let neighbors = if let Some(neighbors) = self.neighbors { neighbors } else { 15 };
        min(neighbors.saturating_sub(1), max(Lists::most(shape), 1))
    }

    pub(crate) const fn epochs_for(&self, rows: usize) -> usize {
        match self.epochs {
            Some(epochs) => epochs,
            None if rows <= 10_000 || self.is_densmap() => 300,
            None => 200,
        }
    }

    pub(crate) const fn is_densmap(&self) -> bool {
        self.density_weight > 0.0
    }

    /// The repulsion on a point for each unit of its degree. umap-learn's edges pull at both ends, and its
    /// samples push at one.
    pub(crate) fn repulsion(&self) -> f64 {
        self.repulsion_strength * self.negative_samples as f64 / 2.0
    }

    pub(crate) const fn fuzzy_set(&self) -> FuzzySet {
        FuzzySet::new().local_connectivity(self.local_connectivity).union_share(self.union_share)
    }

    pub(crate) const fn front(&self, shape: Shape) -> Front {
        Front {
            neighbor_options: self.neighbor_options,
            start: self.starter(),
            k: self.k(shape),
            seed: self.seed,
        }
    }

    /// The index of the model, if there is to be one.
    pub(crate) const fn index(&self) -> Option<Index> {
        self.neighbor_options.kept_index(self.seed)
    }
}

impl Default for Umap {
    fn default() -> Self {
        Self::new()
    }
}

calling_convention!(Umap => UmapFit);
