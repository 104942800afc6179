//! Instructions and stack on QEMU's Cortex-M4.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cortex_m::peripheral::{SYST, syst::SystClkSource};

/// Under `-icount shift=0` an instruction takes 1 ns, and the board's clock runs at 25 MHz.
const INSTRUCTIONS_PER_TICK: u64 = 40;
const PERIOD: u32 = 1 << 24;

static WRAPS: AtomicU32 = AtomicU32::new(0);

#[cortex_m_rt::exception]
fn SysTick() {
    WRAPS.fetch_add(1, Relaxed);
}

/// Runs work and measures it.
pub struct Meter(SYST);

impl Meter {
    pub fn new() -> Self {
        let mut timer = cortex_m::Peripherals::take().expect("there is one board").SYST;
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(PERIOD - 1);
        timer.enable_counter();
        Self(timer)
    }

    /// The instructions that `work` takes.
    pub fn instructions(&mut self, work: impl FnOnce()) -> Option<u64> {
        self.0.clear_current();
        while SYST::get_current() == 0 {}
        WRAPS.store(0, Relaxed);
        self.0.enable_interrupt();
        work();
        self.0.disable_interrupt();
        let ticks = u64::from(WRAPS.load(Relaxed) + 1) * u64::from(PERIOD) - u64::from(SYST::get_current());
        Some(ticks * INSTRUCTIONS_PER_TICK)
    }

    /// The bytes of stack that `work` uses, from how much of a pattern it overwrites.
    #[inline(never)]
    #[expect(unsafe_code, reason = "the unused stack is no Rust object")]
    pub fn stack(&mut self, work: &mut dyn FnMut()) -> Option<usize> {
        const WORDS: usize = 16 << 10;
        const PATTERN: u32 = 0x5ce2_24a1;
        let top = cortex_m::register::msp::read() as usize;
        let word = |depth: usize| core::ptr::with_exposed_provenance_mut::<u32>(top - 4 * depth);
        for depth in 1..=WORDS {
            // SAFETY: the stack grows down through megabytes of free RAM, and no interrupt is enabled.
            unsafe { word(depth).write_volatile(PATTERN) };
        }
        core::hint::black_box(work)();
        let mut deepest = WORDS;
        // SAFETY: as above.
        while deepest > 0 && unsafe { word(deepest).read_volatile() } == PATTERN {
            deepest -= 1;
        }
        Some(4 * deepest)
    }
}
