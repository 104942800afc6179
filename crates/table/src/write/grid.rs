//! What is written: named columns of cells.

use std::collections::HashSet;
use std::ops::Range;

use super::block::Block;
use crate::cell::Cell;
use crate::input::Input;
use crate::roles::Role;

/// Named columns of cells.
pub trait Grid: Sync {
    /// The columns' names.
    fn names(&self) -> Vec<String>;

    /// The number of rows.
    fn rows(&self) -> usize;

    /// Shows `see` each cell of `rows` with its column, row after row. In the columns that are `typed`, text that
    /// stands for a number comes as that number.
    fn visit(&self, rows: Range<usize>, typed: &[bool], see: &mut dyn FnMut(usize, &Cell<'_>));
}

/// Results. With an `input`, they stand beside its carried columns, and there is a row for each of its table's.
pub struct Results<'a> {
    pub blocks: &'a [Block<'a>],
    pub input: Option<&'a Input>,
}

impl Grid for Results<'_> {
    /// The carried columns' names, then the results', which step aside if the table has taken theirs.
    fn names(&self) -> Vec<String> {
        let carried =
            self.input.iter().flat_map(|input| input.carried.iter().map(|&column| input.table.name(column)));
        let mut names: Vec<String> = carried.collect();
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

    fn rows(&self) -> usize {
        self.input.map_or_else(|| self.blocks[0].row_count(), |input| input.table.rows())
    }

    fn visit(&self, rows: Range<usize>, typed: &[bool], see: &mut dyn FnMut(usize, &Cell<'_>)) {
        let mut carried = self.input.map(|input| (&input.carried, &input.roles, input.table.cells()));
        for row in rows {
            let mut place = 0;
            if let Some((columns, roles, cells)) = &mut carried {
                for &column in *columns {
                    let is_name = matches!(roles[column], Role::Identifier | Role::Category);
                    see(
                        place,
                        &if typed[place] {
                            cells.typed(row, column, is_name)
                        } else {
                            cells.get(row, column)
                        },
                    );
                    place += 1;
                }
            }
            let computed = self.input.and_then(Input::kept).map_or(Ok(row), |kept| kept.binary_search(&row));
            for block in self.blocks {
                let mut values =
                    computed.map_or(&[][..], |row| block.row(row)).chunks_exact(block.absent.len());
                for _ in &block.names {
                    see(place, &values.next().map_or(Cell::Empty, block.cell));
                    place += 1;
                }
            }
        }
    }
}

/// `names`, with a number after each that has come before: "x", "x (2)". Some formats take no name twice.
pub fn distinct(mut names: Vec<String>) -> Vec<String> {
    let (mut taken, mut copies) = (HashSet::new(), std::collections::HashMap::new());
    for name in &mut names {
        let stem = name.clone();
        while !taken.insert(name.clone()) {
            let copy = copies.entry(stem.clone()).and_modify(|copy| *copy += 1).or_insert(2);
            *name = format!("{stem} ({copy})");
        }
    }
    names
}
