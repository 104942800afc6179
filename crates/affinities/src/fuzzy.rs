//! The fuzzy simplicial set: UMAP's weights.

use skerry_core::{Exec, Float, Known, Neighbors, Result, check};
use skerry_kernels::{dispatch, math::exp, simd::*};

use crate::{isolated::related, symmetric::Directed};

/// σ is at least this share of the mean distance.
const LEAST_SIGMA: f64 = 1e-3;
/// Newton's method takes about five steps, and one more for each scale among the distances.
const MOST_STEPS: usize = 64;

/// The fuzzy simplicial set of McInnes, Healy and Melville (2018), with umap-learn's values.
///
/// A row's k neighbours have the memberships exp(−max(0, dⱼ − ρ) / σ). ρ is the distance to the nearest
/// neighbour that is not equal to the row, and σ makes them add up to log₂(k + 1), since umap-learn counts
/// the row among its own neighbours. An edge weighs the union of its two directions, a + b − ab.
///
/// ```
/// use skerry_affinities::{Exec, FuzzySet};
///
/// let mut weights = [0.0f64; 3];
/// FuzzySet::new().memberships(&[1.0, 2.0, 3.0], None, &mut weights, Exec::serial());
/// assert_eq!(weights[0], 1.0);
/// assert!((weights.iter().sum::<f64>() - 2.0).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct FuzzySet {
    local_connectivity: f64,
    union_share: f64,
    unrelated_distance: f64,
}

impl FuzzySet {
    /// The default options.
    pub const fn new() -> Self {
        Self { local_connectivity: 1.0, union_share: 1.0, unrelated_distance: f64::INFINITY }
    }

    /// Which neighbour's distance is ρ. Fractions interpolate. The default is 1.
    pub const fn local_connectivity(self, local_connectivity: f64) -> Self {
        Self { local_connectivity, ..self }
    }

    /// From 0, the intersection ab of an edge's two directions, to 1, their union, which is the default.
    /// umap-learn calls it `set_op_mix_ratio`.
    pub const fn union_share(self, union_share: f64) -> Self {
        Self { union_share, ..self }
    }

    /// The distance from which a neighbour weighs 0, and does not count among the k. The default is infinity.
    /// umap-learn calls it `disconnection_distance`.
    pub const fn unrelated_distance(self, unrelated_distance: f64) -> Self {
        Self { unrelated_distance, ..self }
    }

    /// An error if an option is out of range.
    ///
    /// # Errors
    /// It names the option and its range.
    pub fn check(&self) -> Result<()> {
        check::range("local_connectivity", self.local_connectivity, 0.0, f64::MAX)?;
        check::range("unrelated_distance", self.unrelated_distance, 0.0, f64::INFINITY)?;
        check::range("union_share", self.union_share, 0.0, 1.0)
    }

    /// Fills `directed` with the memberships of as many of each row's `neighbors` as it was carved for.
    pub fn weigh<F: Float>(
        &self,
        neighbors: Neighbors<'_, F>,
        directed: &mut Directed<'_, F>,
        exec: Exec<'_, impl Known>,
    ) {
        let k = directed.targets.len() / neighbors.len();
        // umap-learn takes the overall mean where ρ is 0. At any other connectivity, such rows have weights of 1.
        let overall_mean = (self.local_connectivity == 0.0).then(|| {
            let means =
                (0..neighbors.len()).map(|row| mean(self.related(&neighbors.row(row).1[..k])).as_f64());
            F::of(means.sum::<f64>() / neighbors.len() as f64)
        });
        directed.weigh(
            neighbors,
            |distances, weights| self.memberships(distances, overall_mean, weights, exec),
            exec,
        );
    }

    /// The rule for [`symmetrize`](crate::symmetric::symmetrize): an edge's weight from those of its two directions.
    pub fn combiner<F: Float>(&self) -> impl Fn(F, F) -> F + Sync + use<F> {
        let (union, intersection) = (F::of(self.union_share), F::of(1.0 - self.union_share));
        move |a, b| union * (a + b - a * b) + intersection * (a * b)
    }

