//! The WebAssembly module that `wasm.mjs` runs.
#![expect(unsafe_code, reason = "imports and exports are declared unsafe")]

use core::fmt;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn put_byte(byte: u32);
}

pub struct Console;

impl fmt::Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| put_byte(byte.into()));
        Ok(())
    }
}

macro_rules! print_line {
    ($($format:tt)*) => {{
        use core::fmt::Write;
        // The console cannot fail.
        let _ = writeln!($crate::board::WasmConsole, $($format)*);
    }};
}
pub(crate) use print_line as println;

#[unsafe(no_mangle)]
extern "C" fn start() {
    crate::run();
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    println!("{info}");
    core::arch::wasm32::unreachable()
}
