//! Reading and writing tables, with no algorithm. One test program, so that it links once.

mod columns;
mod files;
mod formats;
mod harness;
mod numbers;
mod text;
mod totals;