    /// Turns one row's ascending `distances` into as many `weights`.
    ///
    /// σ is at least a thousandth of `mean_distance`, which by default is that of the row's own list.
    pub fn memberships<F: Float>(
        &self,
        distances: &[F],
        mean_distance: Option<F>,
        weights: &mut [F],
        exec: Exec<'_, impl Known>,
    ) {
        weights[..distances.len()].fill(F::ZERO);
        let distances = self.related(distances);
        let (rho, weights) = (self.rho(distances), &mut weights[..distances.len()]);
        // Distances beyond ρ are measured in units of the farthest, so that no scale can overflow.
        let unit = distances.last().map_or(F::ONE, |&farthest| (farthest - rho).max(F::TINY));
        for (excess, &distance) in weights.iter_mut().zip(distances) {
            *excess = (distance - rho).max(F::ZERO) / unit;
        }
        let least_sigma = F::of(LEAST_SIGMA) * mean_distance.unwrap_or_else(|| mean(distances));
        dispatch!(exec, simd => decay(simd, weights, unit / least_sigma.max(unit * F::EPSILON).max(F::TINY)));
    }

    fn related<'a, F: Float>(&self, distances: &'a [F]) -> &'a [F] {
        related(distances, F::of(self.unrelated_distance))
    }

    fn rho<F: Float>(&self, distances: &[F]) -> F {
        let apart = &distances[distances.iter().take_while(|&&distance| distance == F::ZERO).count()..];
        let nth = |n: usize| apart[..n.min(apart.len())].last().copied().unwrap_or(F::ZERO);
        let connectivity = F::of(self.local_connectivity).min(F::of_usize(distances.len()));
        let whole = connectivity.as_usize();
        nth(whole) + (connectivity - F::of_usize(whole)) * (nth(whole + 1) - nth(whole))
    }
}

impl Default for FuzzySet {
    fn default() -> Self {
        Self::new()
    }
}

/// The mean of a row's distances and its distance to itself.
fn mean<F: Float>(distances: &[F]) -> F {
    distances.iter().sum::<F>() / F::of_usize(distances.len() + 1)
}

/// Replaces each of k `excesses` by exp(−β × excess), with the β up to `largest` at which they add up to
/// log₂(k + 1).
#[inline(always)]
fn decay<F: Float, S: Simd>(simd: S, excesses: &mut [F], largest: F) {
    let target = F::of_usize(excesses.len() + 1).ln() * F::of(core::f64::consts::LOG2_E);
    let (tolerance, lanes) = (F::EPSILON.sqrt() / F::of(64.0), lane_numbers::<F, S, Vector<F, S>>(simd));
    // The sum's logarithm is convex in β, so from 0 Newton's method rises to the root and never passes it.
    let mut beta = F::ZERO;
    for _ in 0..MOST_STEPS {
        let [mut sum, mut moment] = [splat(simd, F::ZERO); 2];
        for chunk in excesses.chunks(F::LANES) {
            let excess = load_padded(simd, chunk, F::ZERO);
            let terms = lanes.simd_lt(F::of_usize(chunk.len())).select(exp(excess * -beta), excess);
            sum += terms;
            moment += terms * excess;
        }
        let (sum, moment) = (sum.reduce_sum(), moment.reduce_sum());
        if sum - target <= tolerance || beta == largest {
            break;
        }
        beta = (beta + (sum / target).ln() * sum / moment.max(F::TINY)).min(largest);
    }
    for chunk in excesses.chunks_mut(F::LANES) {
        let terms = exp(load_padded(simd, chunk, F::ZERO) * -beta);
        chunk.iter_mut().zip(terms.as_slice()).for_each(|(weight, &term)| *weight = term);
    }
}
