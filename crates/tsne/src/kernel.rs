//! How similar two points of the map are.

use skerry_core::{
    Float,
    scope::{Branch, branch},
};
use skerry_kernels::{
    math::{exp, ln},
    simd::*,
};

/// Kernels other than Cauchy's.
pub(crate) const OTHER_TAILS: Branch = branch("other tails");

/// w = (1 + d² / α)^−α: the Cauchy kernel at α = 1, with heavier tails below (Kobak et al., 2019).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel<F> {
    alpha: F,
    inverse_alpha: F,
    pub is_cauchy: bool,
}

/// [`dispatch!`](skerry_kernels::dispatch), with a copy of the body in which `kernel` is known to be Cauchy's.
macro_rules! dispatch_kernel {
    ($exec:expr, $kernel:ident, $simd:ident => $body:expr) => {
        if $kernel.is_cauchy || !$exec.reaches::<{ $crate::kernel::OTHER_TAILS }>() {
            skerry_kernels::dispatch!(wide $exec, $simd => {
                let $kernel = $crate::kernel::Kernel::new(Float::ONE);
                $body
            })
        } else {
            skerry_kernels::dispatch!($exec, $simd => $body)
        }
    };
}
pub(crate) use dispatch_kernel;

/// What the kernel gives for a vector of pairs.
#[derive(Clone, Copy)]
pub(crate) struct Terms<V> {
    /// w.
    pub similarity: V,
    /// u = −∂ ln w / ∂d². A pair attracts with p u, and repels with w u / Z, times its gap.
    pub slope: V,
}

impl<F: Float> Kernel<F> {
    #[inline(always)]
    pub fn new(alpha: F) -> Self {
        Self { alpha, inverse_alpha: F::ONE / alpha, is_cauchy: alpha == F::ONE }
    }

    /// The width of the kernel's peak, as a share of the Cauchy kernel's, up to 1.
    pub fn scale(self) -> F {
        self.alpha.min(F::ONE).sqrt()
    }

    /// 1 + d² / α, for points that are `gaps` apart on each axis.
    #[inline(always)]
    fn base<S: Simd, V: SimdFloat<S, Element = F>>(self, gaps: &[V]) -> V {
        let mut sum = splat_any(gaps[0].token(), self.alpha);
        for &gap in gaps {
            sum = gap.mul_add(gap, sum);
        }
        if self.is_cauchy { sum } else { sum * self.inverse_alpha }
    }

    /// The terms for points that are `gaps` apart.
    #[inline(always)]
    pub fn at<S: Simd, V: SimdFloat<S, Element = F>>(self, gaps: &[V]) -> Terms<V> {
        let base = self.base(gaps);
        let slope = base.recip();
        Terms { similarity: if self.is_cauchy { slope } else { exp(ln(base) * -self.alpha) }, slope }
    }

    /// −ln w, for points that are `gaps` apart.
    #[inline(always)]
    pub fn surprise<S: Simd>(self, gaps: &[Vector<F, S>]) -> Vector<F, S> {
        ln(self.base(gaps)) * self.alpha
    }
}
