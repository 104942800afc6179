//! Delimited text.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::grid::Grid;
use crate::cell::Cell;
use crate::number::read_either;

/// About how many cells one task prints, and how many tasks run between two writes.
const TASK_CELLS: usize = 1 << 14;
const TASKS_AT_ONCE: usize = 32;

/// Writes a header and the rows of `grid`.
pub fn write(out: &mut dyn Write, grid: &dyn Grid, separator: u8) -> io::Result<()> {
    let (names, rows) = (grid.names(), grid.rows());
    let put = |column: usize, cell: &Cell<'_>, text: &mut Vec<u8>| {
        match cell {
            Cell::Text(words) => escape(words, text),
            Cell::Spelled(words) => escape(words, text),
            other => other.print(text),
        }
        // Readers skip a blank line, which would shift the rows below it.
        if names.len() == 1 && text.last().is_none_or(|&byte| byte == b'\n') {
            text.extend_from_slice(b"\"\"");
        }
        text.push(if column + 1 == names.len() { b'\n' } else { separator });
    };
    let mut header = Vec::new();
    names.iter().enumerate().for_each(|(column, name)| put(column, &name.as_str().into(), &mut header));
    out.write_all(&header)?;

    let starts: Vec<usize> = (0..rows).step_by(TASK_CELLS.div_ceil(names.len())).chain([rows]).collect();
    let tasks: Vec<Range<usize>> = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
    let (mut texts, typed) = (vec![Vec::new(); TASKS_AT_ONCE], vec![false; names.len()]);
    for tasks in tasks.chunks(TASKS_AT_ONCE) {
        texts.par_iter_mut().zip(tasks).for_each(|(text, rows)| {
            text.clear();
            grid.visit(rows.clone(), &typed, &mut |column, cell| put(column, cell, text));
        });
        texts[..tasks.len()].iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

/// Appends a user's text, behind an apostrophe if a spreadsheet would run it as a formula.
fn escape(cell: &[u8], text: &mut Vec<u8>) {
    let is_formula =
        matches!(cell.trim_ascii_start(), [b'=' | b'+' | b'-' | b'@', _, ..]) && read_either(cell).is_none();
    // Spreadsheets in much of the world split at semicolons, whatever the file was written with.
    let quoted = cell.iter().any(|byte| b",;\t\"\r\n".contains(byte));
    text.extend(quoted.then_some(b'"'));
    text.extend(is_formula.then_some(b'\''));
    for &byte in cell {
        text.extend((byte == b'"').then_some(b'"'));
        text.push(byte);
    }
    text.extend(quoted.then_some(b'"'));
}
