//! Columns of categories, which are computed on as a column of 0 and 1 for each.

use std::collections::HashMap;

use crate::classes::Classes;
use crate::failure::{Failure, Result};
use crate::matrix::Matrix;
use crate::number::read_flag;
use crate::table::Table;
use crate::words::{count, grouped, list, quoted};

/// The most categories in a column. More are names, and each costs a column.
const MOST: usize = 1000;

/// One column of categories.
#[derive(Debug)]
pub struct Category {
    /// Their names.
    pub names: Vec<String>,
    /// One column: each row's place among the names, NaN if it is missing, and -1 if it is not among them.
    pub codes: Matrix,
}

/// A category's name without its letter case, and with true and false as the numbers that they are.
fn key(name: &str) -> String {
    read_flag(name.as_bytes())
        .map_or_else(|| name.replace('\n', " ").to_lowercase(), |flag| u8::from(flag).to_string())
}

impl Category {
    /// The categories of `column`: those that a model has `saved`, or else its own.
    pub fn new(table: &mut Table, column: usize, saved: Option<&[String]>) -> Result<Self> {
        let (classes, mention) = (Classes::of(table, column, table.plain_rows()), table.mention(column));
        let names = saved.map_or_else(|| distinct(&classes.names), <[String]>::to_vec);
        if saved.is_none() && names.len() > MOST {
            let (found, most) = (grouped(names.len()), grouped(MOST));
            return Err(Failure::Data(format!("{mention} has {found} categories, past the limit of {most}")));
        } else if saved.is_none() && names.len() < classes.names.len() {
            table
                .notes
                .change(format!("In {mention}, took categories that differ only in letter case for one."));
        }
        let places: HashMap<String, f64> =
            names.iter().zip(0..).map(|(name, at)| (key(name), at.into())).collect();
        let codes: Vec<f64> =
            classes.names.iter().map(|name| places.get(&key(name)).copied().unwrap_or(-1.0)).collect();

        let sizes = classes.sizes();
        let new = || (0..codes.len()).filter(|&class| codes[class] < 0.0);
        if new().next().is_some() {
            let (rows, new) = (
                new().map(|class| sizes[class]).sum(),
                list(new().map(|class| quoted(&classes.names[class]))),
            );
            let rows = count(rows, "row");
            table.notes.change(format!(
                "The model does not know {new} in {mention}, so {rows} got none of its categories."
            ));
        }
        let mut all = vec![f64::NAN; table.rows()];
        let known = table.plain_rows().zip(&classes.labels).filter(|&(_, &label)| label >= 0);
        known.for_each(|(row, &label)| all[row] = codes[label as usize]);
        Ok(Self { names, codes: Matrix::from_fn(all.len(), 1, |row, _| all[row])? })
    }
}

/// One name for each key, in an order that does not depend on that of the rows.
fn distinct(names: &[String]) -> Vec<String> {
    let mut names: Vec<String> = names.iter().map(|name| name.replace('\n', " ")).collect();
    names.sort_by_cached_key(|name| (key(name), name.clone()));
    names.dedup_by_key(|name| key(name));
    names
}
