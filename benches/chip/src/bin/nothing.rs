//! The harness alone, whose flash the other programs do not count.
#![no_std]
#![no_main]

use core::hint::black_box;

use skerry_chip_race::{Outcome, Race, blobs, report};

#[cortex_m_rt::entry]
fn main() -> ! {
    Race::run(|race| {
        blobs(black_box(&mut [0.0; 1024]), 1, 1);
        let instructions = race.instructions(black_box(&mut || {}));
        let outcome = black_box(Outcome { labels: &[], bytes: 0, instructions });
        report(black_box("nothing"), &outcome, &outcome);
    })
}
