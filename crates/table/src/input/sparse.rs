//! From a sparse matrix to the rows that a command computes on.

use rayon::prelude::*;

use super::{Input, Wanted, select};
use crate::failure::{Failure, Result};
use crate::matrix::Matrix;
use crate::options::{Missing, Reading, Selection};
use crate::read;
use crate::roles::Role;
use crate::sparse::Sparse;
use crate::table::Table;
use crate::words::{count, grouped, quoted};

impl Input {
    /// The input of a `sparse` matrix, whose `table` has only the attached columns.
    pub(super) fn of_sparse(
        mut table: Table,
        sparse: Sparse,
        (reading, selection): (&Reading, &Selection),
        wanted: Option<&Wanted>,
    ) -> Result<Self> {
        let is_picked = [&selection.columns, &selection.drop, &selection.categories]
            .iter()
            .any(|names| !names.is_empty());
        if is_picked
            || selection.weights.is_some()
            || selection.missing == Some(Missing::Median)
            || !reading.na.is_empty() && wanted.is_none()
        {
            return Err(Failure::Usage("a sparse matrix is used whole, without --columns, --drop, --categories, --weights, --na or --missing median".into()));
        }
        let (rows, columns) = (count(sparse.rows(), "row"), count(sparse.columns, "column"));
        if selection.precomputed && sparse.rows() != sparse.columns {
            return Err(Failure::Data(format!(
                "--precomputed takes a square graph, but the matrix has {rows} and {columns}"
            )));
        }
        let names = reading
            .column_names
            .as_ref()
            .map(|path| read::names(path, sparse.columns))
            .transpose()?
            .unwrap_or_default();
        wanted.map(|wanted| check_columns(wanted, sparse.columns, &names)).transpose()?;
        if names.is_empty() && wanted.is_some_and(|wanted| wanted.names.iter().any(|name| !name.is_empty())) {
            table.notes.push(
                "The columns were taken in order; with --column-names, their names are checked.".into(),
            );
        }

        let kept = complete_rows(&mut table, &sparse, selection)?;
        let sparse = kept.as_ref().map_or(Ok(sparse.clone()), |kept| sparse.only(kept))?;
        let is_single = wanted.map_or(selection.single || sparse.values.is_single(), |wanted| wanted.single);
        let (roles, sparse) = (Role::of_all(&table), sparse.in_float(is_single)?);
        Ok(Self {
            carried: select::carried(&table, &roles, &selection.keep)?,
            matrix: Matrix::without_columns(sparse.rows(), is_single),
            sparse: Some((sparse, names)),
            is_precomputed: selection.precomputed,
            table,
            roles,
            kept,
            used: Vec::new(),
            categories: Vec::new(),
            weights: None,
            is_filled: false,
        })
    }

    /// The rows to compute on, if they are sparse. [`Input::matrix`] then has as many rows, and no columns.
    pub fn sparse(&self) -> Option<&Sparse> {
        self.sparse.as_ref().map(|(sparse, _)| sparse)
    }

    /// What was read of a `sparse` matrix, in a sentence.
    pub(super) fn sparse_account(&self, sparse: &Sparse) -> String {
        let (rows, stored) = (count(self.table.rows(), "row"), sparse.indices().len());
        match self.is_precomputed {
            true => format!("Read a graph of {rows}, with {}.", count(stored, "weight")),
            false => format!(
                "Read {rows} and {}, with {} stored.",
                count(sparse.columns, "column"),
                count(stored, "value")
            ),
        }
    }
}

/// Columns go by their places. If the model and the matrix both name them, the names must agree.
fn check_columns(wanted: &Wanted, columns: usize, names: &[String]) -> Result<()> {
    if wanted.names.len() != columns {
        let wanted = count(wanted.names.len(), "column");
        return Err(Failure::Data(format!(
            "the model takes {wanted}, but the matrix has {}; --transpose exchanges its rows and columns",
            grouped(columns)
        )));
    }
    let other =
        wanted.names.iter().zip(names).position(|(wanted, name)| !wanted.is_empty() && wanted != name);
    other.map_or(Ok(()), |at| {
        Err(Failure::Data(format!(
            "the model needs {} in column {}, but the matrix has {} there",
            quoted(&wanted.names[at]),
            at + 1,
            quoted(&names[at])
        )))
    })
}

/// The rows that are not missing, unless that is all. One is missing if it holds NaN, or needs a direction and has none.
fn complete_rows(table: &mut Table, sparse: &Sparse, selection: &Selection) -> Result<Option<Vec<usize>>> {
    // Without a policy, the library finds a NaN in its own first pass.
    let drops = selection.missing.is_some() && !selection.precomputed;
    let is_missing = |&row: &usize| {
        drops && sparse.row(row).any(|(_, value)| value.is_nan())
            || selection.directions && sparse.row(row).all(|(_, value)| value == 0.0)
    };
    let missing: Vec<usize> = (0..if drops || selection.directions { sparse.rows() } else { 0 })
        .into_par_iter()
        .filter(is_missing)
        .collect();
    let (Some(&first), rows) = (missing.first(), count(missing.len(), "row")) else { return Ok(None) };
    if !drops && !selection.tidy {
        let first = table.locate_row(first);
        return Err(Failure::Data(format!(
            "{first} is empty, so it has no direction ({rows} in all): use --missing drop to leave such rows out"
        )));
    }
    table.notes.change(format!(
        "Left out {rows} with {}.",
        if selection.directions { "no direction or a missing cell" } else { "a missing cell" }
    ));
    Ok(Some((0..sparse.rows()).filter(|row| missing.binary_search(row).is_err()).collect()))
}
