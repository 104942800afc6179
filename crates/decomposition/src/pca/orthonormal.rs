//! Block Gram–Schmidt, repeated until rounding leaves nothing behind (Giraud et al., 2005).

use skerry_core::{Exec, Float, Known, Rows, Stream, layout, scratch::any_of};
use skerry_kernels::{
    dispatch,
    distance::dot,
    product::{self, Right, multiply},
    simd::Simd,
};

/// Two rounds are enough, and two more for a row that had to be replaced.
const MOST_ROUNDS: usize = 6;

layout! {
    /// Room to work on `count` new rows beside `known` orthonormal ones.
    pub(super) struct Projector<F>(count: usize, known: usize, columns: usize, workers: usize) {
        /// For each new row, its dot product with each known one.
        weights: [F; count, known],
        /// Those, transposed, and then the projections.
        shadows: [F; count, any_of(&[known, columns])],
        product: [u64; any_of(&[
            product::scratch_len::<F>(known, columns, count, workers),
            product::scratch_len::<F>(count, known, columns, workers),
        ])],
    }
}

impl<F: Float> Projector<'_, F> {
    /// Takes from each `new` row its projection on the `known` ones, and leaves the [`weights`](Self::weights).
    pub(super) fn remove(&mut self, new: &mut [F], known: Rows<'_, F>, exec: Exec<'_, impl Known>) {
        if known.is_empty() {
            return;
        }
        // The right factor is packed, so it is the smaller one.
        let rows = Rows::packed(new, known.columns());
        multiply(known.into(), Right::Transposed(rows), self.shadows, self.product, exec);
        let weights = &mut self.weights[..rows.len() * known.len()];
        for (row, weights) in weights.chunks_exact_mut(known.len()).enumerate() {
            weights
                .iter_mut()
                .zip(self.shadows[row..].iter().step_by(rows.len()))
                .for_each(|(to, &from)| *to = from);
        }
        let weights = Rows::packed(weights, known.len());
        multiply(weights.into(), Right::Plain(known.into()), self.shadows, self.product, exec);
        new.iter_mut().zip(&*self.shadows).for_each(|(value, &shadow)| *value -= shadow);
    }

    /// Makes the `new` rows, of length about 1 or less, orthonormal to the `known` ones and to each other.
    ///
    /// A row that adds no direction becomes a random one. If their projection `is_removed` already, that counts as
    /// the first round's.
    pub(super) fn orthonormalize(
        &mut self,
        new: &mut [F],
        known: Rows<'_, F>,
        is_removed: bool,
        exec: Exec<'_, impl Known>,
    ) {
        let mut stream = Stream::new(known.len() as u64);
        for round in 0..MOST_ROUNDS {
            let removes = round > 0 || !is_removed;
            if removes {
                self.remove(new, known, exec);
            }
            // After the first round every row starts at length 1, and what is left of it can be judged.
            let noise = if round == 0 { F::TINY.sqrt() / F::EPSILON } else { F::of(16.0) * F::EPSILON };
            if dispatch!(exec, simd => sweep(simd, new, known.columns(), noise, &mut stream)) > F::of(0.7)
                && removes
            {
                return;
            }
        }
    }
}

/// Modified Gram–Schmidt on `rows`. Returns the least length that a row had left.
#[inline(always)]
fn sweep<F: Float, S: Simd>(simd: S, rows: &mut [F], columns: usize, noise: F, stream: &mut Stream) -> F {
    let mut least = F::ONE;
    for start in (0..rows.len()).step_by(columns) {
        let (before, row) = rows[..start + columns].split_at_mut(start);
        for other in before.chunks_exact(columns) {
            let weight = dot(simd, row, other);
            for (value, &other) in row.iter_mut().zip(other) {
                *value -= weight * other;
            }
        }
        let mut length = dot(simd, row, row).sqrt();
        least = if length < least { length } else { least };
        if length <= noise {
            row.fill_with(|| stream.unit::<F>() - F::of(0.5));
            length = dot(simd, row, row).sqrt();
        }
        let factor = F::ONE / length;
        for value in row {
            *value *= factor;
        }
    }
    least
}
