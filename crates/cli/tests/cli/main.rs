//! The command line, from outside. One test program, so that it links once.

mod files;
mod harness;
mod plots;
mod results;
mod tables;
