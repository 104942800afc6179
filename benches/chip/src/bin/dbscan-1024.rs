//! DBSCAN of 1,024 points.
#![no_std]
#![no_main]

use skerry_chip_race::{Race, dbscan};
use skerry_core::{Shape, fixed};
use skerry_density::Dbscan;

fixed!(Frame<f32>: Dbscan = dbscan::OPTIONS, Shape::new(1024, 3));

#[cortex_m_rt::entry]
fn main() -> ! {
    Race::run(|race| {
        let Frame { result, scratch } = &mut Frame::new();
        for job in [("DBSCAN, 1,024 x 3", 0.0), ("DBSCAN, 1,024 x 3, one far away", 1e6)] {
            dbscan::frame::<Frame, 1024>(race, job, result, scratch);
        }
    })
}
