//! Links with the script of `cortex-m-rt`, which reads `memory.x`.

fn main() {
    println!("cargo::rerun-if-changed=memory.x");
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg-bin=logging=-Tdefmt.x");
}
