//! Invariants of maps, and of the graphs beneath them.

use skerry_core::{Float, Graph, Rows};

use super::{Checked, Details, Place, ensure, ensure_count, ensure_each, rounding, widened};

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
    ensure_count("there is a position for each row", positions.len(), rows.len())?;
    rows.iter().zip(positions.iter()).enumerate().try_for_each(|(row, (values, position))| {
        ensure_each("positions are finite", |_| Place::Row(row), widened(position), f64::is_finite)?;
        let first = rows.iter().position(|other| other == values).unwrap_or(row);
        Place::Row(row)
            .ensure("equal rows have the same position", positions.row(first) == position)
            .other(Place::Row(first))
    })
}

/// Every edge links two of so many `rows`, weighs more than 0 and at most 1, and has a reverse of equal weight.
///
/// ```
/// use skerry_testkit::{Graph, check};
///
/// assert!(check::fuzzy_set(2, Graph::new(&[0, 1, 2], &[1, 0], &[0.5, 0.5])?).is_ok());
/// assert!(check::fuzzy_set(2, Graph::new(&[0, 1, 2], &[1, 0], &[0.5, 1.0])?).is_err());
/// # Ok::<(), skerry_testkit::Error>(())
/// ```
pub fn fuzzy_set<F: Float>(rows: usize, graph: Graph<'_, F>) -> Checked {
    symmetric_edges(rows, graph)?;
    each_edge(graph, |row, _, weight| {
        Place::Row(row).ensure_at_most("memberships are at most 1", weight, 1.0, rounding::<F>(0))
    })
}

/// The far end and the weight of each edge of `row`.
fn edges<F: Float>(graph: Graph<'_, F>, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
    let (others, weights) = graph.row(row);
    others.iter().map(|&other| other as usize).zip(widened(weights))
}

/// Checks the two ends and the weight of every edge.
fn each_edge<F: Float>(graph: Graph<'_, F>, check: impl Fn(usize, usize, f64) -> Checked) -> Checked {
    (0..graph.len()).try_for_each(|row| {
        edges(graph, row).try_for_each(|(other, weight)| check(row, other, weight).other(Place::Row(other)))
    })
}

/// The graph can be walked, which one from [`Graph::packed`] need not be.
fn well_formed<F: Float>(graph: Graph<'_, F>) -> Checked {
    let offsets = graph.offsets();
    let ends = offsets.last().is_none_or(|&end| end as usize == graph.targets().len());
    ensure("offsets never fall, and end at the number of edges", offsets.is_sorted() && ends)?;
    each_edge(graph, |row, other, _| {
        Place::Row(row).ensure("edges lead to rows that exist", other < graph.len())
    })
}

/// Every edge links two of so many `rows`, weighs more than 0, and has a reverse of equal weight.
pub(super) fn symmetric_edges<F: Float>(rows: usize, graph: Graph<'_, F>) -> Checked {
    ensure_count("each row has a list of edges", graph.len(), rows)?;
    well_formed(graph)?;
    each_edge(graph, |row, other, weight| {
        Place::Row(row).ensure("edges link different rows", other != row)?;
        Place::Row(row).ensure("weights are above 0", weight > 0.0).found(weight)
    })?;
    each_edge(graph, |row, other, weight| {
        let (place, mut back) = (Place::Row(row), edges(graph, other).filter(|back| back.0 == row));
        place.ensure_near("each edge has one reverse", back.clone().count() as f64, 1.0, 0.0)?;
        back.try_for_each(|back| {
            place.ensure_near("an edge weighs as much as its reverse", weight, back.1, 0.0)
        })
    })
}

/// The columns x of `vectors` solve (D − W) x = λ D x for the ascending `values`, are orthonormal under D, and
/// leave out no smaller λ, all within `tolerance`. W is the graph, which is symmetric, without its loops, and D
/// its row sums, or 1 for a row with no edges.
///
/// ```
/// use skerry_testkit::{Graph, check};
///
/// let (graph, vectors) = (Graph::new(&[0, 1, 2], &[1, 0], &[0.5, 0.5])?, (&[[1.0, 1.0], [1.0, -1.0]]).into());
/// assert!(check::laplacian_eigenvectors(graph, &[0.0, 2.0], vectors, 1e-12).is_ok());
/// assert!(check::laplacian_eigenvectors(graph, &[0.0, 1.0], vectors, 1e-12).is_err());
/// # Ok::<(), skerry_testkit::Error>(())
/// ```
#[cfg(feature = "alloc")]
pub fn laplacian_eigenvectors<F: Float>(
    graph: Graph<'_, F>,
    values: &[F],
    vectors: Rows<'_, F>,
    tolerance: f64,
) -> Checked {
    use alloc::vec::Vec;

    use super::{distance, dot, spectrum::quotient_above};

    let rows = graph.len();
    well_formed(graph)?;
    ensure_count("the vectors have an entry for each row", vectors.len(), rows)?;
    ensure_count("each vector has an eigenvalue", values.len(), vectors.columns())?;
    ensure_each("an eigenvalue is finite", Place::Axis, widened(values), f64::is_finite)?;
    ensure("eigenvalues ascend", values.is_sorted())?;

    // With y = √D x the problem is L y = λ y, where L is symmetric and λ is from 0 to 2.
    let links = |row: usize| edges(graph, row).filter(move |edge| edge.0 != row);
    let degree =
        |row| Some(links(row).map(|edge| edge.1).sum::<f64>()).filter(|&sum| sum > 0.0).unwrap_or(1.0);
    let roots: Vec<f64> = (0..rows).map(|row| Float::sqrt(degree(row))).collect();
    let times_laplacian = |y: &[f64]| {
        let x = |row: usize| y[row] / roots[row];
        let pull = |row| links(row).map(|(other, weight)| weight * (x(row) - x(other))).sum::<f64>();
        Vec::from_iter((0..rows).map(|row| pull(row) / roots[row]))
    };
    let y = |column: usize| vectors.iter().zip(&roots).map(|(x, root)| x[column].as_f64() * root).collect();
    let axes: Vec<Vec<f64>> = (0..values.len()).map(y).collect();
    for (column, (axis, value)) in axes.iter().zip(widened(values)).enumerate() {
        let (place, scaled) = (Place::Axis(column), Vec::from_iter(axis.iter().map(|entry| value * entry)));
        let residual = distance(&times_laplacian(axis), &scaled);
        place.ensure_at_most(
            "each column is an eigenvector, with a small residual",
            residual,
            tolerance,
            0.0,
        )?;
        for (before, other) in axes[..=column].iter().enumerate() {
            place
                .ensure_near(
                    "the columns are orthonormal",
                    dot(axis, other),
                    f64::from(before == column),
                    tolerance,
                )
                .other(Place::Axis(before))?;
        }
    }
    let Some((last, most)) = widened(values).enumerate().last() else { return Ok(()) };
    let reversed = |y: &[f64]| y.iter().zip(times_laplacian(y)).map(|(y, image)| y - image / 2.0).collect();
    quotient_above(1.0 - (most - tolerance) / 2.0, axes, 2 * rows, reversed).map_or(Ok(()), |quotient| {
        Place::Axis(last)
            .ensure("no smaller eigenvalue is left out", false)
            .found(most)
            .expected(2.0 - 2.0 * quotient)
    })
}
