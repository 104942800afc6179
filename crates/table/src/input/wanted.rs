//! Finding the columns that a saved model was fitted to.

use crate::failure::{Failure, Result};
use crate::roles::Role;
use crate::table::{Table, index, loose};
use crate::words::{count, list, quoted};

/// The input that a saved model needs.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// The name of each of its columns, in its order. One is empty if the column had none.
    pub names: Vec<String>,
    /// For each of the last columns, the category that it marks with a 1. Those of one name stand together.
    pub categories: Vec<String>,
    /// For each column, what fills a missing cell; none if the model has no such values.
    pub fills: Vec<f64>,
    /// Whether it is in `f32`.
    pub single: bool,
}

impl Wanted {
    /// The names to save for the `used` columns of `table`. If it has none, and they are not simply all its columns,
    /// their places serve: "column 3 of 6". Columns that share a name are told apart in the same way: "x (2 of 2)".
    pub(super) fn names_of(table: &Table, used: &[usize], has_categories: bool) -> Vec<String> {
        let width = table.width();
        let headers: Vec<String> = (0..width).map(|column| table.header(column).replace('\n', " ")).collect();
        let [namesakes, _] = index(headers.iter().cloned());
        let has_names = table.own().names.iter().any(|name| !name.is_empty());
        let width = table.own().numbers.columns;
        let is_whole = !has_categories && used.iter().copied().eq(0..width);
        let name = |&column: &usize| match &namesakes[&headers[column]][..] {
            _ if !has_names && !is_whole => format!("column {} of {width}", column + 1),
            all @ [_, _, ..] if has_names => {
                format!(
                    "{} ({} of {})",
                    headers[column],
                    all.partition_point(|&other| other <= column),
                    all.len()
                )
            }
            _ => headers[column].clone(),
        };
        used.iter().map(name).collect()
    }

    /// For each column of the table that the model needs, the model's columns that come of it.
    pub(super) fn sources(&self) -> Vec<std::ops::Range<usize>> {
        let (all, numbers) = (self.names.len(), self.names.len().saturating_sub(self.categories.len()));
        let starts = (0..all).filter(|&at| at <= numbers || self.names[at] != self.names[at - 1]);
        let starts: Vec<usize> = starts.chain([all]).collect();
        starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// The table's column for each of those: by name, or in order where the model or the table has no names.
    pub(super) fn select(&self, table: &mut Table, roles: &[Role]) -> Result<Vec<usize>> {
        let names: Vec<&str> =
            self.sources().into_iter().map(|columns| &self.names[columns.start][..]).collect();
        let found = table.own().numbers.columns;
        if let Some((places, width)) = places(&names) {
            let wanted = count(width, "column");
            return (found == width).then_some(places).ok_or_else(|| {
                Failure::Data(format!(
                    "the model picks its columns by place from a table of {wanted}, but this one has {found}"
                ))
            });
        }
        let is_nameless = names.iter().all(|name| name.is_empty());
        if !is_nameless
            && (!self.categories.is_empty() || table.own().names.iter().any(|name| !name.is_empty()))
        {
            return by_name(table, &names);
        }
        let used: Vec<usize> =
            (0..found).filter(|&column| found == names.len() || roles[column] == Role::Measure).collect();
        if used.len() != names.len() {
            let (wanted, found) = (count(names.len(), "column"), used.len());
            return Err(Failure::Data(format!(
                "the model takes {wanted}, but the table has {found}, and no names to match"
            )));
        }
        let order = match is_nameless {
            true => list(used.iter().map(|&column| table.mention(column))),
            false => format!("as {}", list(names.iter().map(|name| quoted(name)))),
        };
        table
            .notes
            .push(format!("There are no names to match, so the columns were taken in order: {order}."));
        Ok(used)
    }
}

/// If the `names` are places: those, from 0, and the width of the table that they are in.
fn places(names: &[&str]) -> Option<(Vec<usize>, usize)> {
    let width: usize = names.first()?.rsplit_once(" of ")?.1.parse().ok()?;
    let place = |name: &&str| {
        let number: usize =
            name.strip_prefix("column ")?.strip_suffix(&format!(" of {width}"))?.parse().ok()?;
        (1..=width).contains(&number).then(|| number - 1)
    };
    Some((names.iter().map(place).collect::<Option<_>>()?, width))
}

/// The table's column for each of the `names`.
fn by_name(table: &Table, names: &[&str]) -> Result<Vec<usize>> {
    let columns = index((0..table.width()).map(|column| table.header(column).replace('\n', " ")));
    let own = index(names.iter().map(|&name| name.into()));
    let find = |(place, &name): (usize, &&str)| {
        // A program may have saved one name twice: those columns are paired in order.
        let copies = &own[0][name];
        let whole = (name, copies.partition_point(|&other| other < place), copies.len());
        let mut found: &[usize] = &[];
        for (name, rank, namesakes) in [whole].into_iter().chain(ranked(name)) {
            for (form, key) in [name.into(), loose(name)].iter().enumerate() {
                found = columns[form].get(key).map_or(&[], Vec::as_slice);
                // Two of the model's names must not both fall to one loose match.
                let [alike, same] =
                    [own[form].get(key), own[0].get(name)].map(|places| places.map_or(0, Vec::len));
                if found.len() == namesakes && alike == same {
                    return Ok(found[rank]);
                }
            }
        }
        let have = match found.len() {
            0 => format!("has {}", list((0..table.width()).map(|column| table.mention(column)))),
            some => format!("has {} of that name", count(some, "column")),
        };
        Err(Failure::Data(format!("the model needs the column {}, but the table {have}", quoted(name))))
    };
    names.iter().enumerate().map(find).collect()
}

/// What a name such as "x (2 of 3)" says: the name, which column of that name from 0, and how many there are.
fn ranked(name: &str) -> Option<(&str, usize, usize)> {
    let (name, place) = name.strip_suffix(')')?.rsplit_once(" (")?;
    let (rank, namesakes) = place.split_once(" of ")?;
    let (rank, namesakes): (usize, usize) = (rank.parse().ok()?, namesakes.parse().ok()?);
    (1..=namesakes).contains(&rank).then(|| (name, rank - 1, namesakes))
}
