//! Invariants of the communities of a graph.

use skerry_core::{Float, Graph};

use super::{Checked, Details, Place, ensure_count, room_for};

/// The edges of a vertex.
fn edges<F: Float>(graph: Graph<'_, F>, vertex: usize) -> impl Iterator<Item = (usize, f64)> {
    let (targets, weights) = graph.row(vertex);
    targets.iter().zip(weights).map(|(&target, weight)| (target as usize, weight.as_f64()))
}

/// Within each community of a symmetric `graph`, edges that weigh something lead from any vertex to any other.
/// `scratch` has a place for each vertex.
///
/// ```
/// use skerry_core::Graph;
/// use skerry_testkit::check::{Place, connected_communities};
///
/// let path = Graph::new(&[0, 1, 3, 4], &[1, 0, 2, 1], &[1.0; 4])?;
/// assert!(connected_communities(path, &[0, 0, 1], &mut [0; 3]).is_ok());
/// assert_eq!(connected_communities(path, &[0, 1, 0], &mut [0; 3]).unwrap_err().place, Place::Row(2));
/// # Ok::<(), skerry_core::Error>(())
/// ```
pub fn connected_communities<F: Float>(graph: Graph<'_, F>, labels: &[i32], scratch: &mut [u32]) -> Checked {
    ensure_count("each vertex has a label", labels.len(), graph.len())?;
    // The least vertex that each one reaches within its community.
    let least = room_for(labels.len(), scratch)?;
    least.iter_mut().zip(0..).for_each(|(least, vertex)| *least = vertex);
    let mut has_changed = true;
    while core::mem::take(&mut has_changed) {
        for vertex in 0..labels.len() {
            for (other, weight) in edges(graph, vertex) {
                if weight > 0.0 && labels[other] == labels[vertex] && least[other] < least[vertex] {
                    (least[vertex], has_changed) = (least[other], true);
                }
            }
        }
    }
    labels.iter().enumerate().try_for_each(|(vertex, label)| {
        let first = labels.iter().position(|other| other == label).unwrap_or(vertex);
        Place::Row(vertex)
            .ensure("a community is connected", least[vertex] as usize == first)
            .other(Place::Row(first))
    })
}

/// The modularity of a symmetric `graph`: Σ [Aᵢⱼ − γ kᵢ kⱼ / 2m] / 2m over the ordered pairs within a community,
/// where k is a vertex's degree, 2m the sum of all degrees and γ the `resolution`. It is 0 if there are no edges.
///
/// # Panics
/// If a vertex has no label.
///
/// ```
/// let pairs = skerry_core::Graph::new(&[0, 1, 2, 3, 4], &[1, 0, 3, 2], &[1.0; 4])?;
/// assert_eq!(skerry_testkit::check::modularity(pairs, &[0, 0, 1, 1], 1.0), 0.5);
/// # Ok::<(), skerry_core::Error>(())
/// ```
pub fn modularity<F: Float>(graph: Graph<'_, F>, labels: &[i32], resolution: f64) -> f64 {
    let degree = |vertex| edges(graph, vertex).map(|edge| edge.1).sum::<f64>();
    let total: f64 = (0..graph.len()).map(degree).sum();
    let term = |vertex: usize| {
        let is_fellow = |&other: &usize| labels[other] == labels[vertex];
        let within: f64 = edges(graph, vertex).filter(|edge| is_fellow(&edge.0)).map(|edge| edge.1).sum();
        let volume: f64 = (0..graph.len()).filter(is_fellow).map(degree).sum();
        (within - resolution * degree(vertex) * (volume / total)) / total
    };
    if total > 0.0 { (0..graph.len()).map(term).sum() } else { 0.0 }
}
