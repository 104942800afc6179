//! A column as a few classes.

use std::collections::HashMap;

use crate::number::read_flag;
use crate::table::Table;

/// The classes that a column sorts rows into. A number is one class however it is spelled.
///
/// ```
/// use skerry_table::{Classes, Reading, Table};
///
/// let table = Table::read("risk,x\nNone,1\nHigh,2\n?,3\nNone,4\n", &Reading::default())?;
/// let classes = Classes::of(&table, 0, 0..4);
/// assert_eq!((classes.names, classes.labels), (vec!["None".into(), "High".into()], vec![0, 1, -1, 0]));
/// # Ok::<(), skerry_table::Failure>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Classes {
    /// Each class's name: numbers in ascending order, then words in the order in which they appear.
    pub names: Vec<String>,
    /// Each row's class; -1 where it is missing.
    pub labels: Vec<i32>,
}

impl Classes {
    /// The classes of `column` in `rows`. Among words, `None` and `NA` are names too, unless they were given as marks.
    pub fn of(table: &Table, column: usize, rows: impl IntoIterator<Item = usize>) -> Self {
        let (own, marks, mut cells) = (table.column(column), &table.marks, table.cells());
        let is_name = |text: &str| {
            let spells = |word: &str| text.eq_ignore_ascii_case(word);
            own.is_words()
                && (spells("none") || spells("na"))
                && !marks.extra().iter().any(|mark| spells(mark))
        };
        let (values, has_flags) = (own.values(), own.tally().is_some_and(|tally| tally.flags));
        let (mut places, mut found) = (HashMap::new(), Vec::new());
        let mut label = |row: usize| {
            let value = values.get(row) + 0.0;
            // A long identifier has more digits than its number.
            let name = if value.abs() < 1e15 && !has_flags {
                value.to_string()
            } else {
                cells.get(row, column).text()
            };
            let name =
                read_flag(name.as_bytes()).map_or(name, |flag| if flag { "True" } else { "False" }.into());
            let is_mark = value.is_nan() && own.decimal().read(name.as_bytes()).is_some();
            if is_mark || marks.has_number(value) || marks.has_word(name.as_bytes()) && !is_name(&name) {
                return -1;
            }
            *places.entry(name).or_insert_with_key(|name| {
                found.push((value, name.clone(), found.len()));
                found.len() as i32 - 1
            })
        };
        let mut labels: Vec<i32> = rows.into_iter().map(&mut label).collect();
        found.sort_by(|a, b| {
            a.0.is_nan().cmp(&b.0.is_nan()).then(a.0.partial_cmp(&b.0).unwrap_or(a.2.cmp(&b.2)))
        });
        let mut ranks = vec![0; found.len()];
        (0..).zip(&found).for_each(|(rank, &(_, _, first))| ranks[first] = rank);
        labels.iter_mut().filter(|label| **label >= 0).for_each(|label| *label = ranks[*label as usize]);
        Self { names: found.into_iter().map(|(_, name, _)| name).collect(), labels }
    }

    /// The same, but the rows of the class -1, which is noise, have none.
    pub fn without_noise(mut self) -> Self {
        if let Some(noise) = self.names.iter().position(|name| name == "-1") {
            self.names.remove(noise);
            let noise = noise as i32;
            self.labels.iter_mut().for_each(|label| {
                *label = if *label == noise { -1 } else { *label - i32::from(*label > noise) }
            });
        }
        self
    }

    /// How many rows each class has.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.names.len()];
        self.labels.iter().filter(|&&label| label >= 0).for_each(|&label| sizes[label as usize] += 1);
        sizes
    }
}
