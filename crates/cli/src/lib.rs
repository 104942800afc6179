#![doc = include_str!("../README.md")]

pub mod commands;
pub mod console;
pub mod failure;
pub mod input;
pub mod memory;
pub mod metric;
pub mod options;
pub mod output;
pub mod plot;
pub mod prepare;
pub mod session;
pub mod summary;
mod translate;
pub mod words;
