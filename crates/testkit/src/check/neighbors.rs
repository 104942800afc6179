//! Invariants of neighbour graphs. Each takes the true `distance` between two rows.

use skerry_core::{Float, Neighbors};

use super::{Checked, Place, ensure_each};

/// Each list names other rows, once each, nearest first, at their true distances within `tolerance`, which
/// is relative.
///
/// ```
/// use skerry_core::Neighbors;
/// use skerry_testkit::check::neighbor_graph;
///
/// let gap = |a: usize, b: usize| a.abs_diff(b) as f64;
/// assert!(neighbor_graph(Neighbors::new(&[1, 0, 0], &[1.0, 1.0, 2.0], 1)?, gap, 0.0).is_ok());
/// assert!(neighbor_graph(Neighbors::new(&[1, 1, 0], &[1.0, 0.0, 2.0], 1)?, gap, 0.0).is_err());
/// # Ok::<(), skerry_core::Error>(())
/// ```
pub fn neighbor_graph<F: Float>(
    graph: Neighbors<'_, F>,
    distance: impl Fn(usize, usize) -> f64,
    tolerance: f64,
) -> Checked {
    let rows = graph.len();
    ensure_each("neighbours are other rows, each named once", Place::Row, rows, |row| {
        let indices = graph.row(row).0;
        let valid =
            |(place, &index): (usize, &u32)| (index as usize) < rows && !indices[..place].contains(&index);
        indices.iter().enumerate().all(valid) && !indices.contains(&(row as u32))
    })?;
    ensure_each("the nearest neighbour comes first", Place::Row, rows, |row| graph.row(row).1.is_sorted())?;
    ensure_each("each distance is the true one", Place::Row, rows, |row| {
        let (indices, distances) = graph.row(row);
        indices.iter().zip(distances).all(|(&index, found)| {
            let exact = distance(row, index as usize);
            (found.as_f64() - exact).abs() <= tolerance * exact
        })
    })
}

/// A valid [`neighbor_graph`] in which no row is left out of a list that names a farther one.
///
/// ```
/// use skerry_core::Neighbors;
/// use skerry_testkit::check::{Place, exact_neighbors};
///
/// let graph = Neighbors::new(&[1, 0, 0], &[1.0, 1.0, 2.0], 1)?;
/// assert_eq!(exact_neighbors(graph, |a, b| a.abs_diff(b) as f64, 0.0).unwrap_err().place, Place::Row(2));
/// # Ok::<(), skerry_core::Error>(())
/// ```
pub fn exact_neighbors<F: Float>(
    graph: Neighbors<'_, F>,
    distance: impl Fn(usize, usize) -> f64,
    tolerance: f64,
) -> Checked {
    neighbor_graph(graph, &distance, tolerance)?;
    ensure_each("no nearer row is left out", Place::Row, graph.len(), |row| {
        let (indices, distances) = graph.row(row);
        let limit = distances[graph.k() - 1].as_f64() * (1.0 - tolerance);
        (0..graph.len())
            .all(|other| other == row || distance(row, other) >= limit || indices.contains(&(other as u32)))
    })
}

/// The share of the neighbours `found` that are no farther than the last of the `exact` lists.
///
/// ```
/// use skerry_core::Neighbors;
///
/// let (found, exact) = (Neighbors::new(&[1, 2], &[1.0, 3.0], 2)?, Neighbors::new(&[1, 3], &[1.0, 2.0], 2)?);
/// assert_eq!(skerry_testkit::check::recall(found, exact), 0.5);
/// # Ok::<(), skerry_core::Error>(())
/// ```
pub fn recall<F: Float>(found: Neighbors<'_, F>, exact: Neighbors<'_, F>) -> f64 {
    let lists = found.distances().chunks(found.k()).zip(exact.distances().chunks(exact.k()));
    let hits =
        lists.map(|(found, exact)| found.iter().filter(|&distance| Some(distance) <= exact.last()).count());
    hits.sum::<usize>() as f64 / found.distances().len() as f64
}
