//! Tests the store: cuts the power at every byte of a save, and checks that the last good model still loads.
#![no_std]
#![no_main]

use embedded_storage::nor_flash::{NorFlash, ReadNorFlash};
use semihosting::println;
use skerry::{Pipeline, include_model, mixture::GaussianMixtureModel};
use skerry_firmware::{
    finish,
    flash::EmulatedFlash,
    store::{PAGE, Page},
};

static FACTORY: &[u8] = include_model!("../../pump.skerry");

/// Saves a model that can be told from others by the rows that it has `seen`.
fn save(seen: u16, flash: &mut EmulatedFlash) -> bool {
    let factory = GaussianMixtureModel::from_bytes(Pipeline::<f32>::from_bytes(FACTORY).unwrap().model());
    let mut model = factory.unwrap().copy_in([0; PAGE / 8]).unwrap();
    model.count_as(f32::from(seen)).unwrap();
    Page::new().save(flash, |bytes| model.save_in(bytes)).is_ok()
}

fn load(flash: &mut EmulatedFlash) -> Option<u16> {
    Page::new()
        .load(flash)
        .map(|saved| GaussianMixtureModel::<f32, _>::from_bytes(saved).unwrap().seen() as u16)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let (flash, mut pages) = (&mut EmulatedFlash::erased(), [0; 2 * PAGE]);
    // Each page is written when it is blank, and again when it holds an older model.
    for serial in 1..=4 {
        let last_good = (serial > 1).then_some(serial - 1);
        flash.read(0, &mut pages).unwrap();
        for power in 0.. {
            flash.power = usize::MAX;
            flash.erase(0, 2 * PAGE as u32).and_then(|()| flash.write(0, &pages)).unwrap();
            flash.power = power;
            if save(serial, flash) {
                println!("model {serial} is saved, after {power} cuts");
                break;
            }
            // A stamp that ends in 0xFF is whole before its last bytes are written.
            assert!(load(flash) == last_good || (power > PAGE && load(flash) == Some(serial)));
        }
        assert!(load(flash) == Some(serial));
    }

    // If the newest page decays, the other serves.
    flash.power = usize::MAX;
    flash.write(PAGE as u32 + 8, &[0; 8]).unwrap();
    finish(load(flash) == Some(3))
}
