//! Compiles the C at the profile's own level, and links it for the board.

use std::{env::var, error::Error, fs, process::Command};

const CORTEX_M4: [&str; 4] = ["-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"];

fn main() -> Result<(), Box<dyn Error>> {
    let (out, level) = (var("OUT_DIR")?, var("OPT_LEVEL")?);
    for name in ["kmeans", "dbscan"] {
        let (source, object) = (format!("{name}.c"), format!("{out}/{name}.o"));
        let status = Command::new("arm-none-eabi-gcc")
            .args(CORTEX_M4)
            .args([&format!("-O{level}"), "-Wall", "-Wextra", "-Werror", "-c", &source, "-o", &object])
            .status()
            .map_err(|error| format!("arm-none-eabi-gcc: {error}"))?;
        if !status.success() {
            return Err(format!("{source} does not compile").into());
        }
        println!("cargo::rerun-if-changed={source}");
        println!("cargo::rustc-link-arg={object}");
    }
    fs::write(format!("{out}/memory.x"), include_str!("../../tests/bare-metal/memory/arm.x"))?;
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rustc-link-arg=-Tlink.x");
    Ok(())
}
