//! The bare result, for NumPy.

use std::io::{self, BufWriter, Write};

use super::block::Block;
use crate::input::Input;
use crate::read::npy::MAGIC;

/// Writes `block`, with a row for each of the table's if the results belong to the rows of `input`.
pub fn write(out: &mut dyn Write, block: &Block, input: Option<&Input>) -> io::Result<()> {
    let rows = input.map_or(block.row_count(), |input| input.table.rows());
    out.write_all(&header(block, rows))?;
    let Some(kept) = input.and_then(Input::kept) else { return out.write_all(&block.bytes) };
    let absent = block.absent.repeat(block.names.len());
    let mut out = BufWriter::new(out);
    for row in 0..rows {
        out.write_all(kept.binary_search(&row).map_or(&absent, |at| block.row(at)))?;
    }
    out.flush()
}

/// Format 1.0: the magic, the version, a length, and a Python literal padded so that the data is aligned.
fn header(block: &Block, rows: usize) -> Vec<u8> {
    const LENGTH: u8 = 118;
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let (kind, size) = (block.kind, block.absent.len());
    let shape = if block.flat { format!("({rows},)") } else { format!("({rows}, {})", block.names.len()) };
    let literal = format!("{{'descr': '{order}{kind}{size}', 'fortran_order': False, 'shape': {shape}, }}");
    [MAGIC, &[1, 0, LENGTH, 0], format!("{literal:0$}\n", usize::from(LENGTH) - 1).as_bytes()].concat()
}
