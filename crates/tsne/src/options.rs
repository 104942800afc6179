//! The options of t-SNE, and the sizes that follow from them.

use skerry_affinities::{
    __private::{AllRows, Front, Lists, NeighborOptions, Start, placing_len},
    Init, neighbor_setters,
};
use skerry_core::{
    Branches, Float, Result, Shape, calling_convention, check,
    scratch::{all_of, max, min},
    seed_setters,
};
use skerry_neighbors::Index;

use crate::{
    Repulsion, TsneFit,
    fit::Outcome,
    held::{self, HELD},
    kernel::OTHER_TAILS,
    model::NEIGHBORS,
    perplexities::Perplexities,
    points::{FLAT, SOLID, width},
    run,
};

/// The most perplexities that one map can have.
pub(crate) const MOST_PERPLEXITIES: usize = 4;
/// The neighbours of each row, for each unit of perplexity.
pub(crate) const NEIGHBORS_PER_PERPLEXITY: usize = 3;
const DEFAULT_PERPLEXITY: usize = 30;
/// The range of [`Tsne::degrees_of_freedom`].
pub(crate) const DEGREES_OF_FREEDOM: [f64; 2] = [0.1, 100.0];
/// The range of [`Tsne::exaggeration`].
pub(crate) const EXAGGERATION: [f64; 2] = [1e-3, 1e3];

/// t-SNE (van der Maaten and Hinton, 2008): a map in which neighbours stay neighbours.
///
/// Each row's nearest neighbours get Gaussian weights, which make a symmetric distribution P over pairs. The
/// map has its own, qᵢⱼ ∝ 1 / (1 + ‖yᵢ − yⱼ‖²), and gradient descent minimises KL(P ‖ Q) = Σ pᵢⱼ ln(pᵢⱼ / qᵢⱼ).
///
/// The input is rows, [`Distances`](crate::Distances) or [`Neighbors`](crate::Neighbors), with a start of the
/// caller's through [`Input::starting_at`](crate::Input::starting_at). Only the distinct rows are mapped: a
/// copy gets the position of its first row, and changes nothing for the others.
///
/// ```
/// use skerry_tsne::Tsne;
///
/// let rows: Vec<[f32; 3]> = (0..60).map(|row| [(row % 2 * 1000) as f32, row as f32, 0.0]).collect();
/// let fit = Tsne::new().perplexity(8.0).dimensions(1).fit(&rows)?;
/// let gap = |a: usize, b: usize| (fit.embedding().row(a)[0] - fit.embedding().row(b)[0]).abs();
/// assert!(gap(20, 22) < gap(20, 21));
/// # Ok::<(), skerry_tsne::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Tsne {
    pub(crate) dimensions: usize,
    perplexities: Perplexities,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::optional_float"))]
    pub(crate) learning_rate: Option<f64>,
    pub(crate) iterations: usize,
    early_iterations: Option<usize>,
    pub(crate) early_exaggeration: f64,
    pub(crate) exaggeration: f64,
    pub(crate) early_momentum: f64,
    pub(crate) momentum: f64,
    pub(crate) degrees_of_freedom: f64,
    init: Init,
    #[cfg_attr(feature = "serde", serde(rename = "neighbor_search"))]
    pub(crate) neighbor_options: NeighborOptions,
    pub(crate) repulsion: Repulsion,
    pub(crate) angle: f64,
    pub(crate) seed: u64,
}

impl Tsne {
    /// The defaults.
    pub const fn new() -> Self {
        Self {
            dimensions: 2,
            perplexities: Perplexities::DEFAULT,
            learning_rate: None,
            iterations: 500,
            early_iterations: None,
            early_exaggeration: 12.0,
            exaggeration: 1.0,
            early_momentum: 0.8,
            momentum: 0.9,
            degrees_of_freedom: 1.0,
            init: Init::Auto,
            neighbor_options: NeighborOptions::DEFAULT,
            repulsion: Repulsion::Auto,
            angle: 0.5,
            seed: 0,
        }
    }

