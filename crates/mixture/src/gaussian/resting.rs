//! Which rows a component follows while it [rests](crate::forgetting).

use skerry_core::Float;

use super::model::{Dims, PayloadRef};
use crate::forgetting::follows;

impl<F: Float> PayloadRef<'_, F> {
    /// Whether a resting `component` follows rows whose mean has this `offset` from its own in each column. Distances
    /// are Mahalanobis's, by that component.
    #[inline(never)]
    pub fn follows(&self, dims: Dims, component: usize, offset: &dyn Fn(usize) -> F) -> bool {
        let means = dims.means(self.parameters);
        let squared_length = |offset: &dyn Fn(usize) -> F| {
            let whitened = |i| self.inverse_row(dims, component, i).map(|(j, value)| value * offset(j)).sum();
            (0..dims.columns).map(whitened).map(|value: F| value * value).sum::<F>().as_f64()
        };
        let gap = |other| squared_length(&|j| means.row(other)[j] - means.row(component)[j]);
        let gaps = (0..dims.components).filter(|&other| other != component).map(gap);
        follows(squared_length(offset), dims.columns as f64, gaps)
    }

    /// Clears the `moments`, all but the share, of each resting component that is not to follow its new rows.
    #[inline(never)]
    pub fn hold_resting(&self, dims: Dims, moments: &mut [f64], resting_size: f64) {
        let firsts = dims.in_totals().firsts().start;
        for (component, moments) in moments.chunks_exact_mut(dims.in_totals().len()).enumerate() {
            let past = self.seen[0].as_f64() * self.parameters[component * dims.width()].as_f64();
            let share = moments[firsts + dims.columns];
            let rests = share > 0.0 && past + share < resting_size;
            if rests && !self.follows(dims, component, &|j| F::of(moments[firsts + j] / share)) {
                moments.fill(0.0);
                moments[firsts + dims.columns] = share;
            }
        }
    }
}
