//! Why a command stopped, and the exit status that goes with it.

use std::fmt::Display;
use std::io;
use std::path::Path;

/// The result of any step of a command.
pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a command stopped.
#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    /// The input cannot be used, or a file cannot be read or written: exit status 1.
    Data(String),
    /// The options are wrong: exit status 2.
    Usage(String),
    /// Whoever reads the output has seen enough, as `head` does. Not an error.
    ClosedPipe,
}

impl Failure {
    /// The same failure, with any other `fault` that may be its cause.
    pub fn besides(mut self, fault: Option<&str>) -> Self {
        if let (Self::Data(message) | Self::Usage(message), Some(fault)) = (&mut self, fault) {
            *message = format!("{message}. Also, {fault}");
        }
        self
    }

    /// The same failure, said of the file at `path`.
    pub fn within(self, path: &Path) -> Self {
        match self {
            Self::Data(message) | Self::Usage(message) => {
                Self::Data(format!("{}: {message}", path.display()))
            }
            other => other,
        }
    }

    /// A failure to do `what`, such as "read rows.csv".
    pub fn io(what: impl Display, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Data(format!("cannot {what}: {error}")),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Data(message) | Self::Usage(message) => f.write_str(message),
            Self::ClosedPipe => f.write_str("the output was closed"),
        }
    }
}

impl std::error::Error for Failure {}
