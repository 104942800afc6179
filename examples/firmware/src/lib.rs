//! What the programs share.
#![no_std]

pub mod flash;
pub mod store;

use cortex_m_rt::STACK_PAINT_VALUE;
use semihosting::{eprintln, process::exit};

/// The bytes of stack that a program must leave for interrupts.
const SPARE_STACK: usize = 1024;

/// Stops the emulator, with a failure unless the program has `succeeded` and had stack to spare.
pub fn finish(succeeded: bool) -> ! {
    unsafe extern "C" {
        static _stack_end: u32;
        static _stack_start: u32;
    }
    // The stack has whatever RAM the statics leave. It was painted at reset, and grows down towards its end.
    let (end, start) = (&raw const _stack_end, &raw const _stack_start);
    let room = start.addr() - end.addr();
    // SAFETY: every word from the end to the start is RAM.
    let is_painted = |&word: &usize| unsafe { end.wrapping_add(word).read_volatile() } == STACK_PAINT_VALUE;
    let spare = 4 * (0..room / 4).take_while(is_painted).count();
    eprintln!("stack: {} of {room} bytes", room - spare);
    exit(if succeeded && spare >= SPARE_STACK { 0 } else { 1 })
}

/// Stops with a failure. It reads no message, so no formatting is linked for panics.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    exit(1)
}

/// A stack that overflows into the statics may well end here.
#[cortex_m_rt::exception]
unsafe fn HardFault(_: &cortex_m_rt::ExceptionFrame) -> ! {
    exit(1)
}
