//! Learning from one row: the M step of a batch, rearranged so that each parameter moves a share of the way to what the
//! row suggests. No sum can overflow that way, so the model's own float serves.

use skerry_core::{__private::add_carried, Exec, Float, Known, Rows, layout, scratch::round_up};

use super::{
    Covariance,
    density::Panel,
    factors::{Factoring, factor_into},
    lanes::lanes,
    model::{Compensation, Dims, Payload},
    moments::negligible,
    rank_one::{RankOne, leeway},
    triangle::{STRIP, triangle_len},
};

layout! {
    pub(super) struct Update<F>(dims: Dims) {
        /// The row, less a mean.
        gaps: [F; dims.columns],
        columns: [[F; 2]; round_up(dims.columns, STRIP)],
        whitened: [F; round_up(dims.columns, STRIP)],
        panel: [u64; Panel::<F>::len(dims)],
        factoring: [u64; Factoring::<F>::len(dims)],
    }
}

/// The shares of something new and of the past in their weighted mean. Either may be too near 1 to give the other.
#[derive(Clone, Copy)]
pub(super) struct Blend<F> {
    pub rate: F,
    pub kept: F,
}

impl<F: Float> Blend<F> {
    #[inline(always)]
    fn new(past: F, new: F) -> Self {
        Self { rate: new / (past + new), kept: past / (past + new) }
    }

    /// Moves `value` towards `target`. The step starts from whichever weighs more, so that little cancels.
    #[inline(always)]
    fn apply(self, value: &mut F, carry: &mut F, target: F) {
        if self.rate <= self.kept {
            add_carried(value, carry, self.rate * (target - *value - *carry));
        } else {
            (*value, *carry) = (target + self.kept * (*value - target), F::ZERO);
        }
    }

    /// [`apply`](Self::apply), with a result from `least` to `most`.
    #[inline(always)]
    fn apply_within(self, value: &mut F, carry: &mut F, target: F, [least, most]: [F; 2]) {
        self.apply(value, carry, target);
        if !(*value >= least && *value <= most) {
            (*value, *carry) = (if *value > most { most } else { least }, F::ZERO);
        }
    }
}

impl<F: Float> Payload<'_, F> {
    /// Learns from the one `row`, of a `weight` above 0. `scratch` holds an [`Update`].
    #[inline(never)]
    pub fn learn_row(
        &mut self,
        carries: &mut Compensation<'_, F>,
        dims: Dims,
        (row, weight): (Rows<'_, F>, F),
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        let dims = dims.known(exec);
        let (columns, width) = (dims.columns, dims.width());
        let Update { gaps, columns: pairs, whitened, panel, factoring } = Update::<F>::carve(scratch, dims);
        let (mut panel, mut rank_one) = (Panel::carve(panel, dims), RankOne { columns: pairs, whitened });
        panel.score(dims, &self.view(), row, 0, exec);

        let (past, is_tied) = (self.seen[0], dims.covariance == Covariance::Tied);
        let (of_weights, mut pooled) = (Blend::new(past, weight), past);
        for component in 0..dims.components {
            let (first, probability) = (component * width, panel.shares[component * lanes::<F>()]);
            let probability = if probability > negligible() { probability } else { F::ZERO };
            let share = probability * weight;
            if share > F::ZERO {
                let (size, mean) = (past * self.parameters[first], &self.parameters[first + 1..][..columns]);
                let (blend, values) = (Blend::new(size, share), row.row(0));
                let rests = size + share < carries.resting_size[0];
                if rests && !self.view().follows(dims, component, &|j| values[j] - mean[j]) {
                    gaps.fill(F::ZERO);
                } else {
                    move_mean(
                        &mut self.parameters[first..],
                        &mut carries.parameters[first..],
                        values,
                        blend,
                        gaps,
                    );
                }

                // Tied components all add to the first covariance, which factoring copies.
                let (owner, spread) = if is_tied { (0, Blend::new(pooled, share)) } else { (first, blend) };
                let (own, own_carries) = (&mut self.parameters[owner..], &mut carries.parameters[owner..]);
                if is_tied || !rests {
                    move_covariance(
                        dims,
                        (own, own_carries),
                        self.regularization,
                        (gaps, blend.kept),
                        spread,
                    );
                }
                pooled += share;

                if dims.covariance == Covariance::Full && !rests {
                    let triangle =
                        &mut self.triangles[component * triangle_len(columns)..][..triangle_len(columns)];
                    let left = &mut carries.leeways[component];
                    if !rank_one.apply(triangle, gaps, self.regularization, blend, left) {
                        factor_into(triangle, &mut own[1 + columns..], columns, factoring, exec);
                        *left = leeway();
                    }
                } else if !is_tied {
                    self.set_axes(dims, component);
                }
                carries.log_peaks[component] = F::ZERO;
            }
            let (own, carry) = (&mut self.parameters[first], &mut carries.parameters[first]);
            of_weights.apply_within(own, carry, probability, [F::ZERO, F::ONE]);
            if !is_tied {
                self.reweigh(dims, component, carries);
            }
        }
        add_carried(&mut self.seen[0], &mut carries.seen[0], weight);
        if is_tied {
            self.factor(dims, factoring, exec);
            carries.log_peaks.fill(F::ZERO);
        }
    }

    /// Derives a component's offset from its new weight.
    #[inline(always)]
    pub fn reweigh(&mut self, dims: Dims, component: usize, carries: &mut Compensation<'_, F>) {
        if carries.log_peaks[component] == F::ZERO {
            carries.log_peaks[component] = self.log_peak(dims, component);
        }
        self.set_offset(dims, component, carries.log_peaks[component]);
    }
}

