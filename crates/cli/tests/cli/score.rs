//! `skerry score`

use std::fs;

use crate::harness::Folder;

const TABLE: &str = "name,x,kind\nA,0,7.5\nB,2,7.5\nX,NA,7.5\nC,10,1.5\nD,12,1.5\n";

#[test]
fn another_commands_labels_are_scored() {
    let folder = Folder::with("t.csv", TABLE);
    for labels in ["l.csv", "l.npy"] {
        folder.run(&format!("kmeans t.csv -k 2 --missing drop --drop kind -o {labels}"));
        let outcome = folder.run(&format!("score t.csv --missing drop --labels {labels} --truth kind"));
        assert!(outcome.stdout.starts_with("silhouette,davies_bouldin,calinski_harabasz,adjusted_rand,"));
        assert!((outcome.numbers()[0] - (9.0 / 11.0 + 7.0 / 9.0) / 2.0).abs() < 1e-12);
        assert_eq!(outcome.numbers()[1..], [0.2, 50.0, 1.0, 1.0, 1.0]);
    }
    folder.fails("score t.csv --missing drop --labels l.csv -o l.csv", 2, "it is the input");
    fs::write(folder.path("short.csv"), "cluster\n0\n1\n").unwrap();
    folder.fails(
        "score t.csv --missing drop --labels short.csv",
        1,
        "short.csv: it has 2 rows, but the input has 5",
    );
    folder.fails("score t.csv", 2, "--labels");
}

#[test]
fn another_commands_map_is_scored() {
    let folder = Folder::with("t.csv", TABLE.replace("NA", "35").replace("12", "13"));
    folder.run("pca t.csv -o map.csv");
    assert_eq!(folder.run("score t.csv --map map.csv").numbers(), [1.0; 4]);
    fs::write(folder.path("map.csv"), "u,v\n0,0\n9,9\n1,0\n0,3\n8,8\n").unwrap();
    assert!(folder.run("score t.csv --map map.csv -k 1").numbers()[0] < 0.7);
}

#[test]
fn none_and_na_are_classes_of_their_own() {
    let folder = Folder::with("t.csv", "x,risk\n1,None\n2,None\n5,NA\n6,NA\n9,High\n8,High\n");
    fs::write(folder.path("l.csv"), "cluster\n0\n0\n1\n1\n2\n2\n").unwrap();
    let scores = folder.run("score t.csv --labels l.csv --truth risk").numbers();
    assert_eq!((scores[3], scores[5]), (1.0, 1.0));
    assert_eq!(folder.run("score t.csv --labels t.csv").numbers(), scores[..3]);
}

#[test]
fn scores_and_typical_rows_follow_the_metric() {
    let folder = Folder::with("t.csv", "name,x,y\nA,10,1\nB,1,0\nC,10,-1\nD,1,10\nE,0,1\nF,-1,10\n");
    folder.run("kmeans t.csv -k 2 --metric cosine -o l.csv --summary k.json");
    let cosine = folder.run("score t.csv --labels l.csv --metric cosine --summary s.json");
    assert!(cosine.numbers()[0] > 0.98 && cosine.numbers().len() == 3, "{cosine:?}");
    for summary in ["k.json", "s.json"] {
        let summary: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.path(summary)).unwrap()).unwrap();
        let mut names = [0, 1].map(|cluster| summary["clusters"][cluster]["typical_name"].as_str().unwrap());
        names.sort_unstable();
        assert_eq!(names, ["B", "E"]);
    }
    let manhattan = folder.run("score t.csv --labels l.csv --metric Manhattan");
    assert!(manhattan.stdout.starts_with("silhouette\n") && manhattan.numbers()[0] < 0.6, "{manhattan:?}");
}

#[test]
fn rows_in_another_order_are_refused() {
    let folder = Folder::with("t.csv", "name,x\nA,0\nB,2\nC,10\nD,12\n");
    fs::write(folder.path("l.csv"), "name,cluster\nA,0\nC,1\nB,0\nD,1\n").unwrap();
    folder.fails("score t.csv --labels l.csv", 1, "in another order");
    folder.fails("pca t.csv --with l.csv", 1, "in another order");
}
