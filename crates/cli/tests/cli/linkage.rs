//! `skerry linkage` and `skerry birch`

use skerry::linkage::{Birch, Linkage, Method};
use skerry::testkit::data::{Table, blobs};

use crate::harness::{Folder, PAIRS, matrix};

const LINE: &str = "name,x\nAda,0\nO'Bo,7\n<Cy>,2\n";
const LABELS: &str = "name,cluster\nAda,0\nBo,1\nCy,0\nDi,1\n";

#[test]
fn writes_scipys_matrix() {
    let folder = Folder::with("t.csv", LINE);
    assert_eq!(
        folder.run("linkage t.csv --method Single").stdout,
        "left,right,height,size\n0,2,2.0,2\n1,3,5.0,3\n"
    );

    let table = blobs::<f32>(300, 4, 3, 0);
    let folder = Folder::with("t.npy", matrix(table.rows()));
    folder.run("linkage t.npy --method average -o merges.npy");
    let (header, merges) = folder.npy::<f64>("merges.npy");
    assert!(header.contains("<f8") && header.contains("(299, 4)"), "{header}");
    assert_eq!(merges, Linkage::new(Method::Average).fit(&table).unwrap().matrix().unwrap());
}

#[test]
fn a_cut_gives_labels() {
    let folder = Folder::with("t.csv", PAIRS);
    for options in ["--clusters 2", "--height 3", "--suggest", "-k 2 --method diana", "-k 2 --neighbors 1"] {
        assert_eq!(folder.run(&format!("linkage t.csv {options}")).stdout, LABELS, "{options}");
    }
    folder.fails("linkage t.csv --clusters 5", 2, "--clusters is 5, but must be from 1 to 4");
    folder.fails("linkage t.csv --height -1", 2, "--height is -1");
    folder.fails("linkage t.csv --height 1 --clusters 2", 2, "cannot be used with");
    folder.fails("linkage t.csv --metric cosine", 2, "need the Euclidean metric");
}

#[test]
fn a_saved_cut_takes_new_rows() {
    let folder = Folder::with("t.csv", PAIRS);
    for command in ["linkage", "birch"] {
        folder.run(&format!("{command} t.csv --clusters 2 --scale standard --save cut.skerry"));
        assert_eq!(folder.feed("apply cut.skerry -", b"x,y\n9,8.5\n2,1\n").numbers(), [1.0, 0.0]);
    }
}

#[test]
fn names_stay_text_in_newick_and_in_pictures() {
    let folder = Folder::with("t.csv", LINE);
    let tree = folder.run("linkage t.csv --method single --newick --plot tree.svg").stdout;
    assert_eq!(tree, "('O''Bo':5,('Ada':2,'<Cy>':2):3);\n");
    assert!(folder.text("tree.svg").contains("&lt;Cy&gt;"));
    folder.fails("linkage t.csv --newick -o tree.npy", 2, "--newick writes text");
}

#[test]
fn heights_on_the_earth_are_kilometers() {
    let folder = Folder::with("t.csv", "lat,lon\n0.5,10.5\n1.5,10.5\n-40.5,60.5\n");
    let merges = folder.run("linkage t.csv --method complete --metric haversine").numbers();
    assert!((merges[2] - 111.195).abs() < 1e-3, "{merges:?}");
    let cut = |height| {
        folder.run(&format!("linkage t.csv --method complete --metric haversine --height {height}")).numbers()
    };
    assert_eq!([cut(111), cut(112)], [[0.0, 1.0, 2.0], [0.0, 0.0, 1.0]]);
}

#[test]
fn many_rows_are_drawn_as_groups() {
    for table in [blobs::<f32>(10_000, 2, 3, 0), Table::from_fn(10_000, 2, |_, _| 1.0)] {
        let folder = Folder::with("t.npy", matrix(table.rows()));
        folder.run("linkage t.npy --plot tree.svg -o merges.npy");
        assert_eq!(folder.text("tree.svg").matches("<circle").count(), 40);
    }
}

#[test]
fn a_matrix_that_cannot_be_had_is_refused() {
    let folder =
        Folder::with("t.npy", matrix(Table::<f32>::from_fn(5_000_000, 1, |row, _| row as f64).rows()));
    folder.fails("linkage t.npy --method average --quiet", 1, "--method ward or single");
}

#[test]
fn birch_gives_the_librarys_labels() {
    assert_eq!(Folder::with("t.csv", PAIRS).run("birch t.csv").stdout, LABELS);

    let table = blobs::<f32>(2000, 3, 4, 0);
    let folder = Folder::with("t.npy", matrix(table.rows()));
    folder.run("birch t.npy -k 7 --leaves 50 -o labels.npy --plot leaves.svg");
    assert_eq!(folder.npy::<i32>("labels.npy").1, Birch::new(7).leaves(50).fit(&table).unwrap().labels());
    assert!(folder.text("leaves.svg").contains("Ward linkage of"));
    folder.fails("birch t.npy --branching 1", 2, "--branching is 1");
}

#[test]
fn genie_is_not_misled_by_a_stray_row_and_dbcv_prefers_it() {
    let rows: String = (0..40).map(|row| format!("{}.5,{}\n", row / 2, row % 2 * 6)).collect();
    let folder = Folder::with("t.csv", format!("x,y\n{rows}60.5,0\n"));
    let lines = [[0.0, 1.0].repeat(20), vec![0.0]].concat();
    assert_eq!(folder.run("linkage t.csv --method genie --clusters 2").numbers(), lines);
    assert_ne!(folder.run("linkage t.csv --method genie --gini-threshold 1 --clusters 2").numbers(), lines);
    // A stray that is far enough is a good cluster by DBCV, so it is left out here.
    let folder = Folder::with("t.csv", format!("x,y\n{rows}"));
    let score = |command: &str| {
        folder.run(&format!("{command} t.csv --clusters 2 -o labels.csv"));
        let outcome = folder.run("score t.csv --labels labels.csv --dbcv");
        let place =
            outcome.stdout.lines().next().unwrap().split(',').position(|name| name == "dbcv").unwrap();
        outcome.numbers()[place]
    };
    assert!(score("linkage --method genie") > score("kmeans"));
}
