//! k-means of 200 x 8 rows, from four of them, until no label changes.
#![no_std]
#![no_main]

use skerry_chip_race::{Outcome, Race, blobs, buffer_bytes, report};
use skerry_core::{Input, Shape, fixed};
use skerry_mixture::KMeans;

const ROWS: usize = 200;
const COLUMNS: usize = 8;
const CLUSTERS: usize = 4;
const MAX_ITERATIONS: usize = 300;

fixed!(Segments<f32>: KMeans = KMeans::new(CLUSTERS).tolerance(0.0), Shape::new(ROWS, COLUMNS));

unsafe extern "C" {
    fn textbook_kmeans(
        rows: *const f32,
        n: usize,
        d: usize,
        centers: *mut f32,
        k: usize,
        max_iterations: usize,
        labels: *mut i32,
        sums: *mut f32,
        counts: *mut i32,
    ) -> usize;
}

#[cortex_m_rt::entry]
fn main() -> ! {
    Race::run(|race| {
        // Each start takes 9 iterations. Rows without clusters are the worst case for skipping distances.
        from_rows(race, "k-means, 200 x 8 in two blobs", 2, [0, 4, 8, 12]);
        from_rows(race, "k-means, 200 x 8 in one blob", 1, [35, 36, 37, 38]);
    })
}

#[inline(never)]
fn from_rows(race: &mut Race, job: &str, groups: usize, start: [usize; CLUSTERS]) {
    let mut values = [0.0; ROWS * COLUMNS];
    let rows = blobs(&mut values, COLUMNS, groups);
    let start: [[f32; COLUMNS]; CLUSTERS] = start.map(|row| rows.row(row).try_into().unwrap());

    let (mut centers, mut labels, mut sums, mut counts) = (start, [0; ROWS], start, [0; CLUSTERS]);
    let mut iterations = 0;
    let instructions = race.instructions(&mut || {
        let (rows, centers) = (rows.as_slice().unwrap().as_ptr(), centers.as_mut_ptr().cast());
        let (labels, sums, counts) = (labels.as_mut_ptr(), sums.as_mut_ptr().cast(), counts.as_mut_ptr());
        // SAFETY: each buffer has the size that these numbers give it.
        iterations = unsafe {
            textbook_kmeans(rows, ROWS, COLUMNS, centers, CLUSTERS, MAX_ITERATIONS, labels, sums, counts)
        };
    });
    let bytes = size_of_val(&centers) + size_of_val(&labels) + size_of_val(&sums) + size_of_val(&counts);
    let c = Outcome { labels: &labels, bytes, instructions };

    let mut segments = Segments::new();
    let (mut segments, mut fit) = (Some(&mut segments), None);
    let instructions = race.instructions(&mut || {
        fit = segments.take().unwrap().fit(Input::from(rows).starting_at(&start)).ok();
    });
    let fit = fit.unwrap();
    assert!(iterations == 9 && fit.iterations() == 9);
    report(job, &c, &Outcome { labels: fit.labels(), bytes: buffer_bytes::<Segments>(), instructions });
}
