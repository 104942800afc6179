//! How each segment differs from the whole table, column by column.

use skerry_table::Input;

/// The columns that are computed on, in standard deviations from their means.
pub struct Features<'a> {
    input: &'a Input,
    pub names: Vec<String>,
    means: Vec<f64>,
    pub deviations: Vec<f64>,
    /// For each segment, how far its mean lies from that of each column.
    pub shifts: Vec<Vec<f64>>,
}

/// Calls `visit` with each column and value of a row. Of a sparse row, those are the stored ones.
fn each_value(input: &Input, row: usize, mut visit: impl FnMut(usize, f64)) {
    match input.sparse() {
        Some(sparse) => sparse.row(row).for_each(|(column, value)| visit(column, value)),
        None => {
            let read = input.matrix().reader();
            (0..input.matrix().columns).for_each(|column| visit(column, read(row, column)));
        }
    }
}

impl<'a> Features<'a> {
    /// Measures the segments whose rows are `members`.
    pub fn new(input: &'a Input, members: &[Vec<usize>]) -> Self {
        let (names, rows) = (input.names(), members.iter().map(Vec::len).sum());
        let mut shifts = vec![vec![0.0; names.len()]; members.len()];
        let mut means = vec![0.0; names.len()];
        for (own, members) in shifts.iter_mut().zip(members) {
            members.iter().for_each(|&row| each_value(input, row, |column, value| own[column] += value));
            means.iter_mut().zip(&*own).for_each(|(mean, sum)| *mean += sum / rows as f64);
        }
        // The mean absolute deviation, which a long tail sways less, scaled to match that of a bell curve.
        let (mut deviations, mut zeros) = (vec![0.0; names.len()], vec![rows; names.len()]);
        for row in 0..rows {
            each_value(input, row, |column, value| {
                deviations[column] += (value - means[column]).abs();
                zeros[column] -= 1;
            });
        }
        for ((deviation, zeros), mean) in deviations.iter_mut().zip(zeros).zip(&means) {
            *deviation =
                (1.2533 * (*deviation + zeros as f64 * mean.abs()) / rows as f64).max(f64::MIN_POSITIVE);
        }
        for (own, members) in shifts.iter_mut().zip(members) {
            for (column, shift) in own.iter_mut().enumerate() {
                *shift = if members.is_empty() {
                    0.0
                } else {
                    (*shift / members.len() as f64 - means[column]) / deviations[column]
                };
            }
        }
        Self { input, names, means, deviations, shifts }
    }

    /// How much a column tells of a `segment`. Among sparse columns, one that only its few rows have would be the
    /// farthest out, so the commoner weigh more.
    pub fn weight(&self, segment: usize, column: usize) -> f64 {
        let shift = self.shifts[segment][column];
        if self.input.sparse().is_some() { shift * self.deviations[column].sqrt() } else { shift.abs() }
    }

    /// The column in which a `row` lies farthest from a `segment`, or from the whole; and whether it is above.
    pub fn oddest(&self, row: usize, segment: Option<usize>) -> (usize, bool) {
        let mut oddest = (0, 0.0f64);
        each_value(self.input, row, |column, value| {
            let gap = (value - self.means[column]) / self.deviations[column]
                - segment.map_or(0.0, |own| self.shifts[own][column]);
            if gap.abs() > oddest.1.abs() {
                oddest = (column, gap);
            }
        });
        (oddest.0, oddest.1 > 0.0)
    }
}
