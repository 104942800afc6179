//! Invariants of spanning trees.

use skerry_core::Float;

use super::{Checked, Place, ensure};

/// The `edges`, lightest first, are a minimum spanning tree under the true `weight` of two rows, and have
/// their true `weights`, within a relative `tolerance`. `groups` is scratch, with a place for each row.
///
/// ```
/// use skerry_testkit::check::minimum_spanning_tree;
///
/// let gap = |a: usize, b: usize| a.abs_diff(b) as f64;
/// assert!(minimum_spanning_tree(&[[0, 1], [1, 2]], &[1.0, 1.0], gap, 0.0, &mut [0; 3]).is_ok());
/// assert!(minimum_spanning_tree(&[[0, 1], [0, 2]], &[1.0, 2.0], gap, 0.0, &mut [0; 3]).is_err());
/// assert!(minimum_spanning_tree(&[[0, 1], [0, 1]], &[1.0, 1.0], gap, 0.0, &mut [0; 3]).is_err());
/// ```
pub fn minimum_spanning_tree<F: Float>(
    edges: &[[u32; 2]],
    weights: &[F],
    weight: impl Fn(usize, usize) -> f64,
    tolerance: f64,
    groups: &mut [u32],
) -> Checked {
    let rows = groups.len();
    ensure("there is one edge fewer than rows", edges.len() + 1 == rows && weights.len() == edges.len())?;
    groups.iter_mut().zip(0..).for_each(|(group, row)| *group = row);
    for (index, (edge, found)) in edges.iter().zip(weights).enumerate() {
        let ensure = |rule, holds| Place::Edge(index).ensure(rule, holds);
        ensure("the lightest edge comes first", weights[index.saturating_sub(1)] <= *found)?;
        let ([a, b], found) = (edge.map(|row| row as usize), found.as_f64());
        ensure("an edge joins two rows", a.max(b) < rows)?;
        ensure("no edge closes a cycle", groups[a] != groups[b])?;
        ensure("each weight is the true one", (found - weight(a, b)).abs() <= tolerance * weight(a, b))?;

        let all = &*groups;
        let members = |group: u32| (0..rows).filter(move |&row| all[row] == group);
        let mut joined = [all[a], all[b]];
        joined.sort_unstable_by_key(|&group| members(group).count());
        let [small, large] = joined;
        let is_lightest =
            members(small).all(|a| members(large).all(|b| weight(a, b) >= found * (1.0 - tolerance)));
        ensure("no lighter edge joins the same two groups", is_lightest)?;
        groups.iter_mut().filter(|group| **group == small).for_each(|group| *group = large);
    }
    Ok(())
}
