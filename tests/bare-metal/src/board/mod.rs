//! Starting, printing and measuring, on each target.

#[cfg(all(target_os = "none", target_arch = "arm", target_abi = "eabihf"))]
mod meter;
#[cfg(not(all(target_os = "none", target_arch = "arm", target_abi = "eabihf")))]
#[path = "no_meter.rs"]
mod meter;
#[cfg(target_arch = "wasm32")]
mod wasm;

#[cfg(any(unix, windows))]
pub(crate) use std::println;

pub use meter::Meter;
#[cfg(target_os = "none")]
pub(crate) use semihosting::println;
use skerry_core::bytemuck::{Pod, cast_slice};
#[cfg(target_arch = "wasm32")]
pub(crate) use wasm::{Console as WasmConsole, println};

#[cfg(target_os = "none")]
#[cfg_attr(target_arch = "arm", cortex_m_rt::entry)]
#[cfg_attr(target_arch = "riscv32", riscv_rt::entry)]
fn start() -> ! {
    crate::run();
    semihosting::process::exit(0)
}

#[cfg(target_os = "none")]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    // A program that is measured alone links no formatting for its panics.
    if const { crate::ONLY.is_none() } {
        self::println!("{info}");
    }
    semihosting::process::exit(1)
}

/// The machine that the checks run on.
pub struct Board {
    pub meter: Meter,
}

impl Board {
    pub fn new() -> Self {
        Self { meter: Meter::new() }
    }

    /// Prints a digest of `values`, which must be the same on every target.
    pub fn bits<T: Pod>(&self, name: &str, values: &[T]) {
        self::println!("bits: {name} {:016x}", twox_hash::XxHash3_64::oneshot(cast_slice(values)));
    }

    /// Runs `work`. On the Cortex-M4, asserts that it takes at most `budget` instructions for each of `units`.
    pub fn instructions(&mut self, name: &str, units: u32, budget: u32, work: impl FnOnce()) {
        if let Some(instructions) = self.meter.instructions(work) {
            let each = instructions / u64::from(units);
            self::println!("instructions: {name} {each} (budget {budget})");
            assert!(each <= u64::from(budget), "{name} is over its budget");
        }
    }
}
