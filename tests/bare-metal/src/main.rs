//! Runs Skerry from static buffers with no allocator. Each check asserts its answer, and prints a digest
//! of its bits at the portable level, which `./run` compares between the host and the Cortex-M4.
#![cfg_attr(target_os = "none", no_std, no_main)]

mod board;
mod checks;

#[cfg(not(target_os = "none"))]
fn main() {
    checks::all(&mut board::Board::new());
}

#[cfg(target_os = "none")]
#[cortex_m_rt::entry]
fn main() -> ! {
    checks::all(&mut board::Board::new());
    semihosting::process::exit(0)
}
