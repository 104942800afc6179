#![doc = include_str!("../README.md")]

mod cell;
mod classes;
mod failure;
mod input;
mod matrix;
pub mod memory;
mod notes;
mod number;
mod options;
mod part;
mod read;
mod roles;
mod sparse;
pub mod statistics;
mod table;
mod tally;
pub mod words;
pub mod write;

pub use bytes::Bytes;
pub use cell::Cell;
pub use classes::Classes;
pub use encoding_rs::Encoding;
pub use failure::{Failure, Result};
pub use input::{Input, REMEDY, Wanted, check_numbers};
pub use matrix::{Matrix, Values};
pub use notes::Notes;
pub use number::{Decimal, MissingMarks};
pub use options::{Missing, Reading, Selection, parse_encoding};
pub use part::Column;
pub use read::load;
pub use roles::{Role, is_labelling};
pub use sparse::Sparse;
pub use table::{Cells, Table};
