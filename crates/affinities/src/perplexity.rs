//! Gaussian weights of a given perplexity.

use skerry_core::{Exec, Float, Known};
use skerry_kernels::{dispatch, math::exp, simd::*};

/// Enough to cross the whole range of `f64`, and then to bisect to its precision.
const MOST_STEPS: usize = 200;

/// Turns one row's ascending `distances` into `weights` that add up to 1: pⱼ ∝ exp(−β dⱼ²), with β such that
/// the perplexity, exp(−Σ pⱼ ln pⱼ), is the one asked for (van der Maaten and Hinton, 2008).
///
/// With several `perplexities`, the weights are the mean of each one's (de Bodt et al., 2020). One that is
/// out of reach gives the nearest there is: even weights on all the neighbours, or on those tied for nearest.
/// Squares are measured from the nearest neighbour's, so the weights cannot all underflow.
///
/// ```
/// use skerry_affinities::{Exec, calibrate};
///
/// let mut weights = [0.0f64; 4];
/// calibrate(&[100.0, 100.1, 100.2, 100.3], &[2.0], &mut weights, Exec::serial());
/// let entropy: f64 = weights.iter().map(|p| -p * p.ln()).sum();
/// assert!((entropy.exp() - 2.0).abs() < 1e-6);
/// ```
pub fn calibrate<F: Float>(
    distances: &[F],
    perplexities: &[F],
    weights: &mut [F],
    exec: Exec<'_, impl Known>,
) {
    weights.fill(F::ZERO);
    if !distances.is_empty() {
        let share = F::ONE / F::of_usize(perplexities.len());
        for &perplexity in perplexities {
            dispatch!(exec, simd => Row::new(simd, distances).add_weights(perplexity, share, weights));
        }
    }
}

/// One row's distances, read as energies from 0 at the nearest to 1 at the farthest.
#[derive(Clone, Copy)]
struct Row<'a, F, S> {
    simd: S,
    distances: &'a [F],
    nearest: F,
    /// The reciprocals of the difference and the sum of the farthest distance and the nearest.
    scales: [F; 2],
}

impl<'a, F: Float, S: Simd> Row<'a, F, S> {
    #[inline(always)]
    fn new(simd: S, distances: &'a [F]) -> Self {
        let (nearest, farthest) = (distances[0], distances[distances.len() - 1]);
        let scales = [F::ONE / (farthest - nearest).max(F::TINY), F::ONE / (farthest + nearest).max(F::TINY)];
        Self { simd, distances, nearest, scales }
    }

    /// β times the energies of the neighbours from `first` on, and their weights, which are 0 past the end.
    #[inline(always)]
    fn terms(self, first: usize, beta: F) -> (Vector<F, S>, Vector<F, S>) {
        let distances = load_padded(self.simd, &self.distances[first..], self.nearest);
        let energies =
            (distances - self.nearest) * self.scales[0] * ((distances + self.nearest) * self.scales[1]);
        let present =
            lane_numbers::<F, S, Vector<F, S>>(self.simd).simd_lt(F::of_usize(self.distances.len() - first));
        // The cap keeps squares finite. Weights are 0 long before it.
        let scaled = (energies * beta).min(F::of(1e4));
        (scaled, present.select(exp(-scaled), splat(self.simd, F::ZERO)))
    }

    /// The sum of the weights at `beta`, their entropy, and how fast that falls with ln β.
    #[inline(always)]
    fn entropy(self, beta: F) -> (F, F, F) {
        let [mut sum, mut first_moment, mut second_moment] = [splat(self.simd, F::ZERO); 3];
        for first in (0..self.distances.len()).step_by(F::LANES) {
            let (scaled, weights) = self.terms(first, beta);
            sum += weights;
            first_moment += weights * scaled;
            second_moment += weights * scaled * scaled;
        }
        let sum = sum.reduce_sum();
        let mean = first_moment.reduce_sum() / sum;
        (sum, sum.ln() + mean, second_moment.reduce_sum() / sum - mean * mean)
    }

    /// β and the sum of its weights, by Newton's method on ln β, kept inside a bracket.
    #[inline(always)]
    fn solve(self, perplexity: F) -> (F, F) {
        let tied = self.distances.iter().take_while(|&&distance| distance == self.nearest).count();
        let (mut low, mut high) = (F::EPSILON.ln(), -F::TINY.ln());
        let mut log_beta = match perplexity {
            _ if perplexity >= F::of_usize(self.distances.len()) => {
                return (F::ZERO, F::of_usize(self.distances.len()));
            }
            _ if perplexity <= F::of_usize(tied) => high,
            _ => F::of(1.75),
        };
        let (target, tolerance, mut reach) = (perplexity.ln(), F::EPSILON.sqrt() / F::of(16.0), F::of(2.0));
        let mut steps = 0;
        loop {
            let beta = log_beta.exp();
            let (sum, entropy, fall) = self.entropy(beta);
            let excess = entropy - target;
            *(if excess > F::ZERO { &mut low } else { &mut high }) = log_beta;
            steps += 1;
            if excess.abs() <= tolerance || high - low <= tolerance || steps == MOST_STEPS {
                return (beta, sum);
            }
            let next = log_beta + (excess / fall.max(F::TINY)).max(-reach).min(reach);
            log_beta = if low < next && next < high { next } else { (low + high) / F::of(2.0) };
            reach *= F::of(1.25);
        }
    }

    #[inline(always)]
    fn add_weights(self, perplexity: F, share: F, weights: &mut [F]) {
        let (beta, sum) = self.solve(perplexity);
        for (chunk, weights) in weights[..self.distances.len()].chunks_mut(F::LANES).enumerate() {
            let terms = self.terms(chunk * F::LANES, beta).1 * (share / sum);
            weights.iter_mut().zip(terms.as_slice()).for_each(|(weight, &term)| *weight += term);
        }
    }
}
