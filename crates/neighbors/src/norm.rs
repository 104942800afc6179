//! Comparing points.

pub use skerry_core::__private::Norm;
use skerry_core::{Float, bytemuck};
use skerry_kernels::{
    distance::{NARROW, squared_distance},
    math::{exp, ln},
    simd::*,
};

/// Evaluates an expression in which `$norm` is a [`Norm`]: inline for squares, and out of line for the rarer
/// norms, so that searches are compiled once and stay small.
macro_rules! by_norm {
    ($simd:ident, $norm:ident = $value:expr => $body:expr) => {
        match $value {
            Norm::Squared => {
                let $norm = Norm::Squared;
                $body
            }
            $norm => $crate::norm::out_of_line(
                $simd,
                #[inline(always)]
                move || $body,
            ),
        }
    };
}
pub(crate) use by_norm;

#[inline(never)]
pub(crate) fn out_of_line<S: Simd, T>(simd: S, work: impl FnOnce() -> T) -> T {
    simd.vectorize(work)
}

/// The SIMD code of a [`Norm`].
pub trait Keys: Copy {
    /// The key of `a` and `b`.
    fn key<F: Float, S: Simd>(self, simd: S, a: &[F], b: &[F]) -> F;

    /// A key for each lane, of narrow points. `pair` gives the two points' values in each of the `columns`.
    fn keys<F: Float, S: Simd, V: SimdFloat<S, Element = F>, T>(
        self,
        simd: S,
        columns: impl ExactSizeIterator<Item = T> + Clone,
        pair: impl Fn(T) -> (V, V),
    ) -> V;

    /// The keys of `point` and each point of a `panel`.
    #[inline(always)]
    fn panel_keys<F: Float, S: Simd>(self, simd: S, point: &[F], panel: &[F]) -> Wide<F, S> {
        self.keys(
            simd,
            point.iter().zip(panel.chunks_exact(F::WIDE)),
            #[inline(always)]
            |(&value, column)| (splat_wide(simd, value), load_wide(simd, column)),
        )
    }

    /// For each lane, a lower bound on the keys of a narrow point and all those in a box, or infinity if the
    /// box lies there. `sides` gives the point's value and the box's two sides in each of the `columns`.
    ///
    /// Rounding never falls as a gap grows, so the key of the box's nearest point needs no margin.
    fn bounds<F: Float, S: Simd, V: SimdFloat<S, Element = F>, T>(
        self,
        simd: S,
        columns: impl ExactSizeIterator<Item = T> + Clone,
        sides: impl Fn(T) -> [V; 3] + Copy,
    ) -> V;

    /// [`key`](Self::key) with every norm inlined, for loops that do nothing else. A chip has no flash for that.
    fn inlined_key<F: Float, S: Simd>(self, simd: S, a: &[F], b: &[F]) -> F;
}

impl Keys for Norm {
    #[inline(always)]
    fn key<F: Float, S: Simd>(self, simd: S, a: &[F], b: &[F]) -> F {
        if self.is_squared() {
            return squared_distance(simd, a, b);
        }
        out_of_line(
            simd,
            #[inline(always)]
            move || any_key(self, simd, a, b),
        )
    }

    #[inline(always)]
    fn keys<F: Float, S: Simd, V: SimdFloat<S, Element = F>, T>(
        self,
        simd: S,
        columns: impl ExactSizeIterator<Item = T> + Clone,
        pair: impl Fn(T) -> (V, V),
    ) -> V {
        if !self.is_squared() {
            return fold(self, simd, (columns.len(), columns), None, pair);
        }
        let mut sums = V::splat(simd, F::ZERO);
        for column in columns {
            let (a, b) = pair(column);
            sums += (a - b) * (a - b);
        }
        sums
    }

