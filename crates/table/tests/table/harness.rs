//! Reading a table in one call.

use skerry_table::{Failure, Input, Reading, Selection};

pub const CLEAN: &str = "name,height,mass\nAda,1.5,1200\nBo,-2.25,30\nCy,3,4\n";
pub const VALUES: [f64; 6] = [1.5, 1200.0, -2.25, 30.0, 3.0, 4.0];

pub fn read_as(bytes: impl AsRef<[u8]>, reading: &Reading) -> Result<Input, Failure> {
    Input::read(bytes.as_ref().to_vec(), reading, &Selection::default())
}

pub fn read_with(bytes: impl AsRef<[u8]>, selection: &Selection) -> Result<Input, Failure> {
    Input::read(bytes.as_ref().to_vec(), &Reading::default(), selection)
}

#[track_caller]
pub fn read(bytes: impl AsRef<[u8]>) -> Input {
    let text = String::from_utf8_lossy(bytes.as_ref());
    read_with(&bytes, &Selection::default()).unwrap_or_else(|why| panic!("{why}: {text:.400?}"))
}

#[track_caller]
pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    match read_with(bytes, &Selection::default()) {
        Err(Failure::Data(message)) => message,
        other => panic!("expected a refusal, got {:?}", other.map(|input| values(&input))),
    }
}

pub fn values(input: &Input) -> Vec<f64> {
    let matrix = input.matrix();
    (0..matrix.rows * matrix.columns)
        .map(|at| matrix.reader()(at / matrix.columns, at % matrix.columns))
        .collect()
}

pub fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

/// A `.npy` file, as NumPy writes it.
pub fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let literal = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{literal:117}\n").as_bytes(), data].concat()
}
