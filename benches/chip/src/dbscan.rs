//! DBSCAN of a frame of points in 20 blobs.

use skerry_core::{
    __private::plan::{Fixed, Plan},
    Exec, Rows, Run,
};
use skerry_density::Dbscan;

use crate::{Outcome, Race, blobs, buffer_bytes, report};

const EPS: f32 = 1.5;
const MIN_SAMPLES: usize = 5;
/// The options that the C is given too.
pub const OPTIONS: Dbscan = Dbscan::new(EPS as f64).min_samples(MIN_SAMPLES);

unsafe extern "C" {
    fn textbook_dbscan(
        points: *const f32,
        n: usize,
        eps: f32,
        min_samples: usize,
        labels: *mut i16,
        queue: *mut u16,
        neighbors: *mut u16,
    ) -> i32;
}

/// Clusters `N` points both ways, with the last moved away by `stray` along each axis.
pub fn frame<P: Plan<Float = f32, Options = Dbscan>, const N: usize>(
    race: &mut Race,
    (job, stray): (&str, f32),
    result: &mut [u64],
    scratch: &mut [u64],
) {
    let mut points = [[0.0; 3]; N];
    blobs(points.as_flattened_mut(), 3, 20);
    points[N - 1] = points[N - 1].map(|value| value + stray);
    let rows = Rows::from(&points);

    let (mut labels, mut queue, mut neighbors) = ([0; N], [0; N], [0; N]);
    let instructions = race.instructions(&mut || {
        let (points, labels) = (rows.as_slice().unwrap().as_ptr(), labels.as_mut_ptr());
        // SAFETY: there are N points of 3 values, and each buffer has room for N.
        unsafe {
            textbook_dbscan(points, N, EPS, MIN_SAMPLES, labels, queue.as_mut_ptr(), neighbors.as_mut_ptr())
        };
    });
    let bytes = size_of_val(&labels) + size_of_val(&queue) + size_of_val(&neighbors);
    let c = Outcome { labels: &labels.map(i32::from), bytes, instructions };

    let (mut result, mut fit) = (Some(result), None);
    let instructions = race.instructions(&mut || {
        // What `fit_in` calls.
        fit =
            Run::whole(&Fixed::<P>::NEW, &rows.into(), result.take().unwrap(), &mut *scratch, Exec::serial())
                .ok();
    });
    report(job, &c, &Outcome { labels: fit.unwrap().labels(), bytes: buffer_bytes::<P>(), instructions });
}
