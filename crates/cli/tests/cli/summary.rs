//! `--summary` and `--keep`.

use serde_json::{Value, json};

use crate::harness::{Folder, PAIRS};

fn summary(folder: &Folder, command: &str) -> Value {
    folder.run(&format!("{command} --summary s.json"));
    serde_json::from_str(&folder.text("s.json")).unwrap()
}

#[test]
fn clusters_are_described_in_the_tables_units() {
    let folder = Folder::with("t.csv", format!("{PAIRS}Ed,NA,3\nFlo,0.5,0.25\n"));
    let found = summary(&folder, "kmeans t.csv --scale standard --missing drop");
    let first = json!({"cluster": 0, "size": 3, "share": 0.6, "typical_row": 5, "typical_name": "Flo", "mean x": 0.5, "mean y": 0.25});
    assert_eq!(
        (&found["clusters"][0], &found["rows"], &found["sweep"][1]["k"]),
        (&first, &json!(5), &json!(2))
    );
    folder.run("dbscan t.csv --eps 2 --min-samples 3 --missing drop --summary s.csv");
    assert!(folder.text("s.csv").ends_with("\n0,3,0.6,5,Flo,0.5,0.25\n-1,2,0.4,,,10.5,10.25\n"));
}

#[test]
fn components_come_with_their_variance_and_loadings() {
    let found = summary(&Folder::with("t.csv", "x,y\n-3,0\n3,0\n0,1\n0,-1\n"), "pca t.csv");
    let first = json!({"component": "PC1", "variance": 6.0, "share": 0.9, "cumulative_share": 0.9, "loading x": 1.0, "loading y": 0.0});
    for (name, wanted) in first.as_object().unwrap().iter().skip(1) {
        assert!(
            (found["components"][0][name].as_f64().unwrap() - wanted.as_f64().unwrap()).abs() < 1e-12,
            "{name}"
        );
    }
}

#[test]
fn every_command_has_a_summary() {
    let rows: String = (0..40).map(|row| format!("{}.5,{}\n", row % 2 * 50 + row % 7, row % 5)).collect();
    let folder = Folder::with("t.csv", format!("x,y\n{rows}"));
    folder.run("kmeans t.csv -k 2 --save m -o l.csv");
    for (command, table) in [
        ("gmm --max-clusters 2", "sweep"),
        ("spectral", "eigenvalues"),
        ("linkage", "clusters"),
        ("birch", "clusters"),
        ("hdbscan", "typical_rows"),
        ("optics", "clusters"),
        ("knn", "distances"),
        ("tsne --iterations 20", "maps"),
        ("umap --epochs 10", "maps"),
        ("apply m", "clusters"),
        ("score --labels l.csv", "clusters"),
        ("explore", "components"),
    ] {
        let found = summary(&folder, &format!("{command} t.csv"));
        assert!(found["rows"] == 40 && found[table][0].is_object(), "{command}: {found}");
    }
    folder.fails("pca t.csv --summary s.npy", 2, "a summary is written as");
    folder.fails("pca t.csv --summary t.csv", 2, "it is the input");
}

#[test]
fn places_have_their_mean_across_the_180th_meridian() {
    let folder = Folder::with("t.csv", "lat,lon\n1,179.5\n2,-178.5\n");
    let found = summary(&folder, "dbscan t.csv --metric haversine --eps 900km --min-samples 2");
    assert_eq!(found["clusters"][0]["mean lon"], -179.5);
}

#[test]
fn named_columns_or_all_are_kept() {
    let folder = Folder::with("t.csv", PAIRS.replace("0,0.5", "00,0.50"));
    let first_lines = |keep: &str| {
        Vec::from_iter(folder.run(&format!("kmeans t.csv -k 2 --keep {keep}")).stdout.lines().take(2))
            .join("\n")
    };
    assert_eq!(first_lines("ALL"), "name,x,y,cluster\nAda,00,0.50,0");
    assert_eq!(first_lines("y,name"), "y,name,cluster\n0.50,Ada,0");
    folder.fails("kmeans t.csv --keep all -o out.npy", 2, "a .npy file cannot hold");
    folder.fails("linkage t.csv --keep all", 2, "no line for each row");
}
