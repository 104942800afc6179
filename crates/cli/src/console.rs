//! Messages and progress, on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use skerry_table::Notes;

/// Where a command says what it did.
#[derive(Clone, Copy, Debug)]
pub struct Console {
    /// Whether `--quiet` was given. Work that serves only a message can then be skipped.
    pub quiet: bool,
}

impl Console {
    /// Prints a line, unless `--quiet` was given.
    pub fn say(self, message: impl Display) {
        if !self.quiet {
            self.warn(message);
        }
    }

    /// Prints a line, even if `--quiet` was given.
    pub fn warn(self, message: impl Display) {
        // With standard error gone there is nowhere to report its failure.
        let _ = writeln!(io::stderr(), "{message}");
    }

    /// Prints the `account` of a table, or under `--quiet` only those of its `notes` that tell of changes.
    pub fn tell(self, notes: &Notes, account: impl FnOnce() -> Vec<String>) {
        match self.quiet {
            true => notes.changes().for_each(|line| self.warn(line)),
            false => account().into_iter().for_each(|line| self.warn(line)),
        }
    }

    /// A progress bar, if there is a terminal to show it. It clears itself when dropped.
    pub fn bar(self) -> Option<Bar> {
        if self.quiet || !io::stderr().is_terminal() {
            return None;
        }
        let style = ProgressStyle::with_template("{msg:24} [{bar:32}] {percent:>3}% {elapsed}").ok()?;
        let bar = ProgressBar::no_length().with_style(style.progress_chars("=> "));
        Some(Bar(bar.with_finish(ProgressFinish::AndClear)))
    }
}

/// A progress bar.
#[derive(Debug)]
pub struct Bar(ProgressBar);

impl Bar {
    /// Shows that `done` of the `total` steps of `stage` are done.
    pub fn show(&self, stage: &'static str, done: usize, total: usize) {
        if self.0.message() != stage {
            self.0.set_message(stage);
        }
        self.0.set_length(total as u64);
        self.0.set_position(done as u64);
    }
}