    #[inline(always)]
    fn bounds<F: Float, S: Simd, V: SimdFloat<S, Element = F>, T>(
        self,
        simd: S,
        mut columns: impl ExactSizeIterator<Item = T> + Clone,
        sides: impl Fn(T) -> [V; 3] + Copy,
    ) -> V {
        let bounds = match self.box_bound() {
            None => V::splat(simd, F::ZERO),
            Some(norm) => norm.keys(
                simd,
                columns.clone(),
                #[inline(always)]
                move |column| {
                    let [value, low, high] = sides(column);
                    (value, value.max(low).min(high))
                },
            ),
        };
        match columns.next() {
            // Under the other norms, an infinite gap has made the bound infinite.
            Some(column) if !self.suits_grid() => {
                let [_, low, _] = sides(column);
                low.simd_eq(F::INFINITY).select(low, bounds)
            }
            _ => bounds,
        }
    }

    #[inline(always)]
    fn inlined_key<F: Float, S: Simd>(self, simd: S, a: &[F], b: &[F]) -> F {
        if const { HAS_VECTORS } { any_key(self, simd, a, b) } else { self.key(simd, a, b) }
    }
}

#[inline(always)]
fn any_key<F: Float, S: Simd>(norm: Norm, simd: S, a: &[F], b: &[F]) -> F {
    let (columns, b) = (a.len(), &b[..a.len()]);
    if let Norm::Squared | Norm::WideSquared = norm {
        return squared_distance(simd, a, b);
    } else if let (true, Norm::BitMismatches(_) | Norm::BitJaccard) = (HAS_VECTORS, norm) {
        let (mut only, mut either) = (0, 0);
        for (a, b) in bytemuck::cast_slice::<F, u32>(a).iter().zip(bytemuck::cast_slice::<F, u32>(b)) {
            (only, either) = (only + (a ^ b).count_ones(), either + (a | b).count_ones());
        }
        let among = if let Norm::BitMismatches(columns) = norm { columns } else { either.max(1) };
        return F::of_usize(only as usize) / F::of_usize(among as usize);
    } else if columns <= NARROW {
        // A column at a time, to give the bits of `keys`.
        return fold(
            norm,
            simd,
            (columns, a.iter().zip(b)),
            None,
            #[inline(always)]
            |(&a, &b)| (splat(simd, a), splat(simd, b)),
        )[0];
    }
    // The last vector overlaps the one before. Zeros on both sides add nothing to any norm.
    let (whole, zero) = ((columns - 1) / F::WIDE * F::WIDE, splat_wide(simd, F::ZERO));
    let is_new = lane_numbers::<F, S, Wide<F, S>>(simd).simd_ge(F::of_usize(whole + F::WIDE - columns));
    let (a_last, b_last) =
        (load_wide(simd, &a[columns - F::WIDE..]), load_wide(simd, &b[columns - F::WIDE..]));
    fold(
        norm,
        simd,
        (columns, a[..whole].chunks_exact(F::WIDE).zip(b[..whole].chunks_exact(F::WIDE))),
        Some((is_new.select(a_last, zero), is_new.select(b_last, zero))),
        #[inline(always)]
        |(a, b)| (load_wide(simd, a), load_wide(simd, b)),
    )[0]
}