    /// The map's dimensions: 1, 2 or 3. The default is 2.
    pub const fn dimensions(self, dimensions: usize) -> Self {
        Self { dimensions, ..self }
    }

    /// How many neighbours each row has in effect, from 1 to the number of other rows. Three times as many
    /// are weighed. The default is 30, or a third of the other distinct rows (or given neighbours) if that is less.
    /// That third also replaces a perplexity for which only the copies would leave enough rows.
    pub const fn perplexity(self, perplexity: f64) -> Self {
        self.perplexities(&[perplexity])
    }

    /// Up to four perplexities at once. A large one beside a small one keeps more of the global structure.
    pub const fn perplexities(self, perplexities: &[f64]) -> Self {
        Self { perplexities: Perplexities::new(perplexities), ..self }
    }

    /// The factor of the gradient in each step, as in scikit-learn; openTSNE's is four times this. The
    /// default follows the exaggeration ρ (Belkina et al., 2019): n / 4ρ in the early iterations, then n / 2ρ.
    pub const fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate: Some(learning_rate), ..self }
    }

    /// The number of iterations, the early ones included. The default is 500.
    pub const fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// How many of the iterations have the early exaggeration. The default is two fifths, and at most 250.
    pub const fn early_iterations(self, early_iterations: usize) -> Self {
        Self { early_iterations: Some(early_iterations), ..self }
    }

    /// The factor of attraction in the early iterations, in which clusters find their places. The default is 12.
    pub const fn early_exaggeration(self, early_exaggeration: f64) -> Self {
        Self { early_exaggeration, ..self }
    }

    /// The factor of attraction after them. The default is 1; near 4, the map looks like UMAP's.
    pub const fn exaggeration(self, exaggeration: f64) -> Self {
        Self { exaggeration, ..self }
    }

    /// The share of each early step that carries over to the next. The default is 0.8.
    pub const fn early_momentum(self, early_momentum: f64) -> Self {
        Self { early_momentum, ..self }
    }

    /// The share of each later step that carries over to the next. The default is 0.9.
    pub const fn momentum(self, momentum: f64) -> Self {
        Self { momentum, ..self }
    }

    /// The heaviness of the tails: α in qᵢⱼ ∝ (1 + ‖yᵢ − yⱼ‖² / α)^−α, from 0.1 to 100. Below the default of
    /// 1, tails are heavier and clusters split more finely (Kobak et al., 2019).
    pub const fn degrees_of_freedom(self, degrees_of_freedom: f64) -> Self {
        Self { degrees_of_freedom, ..self }
    }

    /// Where the points start, unless the input says. The default is [`Init::Auto`].
    pub const fn init(self, init: Init) -> Self {
        Self { init, ..self }
    }

    /// How repulsion is summed. The default goes by the sizes of the input and of the map.
    pub const fn repulsion(self, repulsion: Repulsion) -> Self {
        Self { repulsion, ..self }
    }

    /// The tree's trade of accuracy for speed, from 0 (exact) to 1: points act as one when their box is
    /// narrower than this share of their distance. The default is 0.5.
    pub const fn angle(self, angle: f64) -> Self {
        Self { angle, ..self }
    }

    neighbor_setters!();
    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        let (own, width) = (self.front(shape).branches::<F>(shape), width(self.dimensions));
        own.with(if width == 2 { FLAT } else { SOLID }, true)
            .with(HELD, self.strong_edges(shape) > 0)
            .with(OTHER_TAILS, self.degrees_of_freedom != 1.0)
            .with_all(self.repulsion.branches(shape.rows, width), true)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        all_of(&[AllRows::<F>::len(shape.rows, self.dimensions), Outcome::<F>::len(self, shape)])
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        run::scratch_len::<F>(self, shape, workers)
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new `rows` on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        placing_len::<F>(
            self.neighbor_options.index(self.seed).header(shape),
            min(NEIGHBORS, shape.rows),
            0,
            rows,
            workers,
        )
    }

    pub(crate) fn check(&self, shape: Shape) -> Result<()> {
        check::rows(shape.rows, 2)?;
        self.neighbor_options.check(shape)?;
        check::count(
            "dimensions",
            self.dimensions,
            1,
            if self.repulsion == Repulsion::Grid { 2 } else { 3 },
        )?;
        check::count("perplexities", self.perplexities.given.unwrap_or(1), 1, MOST_PERPLEXITIES)?;
        for &perplexity in &self.perplexities.values[..self.perplexities.given.unwrap_or(0)] {
            check::range("perplexity", perplexity, 1.0, Lists::most(shape) as f64)?;
        }
        self.learning_rate
            .map_or(Ok(()), |rate| check::range("learning_rate", rate, f64::MIN_POSITIVE, 1e12))?;
        check::count("early_iterations", self.early(), 0, self.iterations)?;
        check::range("early_exaggeration", self.early_exaggeration, 1.0, 1e3)?;
        check::range("exaggeration", self.exaggeration, EXAGGERATION[0], EXAGGERATION[1])?;
        check::range("early_momentum", self.early_momentum, 0.0, 1.0)?;
        check::range("momentum", self.momentum, 0.0, 1.0)?;
        check::range(
            "degrees_of_freedom",
            self.degrees_of_freedom,
            DEGREES_OF_FREEDOM[0],
            DEGREES_OF_FREEDOM[1],
        )?;
        check::range("angle", self.angle, 0.0, 1.0)
    }

    /// The perplexities for an input of `shape`, and how many there are.
    pub(crate) const fn perplexities_for(&self, shape: Shape) -> ([f64; MOST_PERPLEXITIES], usize) {
        let most = Lists::most(shape) as f64;
        let third = (most / NEIGHBORS_PER_PERPLEXITY as f64).max(1.0);
        let Some(count) = self.perplexities.given else {
            return ([third.min(DEFAULT_PERPLEXITY as f64); MOST_PERPLEXITIES], 1);
        };
        let (mut perplexities, mut at) = (self.perplexities.values, 0);
        while at < MOST_PERPLEXITIES {
            if perplexities[at] > most {
                perplexities[at] = third;
            }
            at += 1;
        }
        (perplexities, min(count, MOST_PERPLEXITIES))
    }

    /// The neighbours that each row weighs. A lone row has one, which is missing.
    pub(crate) const fn neighbors(&self, shape: Shape) -> usize {
        let ((perplexities, mut count), mut most) = (self.perplexities_for(shape), 1);
        while count > 0 {
            count -= 1;
            most = max(most, (perplexities[count] * NEIGHBORS_PER_PERPLEXITY as f64 + 0.5) as usize);
        }
        min(most, max(Lists::most(shape), 1))
    }

    /// The edges of each point that are summed at every iteration, or 0 for all of them.
    pub(crate) const fn strong_edges(&self, shape: Shape) -> usize {
        match self.repulsion {
            Repulsion::Exact => 0,
            _ => held::strong_edges(shape.rows, self.neighbors(shape)),
        }
    }

    pub(crate) const fn early(&self) -> usize {
        match self.early_iterations {
            Some(early) => early,
            None => min(self.iterations.saturating_mul(2) / 5, 250),
        }
    }

    /// The index of the model, if there is to be one.
    pub(crate) const fn index(&self) -> Option<Index> {
        self.neighbor_options.kept_index(self.seed)
    }

    pub(crate) const fn front(&self, shape: Shape) -> Front {
        // A start small enough that the first forces are linear (Kobak and Berens, 2019).
        let start = Start::new(self.dimensions, 1e-4).init(self.init).seed(self.seed);
        Front { neighbor_options: self.neighbor_options, start, k: self.neighbors(shape), seed: self.seed }
    }
}

impl Default for Tsne {
    fn default() -> Self {
        Self::new()
    }
}

calling_convention!(Tsne => TsneFit);
