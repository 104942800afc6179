//! A dendrogram with the names of its rows.

use skerry::linkage::Dendrogram;
use skerry_table::words::{count, grouped};
use skerry_table::{Input, Result};

use crate::plot::{Outline, Panel, Tree};
use crate::{Real, checked};

/// Up to this many rows, each is named in the picture. More are drawn as [`GROUPS`], or a tip for each cluster.
const NAMED_ROWS: usize = 120;
const GROUPS: usize = 40;

/// The dendrogram of the rows of `input`, coloured by the `labels` of a cut, with heights in so large a `unit`.
pub fn panel<F: Real, S: AsRef<[u64]>>(
    input: &Input,
    title: String,
    tree: &Dendrogram<F, S>,
    labels: &[i32],
    unit: f64,
) -> Result<Panel> {
    let clusters = labels.iter().max().map_or(1, |&last| last as usize + 1);
    let tips = if tree.rows() <= NAMED_ROWS { tree.rows() } else { clusters.clamp(GROUPS, NAMED_ROWS) };
    let first = |rows: &[u32]| rows.iter().min().map_or(0, |&row| row as usize);
    let mut firsts: Vec<usize> = checked(tree.tips(tips))?.map(first).collect();
    firsts.sort_unstable();
    let names = names(input, firsts.iter().copied());
    let name = |rows: &[u32]| match (rows.len(), &names[firsts.partition_point(|&row| row < first(rows))]) {
        (1, name) => name.clone(),
        (size, name) if input.naming_column().is_some() => {
            format!("{} rows: {name}, …", grouped(size))
        }
        (size, _) => count(size, "row"),
    };
    checked(Tree::new(title, tree, clusters, Outline { tips, labels, unit }, name)).map(Panel::Tree)
}

/// The names of `rows`, which ascend: their cells in the naming column, or else their indices in the table.
pub fn names(input: &Input, rows: impl Iterator<Item = usize>) -> Vec<String> {
    let rows = rows.map(|row| input.table_row(row));
    match input.naming_column() {
        Some(column) => input.table.texts(column, rows),
        None => rows.map(|row| row.to_string()).collect(),
    }
}
