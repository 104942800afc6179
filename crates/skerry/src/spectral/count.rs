//! Choosing the number of clusters from the graph's first eigenvectors.

use skerry_core::{
    Float, Rows,
    scratch::{min, take},
};

/// The most rows that judge how well an embedding falls into clusters.
const SAMPLE: usize = 2048;
/// 2³² over the golden ratio. Its multiples sample evenly, and fall in step with no period in the rows' order.
const GOLDEN: u32 = 0x9E37_79B9;

/// The count k, from 2 up, with the greatest √k × (1 − λₖ / λₖ₊₁) × (1 − λₖ) × alignment⁴.
///
/// The second factor is the eigengap. By chance it shrinks as k grows, which the first makes up for, so that
/// many groups that touch can outweigh a few components. The third is the share of edges that stay in a group.
/// A ring or a strip has eigengaps too, but its eigenvectors are waves, which the [`alignment`] tells from steps.
///
/// `scratch` has room for two values for each row.
#[inline(never)]
pub(super) fn choose<F: Float>(embedding: Rows<'_, F>, eigenvalues: &[F], scratch: &mut [u64]) -> usize {
    // Where there are more components than the count can reach, the largest count merges the fewest.
    let zeros = eigenvalues.iter().take_while(|&&value| value <= F::ZERO).count();
    let (mut best, mut chosen) = (F::ZERO, zeros.min(eigenvalues.len() - 1).max(2));
    for count in zeros.max(2)..eigenvalues.len() {
        let (last, next) = (eigenvalues[count - 1].max(F::ZERO), eigenvalues[count]);
        let bound =
            F::of_usize(count).sqrt() * (F::ONE - last / next.max(F::TINY)) * (F::ONE - last).max(F::ZERO);
        if bound > best {
            let aligned = alignment(embedding, count, scratch);
            let score = bound * (aligned * aligned) * (aligned * aligned);
            if score > best {
                (best, chosen) = (score, count);
            }
        }
    }
    chosen
}

/// The mean squared cosine between a row, in the first `count` eigenvectors, and the nearest of `count` axes.
///
/// The rows of groups that are apart lie on orthogonal axes (Ng, Jordan and Weiss, 2002), and then this is 1.
/// The first axis is the longest row, and each next one is the row at the widest angle to those before.
fn alignment<F: Float>(embedding: Rows<'_, F>, count: usize, mut scratch: &mut [u64]) -> F {
    let (rows, samples) = (embedding.len(), min(embedding.len(), SAMPLE));
    let row = |sample: usize| {
        let spread = (u64::from((sample as u32).wrapping_mul(GOLDEN)) * rows as u64) >> 32;
        &embedding.row(if samples == rows { sample } else { spread as usize })[..count]
    };
    let dot = |a: usize, b: usize| row(a).iter().zip(row(b)).map(|(&a, &b)| a * b).sum::<F>();
    let (lengths, cosines) = take::<F>(&mut scratch, 2 * samples).split_at_mut(samples);
    lengths
        .iter_mut()
        .zip(0..)
        .for_each(|(length, sample)| *length = dot(sample, sample).sqrt().max(F::TINY));
    cosines.fill(F::ZERO);

    let mut axis = (0..samples).max_by(|&a, &b| lengths[a].total_cmp(&lengths[b])).unwrap_or(0);
    for _ in 0..count {
        for (sample, cosine) in cosines.iter_mut().enumerate() {
            let own = dot(sample, axis) / lengths[sample] / lengths[axis];
            *cosine = if own > *cosine { own } else { *cosine };
        }
        axis = (0..samples).min_by(|&a, &b| cosines[a].total_cmp(&cosines[b])).unwrap_or(0);
    }
    cosines.iter().map(|&cosine| cosine * cosine).sum::<F>() / F::of_usize(samples)
}
