//! Models that earlier releases saved still open, and say what they said then.

use std::fs;
use std::path::Path;

use crate::harness::{Folder, Outcome};

#[test]
fn every_kept_model_gives_its_results() {
    let saved = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/saved");
    let files = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let versions = files(&saved).filter(|path| path.is_dir());
    let models = versions
        .flat_map(|version| files(&version))
        .filter(|path| path.extension().is_some_and(|end| end == "skerry"));
    let (rows, mut opened) = (fs::read(saved.join("new.csv")).unwrap(), 0);
    for model in models {
        let found = Folder::with("m", fs::read(&model).unwrap()).feed("apply m -", &rows);
        let stdout = fs::read_to_string(model.with_extension("csv")).unwrap();
        let expected = Outcome { status: Some(0), stdout, stderr: String::new() }.numbers();
        assert_eq!(found.numbers().len(), expected.len(), "{model:?}: {found:?}");
        // Another SIMD level rounds differently, and placing a row on a map amplifies that.
        let is_map = model.ends_with("tsne.skerry") || model.ends_with("umap.skerry");
        let tolerance = if is_map { 0.05 } else { 1e-4 };
        for (found, expected) in found.numbers().into_iter().zip(expected) {
            assert!(
                (found - expected).abs() <= tolerance * (1.0 + expected.abs()),
                "{model:?}: {found}, not {expected}"
            );
        }
        opened += 1;
    }
    assert!(opened >= 10, "only {opened} models were found");
}
