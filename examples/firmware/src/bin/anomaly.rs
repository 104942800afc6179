//! Flags readings of a pump that are unlike its usual ones, keeps learning what is usual, and remembers that
//! through a reset.
//!
//! The factory's detector was trained on a laptop. It serves until the chip has fitted one to its own pump.
//!
//! ```sh
//! skerry gmm pump.csv --scale standard --clusters 2 --covariance full --f32 --save pump.skerry
//! ```
#![no_std]
#![no_main]

use embedded_storage::nor_flash::NorFlash;
use semihosting::println;
use skerry::{
    Exec, Pipeline, Result, Shape, Stream, fixed, include_model, longest,
    mixture::{GaussianMixture, GaussianMixtureModel},
};
use skerry_firmware::{finish, flash::EmulatedFlash, store::Page};
use static_cell::ConstStaticCell;

static FACTORY: &[u8] = include_model!("../../pump.skerry");

/// Speed, current, vibration and temperature.
const COLUMNS: usize = 4;
/// Readings with a lower log-density are anomalies. `skerry apply` shows those of the training rows.
const THRESHOLD: f32 = -12.0;
/// The chip fits its own model to so many usual readings.
const FIRST_READINGS: usize = 160;
/// The model stands for at most so many readings, so that it follows a slow drift.
const MEMORY: f32 = 300.0;
/// The readings between saves. A page wears out after some 10,000 erasures.
const SAVE_EVERY: u64 = 500;

const MIXTURE: GaussianMixture = GaussianMixture::new(2);
fixed!(OwnFit<f32>: GaussianMixture = MIXTURE, Shape::new(FIRST_READINGS, COLUMNS));
const LEARNING_LEN: usize = MIXTURE.learning_scratch_len::<f32>(Shape::new(1, COLUMNS), 1);

struct Buffers {
    first: [[f32; COLUMNS]; FIRST_READINGS],
    result: [u64; OwnFit::RESULT_LEN],
    scratch: [u64; longest(&[OwnFit::SCRATCH_LEN, LEARNING_LEN])],
    model: [u64; MIXTURE.model_len::<f32>(COLUMNS)],
    page: Page,
}

static BUFFERS: ConstStaticCell<Buffers> = ConstStaticCell::new(Buffers {
    first: [[0.0; _]; _],
    result: [0; _],
    scratch: [0; _],
    model: [0; _],
    page: Page::new(),
});

/// Watches the pump from a reset on, and returns the number of anomalies.
fn watch(
    mut times: impl Iterator<Item = u64>,
    flash: &mut impl NorFlash,
    buffers: &mut Buffers,
) -> Result<usize> {
    let Buffers { first, result, scratch, model, page } = buffers;
    let (pipeline, exec) = (Pipeline::<f32>::from_bytes(FACTORY)?, Exec::serial().columns::<COLUMNS>());

    // The scaled reading, if it is usual.
    let mut anomalies = 0;
    let mut screen = |time, model: GaussianMixtureModel<f32, &[u64]>, scratch: &mut [u64]| -> Result<_> {
        let (mut scaled, mut log_density) = ([[0.0; COLUMNS]], [0.0]);
        pipeline.prepare_in(&[reading(time)], &mut scaled[0], scratch, Exec::serial())?;
        model.log_densities_in(&scaled, &mut log_density, scratch, exec)?;
        if log_density[0] < THRESHOLD {
            println!("reading {time} is an anomaly");
            anomalies += 1;
            return Ok(None);
        }
        Ok(Some(scaled[0]))
    };

    // Scoring alone could use a model where it lies. Learning needs a copy.
    let mut model = if let Some(saved) = page.load(flash) {
        println!("loading the saved model");
        GaussianMixtureModel::from_bytes(saved)?.copy_in(model)?
    } else {
        let (factory, mut len) = (GaussianMixtureModel::from_bytes(pipeline.model())?, 0);
        while len < first.len()
            && let Some(time) = times.next()
        {
            if let Some(usual) = screen(time, factory, scratch)? {
                first[len] = usual;
                len += 1;
            }
        }
        println!("fitting a model to {len} readings");
        OwnFit::fit_in(&first[..len], result, scratch, Exec::serial())?.model().copy_in(model)?
    };

    for time in times {
        if let Some(usual) = screen(time, model.view(), scratch)? {
            model.learn_in(&[usual], scratch, exec)?;
            model.count_as(model.seen().min(MEMORY))?;
        }
        if time % SAVE_EVERY == 0 && page.save(flash, |bytes| model.save_in(bytes)).is_err() {
            println!("the model could not be saved");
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
    let (mut flash, buffers) = (EmulatedFlash::erased(), BUFFERS.take());
    // By the reset the pump is too warm for the factory's model, so only the saved one can raise just one alarm.
    finish(
        [0..2200, 2200..3000]
            .into_iter()
            .all(|times| watch(times, &mut flash, buffers).inspect_err(|error| println!("{error}")) == Ok(1)),
    )
}
