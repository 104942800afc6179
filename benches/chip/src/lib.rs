//! What the programs share. Each runs one job both ways, and prints a line for `./run`.
#![no_std]

#[path = "../../../tests/bare-metal/src/blobs.rs"]
mod blobs;
pub mod dbscan;
#[path = "../../../tests/bare-metal/src/board/meter.rs"]
#[expect(dead_code, reason = "the stack is not compared")]
mod meter;

use semihosting::{println, process::exit};
use skerry_core::{__private::plan::Plan, Rows};

/// Runs the jobs, on blobs, under the meter of the bare-metal checks.
pub struct Race(meter::Meter);

impl Race {
    /// Runs `program`, and ends the emulation.
    pub fn run(program: fn(&mut Self)) -> ! {
        program(&mut Self(meter::Meter::new()));
        exit(0)
    }

    /// The instructions that `work` takes.
    #[inline(never)]
    pub fn instructions(&mut self, work: &mut dyn FnMut()) -> u64 {
        self.0.instructions(work).unwrap()
    }
}

/// What one side made of a job.
pub struct Outcome<'a> {
    /// Each row's cluster, or -1 for noise.
    pub labels: &'a [i32],
    /// The bytes of its buffers, but for the input.
    pub bytes: usize,
    pub instructions: u64,
}

/// The bytes of a fit's result and scratch.
pub const fn buffer_bytes<P: Plan>() -> usize {
    8 * (P::LENS[0] + P::LENS[1])
}

/// Rows that take turns among so many `groups`, which the optimiser cannot see into.
#[inline(never)]
pub fn blobs(values: &mut [f32], columns: usize, groups: usize) -> Rows<'_, f32> {
    blobs::fill_blobs(values, core::hint::black_box(columns), core::hint::black_box(groups));
    core::hint::black_box(Rows::packed(values, columns))
}

/// Prints a job's line, once both sides are seen to agree on the noise and on which rows are together.
#[inline(never)]
pub fn report(job: &str, c: &Outcome<'_>, skerry: &Outcome<'_>) {
    let (job, c, skerry) = core::hint::black_box((job, c, skerry));
    let first_of = |labels: &[i32], label: i32| labels.iter().position(|&other| other == label && label >= 0);
    if !c.labels.iter().zip(skerry.labels).all(|(&a, &b)| first_of(c.labels, a) == first_of(skerry.labels, b))
    {
        println!("{job}: the clusters differ");
        exit(1);
    }
    println!("{job}|{}|{}|{}|{}", c.bytes, skerry.bytes, c.instructions, skerry.instructions);
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    exit(1)
}
