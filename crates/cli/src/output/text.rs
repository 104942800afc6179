//! Results as delimited text, beside the columns that identify their rows.

use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::Range;

use csv::ByteRecord;
use rayon::prelude::*;

use super::Block;
use crate::input::{Input, read_either, trimmed};

/// About how many cells one task prints, and how many tasks run between two writes.
const TASK_CELLS: usize = 1 << 14;
const TASKS_AT_ONCE: usize = 32;

struct Printer<'a> {
    blocks: &'a [Block<'a>],
    input: Option<&'a Input>,
    carried: Vec<usize>,
    separator: u8,
}

/// Writes a header and `blocks`, with a line for each of the table's rows if they belong to those of `input`.
pub fn write(out: &mut dyn Write, blocks: &[Block], input: Option<&Input>, separator: u8) -> io::Result<()> {
    let left_out = input.into_iter().flat_map(Input::left_out);
    let carried = left_out.filter(|(_, role)| role.is_carried()).map(|(column, _)| column).collect();
    let printer = Printer { blocks, input, carried, separator };
    let names = printer.names();
    let mut header = Vec::new();
    names.iter().for_each(|name| printer.text_cell(name.as_bytes(), &mut header));
    end_line(&mut header);
    out.write_all(&header)?;

    let rows = input.map_or_else(|| blocks[0].row_count(), |input| input.table.numbers.rows);
    let starts: Vec<usize> = (0..rows).step_by(TASK_CELLS.div_ceil(names.len())).chain([rows]).collect();
    let tasks: Vec<Range<usize>> = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
    let mut texts = vec![Vec::new(); TASKS_AT_ONCE];
    for tasks in tasks.chunks(TASKS_AT_ONCE) {
        texts.par_iter_mut().zip(tasks).for_each(|(text, rows)| printer.lines(rows.clone(), text));
        texts[..tasks.len()].iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

/// Turns the separator after the last cell into a line end.
fn end_line(text: &mut Vec<u8>) {
    text.pop();
    // Readers skip a blank line, which would shift the rows below it.
    if text.last().is_none_or(|&byte| byte == b'\n') {
        text.extend_from_slice(b"\"\"");
    }
    text.push(b'\n');
}

impl Printer<'_> {
    /// The carried columns' names, then the results', which step aside if the table has taken theirs.
    fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self
            .input
            .iter()
            .flat_map(|input| self.carried.iter().map(|&column| input.table.name(column)))
            .collect();
        let taken: HashSet<String> = names.iter().map(|name| name.to_lowercase()).collect();
        for name in self.blocks.iter().flat_map(|block| &block.names) {
            let mut name = name.clone();
            while taken.contains(&name.to_lowercase()) {
                name.insert_str(0, "new_");
            }
            names.push(name);
        }
        names
    }

    fn lines(&self, rows: Range<usize>, text: &mut Vec<u8>) {
        text.clear();
        match self.input.and_then(|input| input.table.sheet.as_ref()).filter(|_| !self.carried.is_empty()) {
            Some(sheet) => sheet.visit(rows, |row, record| self.line(row, Some(record), text)),
            None => rows.for_each(|row| self.line(row, None, text)),
        }
    }

    fn line(&self, row: usize, record: Option<&ByteRecord>, text: &mut Vec<u8>) {
        for &column in &self.carried {
            self.text_cell(trimmed(record.and_then(|record| record.get(column)).unwrap_or_default()), text);
        }
        let computed = self.input.and_then(Input::kept).map_or(Ok(row), |kept| kept.binary_search(&row));
        for block in self.blocks {
            match computed {
                Ok(row) => block.row(row).chunks_exact(block.absent.len()).for_each(|value| {
                    (block.print)(value, text);
                    text.push(self.separator);
                }),
                Err(_) => text.resize(text.len() + block.names.len(), self.separator),
            }
        }
        end_line(text);
    }

    /// Appends a user's text, behind an apostrophe if a spreadsheet would run it as a formula.
    fn text_cell(&self, cell: &[u8], text: &mut Vec<u8>) {
        let is_formula = matches!(cell, [b'=' | b'+' | b'-' | b'@', _, ..]) && read_either(cell).is_none();
        // Spreadsheets in much of the world split at semicolons, whatever the file was written with.
        let quoted = cell.iter().any(|byte| b",;\t\"\r\n".contains(byte));
        text.extend(quoted.then_some(b'"'));
        text.extend(is_formula.then_some(b'\''));
        for &byte in cell {
            text.extend((byte == b'"').then_some(b'"'));
            text.push(byte);
        }
        text.extend(quoted.then_some(b'"'));
        text.push(self.separator);
    }
}
