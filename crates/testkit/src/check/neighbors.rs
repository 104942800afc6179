//! Invariants of neighbour graphs. Each takes the true `distance` between two rows.

use skerry_core::{Float, Neighbors};

use super::{Checked, Details, Place, ensure_count, widened};

/// Each of so many `rows` has a list that names other rows, once each, nearest first, at their true distances
/// within `tolerance`, which is relative.
///
/// ```
/// use skerry_testkit::{Neighbors, check::neighbor_graph};
///
/// let gap = |a: usize, b: usize| a.abs_diff(b) as f64;
/// assert!(neighbor_graph(3, Neighbors::new(&[1, 0, 0], &[1.0, 1.0, 2.0], 1)?, gap, 0.0).is_ok());
/// assert!(neighbor_graph(3, Neighbors::new(&[1, 1, 0], &[1.0, 0.0, 2.0], 1)?, gap, 0.0).is_err());
/// # Ok::<(), skerry_testkit::Error>(())
/// ```
pub fn neighbor_graph<F: Float>(
    rows: usize,
    graph: Neighbors<'_, F>,
    distance: impl Fn(usize, usize) -> f64,
    tolerance: f64,
) -> Checked {
    ensure_count(
        "each row has a whole list of neighbours",
        graph.indices().len(),
        rows.saturating_mul(graph.k()),
    )?;
    ensure_count("each neighbour has a distance", graph.distances().len(), graph.indices().len())?;
    for row in 0..rows {
        let (place, (indices, distances)) = (Place::Row(row), graph.row(row));
        for (rank, (&index, found)) in indices.iter().zip(widened(distances)).enumerate() {
            let other = index as usize;
            let is_new = other < rows && other != row && !indices[..rank].contains(&index);
            place.ensure("neighbours are other rows, each named once", is_new).found(index.into())?;
            let (exact, before) = (distance(row, other), distances[rank.saturating_sub(1)].as_f64());
            place
                .ensure_near("each distance is the true one", found, exact, tolerance * exact)
                .and(place.ensure_at_most("the nearest neighbour comes first", before, found, 0.0))
                .other(Place::Row(other))?;
        }
    }
    Ok(())
}

/// A valid [`neighbor_graph`] in which no row is left out of a list that names a farther one.
///
/// ```
/// use skerry_testkit::{Neighbors, check::exact_neighbors};
///
/// let graph = Neighbors::new(&[1, 0, 0], &[1.0, 1.0, 2.0], 1)?;
/// let violation = exact_neighbors(3, graph, |a, b| a.abs_diff(b) as f64, 0.0).unwrap_err();
/// assert_eq!(
///     violation.to_string(),
///     "row 2 breaks the rule that no nearer row is left out (found 2; expected 1; see row 1)"
/// );
/// # Ok::<(), skerry_testkit::Error>(())
/// ```
pub fn exact_neighbors<F: Float>(
    rows: usize,
    graph: Neighbors<'_, F>,
    distance: impl Fn(usize, usize) -> f64,
    tolerance: f64,
) -> Checked {
    neighbor_graph(rows, graph, &distance, tolerance)?;
    for row in 0..rows {
        let (indices, distances) = graph.row(row);
        let last = distances[graph.k() - 1].as_f64();
        for other in (0..rows).filter(|&other| other != row && !indices.contains(&(other as u32))) {
            Place::Row(row)
                .ensure_at_most("no nearer row is left out", last, distance(row, other), tolerance * last)
                .other(Place::Row(other))?;
        }
    }
    Ok(())
}

/// The share of the `exact` neighbours, among so many `rows`, that were `found`.
///
/// A row counts once, if it is in the exact list or ties with that list's last within a relative `tolerance`.
/// `distance` takes a list's number and a row's, so the lists may be those of new queries. Their own distances
/// are not read.
///
/// ```
/// use skerry_testkit::{Neighbors, check::recall};
///
/// let (found, exact) = (Neighbors::new(&[1, 3], &[1.0, 3.0], 2)?, Neighbors::new(&[1, 2], &[1.0, 2.0], 2)?);
/// assert_eq!(recall(4, found, exact, |a, b| a.abs_diff(b) as f64, 0.0), 0.5);
/// # Ok::<(), skerry_testkit::Error>(())
/// ```
pub fn recall<F: Float>(
    rows: usize,
    found: Neighbors<'_, F>,
    exact: Neighbors<'_, F>,
    distance: impl Fn(usize, usize) -> f64,
    tolerance: f64,
) -> f64 {
    let lists = found.indices().chunks(found.k()).zip(exact.indices().chunks(exact.k()));
    let hits = lists.enumerate().map(|(list, (found, exact))| {
        let last = distance(list, exact[exact.len() - 1] as usize);
        let ties = |row: usize| row < rows && (distance(list, row) - last).abs() <= tolerance * last;
        let is_hit = |&(rank, row): &(usize, &u32)| {
            !found[..rank].contains(row) && (exact.contains(row) || ties(*row as usize))
        };
        found.iter().take(exact.len()).enumerate().filter(is_hit).count()
    });
    hits.sum::<usize>() as f64 / exact.indices().len() as f64
}
