//! The links between nearest neighbours, which copies must not crowd.

use alloc::{collections::BTreeSet, vec, vec::Vec};

use skerry_core::{Exec, Float, Result, Rows, Shape, Source};
use skerry_neighbors::{__private::copies, Knn, Metric, Search};

/// The links of each row, and the fewest rows of a group that can be judged.
pub(super) const LINKS: usize = 10;

/// The first of each set of equal rows that have the same `label`.
pub(super) fn distinct_rows<F: Float>(
    rows: Rows<'_, F>,
    label: impl Fn(usize) -> i32,
    exec: Exec<'_>,
) -> Result<Vec<usize>> {
    let words = copies::scratch_len::<F>(Metric::Euclidean, Shape::new(rows.len(), rows.columns()));
    let (mut numbers, mut seen) = (vec![0; rows.len()], BTreeSet::new());
    // Rows take a single step.
    copies::advance(0, (Source::Rows(rows), Metric::Euclidean), &mut numbers, &mut vec![0; words], exec)?;
    Ok((0..rows.len()).filter(|&row| seen.insert((numbers[row], label(row)))).collect())
}

/// From one row to one of its nearest.
pub(super) struct Link {
    pub from: usize,
    pub to: usize,
    pub length: f64,
}

/// The links among the `chosen` rows, row after row and shortest first.
pub(super) fn among<F: Float>(rows: Rows<'_, F>, chosen: &[usize], exec: Exec<'_>) -> Result<Vec<Link>> {
    if chosen.len() < 2 {
        return Ok(Vec::new());
    }
    let values: Vec<F> = chosen.iter().flat_map(|&row| rows.row(row)).copied().collect();
    let k = LINKS.min(chosen.len() - 1);
    let knn = Knn::new(k).search(Search::Exact).fit_with(Rows::packed(&values, rows.columns()), exec)?;
    let link = |(at, (&other, length)): (usize, (&u32, &F))| Link {
        from: chosen[at / k],
        to: chosen[other as usize],
        length: length.as_f64(),
    };
    Ok(knn.indices().iter().zip(knn.distances()).enumerate().map(link).collect())
}
