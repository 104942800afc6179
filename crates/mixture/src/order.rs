//! The canonical order of clusters: that of their centres' coordinates.

use core::cmp::Ordering;

use skerry_core::{Float, Rows};
use skerry_kernels::sort::sort_by;

/// Writes the numbers of the `kept` centres to the front of `order`, sorted, and returns that part.
pub(crate) fn by_coordinates<'o, F: Float>(
    centers: Rows<'_, F>,
    kept: impl Fn(usize) -> bool,
    order: &'o mut [u32],
) -> &'o [u32] {
    by_values((centers.len(), centers.columns()), |center, column| centers.row(center)[column], kept, order)
}

/// The same for so many centres and columns, each with its `value`.
#[inline(always)]
pub(crate) fn by_values<F: Float>(
    (centers, columns): (usize, usize),
    value: impl Fn(usize, usize) -> F,
    kept: impl Fn(usize) -> bool,
    order: &mut [u32],
) -> &[u32] {
    let kept = (0..centers).filter(|&center| kept(center));
    let count = order.iter_mut().zip(kept).map(|(slot, center)| *slot = center as u32).count();
    sort_by(&mut order[..count], |&a, &b| {
        let difference = (0..columns)
            .map(|column| (value(a as usize, column), value(b as usize, column)))
            .find(|(a, b)| a != b);
        difference.map_or(a.cmp(&b), |(a, b)| if a < b { Ordering::Less } else { Ordering::Greater })
    });
    &order[..count]
}

/// Copies the rows that `order` names to the front of `out`.
pub(crate) fn gather<F: Float>(rows: Rows<'_, F>, order: &[u32], out: &mut [F]) {
    for (to, &from) in out.chunks_exact_mut(rows.columns()).zip(order) {
        to.copy_from_slice(rows.row(from as usize));
    }
}

/// [`gather`]s rows of so many `columns` in place, by way of as many `spare` values.
#[inline(never)]
pub(crate) fn permute<F: Float>(values: &mut [F], columns: usize, order: &[u32], spare: &mut [F]) {
    spare.copy_from_slice(values);
    gather(Rows::packed(spare, columns), order, values);
}
