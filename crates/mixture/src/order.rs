//! The canonical order of clusters: that of their centres' coordinates.

use core::cmp::Ordering;

use skerry_core::{Float, Rows};

/// Writes the numbers of the `kept` centres to the front of `order`, sorted, and returns that part.
pub(crate) fn by_coordinates<'o, F: Float>(
    centers: Rows<'_, F>,
    kept: impl Fn(usize) -> bool,
    order: &'o mut [u32],
) -> &'o [u32] {
    let kept = (0..centers.len()).filter(|&center| kept(center));
    let count = order.iter_mut().zip(kept).map(|(slot, center)| *slot = center as u32).count();
    let key = |center: u32| (centers.row(center as usize), center);
    order[..count].sort_unstable_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
    &order[..count]
}

/// Copies the rows that `order` names to the front of `out`.
pub(crate) fn gather<F: Float>(rows: Rows<'_, F>, order: &[u32], out: &mut [F]) {
    for (to, &from) in out.chunks_exact_mut(rows.columns()).zip(order) {
        to.copy_from_slice(rows.row(from as usize));
    }
}
