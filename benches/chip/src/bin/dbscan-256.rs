//! DBSCAN of 256 points.
#![no_std]
#![no_main]

use skerry_chip_race::{Race, dbscan};
use skerry_core::{Shape, fixed};
use skerry_density::Dbscan;

fixed!(Frame<f32>: Dbscan = dbscan::OPTIONS, Shape::new(256, 3));

#[cortex_m_rt::entry]
fn main() -> ! {
    Race::run(|race| {
        let Frame { result, scratch } = &mut Frame::new();
        dbscan::frame::<Frame, 256>(race, ("DBSCAN, 256 x 3", 0.0), result, scratch);
    })
}
