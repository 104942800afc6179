//! Missing cells: refusing them, filling them, or leaving their rows out.

use rayon::prelude::*;

use crate::failure::{Failure, Result};
use crate::matrix::Values;
use crate::options::Missing;
use crate::statistics::{commonest, quantile};
use crate::table::Table;
use crate::words::{count, grouped, list};

/// What a message about a missing cell offers.
pub const REMEDY: &str =
    "use --missing drop to leave such rows out, or, when fitting, --missing median to fill them";

/// A column that a command needs whole.
#[derive(Clone, Copy, Debug)]
pub struct Needed<'a> {
    /// Its place in the table.
    pub column: usize,
    /// Its numbers, or those of its categories.
    pub values: Values<'a>,
    pub is_category: bool,
    /// What fills a missing cell; NaN until that is known.
    pub fill: f64,
}

impl Needed<'_> {
    #[inline]
    fn is_gap(&self, cell: f64, table: &Table) -> bool {
        cell.is_nan() || !self.is_category && table.marks.has_number(cell)
    }

    /// Its value in a row, filled if need be.
    #[inline]
    pub fn filled(&self, row: usize, table: &Table) -> f64 {
        let cell = self.values.get(row);
        if self.is_gap(cell, table) { self.fill } else { cell }
    }
}

/// What was done about missing cells.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The table's rows that are computed on; none if that is all.
    pub kept: Option<Vec<usize>>,
    /// What to tell the user, if any cell was missing.
    pub note: Option<String>,
}

/// Applies `policy` to the missing cells of `columns`. A fit needs some values, but a saved model may be left with no
/// rows. With `trusts_matrix`, a bare matrix is not searched: the library finds a NaN in its own first pass.
pub fn complete(
    table: &Table,
    columns: &mut [Needed<'_>],
    policy: Option<Missing>,
    (is_fitting, trusts_matrix): (bool, bool),
) -> Result<Outcome> {
    let rows = table.rows() - table.totals().len();
    let gaps_in = |needed: &Needed<'_>| match table.column(needed.column).tally() {
        _ if needed.is_category || table.marks.has_numbers() => None,
        Some(tally) if table.totals().is_empty() => Some(tally.missing),
        None if policy.is_none() && trusts_matrix => Some(0),
        _ => None,
    };
    let is_gap = |needed: &Needed<'_>, row: usize| needed.is_gap(needed.values.get(row), table);
    let count_gaps = |needed: &Needed<'_>| table.plain_rows().filter(|&row| is_gap(needed, row)).count();
    let gaps: Vec<usize> =
        columns.par_iter().map(|needed| gaps_in(needed).unwrap_or_else(|| count_gaps(needed))).collect();
    let gappy: Vec<(Needed<'_>, usize)> =
        columns.iter().copied().zip(gaps.clone()).filter(|&(_, gaps)| gaps > 0).collect();
    let mut kept = (rows < table.rows()).then(|| table.plain_rows().collect());
    if gappy.is_empty() {
        return Ok(Outcome { kept, note: None });
    }
    let has_no_fill =
        |needed: &Needed<'_>| is_fitting || policy == Some(Missing::Median) && needed.fill.is_nan();
    if let Some((empty, _)) = gappy.iter().find(|(needed, gaps)| *gaps == rows && has_no_fill(needed)) {
        return Err(Failure::Data(format!(
            "{} has no values: leave it out with --drop",
            table.mention(empty.column)
        )));
    }

    let cells = count(gaps.iter().sum(), "missing cell");
    let places = list(
        gappy.iter().map(|(needed, gaps)| format!("{} in {}", grouped(*gaps), table.mention(needed.column))),
    );
    let gap_in =
        |row: usize| gappy.iter().find(|(needed, _)| is_gap(needed, row)).map(|(needed, _)| needed.column);
    let note = match policy {
        None => {
            let first =
                table.plain_rows().find_map(|row| Some(table.locate(row, gap_in(row)?))).unwrap_or_default();
            return Err(Failure::Data(format!("{first} has no value ({cells} in all): {REMEDY}")));
        }
        Some(Missing::Drop) => {
            let whole: &mut Vec<usize> =
                kept.insert(table.plain_rows().filter(|&row| gap_in(row).is_none()).collect());
            if is_fitting && whole.is_empty() {
                return Err(Failure::Data(format!(
                    "every row has a missing cell ({places}): try --missing median"
                )));
            }
            format!("Left out {} with {cells}: {places}.", count(rows - whole.len(), "row"))
        }
        Some(Missing::Median) => {
            let unknown =
                columns.par_iter_mut().zip(&gaps).filter(|(needed, gaps)| **gaps > 0 && needed.fill.is_nan());
            unknown.for_each(|(needed, _)| {
                let known =
                    table.plain_rows().filter(|&row| !is_gap(needed, row)).map(|row| needed.values.get(row));
                let mut known: Vec<f64> = known.collect();
                needed.fill =
                    if needed.is_category { commonest(&mut known) } else { quantile(&mut known, 0.5) };
            });
            let whose = if is_fitting { "the column's" } else { "the model's" };
            let or = if gappy.iter().any(|(needed, _)| needed.is_category) {
                " or commonest category"
            } else {
                ""
            };
            format!("Filled {cells} with {whose} median{or}: {places}.")
        }
    };
    Ok(Outcome { kept, note: Some(note) })
}