/// Moves the mean among a component's `own` parameters towards a `row`, and writes the `gaps` from before.
#[inline(always)]
fn move_mean<F: Float>(own: &mut [F], carries: &mut [F], row: &[F], blend: Blend<F>, gaps: &mut [F]) {
    for (((mean, carry), &value), gap) in own[1..].iter_mut().zip(&mut carries[1..]).zip(row).zip(gaps) {
        *gap = value - *mean - *carry;
        blend.apply_within(mean, carry, value, [-F::LARGEST_INPUT, F::LARGEST_INPUT]);
    }
}

/// Moves the covariance among a component's `own` parameters towards `kept` × δδᵀ plus the regularisation, where δ is
/// the `gaps` from the old mean, and `kept` that mean's share in the new one.
#[inline(always)]
fn move_covariance<F: Float>(
    dims: Dims,
    (own, carries): (&mut [F], &mut [F]),
    regularization: &[F],
    (gaps, kept): (&[F], F),
    blend: Blend<F>,
) {
    let (columns, first) = (dims.columns, 1 + dims.columns);
    let (gaps, regularization) = (&gaps[..columns], &regularization[..columns]);
    if dims.covariance == Covariance::Spherical {
        let mean_square: F = gaps.iter().map(|&gap| gap * gap / F::of_usize(columns)).sum();
        let (target, bounds) = (kept * mean_square + regularization[0], [regularization[0], F::max_value()]);
        return blend.apply_within(&mut own[first], &mut carries[first], target, bounds);
    }
    for (i, (&gap, &added)) in gaps.iter().zip(regularization).enumerate() {
        let at = dims.variance_at(i);
        blend.apply_within(&mut own[at], &mut carries[at], kept * gap * gap + added, [added, F::max_value()]);
    }
    if dims.covariance.is_matrix() {
        let len = columns * columns;
        move_off_diagonal(&mut own[first..][..len], &mut carries[first..][..len], (gaps, kept), blend);
    }
}

/// [`move_covariance`], for all but the diagonal of a `matrix`. Only the lower triangle has `carries`.
#[inline(never)]
fn move_off_diagonal<F: Float>(
    matrix: &mut [F],
    carries: &mut [F],
    (gaps, kept): (&[F], F),
    blend: Blend<F>,
) {
    let (order, mut decay) = (gaps.len(), blend.rate);
    if blend.rate > blend.kept {
        // Subtracting most of the past would cancel.
        matrix
            .iter_mut()
            .enumerate()
            .filter(|(at, _)| at % (order + 1) != 0)
            .for_each(|(_, value)| *value *= blend.kept);
        carries.fill(F::ZERO);
        decay = F::ZERO;
    }
    for (i, &gap) in gaps.iter().enumerate() {
        let (scaled, (above, row)) = (blend.rate * kept * gap, matrix.split_at_mut(i * order));
        let (row, carries, mut mirror) = (&mut row[..i], &mut carries[i * order..][..i], i);
        for (j, &other) in gaps[..i].iter().enumerate() {
            let (mut value, mut carry) = (row[j], carries[j]);
            add_carried(&mut value, &mut carry, scaled * other - decay * row[j]);
            (row[j], carries[j], above[mirror]) = (value, carry, value);
            mirror += order;
        }
    }
}
