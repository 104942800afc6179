//! Running the binary in a folder of its own.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use skerry::Rows;
use tempfile::TempDir;

/// Two pairs of rows, far apart.
pub const PAIRS: &str = "name,x,y\nAda,0,0.5\nBo,10,10.5\nCy,1,0\nDi,11,10\n";

/// A folder that the binary runs in.
pub struct Folder(TempDir);

/// How a run ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Every cell of the printed table that is a number, row after row.
    pub fn numbers(&self) -> Vec<f64> {
        self.stdout.split([',', '\n']).filter_map(|cell| cell.parse().ok()).collect()
    }
}

impl Folder {
    /// A folder that holds one file.
    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::write(folder.path(name), contents).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The header and the values of a `.npy` result.
    pub fn npy<T: bytemuck::Pod>(&self, name: &str) -> (String, Vec<T>) {
        let bytes = fs::read(self.path(name)).unwrap();
        let (header, data) = bytes[10..].split_at(bytes[8].into());
        let values = data.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect();
        (str::from_utf8(header).unwrap().trim_end().into(), values)
    }

    /// The binary with `arguments`, which are split at spaces, and with all three streams piped.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skerry"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn feed(&self, arguments: &str, input: &[u8]) -> Outcome {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code(), stdout, stderr }
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Outcome {
        let outcome = self.feed(arguments, b"");
        assert_eq!(outcome.status, Some(0), "{arguments}: {}", outcome.stderr);
        outcome
    }

    /// Runs a command that must end with `status`, print no result, and say `message`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, message: &str) {
        let outcome = self.feed(arguments, b"");
        let as_wanted =
            outcome.status == Some(status) && outcome.stdout.is_empty() && outcome.stderr.contains(message);
        assert!(as_wanted, "{arguments}: {outcome:?}");
    }
}

/// `rows` as a `.npy` file of their float.
pub fn matrix<F: skerry::Float>(rows: Rows<'_, F>) -> Vec<u8> {
    let (descr, shape) = (format!("<f{}", size_of::<F>()), format!("{}, {}", rows.len(), rows.columns()));
    npy(&descr, false, &shape, bytemuck::cast_slice(rows.as_slice().unwrap()))
}

/// A `.npy` file, as NumPy writes it.
pub fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let literal = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{literal:117}\n").as_bytes(), data].concat()
}
