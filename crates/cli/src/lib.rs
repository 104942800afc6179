#![doc = include_str!("../README.md")]

pub mod commands;
pub mod console;
pub mod density;
mod explore;
pub mod failure;
pub mod input;
pub mod memory;
pub mod metric;
pub mod options;
pub mod output;
pub mod plot;
pub mod prepare;
mod save;
mod session;
pub mod summary;
mod sweeps;
mod translate;
pub mod words;
