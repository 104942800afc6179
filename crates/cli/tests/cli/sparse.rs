//! Sparse matrices, and `skerry leiden`.

use std::fs;
use std::path::Path;

use crate::harness::Folder;

/// The matrix of `tests/reference/sparse_files.py`.
const DENSE: &str = "a,b,c,d,e\n3,0,1,0,0\n0,0,0,7,2\n4,0,0,0,0\n0,0,1,5,3\n";
const BANNER: &str = "%%MatrixMarket matrix coordinate integer general\n% written by a test\n";

fn saved_by_scipy(layout: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/reference/sparse/{layout}.npz")))
        .unwrap()
}

/// Genes down and 90 cells across, as 10x Genomics has them. Each third cell counts its own ten genes, at any depth.
fn cells() -> Folder {
    let mut stream = skerry::Stream::new(0);
    let entries = (0..900).map(|at| {
        let (cell, depth) = (at / 10, 1 + at / 10 % 7 * 20);
        format!("{} {} {}\n", 1 + cell % 3 * 10 + at % 10, 1 + cell, depth * (5 + stream.below(9)))
    });
    let folder = Folder::with("m.mtx", format!("{BANNER}40 90 900\n{}", entries.collect::<String>()));
    fs::write(folder.path("genes.tsv"), (0..40).map(|gene| format!("gene{gene}\n")).collect::<String>())
        .unwrap();
    folder
}

#[test]
fn every_layout_gives_the_results_of_the_dense_table() {
    let folder = Folder::with("t.csv", DENSE);
    let market = format!("{BANNER}4 5 9\n4 5 3\n1 1 3\n1 3 1\n2 4 7\n2 5 2\n3 1 1\n3 1 3\n4 3 1\n4 4 5\n");
    for command in [
        "pca",
        "pca --uncentered",
        "knn --neighbors 2 --distances --metric cosine",
        "kmeans --clusters 2 --normalize 100 --log1p",
    ] {
        let expected = folder.run(&format!("{command} t.csv")).numbers();
        for bytes in ["csr", "csc", "coo"].map(saved_by_scipy).iter().chain([&market.clone().into_bytes()]) {
            let found = folder.feed(&format!("{command} -"), bytes);
            assert_eq!(found.numbers().len(), expected.len(), "{command}: {found:?}");
            assert!(
                found.numbers().iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9),
                "{command}: {found:?}"
            );
        }
    }
}

#[test]
fn cells_are_grouped_named_and_labelled_again_by_the_saved_pipeline() {
    let (folder, expected) = (cells(), [0.0, 1.0, 2.0].repeat(30));
    let read = "m.mtx --transpose --column-names genes.tsv";
    for steps in ["--pca 5", "--metric cosine"] {
        let command = format!(
            "leiden {read} --normalize 10000 --log1p {steps} --resolution 0.3 --save model --summary s.json"
        );
        assert_eq!(folder.run(&command).numbers(), expected);
        assert_eq!(folder.run(&format!("apply model {read}")).numbers(), expected);
        let summary: serde_json::Value = serde_json::from_str(&folder.text("s.json")).unwrap();
        let top = summary["top_columns"].as_array().unwrap();
        assert!(
            top.len() == 30
                && top.iter().all(|line| line["column"].as_u64().unwrap() / 10 == line["cluster"])
        );
    }
    folder.fails("apply model m.mtx", 1, "--transpose");
    let outcome = folder.run(&format!("leiden {read} --metric cosine --sweep --map --plot map.svg"));
    assert!(outcome.stderr.contains("stable") && outcome.numbers().len() == 3 * 90, "{outcome:?}");
    assert!(folder.text("map.svg").contains("<circle") || folder.text("map.svg").contains("<path"));
}

#[test]
fn what_cannot_take_sparse_rows_names_the_way_out() {
    for command in ["gmm --clusters 3", "hdbscan", "linkage", "knn --metric manhattan"] {
        let outcome = cells().feed(&format!("{command} m.mtx --transpose"), b"");
        assert!(outcome.status != Some(0) && outcome.stderr.contains("--pca"), "{command}: {outcome:?}");
        cells().run(&format!("{command} m.mtx --transpose --pca 4"));
    }
}

#[test]
fn an_empty_row_is_missing_under_cosine() {
    cells().fails("knn m.mtx --metric cosine --neighbors 3", 1, "--missing drop");
    assert!(
        cells()
            .run("knn m.mtx --metric cosine --neighbors 3 --missing drop --quiet")
            .stderr
            .contains("10 rows")
    );
}

#[test]
fn damaged_files_are_refused() {
    let whole = saved_by_scipy("csc");
    let markets = [
        "2 2 2\n1 1 1\n",
        "2 2 1\n3 1 1\n",
        "2 2 1\n0 1 1\n",
        "2 2 1\n1 1 x\n",
        "2 2 99999999999\n",
        "99999999999 2 0\n",
        "",
    ];
    let markets = markets.map(|body| format!("{BANNER}{body}").into_bytes());
    for bytes in markets.into_iter().chain([saved_by_scipy("dia"), whole[..whole.len() / 2].to_vec()]) {
        Folder::with("m", bytes).fails("pca m", 1, "error: ");
    }
}

#[test]
fn a_graph_is_taken_as_it_is() {
    let triangles =
        "%%MatrixMarket matrix coordinate pattern symmetric\n6 6 7\n2 1\n3 1\n3 2\n4 3\n5 4\n6 4\n6 5\n";
    let outcome = Folder::with("g.mtx", triangles).run("leiden g.mtx --precomputed");
    assert_eq!(outcome.numbers(), [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    assert!(outcome.stderr.contains("modularity 0.357"), "{}", outcome.stderr);
    let one_way =
        Folder::with("g.mtx", triangles.replace("symmetric", "general")).run("leiden g.mtx --precomputed");
    assert_eq!(one_way.numbers(), outcome.numbers());
    assert!(one_way.stderr.contains("not symmetric"), "{}", one_way.stderr);
}

#[test]
fn a_large_cell_is_known_by_its_markers_and_not_by_what_all_share() {
    let row = |cell: usize| {
        let depth = if cell.is_multiple_of(2) { 1 } else { 8 };
        format!("{cell} 1 {}\n{cell} {} {}\n", 50 * depth, 2 + cell % 2, (5 + cell % 3) * depth)
    };
    let folder = Folder::with("m.mtx", format!("{BANNER}20 3 40\n{}", (1..=20).map(row).collect::<String>()));
    folder.run("kmeans m.mtx --clusters 2 --normalize 100 --summary s.json -o labels.csv");
    let summary: serde_json::Value = serde_json::from_str(&folder.text("s.json")).unwrap();
    // The large cells have the marker in column 2, and far more of the shared column 0 than the others have.
    let top = summary["top_columns"].as_array().unwrap();
    let first = |cluster: i32| top.iter().find(|line| line["cluster"] == cluster).unwrap()["column"].clone();
    let large = folder.text("labels.csv").lines().nth(1).unwrap().parse().unwrap();
    assert_eq!([first(large), first(1 - large)], [2, 1]);
    let scores = folder.run("score m.mtx --labels labels.csv --with labels.csv --truth cluster");
    assert_eq!(scores.numbers(), [1.0; 3]);
}
