//! Flags readings of a pump that are unlike its usual ones, and keeps learning what is usual.
//!
//! The detector was trained on a laptop, and sits in flash:
//!
//! ```sh
//! skerry gmm pump.csv --scale standard --clusters 2 --covariance full --f32 --save pump.skerry
//! ```
#![no_std]
#![no_main]

use semihosting::println;
use skerry::{
    Exec, Pipeline, Result, Shape, Stream, include_model,
    mixture::{GaussianMixture, GaussianMixtureModel},
};
use skerry_firmware::finish;
use static_cell::ConstStaticCell;

static SAVED: &[u8] = include_model!("../../pump.skerry");

/// Speed, current, vibration and temperature.
const COLUMNS: usize = 4;
/// Readings with a lower log-density are anomalies. `skerry apply` shows those of the training rows.
const THRESHOLD: f32 = -12.0;
/// The model stands for at most so many readings, so that it follows a slow drift.
const MEMORY: f32 = 300.0;

/// The options that trained the model give the sizes of its buffers.
const MIXTURE: GaussianMixture = GaussianMixture::new(2);
const MODEL_LEN: usize = MIXTURE.model_len::<f32>(COLUMNS);
const SCRATCH_LEN: usize = MIXTURE.learning_scratch_len::<f32>(Shape::new(1, COLUMNS), 1);
static MODEL: ConstStaticCell<[u64; MODEL_LEN]> = ConstStaticCell::new([0; MODEL_LEN]);
static SCRATCH: ConstStaticCell<[u64; SCRATCH_LEN]> = ConstStaticCell::new([0; SCRATCH_LEN]);

/// Returns the number of anomalies among the `readings`.
fn watch(readings: impl Iterator<Item = [f32; COLUMNS]>) -> Result<usize> {
    let pipeline = Pipeline::<f32>::from_bytes(SAVED)?;
    // Scoring alone could use the model in flash. Learning needs a copy in RAM.
    let mut model = GaussianMixtureModel::from_bytes(pipeline.model())?.copy_in(MODEL.take())?;
    let (scratch, exec) = (SCRATCH.take(), Exec::serial());

    let mut anomalies = 0;
    for (time, reading) in readings.enumerate() {
        let (mut scaled, mut log_density) = ([[0.0; COLUMNS]], [0.0]);
        pipeline.prepare_in(&[reading], &mut scaled[0], scratch, exec)?;
        model.log_densities_in(&scaled, &mut log_density, scratch, exec)?;
        if log_density[0] < THRESHOLD {
            println!("reading {time} is an anomaly");
            anomalies += 1;
        } else {
            model.learn_in(&scaled, scratch, exec)?;
            model.count_as(model.seen().min(MEMORY))?;
        }
    }
    Ok(anomalies)
}

/// Stands in for the sensors: a pump that idles and works, warms by 20 degrees, and rattles twice.
fn reading(time: u64) -> [f32; COLUMNS] {
    let mut noise = Stream::new(time);
    let [speed, current, vibration, temperature] =
        if time % 40 < 20 { [900.0, 2.0, 0.5, 35.0] } else { [2900.0, 9.0, 2.0, 60.0] };
    let rattle = if time == 700 || time == 2510 { 2.0 } else { 0.0 };
    [
        speed + 30.0 * noise.normal::<f32>(),
        current + 0.3 * noise.normal::<f32>(),
        vibration + rattle + 0.1 * noise.normal::<f32>(),
        temperature + time as f32 / 150.0 + 2.0 * noise.normal::<f32>(),
    ]
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let anomalies = watch((0..3000).map(reading)).inspect_err(|error| println!("{error}"));
    finish(anomalies == Ok(2))
}
