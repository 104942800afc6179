//! The weights, means and covariances that follow from moments.

use skerry_core::{Exec, Float, Known};

use super::{
    Covariance,
    factors::least_variance,
    model::{Dims, Payload},
};

/// The default regularisation, and its largest share of a column's variance.
const REGULARIZATION: f64 = 1e-6;

impl<F: Float> Payload<'_, F> {
    /// The M step: the most likely parameters for the rows whose moments are the `totals`. A model that `IS_LEARNING` adds the rows that
    /// it has seen, as if drawn from it, and has `carries` for its parameters. A component without rows keeps its
    /// shape, and one under the `resting_size` its covariance. Returns whether anything changed.
    #[inline(never)]
    pub fn maximize<T: Float, const IS_LEARNING: bool>(
        &mut self,
        dims: Dims,
        totals: &[T],
        (carries, resting_size): (&mut [F], T),
        exec: Exec<'_, impl Known>,
    ) -> bool {
        let dims = dims.known(exec);
        let (columns, width, spacing) = (dims.columns, dims.width(), dims.in_totals());
        let wide = |value: F| T::of(value.as_f64());
        let past = if IS_LEARNING { wide(self.seen[0]) } else { T::ZERO };
        let component = |parameters: &[F], index: usize| {
            let moments = &totals[index * spacing.len()..][..spacing.len()];
            let earlier = IS_LEARNING.then(|| past * wide(parameters[index * width]));
            let firsts = &moments[spacing.firsts()];
            let share = earlier.map_or(firsts[columns], |earlier| earlier + firsts[columns]);
            Component { first: index * width, moments, firsts, earlier, share }
        };
        let mut total = T::ZERO;
        (0..dims.components).for_each(|index| total += component(self.parameters, index).share);
        if total <= T::ZERO {
            return false;
        }
        let added = |i: usize, j: usize| if i == j { wide(self.regularization[i]) } else { T::ZERO };
        // The sum of products about the new mean, from the component's covariance and its moments.
        let scatter = |parameters: &[F], own: &Component<'_, T>, i: usize, j: usize| {
            let mut scatter = own.moments[spacing.second(i, j)];
            if let Some(earlier) = own.earlier {
                scatter += earlier * (wide(parameters[own.first + dims.covariance_at(i, j)]) - added(i, j));
            }
            scatter -= own.firsts[i] * (own.firsts[j] / own.share);
            if i == j && scatter < T::ZERO { T::ZERO } else { scatter }
        };
        let mut new = NewValues::<F, IS_LEARNING> { parameters: self.parameters, carries, changed: false };
        let any = F::max_value();

        // Only the first of tied covariances is set, and factoring copies it.
        for i in (0..columns).take_while(|_| dims.covariance == Covariance::Tied) {
            for j in 0..i + 1 {
                let all = (0..dims.components).map(|index| component(new.parameters, index));
                let pooled: T = all
                    .filter(|own| own.share > T::ZERO)
                    .map(|own| scatter(new.parameters, &own, i, j))
                    .sum();
                new.parameters[dims.covariance_at(j, i)] =
                    new.set(dims.covariance_at(i, j), pooled / total + added(i, j), past / total, any);
            }
        }
        for index in 0..dims.components {
            let own = component(new.parameters, index);
            if own.share > T::ZERO {
                let kept = own.earlier.map_or(T::ZERO, |earlier| earlier / own.share);
                let (mut trace, rests) = (T::ZERO, IS_LEARNING && own.share < resting_size);
                for i in (0..columns).take_while(|_| dims.covariance != Covariance::Tied && !rests) {
                    for j in if dims.covariance.is_matrix() { 0 } else { i }..i + 1 {
                        let value = scatter(new.parameters, &own, i, j) / own.share + added(i, j);
                        if dims.covariance == Covariance::Spherical {
                            trace += value;
                        } else {
                            new.parameters[own.first + dims.covariance_at(j, i)] =
                                new.set(own.first + dims.covariance_at(i, j), value, kept, any);
                        }
                    }
                }
                if dims.covariance == Covariance::Spherical && !rests {
                    new.set(own.first + dims.variance_at(0), trace / T::of_usize(columns), kept, any);
                }
                for column in 0..columns {
                    let at = own.first + 1 + column;
                    let mean = wide(new.parameters[at]) + own.firsts[column] / own.share;
                    new.set(at, mean, kept, F::LARGEST_INPUT);
                }
            }
            let weight = new.set(own.first, own.share / total, past / total, F::ONE);
            new.parameters[own.first] = weight.max(F::ZERO);
        }
        new.changed
    }

    /// Sets what is added to each column's variances from now on: as `given`, or by the mixture's own spread.
    #[inline(never)]
    pub fn choose_regularization(&mut self, dims: Dims, given: Option<F>, exec: Exec<'_, impl Known>) {
        let dims = dims.known(exec);
        if let Some(given) = given {
            return self.regularization.fill(given);
        }
        let mut typical = F::ZERO;
        for (column, variance) in self.regularization[..dims.columns].iter_mut().enumerate() {
            let all = self.parameters.chunks_exact(dims.width());
            let gap = |own: &[F]| own[1 + column] - self.parameters[1 + column];
            let mean: F = all.clone().map(|own| own[0] * gap(own)).sum();
            let spread = |own: &[F]| own[dims.variance_at(column)] + (gap(own) - mean) * (gap(own) - mean);
            *variance = all.map(|own| own[0] * spread(own)).sum();
            typical += *variance / F::of_usize(dims.columns);
        }
        let typical = if typical > F::ZERO { typical } else { F::ONE };
        // A column whose squares underflow, or nearly so, is constant.
        let least = least_variance::<F>().max(F::of(f64::SMALLEST_SPREAD * f64::SMALLEST_SPREAD));
        for variance in self.regularization.iter_mut() {
            let own = *variance > least && dims.covariance != Covariance::Spherical;
            let share = F::of(REGULARIZATION) * if own { *variance } else { typical }.min(F::ONE);
            *variance = share.max(least_variance());
        }
    }
}

/// One component, as the M step sees it.
struct Component<'a, T> {
    /// Where its parameters begin.
    first: usize,
    moments: &'a [T],
    firsts: &'a [T],
    /// Its share of the rows seen before, if the model is learning.
    earlier: Option<T>,
    /// Its share of all the rows.
    share: T,
}

/// The parameters, as they are replaced.
struct NewValues<'a, F, const IS_LEARNING: bool> {
    parameters: &'a mut [F],
    carries: &'a mut [F],
    changed: bool,
}

impl<F: Float, const IS_LEARNING: bool> NewValues<'_, F, IS_LEARNING> {
    /// Sets a parameter within ±`limit`, and returns it. `kept` is the share of `value` that comes from the old one.
    #[inline(never)]
    fn set<T: Float>(&mut self, at: usize, value: T, kept: T, limit: F) -> F {
        let value = match IS_LEARNING {
            true => round_carried(value.as_f64(), &mut self.carries[at], kept.as_f64(), limit),
            false => F::of(value.as_f64()).max(-limit).min(limit),
        };
        self.changed |= core::mem::replace(&mut self.parameters[at], value) != value;
        value
    }
}

/// `value` as an `F` within ±`limit`. The share `kept` of an earlier `carry` is added, and what is dropped is the new one.
pub(super) fn round_carried<F: Float>(value: f64, carry: &mut F, kept: f64, limit: F) -> F {
    let value = (value + kept.min(1.0) * carry.as_f64()).max(-limit.as_f64()).min(limit.as_f64());
    *carry = F::of(value - F::of(value).as_f64());
    F::of(value)
}
