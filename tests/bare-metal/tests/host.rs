//! The checks hold on the host too.

use std::process::Command;

#[test]
fn the_checks_pass_and_print_their_digests() {
    let output = Command::new(env!("CARGO_BIN_EXE_skerry-bare-metal")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(output.stdout.starts_with(b"bits: "));
}
