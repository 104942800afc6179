//! Generates `build/states.h`. cbindgen cannot evaluate a `const fn`, so the buffer's size is worked out here.

use std::{env, error::Error, fs};

#[path = "src/fit.rs"]
mod fit;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=build/states.h");
    let sizes = env::var("OUT_DIR")? + "/sizes.rs";
    let words = fit::States::RESULT_LEN + fit::States::SCRATCH_LEN;
    fs::write(
        &sizes,
        format!("/// The words that a fit works in.\npub const SKERRY_BUFFER_WORDS: usize = {words};"),
    )?;

    let mut config = cbindgen::Config { usize_is_size_t: true, ..Default::default() };
    config.enumeration.rename_variants = cbindgen::RenameRule::QualifiedScreamingSnakeCase;
    cbindgen::Builder::new()
        .with_config(config)
        .with_language(cbindgen::Language::C)
        .with_include_guard("STATES_H")
        .with_no_includes()
        .with_sys_include("stddef.h")
        .with_sys_include("stdint.h")
        .with_src("src/lib.rs")
        .with_src(sizes)
        .generate()?
        .write_to_file("build/states.h");
    Ok(())
}
