//! Which columns are computed on, and which are written beside the result.

use crate::failure::{Failure, Result};
use crate::options::Selection;
use crate::roles::Role;
use crate::statistics::levels;
use crate::table::Table;
use crate::words::list;

/// The columns that a command needs.
#[derive(Debug, Default)]
pub struct Chosen {
    /// Those of numbers, in order.
    pub numbers: Vec<usize>,
    /// Those of categories.
    pub categories: Vec<usize>,
    /// That of the rows' weights.
    pub weights: Option<usize>,
}

/// Lets the `selection` have its say on the guessed `roles`.
pub fn choose(table: &Table, roles: &mut [Role], selection: &Selection) -> Result<Chosen> {
    let named = table.find_all(&selection.columns, "--columns")?;
    let mut categories = table.find_all(&selection.categories, "--categories")?;
    let weights = table.find_all(selection.weights.as_slice(), "--weights")?;
    if !named.is_empty() {
        roles.iter_mut().filter(|role| **role == Role::Measure).for_each(|role| *role = Role::Excluded);
    }
    for (columns, role) in [
        (&named, Role::Measure),
        (&categories, Role::Category),
        (&table.find_all(&selection.drop, "--drop")?, Role::Excluded),
        (&table.find_all(selection.truth.as_slice(), "--truth")?, Role::Excluded),
        (&weights, Role::Excluded),
    ] {
        columns.iter().for_each(|&column| roles[column] = role.clone());
    }
    for (column, role) in
        roles.iter_mut().enumerate().filter(|(_, role)| selection.tidy && **role == Role::Measure)
    {
        let levels = levels(table.column(column).values().iter(), 1);
        if table.rows() > 1 && levels.is_some_and(|levels| levels.len() == 1) {
            *role = Role::Constant;
        }
    }
    let mut numbers = if named.is_empty() { (0..roles.len()).collect() } else { named };
    numbers.retain(|&column| roles[column] == Role::Measure);
    categories.retain(|&column| roles[column] == Role::Category);
    Ok(Chosen { numbers, categories, weights: weights.first().copied() })
}

/// Gives the `chosen` columns their roles, and takes that of a measurement from all others.
pub fn assign(roles: &mut [Role], chosen: &Chosen) {
    roles.iter_mut().filter(|role| **role == Role::Measure).for_each(|role| *role = Role::Excluded);
    chosen.numbers.iter().for_each(|&column| roles[column] = Role::Measure);
    chosen.categories.iter().for_each(|&column| roles[column] = Role::Category);
}

/// A list of `columns`, each with why it is not computed on.
pub fn reasons(table: &Table, roles: &[Role], columns: impl Iterator<Item = usize>) -> String {
    // A reason may name a line, and finding that takes a pass over the text.
    let reason = |(at, column): (usize, usize)| match at < crate::words::LISTED {
        true => format!("{} ({})", table.mention(column), roles[column].reason(table)),
        false => String::new(),
    };
    list(columns.enumerate().map(reason))
}

/// Says that no column is left.
pub fn nothing_left(table: &Table, roles: &[Role]) -> Failure {
    let reasons = reasons(table, roles, 0..roles.len());
    Failure::Data(format!(
        "no column is left to compute on: {reasons}; name some with --columns or --categories"
    ))
}

/// Whether a column has neither a name nor values, as a closing separator leaves.
pub fn is_void(table: &Table, column: usize) -> bool {
    table.header(column).is_empty()
        && table.column(column).tally().is_some_and(|tally| tally.numbers + tally.words == 0)
}

/// The columns to write beside a result: those to `keep`, or else those that tell the rows apart.
pub fn carried(table: &Table, roles: &[Role], keep: &[String]) -> Result<Vec<usize>> {
    let all = (0..table.width()).filter(|&column| !is_void(table, column));
    match keep {
        [] => Ok(all.filter(|&column| roles[column].is_carried()).collect()),
        [word] if word.eq_ignore_ascii_case("all") => Ok(all.collect()),
        names => table.find_all(names, "--keep"),
    }
}
