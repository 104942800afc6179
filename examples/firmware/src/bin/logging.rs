//! Logs a fit's progress, its result and an error with `defmt`, which leaves the formatting to the host:
//!
//! ```sh
//! cargo run --release --bin logging | defmt-print -e target/thumbv7em-none-eabihf/release/logging
//! ```
#![no_std]
#![no_main]

use defmt::println;
use skerry::{Result, Shape, Step, fixed, mixture::KMeans};
use static_cell::ConstStaticCell;
// On a board, `defmt-rtt` is the usual logger.
use {cortex_m as _, defmt_semihosting as _};

fixed!(Segments<f32>: KMeans = KMeans::new(2).restarts(1), Shape::new(64, 2));
static SEGMENTS: ConstStaticCell<Segments> = ConstStaticCell::new(Segments::new());

fn segment(rows: &[[f32; 2]], segments: &mut Segments) -> Result<()> {
    let mut run = segments.start(rows)?;
    while let step @ Step::Running(_) = run.step()? {
        println!("{}", step);
    }
    println!("{}", run.finish()?);
    Ok(())
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let segments = SEGMENTS.take();
    println!("fitting up to {}", Segments::SHAPE);
    let good = segment(&[[0.0, 1.0], [9.0, 8.0], [1.0, 0.0]], segments);
    let bad = segment(&[[0.0, 1.0], [9.0, f32::NAN]], segments);
    println!("{}", bad);
    skerry_firmware::finish(good.is_ok() && bad.is_err())
}
