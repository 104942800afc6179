#![doc = include_str!("../README.md")]

pub mod commands;
pub mod console;
mod density;
mod maps;
mod metric;
mod options;
mod pictures;
mod prepare;
mod save;
mod session;
mod translate;
