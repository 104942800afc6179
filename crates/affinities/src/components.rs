//! Connected components.

use skerry_core::{Float, Graph, Result, Shape, check};

/// Labels each row of `graph` with its component, and returns how many there are.
///
/// Components are numbered in the order of their first rows. An edge links its ends in both directions, unless
/// it weighs 0.
///
/// ```
/// use skerry_affinities::{Graph, components};
///
/// // One edge, from row 2 to row 0.
/// let mut labels = [0; 3];
/// assert_eq!(components(Graph::new(&[0, 0, 0, 1], &[0], &[1.0])?, &mut labels)?, 2);
/// assert_eq!(labels, [0, 1, 0]);
/// # Ok::<(), skerry_affinities::Error>(())
/// ```
pub fn components<F: Float>(graph: Graph<'_, F>, labels: &mut [i32]) -> Result<usize> {
    check::limit("rows", graph.len(), Shape::MAX_ROWS)?;
    check::length("labels", labels.len(), graph.len())?;
    // Disjoint sets in which every row's parent is an earlier row, or itself.
    let parents = labels;
    parents.iter_mut().enumerate().for_each(|(row, parent)| *parent = row as i32);
    for row in 0..graph.len() {
        let (targets, weights) = graph.row(row);
        let mut own = root(parents, row);
        for (&target, _) in targets.iter().zip(weights).filter(|&(_, &weight)| weight > F::ZERO) {
            let other = root(parents, target as usize);
            parents[own.max(other)] = own.min(other) as i32;
            own = own.min(other);
        }
    }
    let mut count = 0;
    for row in 0..parents.len() {
        let parent = parents[row] as usize;
        parents[row] = if parent == row { count } else { parents[parent] };
        count += i32::from(parent == row);
    }
    Ok(count as usize)
}

fn root(parents: &mut [i32], mut row: usize) -> usize {
    while parents[row] as usize != row {
        parents[row] = parents[parents[row] as usize];
        row = parents[row] as usize;
    }
    row
}
