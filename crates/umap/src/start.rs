//! Shaping the start of a map.

use skerry_affinities::{__private::Start, SpectralEmbedding, SpectralEmbeddingFit};
use skerry_core::{Float, Kind, Shape, Stream, scratch::min};

use crate::{Init, Umap};

/// Points beyond the first of these multiples of the root mean square radius are drawn in to the second.
const OUTLYING: [f64; 2] = [4.5, 3.0];
/// Each round of that lets the others grow, which may show more outliers.
const MOST_ROUNDS: usize = 8;
/// The noise that parts coincident points and fills empty axes, in the curve's unit.
const JITTER: f64 = 1e-3;

impl Umap {
    /// The first positions. Under a spectral start, they only say where each component goes.
    pub(crate) const fn starter(&self) -> Start {
        let init = match self.init {
            Init::Random => skerry_affinities::Init::Random,
            Init::Pca => skerry_affinities::Init::Pca,
            Init::Auto | Init::Spectral => skerry_affinities::Init::Auto,
        };
        Start::new(self.dimensions, 1.0).init(init).seed(self.seed)
    }

    /// The embedding that an input of `shape` starts from, unless it brings a start.
    pub(crate) const fn spectral(&self, shape: Shape) -> Option<SpectralEmbedding> {
        let rough =
            SpectralEmbedding::new(self.dimensions).each_component(true).tolerance(0.01).max_iterations(2000);
        match (self.init, shape.kind) {
            (Init::Pca | Init::Random, _) | (Init::Auto, Kind::Rows | Kind::Sparse(_)) => None,
            _ => Some(rough.seed(self.seed)),
        }
    }

    /// The passes of smoothing along the graph. Without them, a cluster that starts spread among others ends in
    /// pieces; with too many, the start's global structure is lost.
    pub(crate) fn smoothing_passes(&self, shape: Shape, is_given: bool) -> usize {
        match self.init {
            _ if is_given || self.spectral(shape).is_some() || self.epochs_for(shape.rows) == 0 => 0,
            Init::Random => min(shape.rows.isqrt(), 100),
            _ => min(shape.rows.isqrt() / 2, 32),
        }
    }
}

/// Puts each component's own eigenvectors around the position of its first row, in an area that follows its size.
///
/// The embedding is over places, `order` has the row at each, and `tallies` has room for two numbers a component.
pub(crate) fn lay_out_components<F: Float>(
    spectral: &SpectralEmbeddingFit<F, &[u64]>,
    order: &[u32],
    positions: &mut [F],
    tallies: &mut [[u32; 2]],
) {
    let (embedding, labels) = (spectral.embedding(), spectral.component_labels());
    let (dimensions, tallies) = (embedding.columns(), &mut tallies[..spectral.components()]);
    tallies.fill([0; 2]);
    for (&label, &row) in labels.iter().zip(order).rev() {
        tallies[label as usize] = [row, tallies[label as usize][1] + 1];
    }
    // Backwards, so that each component's first row is the last to move.
    for (place, &row) in order.iter().enumerate().rev() {
        let [first, size] = tallies[labels[place] as usize].map(|number| number as usize);
        let radius = F::of(0.5) * (F::of_usize(size) / F::of_usize(order.len())).sqrt();
        for (axis, &value) in embedding.row(place).iter().enumerate() {
            // The entries of a row with next to no weight can overflow.
            let value = value.max(F::of(-1e6)).min(F::of(1e6));
            positions[row as usize * dimensions + axis] =
                positions[first * dimensions + axis] + radius * value;
        }
    }
}

/// Gives the points about the size of a finished map, without far outliers, and with no two alike.
pub(crate) fn inflate<F: Float>(positions: &mut [F], dimensions: usize, mut stream: Stream) {
    // Points have more room in more dimensions.
    let radius = F::of(14.0) / F::of_usize(dimensions).sqrt();
    let [far, near] = OUTLYING.map(|multiple| F::of(multiple) * radius);
    for _ in 0..MOST_ROUNDS {
        standardize(positions, dimensions, radius);
        let mut settled = true;
        for position in positions.chunks_exact_mut(dimensions) {
            let length = position.iter().map(|&at| at * at).sum::<F>().sqrt();
            if length > far {
                position.iter_mut().for_each(|at| *at *= near / length);
                settled = false;
            }
        }
        if settled {
            break;
        }
    }
    positions.iter_mut().for_each(|at| *at += F::of(JITTER) * (stream.unit::<F>() - F::of(0.5)));
}

/// Centres the points, and scales them to a root mean square `radius` unless they coincide.
pub(crate) fn standardize<F: Float>(positions: &mut [F], dimensions: usize, radius: F) {
    let (rows, mut squares) = ((positions.len() / dimensions) as f64, 0.0);
    for axis in 0..dimensions {
        let sum: f64 = positions[axis..].iter().step_by(dimensions).map(|at| at.as_f64()).sum();
        let mean = F::of(sum / rows);
        for at in positions[axis..].iter_mut().step_by(dimensions) {
            *at -= mean;
            squares += at.as_f64() * at.as_f64();
        }
    }
    let found = F::of(Float::sqrt(squares / rows)).max(F::TINY);
    positions.iter_mut().for_each(|at| *at = *at / found * radius);
}
