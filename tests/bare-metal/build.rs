//! Links the firmware for its board's memory.

use std::{env::var, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=memory");
    if var("CARGO_CFG_TARGET_OS")? == "none" {
        let out = var("OUT_DIR")?;
        fs::copy(format!("memory/{}.x", var("CARGO_CFG_TARGET_ARCH")?), format!("{out}/memory.x"))?;
        println!("cargo::rustc-link-search={out}");
        println!("cargo::rustc-link-arg=-Tlink.x");
    }
    Ok(())
}
