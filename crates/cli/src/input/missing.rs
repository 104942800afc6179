//! Missing cells: refusing them, filling them, or leaving their rows out.

use rayon::prelude::*;

use super::matrix::Matrix;
use super::notes::Notes;
use super::number::Marks;
use super::table::Table;
use crate::failure::{Failure, Result};
use crate::summary::{extent, levels, quantile};
use crate::words::{count, grouped, list};

/// What to do about missing cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Missing {
    /// Leave their rows out of the computation; in the result those rows stay, empty
    Drop,
    /// Fill each with the median of its column
    Median,
}

/// What a message about a missing cell offers.
pub const REMEDY: &str =
    "use --missing drop to leave such rows out, or, when fitting, --missing median to fill them";

/// The columns to compute on, with their missing cells dealt with.
#[derive(Debug, Default)]
pub struct Complete {
    /// The numbers; none if the table's own serve as they are.
    pub matrix: Option<Matrix>,
    /// The table's row for each of the matrix's; none if no row was left out.
    pub kept: Option<Vec<usize>>,
    /// Each of those rows' weight, if a column holds them.
    pub weights: Option<Vec<f64>>,
}

/// Gathers the `measured` columns of a table and any of `weights`, applying `policy` to cells that are NaN or among `marks`.
///
/// A fit needs some values, but a saved model may be left with no rows.
pub fn complete(
    table: &Table,
    (measured, weights): (&[usize], Option<usize>),
    marks: &Marks,
    (policy, is_fitting): (Option<Missing>, bool),
    notes: &mut Notes,
) -> Result<Complete> {
    let (numbers, value) = (&table.numbers, table.numbers.reader());
    let used = &[measured, weights.as_slice()].concat();
    let is_gap = |cell: f64| cell.is_nan() || marks.has_number(cell);
    let all_rows = || (0..numbers.rows).filter(|row| table.totals().binary_search(row).is_err());
    let row_count = numbers.rows - table.totals().len();
    let gaps_in = |&column: &usize| match &table.sheet {
        Some(sheet) if !marks.has_numbers() => sheet.tallies[column].missing,
        // The library finds a NaN in its own first pass, so a matrix is searched only on request.
        None if policy.is_none() && !marks.has_numbers() && Some(column) != weights => 0,
        _ => numbers.column(column).filter(|&cell| is_gap(cell)).count() - table.totals().len(),
    };
    let gaps: Vec<usize> = used.par_iter().map(gaps_in).collect();
    let cells = count(gaps.iter().sum(), "missing cell");
    let gappy = || used.iter().zip(&gaps).filter(|(_, gaps)| **gaps > 0);
    let places =
        list(gappy().map(|(&column, &gaps)| format!("{} in {}", grouped(gaps), table.mention(column))));
    let gap_in = |row: usize| used.iter().copied().find(|&column| is_gap(value(row, column)));
    let needs_values = is_fitting || policy == Some(Missing::Median);
    if let Some((&column, _)) = gappy().find(|(_, gaps)| needs_values && **gaps == row_count) {
        return Err(Failure::Data(format!(
            "{} has no values: leave it out with --drop",
            table.mention(column)
        )));
    }

    let mut fills = vec![f64::NAN; used.len()];
    let mut kept: Option<Vec<usize>> = (row_count < numbers.rows).then(|| all_rows().collect());
    match policy {
        _ if gappy().next().is_none() => {
            if kept.is_none() && weights.is_none() && used.iter().copied().eq(0..numbers.columns) {
                return Ok(Complete::default());
            }
        }
        None => {
            let first = all_rows().find_map(|row| Some(table.locate(row, gap_in(row)?)));
            return Err(Failure::Data(format!(
                "{} has no value ({cells} in all): {REMEDY}",
                first.unwrap_or_default()
            )));
        }
        Some(Missing::Drop) => {
            let rows: Vec<usize> = all_rows().filter(|&row| gap_in(row).is_none()).collect();
            if is_fitting && rows.is_empty() {
                return Err(Failure::Data(format!(
                    "every row has a missing cell ({places}): try --missing median"
                )));
            }
            notes
                .change(format!("Left out {} with {cells}: {places}.", count(row_count - rows.len(), "row")));
            kept = Some(rows);
        }
        Some(Missing::Median) => {
            fills.par_iter_mut().zip(used).zip(&gaps).filter(|(_, gaps)| **gaps > 0).for_each(
                |((fill, &column), _)| {
                    *fill = quantile(
                        &mut numbers.column(column).filter(|&cell| !is_gap(cell)).collect::<Vec<_>>(),
                        0.5,
                    );
                },
            );
            notes.change(format!("Filled {cells} with the column's median: {places}."));
        }
    }
    let rows = kept.as_ref().map_or(numbers.rows, Vec::len);
    let filled = |row: usize, column: usize| {
        let cell = value(kept.as_ref().map_or(row, |kept| kept[row]), used[column]);
        if is_gap(cell) { fills[column] } else { cell }
    };
    let weights = weights.map(|_| (0..rows).map(|row| filled(row, measured.len())).collect());
    Ok(Complete { matrix: Some(numbers.derive(rows, measured.len(), filled)?), weights, kept })
}

/// A number that seems to mark missing values, such as -200 or 9999, and whether that is evident.
///
/// It is a whole number that recurs at one end of a column, well clear of the column's other values. It is evident if
/// it does so in several columns, or is all nines. Among prices that end in 9, all nines is one more.
pub fn suspected_mark(numbers: &Matrix, used: &[usize]) -> Option<(f64, bool)> {
    let all_nines =
        |mark: f64| mark.abs() >= 99.0 && format!("{}", mark.abs()).bytes().all(|digit| digit == b'9');
    let suspects_in = |&column: &usize| {
        let mut values = numbers.column_sample(column, 4096);
        values.retain(|value| value.is_finite());
        values.sort_unstable_by(f64::total_cmp);
        let ends = [values.first().copied(), values.last().copied()];
        ends.into_iter().flatten().find(|&mark| {
            if !(mark <= -9.0 && mark.fract() == 0.0 || all_nines(mark)) {
                return false;
            }
            let rest: Vec<f64> = values.iter().copied().filter(|&value| value != mark).collect();
            let [low, .., high] = rest[..] else { return false };
            let gap = (low - mark).max(mark - high);
            let clear = gap > if mark < 0.0 && low >= 0.0 { 0.05 } else { 1.0 } * (high - low);
            let is_price =
                mark > 0.0 && 2 * rest.iter().filter(|&&value| value % 10.0 == 9.0).count() > rest.len();
            clear && !is_price && values.len() - rest.len() >= 3 && levels(rest, 4).is_none()
        })
    };
    let suspects: Vec<f64> = used.par_iter().filter_map(suspects_in).collect();
    let is_evident =
        |mark: f64| all_nines(mark) || suspects.iter().filter(|&&other| other == mark).count() > 1;
    suspects.iter().map(|&mark| (mark, is_evident(mark))).min_by_key(|&(_, is_evident)| !is_evident)
}

/// Whether a suspected `mark` is also an ordinary value of some column: it occurs there, beside other values.
pub fn is_also_a_value(numbers: &Matrix, used: &[usize], mark: f64) -> bool {
    used.par_iter().any(|&column| {
        let (low, high) = extent(numbers.column(column).filter(|&value| value.is_finite() && value != mark));
        let margin = 0.05 * (high - low);
        (low - margin..=high + margin).contains(&mark) && numbers.column(column).any(|value| value == mark)
    })
}
