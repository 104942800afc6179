//! What every command prints, and how it ends.

use skerry::Rows;
use skerry::mixture::KMeans;
use skerry::testkit::data::blobs;

use crate::harness::{Folder, PAIRS, matrix};

/// The last cell of each line but the header.
fn last_cells(csv: &str) -> Vec<&str> {
    csv.lines().skip(1).map(|line| line.rsplit(',').next().unwrap()).collect()
}

#[test]
fn results_stand_beside_the_identifying_columns() {
    let folder = Folder::with("t.csv", PAIRS);
    let outcome = folder.run("kmeans t.csv --clusters 2");
    assert_eq!(outcome.stdout, "name,cluster\nAda,0\nBo,1\nCy,0\nDi,1\n");
    assert!(outcome.stderr.contains(r#""name" (text)"#));

    let piped = folder.feed("kmeans - --clusters 2 --quiet", PAIRS.as_bytes());
    assert_eq!((piped.stdout, piped.stderr), (outcome.stdout.clone(), String::new()));
    assert_eq!(folder.run("kmeans t.csv --clusters 2 -o out.tsv").stdout, "");
    assert_eq!(folder.text("out.tsv"), outcome.stdout.replace(',', "\t"));
}

#[test]
fn a_matrix_gives_what_the_library_gives_on_any_number_of_threads() {
    let table = blobs::<f32>(40_000, 3, 6, 0);
    let expected = KMeans::new(4).restarts(1).seed(9).fit(&table).unwrap();
    let folder = Folder::with("t.npy", matrix(table.rows()));
    for threads in [1, 3] {
        let command = format!("kmeans t.npy --clusters 4 --restarts 1 --seed 9 --threads {threads}");
        folder.run(&format!("{command} -o out.npy"));
        let (header, labels) = folder.npy::<i32>("out.npy");
        assert_eq!(header, "{'descr': '<i4', 'fortran_order': False, 'shape': (40000,), }");
        assert!(labels == expected.labels());
        let printed = folder.run(&command).stdout;
        assert!(last_cells(&printed).iter().map(|cell| cell.parse::<i32>().unwrap()).eq(labels));
    }
}

#[test]
fn a_row_that_is_left_out_keeps_its_place() {
    let folder = Folder::with("t.csv", PAIRS.replace("Bo,10,", "Bo,NA,"));
    folder.fails("kmeans t.csv --clusters 2", 1, r#"line 3, column "x" has no value"#);
    let command = "kmeans t.csv --clusters 2 --missing drop";
    assert_eq!(folder.run(command).stdout, "name,cluster\nAda,0\nBo,\nCy,0\nDi,1\n");
    assert_eq!(folder.run(&format!("{command} --drop name")).stdout, "cluster\n0\n\"\"\n0\n1\n");
    folder.run(&format!("{command} -o out.npy"));
    assert_eq!(folder.npy::<i32>("out.npy").1, [0, -1, 0, 1]);
}

#[test]
fn cell_text_stays_text() {
    let table = "=head(),Cluster,x\n=1+1,a,0.5\n\"@a,\"\"b\"\"\",a,0\n-cmd,b,9\n-5,\"b;=c\",9\n";
    assert_eq!(
        Folder::with("t.csv", table).run("kmeans t.csv --clusters 2").stdout,
        "'=head(),Cluster,new_cluster\n'=1+1,a,0\n\"'@a,\"\"b\"\"\",a,0\n'-cmd,b,1\n-5,\"b;=c\",1\n"
    );
}

#[test]
fn library_errors_come_in_the_users_terms() {
    let folder = Folder::with("t.csv", format!("Title\n\n{PAIRS}Ed,NA,1\nFlo,3,1e200\n"));
    folder.fails("kmeans t.csv --clusters 2 --missing drop", 1, r#"line 9, column "y" is beyond"#);
    folder.fails("kmeans t.csv --clusters 2 --missing drop --max-iter 0", 2, "--max-iter is 0");
    folder.fails("kmeans t.csv --clusters 99999999999 --missing drop", 1, "rows are needed");

    let folder = Folder::with("t.npy", matrix(Rows::from(&[[0.0, 1.0], [2.0, f32::NAN], [9.0, 3.0]])));
    folder.fails("kmeans t.npy --clusters 2", 1, "row 2 (index 1), column 2 has no value");
    assert_eq!(last_cells(&folder.run("kmeans t.npy --clusters 2 --missing median").stdout), ["0", "0", "1"]);
}

#[test]
fn bad_usage_ends_with_2_and_bad_data_with_1() {
    let folder = Folder::with("t.csv", PAIRS);
    folder.fails("kmeans absent.csv --clusters 2", 1, "cannot read absent.csv");
    folder.fails("kmeans - --clusters 2", 1, "is empty");
    folder.fails("kmeans t.csv --clusters 2 --columns z", 2, r#"--columns names "z""#);
    folder.fails("kmeans t.csv --clusters 2 --threads 0", 2, "--threads");
    folder.fails("kmeans t.csv --clusters 2 --plot a.gif", 2, ".svg or .png");
}

#[test]
fn a_column_that_decides_every_distance_is_named() {
    let folder = Folder::with("t.csv", "age,income\n20,90000\n60,30000\n41,52000\n");
    assert!(
        folder.run("kmeans t.csv --clusters 2").stderr.contains(r#""income" has over 99% of the variance"#)
    );
    assert!(!Folder::with("t.csv", PAIRS).run("kmeans t.csv --clusters 2").stderr.contains("--scale"));
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let folder = Folder::with("t.npy", matrix(blobs::<f32>(100_000, 1, 2, 0).rows()));
    let mut child = folder.command("kmeans t.npy --clusters 2 --restarts 1 --quiet").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_total_keeps_its_place_and_is_reported_however_quiet() {
    let folder = Folder::with("t.csv", PAIRS.replace("Cy", "Subtotal,10,11\nCy") + "Total,22,21\n");
    let outcome = folder.run("kmeans t.csv --clusters 2 --quiet");
    assert_eq!(outcome.stdout, "name,cluster\nAda,0\nBo,1\nSubtotal,\nCy,0\nDi,1\nTotal,\n");
    assert!(outcome.stderr.starts_with("Skipped 2 rows summing up the others: line 4"));
    assert_eq!(folder.run("kmeans t.csv --clusters 2 --keep-sums").numbers().len(), 6);
}

#[test]
fn portable_gives_the_librarys_portable_bits() {
    let table = blobs::<f32>(200, 20, 3, 0);
    let exec = skerry::Exec::serial().portable();
    let fit = skerry::decomposition::Pca::new(2).fit_with(&table, exec).unwrap();
    let folder = Folder::with("t.npy", matrix(table.rows()));
    for command in ["pca t.npy --portable --save m", "--portable pca t.npy", "apply m t.npy --portable"] {
        folder.run(&format!("{command} -o out.npy"));
        assert!(
            folder.npy::<f32>("out.npy").1 == fit.model().transform_with(&table, exec).unwrap(),
            "{command}"
        );
    }
}
