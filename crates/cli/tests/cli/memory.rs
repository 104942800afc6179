//! Jobs that need more memory than there is.

use skerry::testkit::data::Table;

use crate::harness::{Folder, matrix, npy};

#[test]
fn a_forged_header_asks_for_nothing() {
    for shape in ["1000000000000, 1000", "18446744073709551615, 2"] {
        Folder::with("t.npy", npy("|u1", false, shape, &[0; 64])).fails("explore t.npy", 1, "is cut short");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_job_beyond_the_machine_is_refused() {
    let folder =
        Folder::with("t.npy", matrix(Table::<f64>::from_fn(1_000_000, 1, |row, _| row as f64).rows()));
    folder.fails("knn t.npy --neighbors 900000", 1, "MB in all");
}

#[test]
#[cfg(target_os = "linux")]
fn every_kind_of_request_counts_towards_the_limit() {
    let folder =
        Folder::with("t.npy", matrix(Table::<f64>::from_fn(1_000_000, 1, |row, _| (row % 3) as f64).rows()));
    std::fs::write(folder.path("t.csv"), format!("x,y\n{}", "1,2\n3,4\n".repeat(700_000))).unwrap();
    std::fs::write(folder.path("few.csv"), "1\n2\n3\n4\n5\n").unwrap();
    folder.run("knn few.csv --neighbors 2 --save model");
    for job in ["explore t.npy", "score t.npy --map t.npy", "apply model t.npy", "pca t.csv"] {
        let script = format!("ulimit -d 30000 && exec \"$0\" {job} --threads 1 -o out");
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_skerry")])
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains("may use 30 MB in all"), "{job}: {said}");
        assert!(!folder.path("out").exists());
    }
}
