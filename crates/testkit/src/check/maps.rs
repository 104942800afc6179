//! Invariants of maps, and of the graphs beneath them.

use skerry_core::{Float, Graph, Rows};

use super::{Checked, Place, ensure, ensure_each, rounding};

/// Every row has a finite position, and equal rows have the same one.
///
/// ```
/// use skerry_testkit::check::{self, Place};
///
/// let rows = (&[[1.0, 2.0], [5.0, 5.0], [1.0, 2.0]]).into();
/// assert!(check::map(rows, (&[[0.0], [3.0], [0.0]]).into()).is_ok());
/// assert_eq!(check::map(rows, (&[[0.0], [3.0], [0.1]]).into()).unwrap_err().place, Place::Row(2));
/// ```
pub fn map<F: Float>(rows: Rows<'_, F>, positions: Rows<'_, F>) -> Checked {
    ensure("there is a position for each row", positions.len() == rows.len())?;
    ensure_each("positions are finite", Place::Row, rows.len(), |row| {
        positions.row(row).iter().all(|at| at.is_finite())
    })?;
    ensure_each("equal rows have the same position", Place::Row, rows.len(), |row| {
        let first = rows.iter().position(|other| other == rows.row(row));
        first.is_some_and(|first| positions.row(first) == positions.row(row))
    })
}

/// Every edge links two different rows, weighs more than 0 and at most 1, and has a reverse of equal weight.
///
/// ```
/// use {skerry_core::Graph, skerry_testkit::check};
///
/// assert!(check::fuzzy_set(Graph::new(&[0, 1, 2], &[1, 0], &[0.5, 0.5])?).is_ok());
/// assert!(check::fuzzy_set(Graph::new(&[0, 1, 2], &[1, 0], &[0.5, 1.0])?).is_err());
/// # Ok::<(), skerry_core::Error>(())
/// ```
pub fn fuzzy_set<F: Float>(graph: Graph<'_, F>) -> Checked {
    symmetric_edges(graph)?;
    ensure_each("memberships are at most 1", Place::Row, graph.len(), |row| {
        graph.row(row).1.iter().all(|weight| weight.as_f64() <= 1.0 + rounding::<F>(0))
    })
}

/// Every edge links two different rows, weighs more than 0, and has a reverse of equal weight.
pub(super) fn symmetric_edges<F: Float>(graph: Graph<'_, F>) -> Checked {
    let edges = |row: usize| graph.row(row).0.iter().map(|&other| other as usize).zip(graph.row(row).1);
    ensure_each("edges link different rows", Place::Row, graph.len(), |row| {
        edges(row).all(|(other, _)| other != row)
    })?;
    ensure_each("weights are above 0", Place::Row, graph.len(), |row| {
        edges(row).all(|(_, &weight)| weight > F::ZERO)
    })?;
    ensure_each("each edge has one reverse, of equal weight", Place::Row, graph.len(), |row| {
        edges(row).all(|(other, weight)| edges(other).filter(|back| back.0 == row).eq([(row, weight)]))
    })
}

/// The columns x of `vectors` solve (D − W) x = λ D x for the ascending `values`, and are orthonormal under D,
/// all within `tolerance`. W is the graph without its loops, and D its row sums, or 1 for a row with no edges.
///
/// ```
/// use {skerry_core::Graph, skerry_testkit::check};
///
/// let (graph, vectors) = (Graph::new(&[0, 1, 2], &[1, 0], &[0.5, 0.5])?, (&[[1.0, 1.0], [1.0, -1.0]]).into());
/// assert!(check::laplacian_eigenvectors(graph, &[0.0, 2.0], vectors, 1e-12).is_ok());
/// assert!(check::laplacian_eigenvectors(graph, &[0.0, 1.0], vectors, 1e-12).is_err());
/// # Ok::<(), skerry_core::Error>(())
/// ```
pub fn laplacian_eigenvectors<F: Float>(
    graph: Graph<'_, F>,
    values: &[F],
    vectors: Rows<'_, F>,
    tolerance: f64,
) -> Checked {
    ensure("the sizes agree", vectors.len() == graph.len() && vectors.columns() == values.len())?;
    ensure("eigenvalues ascend", values.is_sorted())?;
    let x = |row: usize, column: usize| vectors.row(row)[column].as_f64();
    let edges = |row: usize| {
        let (others, weights) = graph.row(row);
        others
            .iter()
            .zip(weights)
            .map(|(&other, weight)| (other as usize, weight.as_f64()))
            .filter(move |edge| edge.0 != row)
    };
    let degree =
        |row: usize| Some(edges(row).map(|edge| edge.1).sum::<f64>()).filter(|&sum| sum > 0.0).unwrap_or(1.0);
    let inner =
        |term: &dyn Fn(usize) -> f64| (0..graph.len()).map(|row| degree(row) * term(row)).sum::<f64>();
    for (column, value) in values.iter().enumerate() {
        let squared_residual = inner(&|row| {
            let pull: f64 =
                edges(row).map(|(other, weight)| weight * (x(row, column) - x(other, column))).sum();
            let gap = pull / degree(row) - value.as_f64() * x(row, column);
            gap * gap
        });
        Place::Axis(column)
            .ensure("each column is an eigenvector", squared_residual <= tolerance * tolerance)?;
        let error = |other: usize| inner(&|row| x(row, column) * x(row, other)) - f64::from(other == column);
        Place::Axis(column).ensure(
            "the columns are orthonormal",
            (0..=column).all(|other| error(other).abs() <= tolerance),
        )?;
    }
    Ok(())
}
