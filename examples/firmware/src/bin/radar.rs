//! Groups the points of each radar frame into objects, in static buffers.
#![no_std]
#![no_main]

use semihosting::println;
use skerry::{
    Exec, Result, Shape, Stream,
    density::{Dbscan, Summary},
    fixed, longest,
};
use skerry_firmware::finish;
use static_cell::ConstStaticCell;

/// The most points in a frame, each x, y and z in metres. Smaller frames fit the same buffers.
const FRAME: Shape = Shape::new(1024, 3);
const MOST_OBJECTS: usize = 32;

fixed!(Grouping<f32>: Dbscan = Dbscan::new(0.8).min_samples(5), FRAME);
/// A summary's options hold the labels of a frame, so only its sizes are constants.
const SUMMARY: Summary<'_> = Summary::new(&[], MOST_OBJECTS);

struct Buffers {
    labels: [u64; Grouping::RESULT_LEN],
    objects: [u64; SUMMARY.result_len::<f32>(FRAME)],
    scratch: [u64; longest(&[Grouping::SCRATCH_LEN, SUMMARY.scratch_len::<f32>(FRAME, 1)])],
}

static BUFFERS: ConstStaticCell<Buffers> =
    ConstStaticCell::new(Buffers { labels: [0; _], objects: [0; _], scratch: [0; _] });
static POINTS: ConstStaticCell<[[f32; 3]; FRAME.rows]> = ConstStaticCell::new([[0.0; 3]; _]);

/// Reports the objects among the `points` of one frame, and returns their number.
fn detect(points: &[[f32; 3]], buffers: &mut Buffers) -> Result<usize> {
    let Buffers { labels, objects, scratch } = buffers;
    let fit = Grouping::fit_in(points, labels, scratch, Exec::serial())?;
    let objects =
        Summary::new(fit.labels(), fit.clusters()).fit_in(points, objects, scratch, Exec::serial())?;
    for (object, size) in objects.sizes().iter().enumerate() {
        let (center, length) =
            (objects.centers().row(object), objects.highs().row(object)[0] - objects.lows().row(object)[0]);
        // Printing floats would take over 10 KB of flash.
        let [x, y, length] = [center[0], center[1], length].map(|metres| (100.0 * metres) as i32);
        println!("  {size} points at ({x}, {y}) cm, {length} cm long");
    }
    Ok(fit.clusters())
}

/// Stands in for the radar: three cars that draw away, and clutter.
fn sense(frame: u64, points: &mut [[f32; 3]]) {
    let mut noise = Stream::new(frame);
    for (number, point) in points.iter_mut().enumerate() {
        let (corner, size) = match number % 4 {
            3 => ([0.0, -30.0, 0.0], [100.0, 60.0, 10.0]),
            car => ([(10 + 15 * car) as f32 + frame as f32, 4.0 * car as f32 - 5.0, 0.0], [4.0, 1.8, 1.0]),
        };
        *point = [0, 1, 2].map(|axis| corner[axis] + size[axis] * noise.unit::<f32>());
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let (buffers, points) = (BUFFERS.take(), POINTS.take());
    for frame in 0..3 {
        let points = &mut points[..FRAME.rows - 100 * frame as usize];
        sense(frame, points);
        println!("frame {frame}");
        if detect(points, buffers).inspect_err(|error| println!("{error}")) != Ok(3) {
            finish(false);
        }
    }
    finish(true)
}
