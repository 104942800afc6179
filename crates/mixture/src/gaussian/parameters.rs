//! The weights, means and covariances that follow from moments.

use skerry_core::{Float, Rows};

use super::{
    Covariance,
    factors::least_variance,
    model::{Dims, Payload},
    pass::HEAD,
};
use crate::weights::finite;

/// The default regularisation, and its largest share of a column's variance.
const REGULARIZATION: f64 = 1e-6;

impl<F: Float> Payload<'_, F> {
    /// The M step: the most likely parameters for the rows in `totals`, and for a weight of `past` rows drawn
    /// from the present ones. A component without rows keeps its shape. Returns whether anything changed.
    pub fn maximize(&mut self, dims: Dims, totals: &[f64], past: f64) -> bool {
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
        let (mut changed, largest) = (false, F::LARGEST_INPUT.as_f64());
        let mut set = |parameter: &mut F, value: f64| {
            let value = finite(F::of(value));
            changed |= core::mem::replace(parameter, value) != value;
        };
        let place = |(i, j): (usize, usize)| 1 + columns + i * columns + j;
        let triangle = (0..columns).flat_map(|i| (0..=i).map(move |j| (i, j)));

        for (i, j) in triangle.clone().take_while(|_| dims.covariance == Covariance::Tied) {
            let all = self.parameters.chunks_exact(width).zip(0..);
            let pooled: f64 =
                all.map(|(own, component)| scatter(own, component, place((i, j)), (i, j))).sum();
            for own in self.parameters.chunks_exact_mut(width) {
                set(&mut own[place((i, j))], pooled / total + added(i, j));
                own[place((j, i))] = own[place((i, j))];
            }
        }
        for (component, own) in self.parameters.chunks_exact_mut(width).enumerate() {
            let share = share(own, component);
            if share > 0.0 {
                let covariance =
                    |own: &[F], at, (i, j)| scatter(own, component, at, (i, j)) / share + added(i, j);
                let variance = |own: &[F], i| covariance(own, dims.variance_at(i), (i, i));
                match dims.covariance {
                    Covariance::Full => triangle.clone().for_each(|(i, j)| {
                        let value = covariance(own, place((i, j)), (i, j));
                        set(&mut own[place((i, j))], value);
                        own[place((j, i))] = own[place((i, j))];
                    }),
                    Covariance::Tied => {}
                    Covariance::Diagonal => (0..columns).for_each(|i| {
                        let value = variance(own, i);
                        set(&mut own[dims.variance_at(i)], value);
                    }),
                    Covariance::Spherical => {
                        let sum: f64 = (0..columns).map(|i| variance(own, i)).sum();
                        set(&mut own[dims.variance_at(0)], sum / columns as f64);
                    }
                }
                for (mean, first) in own[1..=columns].iter_mut().zip(dims.firsts(moments(component))) {
                    set(mean, (mean.as_f64() + first / share).max(-largest).min(largest));
                }
            }
            set(&mut own[0], share.max(0.0).min(total) / total);
        }
        self.seen[0] = finite(F::of(total));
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
        for variance in self.regularization.iter_mut() {
            let own = *variance > F::ZERO && dims.covariance != Covariance::Spherical;
            let share = F::of(REGULARIZATION) * if own { *variance } else { typical }.min(F::ONE);
            *variance = share.max(least_variance());
        }
    }
}
