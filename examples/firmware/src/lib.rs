//! What the programs share.
#![no_std]

/// Stops with a failure. It reads no message, so no formatting is linked for panics.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    semihosting::process::exit(1)
}
