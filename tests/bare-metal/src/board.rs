//! Printing and counting instructions, on the chip and on the host.

#[cfg(target_os = "none")]
use semihosting::println;
use skerry_core::bytemuck::{Pod, cast_slice};

/// The machine that the checks run on.
pub struct Board {
    #[cfg(target_os = "none")]
    timer: cortex_m::peripheral::SYST,
}

impl Board {
    /// Prints a digest of `values`, which must be the same on every target.
    pub fn bits<T: Pod>(&self, name: &str, values: &[T]) {
        println!("bits: {name} {:08x}", xxhash_rust::xxh32::xxh32(cast_slice(values), 0));
    }
}

#[cfg(target_os = "none")]
impl Board {
    pub fn new() -> Self {
        let mut timer = cortex_m::Peripherals::take().expect("there is one board").SYST;
        timer.set_clock_source(cortex_m::peripheral::syst::SystClkSource::Core);
        timer.set_reload(0xff_ffff);
        timer.enable_counter();
        Self { timer }
    }

    /// Prints the instructions that `work` takes for each of `units`, and asserts that they are in `budget`.
    pub fn instructions(&mut self, name: &str, units: u32, budget: u32, work: impl FnOnce()) {
        use cortex_m::peripheral::SYST;
        /// Under `-icount shift=0` an instruction takes 1 ns, and the board's clock runs at 25 MHz.
        const INSTRUCTIONS_PER_TICK: u32 = 40;

        self.timer.clear_current();
        while SYST::get_current() == 0 {}
        let start = SYST::get_current();
        work();
        let each = (start - SYST::get_current()) * INSTRUCTIONS_PER_TICK / units;
        assert!(!self.timer.has_wrapped(), "{name} outlasted the timer");
        println!("instructions: {name} {each} (budget {budget})");
        assert!(each <= budget, "{name} is over its budget");
    }
}

#[cfg(not(target_os = "none"))]
impl Board {
    pub fn new() -> Self {
        Self {}
    }

    /// Runs `work`. Only the chip counts instructions.
    pub fn instructions(&mut self, _name: &str, _units: u32, _budget: u32, work: impl FnOnce()) {
        work();
    }
}