/// The keys of points with so many `columns`, from a `pair` of vectors for each of the `steps`. If those
/// run along one pair of rows, up to a `last` pair of vectors, lanes are combined, and each holds that pair's key.
#[inline(always)]
fn fold<F: Float, S: Simd, V: SimdFloat<S, Element = F>, T>(
    norm: Norm,
    simd: S,
    (columns, steps): (usize, impl Iterator<Item = T> + Clone),
    last: Option<(V, V)>,
    pair: impl Fn(T) -> (V, V),
) -> V {
    let (zero, one) = (V::splat(simd, F::ZERO), V::splat(simd, F::ONE));
    macro_rules! over_columns {
        (|$all:ident, $a:ident, $b:ident| $next:expr, $reduce:ident) => {{
            let mut $all = zero;
            for step in steps.clone() {
                let ($a, $b) = pair(step);
                $all = $next;
            }
            match last {
                Some(($a, $b)) => V::splat(simd, $next.$reduce()),
                None => $all,
            }
        }};
    }
    match norm {
        Norm::Squared => unreachable!("squares have the kernels' order"),
        Norm::Sum => over_columns!(|sum, a, b| sum + (a - b).abs(), reduce_sum),
        Norm::Max => over_columns!(|largest, a, b| largest.max((a - b).abs()), reduce_max),
        // These do enough for a call to cost little. Inlined, they would take most of the time of a build.
        _ => out_of_line(
            simd,
            #[inline(always)]
            || match norm {
                Norm::Power(p) => {
                    let largest = over_columns!(|largest, a, b| largest.max((a - b).abs()), reduce_max);
                    // Relative to the largest gap, no power overflows or vanishes.
                    let (unit, p) = (largest.max(F::TINY), F::of(p.min(1e30)));
                    let sum = over_columns!(
                        |sum, a, b| sum + power(simd, (a - b).abs() / unit, p, false),
                        reduce_sum
                    );
                    largest * power(simd, sum, p, true).max(one)
                }
                Norm::Mismatches => {
                    over_columns!(|count, a, b| count + a.simd_eq(b).select(zero, one), reduce_sum)
                        / F::of_usize(columns)
                }
                Norm::Jaccard => {
                    let either = over_columns!(
                        |n, a, b| n + (a.simd_eq(zero) & b.simd_eq(zero)).select(zero, one),
                        reduce_sum
                    );
                    let only = over_columns!(
                        |n, a, b| n + (a.simd_eq(zero) ^ b.simd_eq(zero)).select(one, zero),
                        reduce_sum
                    );
                    only / either.max(one)
                }
                Norm::WideSquared => wide_squares(simd, (columns, steps), pair),
                Norm::BitMismatches(_) | Norm::BitJaccard if HAS_VECTORS => {
                    let (mut only, mut either) = (zero.to_bits(), zero.to_bits());
                    for step in steps {
                        let (a, b) = pair(step);
                        only += (a.to_bits() ^ b.to_bits()).count_ones();
                        either += (a.to_bits() | b.to_bits()).count_ones();
                    }
                    // Counts go into the last bits of the least float whose steps are 1.
                    let base = one / F::EPSILON;
                    let (only, either) = (
                        V::from_bits(only + base.to_bits()) - base,
                        V::from_bits(either + base.to_bits()) - base,
                    );
                    match norm {
                        Norm::BitMismatches(columns) => only / F::of_usize(columns as usize),
                        _ => only / either.max(one),
                    }
                }
                _ => unreachable!("only vectors make bits pay"),
            },
        ),
    }
}

/// `base` to the power `p`, or its `root` of that degree. It is compiled once for all that take keys.
#[inline(always)]
fn power<F: Float, S: Simd, V: SimdFloat<S, Element = F>>(simd: S, base: V, p: F, root: bool) -> V {
    out_of_line(
        simd,
        #[inline(always)]
        move || {
            let log = ln(base);
            exp(if root { log / p } else { log * p })
        },
    )
}

/// The [`squared_distance`] in each lane, of points with more than [`NARROW`] `columns`: every `F::WIDE`-th column
/// is added up, and then those sums in the pairs that `reduce_sum` makes.
#[inline(always)]
fn wide_squares<F: Float, S: Simd, V: SimdFloat<S, Element = F>, T>(
    simd: S,
    (columns, steps): (usize, impl Iterator<Item = T>),
    pair: impl Fn(T) -> (V, V),
) -> V {
    let mut sums = [V::splat(simd, F::ZERO); 16];
    // The last vector of a row overlaps the one before, so its new columns are in its last lanes.
    let whole = columns / F::WIDE * F::WIDE;
    for (column, step) in steps.enumerate() {
        let ((a, b), lane) =
            (pair(step), if column < whole { column } else { column + F::WIDE - (columns - whole) });
        sums[lane % F::WIDE] += (a - b) * (a - b);
    }
    for half in [8, 4, 2] {
        if half < F::WIDE && half * size_of::<F>() >= 16 {
            (0..half).for_each(|lane| sums[lane] += sums[lane + half]);
        }
    }
    if size_of::<F>() == 4 { (sums[0] + sums[1]) + (sums[2] + sums[3]) } else { sums[0] + sums[1] }
}
