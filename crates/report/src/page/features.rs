//! How each segment differs from the whole table, column by column.

use skerry::explore::Exploration;
use skerry_table::Input;

use crate::Real;

/// Calls its second argument with each column and value of a row. Of a sparse row, those are the stored ones.
type Values<'a> = dyn Fn(usize, &mut dyn FnMut(usize, f64)) + Sync + 'a;

/// The columns as they were computed on, in standard deviations from their means.
pub struct Features<'a> {
    values: Box<Values<'a>>,
    is_sparse: bool,
    pub names: Vec<String>,
    means: Vec<f64>,
    deviations: Vec<f64>,
    /// The deviations in the table's own units.
    pub spreads: Vec<f64>,
    /// For each segment, how far its mean lies from that of each column.
    pub shifts: Vec<Vec<f64>>,
}

fn means(values: &Values<'_>, rows: impl ExactSizeIterator<Item = usize>, columns: usize) -> Vec<f64> {
    let (mut sums, count) = (vec![0.0; columns], rows.len() as f64);
    rows.for_each(|row| values(row, &mut |column, value| sums[column] += value));
    sums.into_iter().map(|sum| sum / count).collect()
}

/// The mean absolute deviations, which a long tail sways less, scaled to match those of a bell curve.
fn deviations(values: &Values<'_>, rows: usize, means: &[f64]) -> Vec<f64> {
    let (mut sums, mut zeros) = (vec![0.0; means.len()], vec![rows; means.len()]);
    for row in 0..rows {
        values(row, &mut |column, value| {
            sums[column] += (value - means[column]).abs();
            zeros[column] -= 1;
        });
    }
    let totals =
        sums.into_iter().zip(zeros).zip(means).map(|((sum, zeros), mean)| sum + zeros as f64 * mean.abs());
    totals.map(|total| (1.2533 * total / rows as f64).max(f64::MIN_POSITIVE)).collect()
}

impl<'a> Features<'a> {
    /// Measures the segments whose rows are `members`.
    pub fn new<F: Real>(input: &'a Input, found: &'a Exploration<F>, members: &[Vec<usize>]) -> Self {
        let (names, rows, scaled) = (input.names(), found.anomalies.len(), &found.scaled[..]);
        let (columns, is_sparse) = (names.len(), input.sparse().is_some());
        let given = move |row: usize, visit: &mut dyn FnMut(usize, f64)| match input.sparse() {
            Some(sparse) => sparse.row(row).for_each(|(column, value)| visit(column, value)),
            None => {
                let read = input.matrix().reader();
                (0..columns).for_each(|column| visit(column, read(row, column)));
            }
        };
        let spreads = deviations(&given, rows, &means(&given, 0..rows, columns));
        let values: Box<Values<'a>> = match is_sparse {
            true => Box::new(given),
            false => Box::new(move |row, visit| {
                (0..columns).for_each(|column| visit(column, scaled[row * columns + column].as_f64()));
            }),
        };
        let overall = means(&values, 0..rows, columns);
        let deviations = deviations(&values, rows, &overall);
        let shifts = |rows: &Vec<usize>| {
            let own = means(&values, rows.iter().copied(), columns);
            let shift =
                |at: usize| if rows.is_empty() { 0.0 } else { (own[at] - overall[at]) / deviations[at] };
            (0..columns).map(shift).collect()
        };
        let shifts = members.iter().map(shifts).collect();
        Self { values, is_sparse, names, means: overall, deviations, spreads, shifts }
    }

    /// How much a column tells of a `segment`. Among sparse columns, one that only its few rows have would be the
    /// farthest out, so the commoner weigh more.
    pub fn weight(&self, segment: usize, column: usize) -> f64 {
        let shift = self.shifts[segment][column];
        if self.is_sparse { shift * self.deviations[column].sqrt() } else { shift.abs() }
    }

    /// The column in which a `row` lies farthest from a `segment`, or from the whole; and whether it is above.
    pub fn oddest(&self, row: usize, segment: Option<usize>) -> (usize, bool) {
        let mut oddest = (0, 0.0f64);
        (self.values)(row, &mut |column, value| {
            let gap = (value - self.means[column]) / self.deviations[column]
                - segment.map_or(0.0, |own| self.shifts[own][column]);
            if gap.abs() > oddest.1.abs() {
                oddest = (column, gap);
            }
        });
        (oddest.0, oddest.1 > 0.0)
    }
}
