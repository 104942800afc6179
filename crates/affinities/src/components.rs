//! Connected components.

use skerry_core::{__private::UnionFind, Float, Graph, Result, Shape, bytemuck::cast_slice_mut, check};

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
///
/// # Errors
/// If the graph is malformed, or there is not one label for each row.
pub fn components<F: Float>(graph: Graph<'_, F>, labels: &mut [i32]) -> Result<usize> {
    check::limit("rows", graph.len(), Shape::MAX_ROWS)?;
    check::length("labels", labels.len(), graph.len())?;
    graph.check()?;
    let mut forest = UnionFind::new(cast_slice_mut(labels));
    for row in 0..graph.len() {
        let (targets, weights) = graph.row(row);
        let mut root = forest.root(row as u32);
        for (&target, _) in targets.iter().zip(weights).filter(|&(_, &weight)| weight > F::ZERO) {
            let other = forest.root(target);
            root = forest.join_roots(root, other);
        }
    }
    // A row's parent is the row itself or an earlier one, which has its label by then.
    let mut count = 0;
    for row in 0..labels.len() {
        let parent = labels[row] as usize;
        labels[row] = if parent == row { count } else { labels[parent] };
        count += i32::from(parent == row);
    }
    Ok(count as usize)
}
