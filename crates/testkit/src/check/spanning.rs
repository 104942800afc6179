//! Invariants of spanning trees.

use skerry_core::Float;

use super::{Checked, Details, Place, ensure_count, room_for, widened};

/// The `edges`, lightest first, are a minimum spanning tree of so many `rows` under the true `weight` of two, and
/// have their true `weights`, within a relative `tolerance`. `scratch` has a place for each row.
///
/// ```
/// use skerry_testkit::check::minimum_spanning_tree;
///
/// let gap = |a: usize, b: usize| a.abs_diff(b) as f64;
/// assert!(minimum_spanning_tree(3, &[[0, 1], [1, 2]], &[1.0, 1.0], gap, 0.0, &mut [0; 3]).is_ok());
/// assert!(minimum_spanning_tree(3, &[[0, 1], [0, 2]], &[1.0, 2.0], gap, 0.0, &mut [0; 3]).is_err());
/// assert!(minimum_spanning_tree(3, &[[0, 1], [0, 1]], &[1.0, 1.0], gap, 0.0, &mut [0; 3]).is_err());
/// ```
pub fn minimum_spanning_tree<F: Float>(
    rows: usize,
    edges: &[[u32; 2]],
    weights: &[F],
    weight: impl Fn(usize, usize) -> f64,
    tolerance: f64,
    scratch: &mut [u32],
) -> Checked {
    Place::Whole.ensure_near(
        "there is one edge fewer than rows",
        edges.len() as f64,
        rows as f64 - 1.0,
        0.0,
    )?;
    ensure_count("each edge has a weight", weights.len(), edges.len())?;
    let groups = room_for(rows, scratch)?;
    groups.iter_mut().zip(0..).for_each(|(group, row)| *group = row);
    for (index, (edge, found)) in edges.iter().zip(widened(weights)).enumerate() {
        let (place, [a, b]) = (Place::Edge(index), edge.map(|row| row as usize));
        place.ensure("an edge joins two rows", a.max(b) < rows).found(a.max(b) as f64)?;
        place.ensure("no edge closes a cycle", groups[a] != groups[b])?;
        place.ensure_near("each weight is the true one", found, weight(a, b), tolerance * weight(a, b))?;
        place.ensure_at_most(
            "the lightest edge comes first",
            weights[index.saturating_sub(1)].as_f64(),
            found,
            0.0,
        )?;

        let all = &*groups;
        let members = |group: u32| (0..rows).filter(move |&row| all[row] == group);
        let mut joined = [all[a], all[b]];
        joined.sort_unstable_by_key(|&group| members(group).count());
        let [small, large] = joined;
        for (a, b) in members(small).flat_map(|a| members(large).map(move |b| (a, b))) {
            let rule = "no lighter edge joins the same two groups";
            place.ensure_at_most(rule, found, weight(a, b), tolerance * found).other(Place::Row(a))?;
        }
        groups.iter_mut().filter(|group| **group == small).for_each(|group| *group = large);
    }
    Ok(())
}
