//! The weights, means and covariances that follow from moments.

use skerry_core::{Float, Rows};

use super::{
    Covariance,
    factors::least_variance,
    model::{Carries, Dims, Payload},
    pass::HEAD,
};

/// The default regularisation, and its largest share of a column's variance.
const REGULARIZATION: f64 = 1e-6;

impl<F: Float> Payload<'_, F> {
    /// The M step: the most likely parameters for the rows in `totals`. A model that is `learning` adds the rows
    /// that it has seen, as if drawn from it. A component without rows keeps its shape, and a resting one its
    /// covariance. Returns whether anything changed.
    pub fn maximize(&mut self, dims: Dims, totals: &[f64], learning: Option<Carries<'_, F>>) -> bool {
        let resting_size = learning.as_ref().map_or(0.0, |carries| carries.resting_size[0].as_f64());
        let (past, carries, seen_carry) = learning
            .map_or((0.0, &mut [][..], None), |Carries { parameters, seen, .. }| {
                (self.seen[0].as_f64(), parameters, seen.first_mut())
            });
        let (columns, width) = (dims.columns, dims.width());
        let moments = |component: usize| &totals[HEAD + component * dims.moments_len()..];
        let share = |own: &[F], component| past * own[0].as_f64() + dims.firsts(moments(component))[columns];
        let total: f64 =
            self.parameters.chunks_exact(width).zip(0..).map(|(own, index)| share(own, index)).sum();
        if total <= 0.0 {
            return false;
        }
        let added = |i: usize, j: usize| if i == j { self.regularization[i].as_f64() } else { 0.0 };
        // The sum of products about the new mean, from the component's covariance at `at` and its moments.
        let scatter = |own: &[F], component: usize, at: usize, (i, j): (usize, usize)| {
            let (firsts, share) = (dims.firsts(moments(component)), share(own, component));
            let before = past * own[0].as_f64() * (own[at].as_f64() - added(i, j));
            let shift = if share > 0.0 { firsts[i] * (firsts[j] / share) } else { 0.0 };
            let scatter = before + dims.second(moments(component), i, j) - shift;
            if i == j { scatter.max(0.0) } else { scatter }
        };
        let (mut changed, any) = (false, [F::min_value(), F::max_value()]);
        // `kept` is the share of the new value that comes from the old one.
        let mut set = |(own, component): (&mut [F], usize), at: usize, value: f64, kept: f64, bounds| {
            let value = round(value, carries.get_mut(component * width + at), kept, bounds);
            changed |= core::mem::replace(&mut own[at], value) != value;
        };
        let place = |(i, j): (usize, usize)| 1 + columns + i * columns + j;
        let triangle = (0..columns).flat_map(|i| (0..=i).map(move |j| (i, j)));

        for (i, j) in triangle.clone().take_while(|_| dims.covariance == Covariance::Tied) {
            let all = self.parameters.chunks_exact(width).zip(0..);
            let pooled: f64 =
                all.map(|(own, component)| scatter(own, component, place((i, j)), (i, j))).sum();
            for (component, own) in self.parameters.chunks_exact_mut(width).enumerate() {
                set((own, component), place((i, j)), pooled / total + added(i, j), past / total, any);
                own[place((j, i))] = own[place((i, j))];
            }
        }
        for (component, own) in self.parameters.chunks_exact_mut(width).enumerate() {
            let share = share(own, component);
            if share > 0.0 {
                let kept = past * own[0].as_f64() / share;
                let covariance =
                    |own: &[F], at, (i, j)| scatter(own, component, at, (i, j)) / share + added(i, j);
                let variance = |own: &[F], i| covariance(own, dims.variance_at(i), (i, i));
                match dims.covariance {
                    _ if share < resting_size => {}
                    Covariance::Full => triangle.clone().for_each(|(i, j)| {
                        let value = covariance(own, place((i, j)), (i, j));
                        set((own, component), place((i, j)), value, kept, any);
                        own[place((j, i))] = own[place((i, j))];
                    }),
                    Covariance::Tied => {}
                    Covariance::Diagonal => (0..columns).for_each(|i| {
                        let value = variance(own, i);
                        set((own, component), dims.variance_at(i), value, kept, any);
                    }),
                    Covariance::Spherical => {
                        let sum: f64 = (0..columns).map(|i| variance(own, i)).sum();
                        set((own, component), dims.variance_at(0), sum / columns as f64, kept, any);
                    }
                }
                for (at, first) in (1..=columns).zip(dims.firsts(moments(component))) {
                    let mean = own[at].as_f64() + first / share;
                    set((own, component), at, mean, kept, [-F::LARGEST_INPUT, F::LARGEST_INPUT]);
                }
            }
            set((own, component), 0, share / total, past / total, [F::ZERO, F::ONE]);
        }
        // The weights add up to 1 only roughly, so `total` is no count of a long past.
        self.seen[0] = round(past + totals[1], seen_carry, 1.0, [F::ZERO, F::max_value()]);
        changed
    }

    /// Sets what is added to each column's variances from now on: as `given`, or by the mixture's own spread.
    pub fn choose_regularization(&mut self, dims: Dims, given: Option<f64>) {
        if let Some(given) = given {
            return self.regularization.fill(F::of(given));
        }
        let all = Rows::packed(self.parameters, dims.width());
        for (column, variance) in self.regularization.iter_mut().enumerate() {
            let gap = |own: &[F]| own[1 + column] - all.row(0)[1 + column];
            let mean: F = all.iter().map(|own| own[0] * gap(own)).sum();
            let spread = |own: &[F]| own[dims.variance_at(column)] + (gap(own) - mean) * (gap(own) - mean);
            *variance = all.iter().map(|own| own[0] * spread(own)).sum();
        }
        let typical: F =
            self.regularization.iter().map(|&variance| variance / F::of_usize(dims.columns)).sum();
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

/// `value` as an `F` within bounds. The share `kept` of an earlier `carry` is added, and what is dropped is the new one.
fn round<F: Float>(value: f64, carry: Option<&mut F>, kept: f64, [low, high]: [F; 2]) -> F {
    let within = |value: f64| value.max(low.as_f64()).min(high.as_f64());
    let Some(carry) = carry else { return F::of(within(value)) };
    let value = within(value + kept.min(1.0) * carry.as_f64());
    *carry = F::of(value - F::of(value).as_f64());
    F::of(value)
}
