use std::fs;

use skerry_core::{Owned, model::Container};

use crate::harness::{Folder, PAIRS};

/// 60 rows in three groups, whose columns have very different units.
fn groups() -> String {
    let row =
        |n: u32| format!("r{n}x,{},{},{}\n", n % 3 * 10 + n % 4, n % 3 * 5000 + n * 7 % 11 * 90, n * 5 % 13);
    "name,age,Net Income,visits\n".to_owned() + &(0..60).map(row).collect::<String>()
}

#[test]
fn training_rows_get_their_fitted_results() {
    let folder = Folder::with("t.csv", groups());
    for command in [
        "pca",
        "kmeans -k 3",
        "gmm -k 3",
        "dbscan",
        "hdbscan",
        "linkage --clusters 3",
        "tsne --iterations 300",
        "umap",
    ] {
        for preparing in ["", " --scale power", " --scale standard --pca 2 --f32"] {
            let fitted = folder.run(&format!("{command} t.csv --save m{preparing}"));
            let applied = folder.run("apply m t.csv");
            assert_eq!(applied.stdout.lines().count(), 61);
            // Either may add columns, such as scores or core flags.
            let mut lines = fitted.stdout.lines().zip(applied.stdout.lines());
            let agree = |(a, b): (&str, &str)| a.split(',').zip(b.split(',')).all(|(a, b)| a == b);
            assert!(lines.all(agree), "{command}{preparing}");
            let saved = Owned::copy_of(&fs::read(folder.path("m")).unwrap()).unwrap();
            assert_eq!(Container::open(saved.as_bytes()).unwrap().holds::<f32>(), preparing.ends_with("f32"));
        }
    }
}

#[test]
fn columns_are_matched_by_name() {
    let folder = Folder::with("t.csv", groups());
    folder.run("pca t.csv --scale standard --save m");
    let apply = |table: &str| folder.feed("apply m -", table.as_bytes());
    let expected = apply("age,Net Income,visits\n1,2000,3\n").numbers();
    assert_eq!(expected.len(), 2);
    assert_eq!(apply("VISITS;other;net_income;Age\n3;77,5;2000;1\n").numbers(), expected);

    let in_order = apply("1,2000,3\n");
    assert!(
        in_order.numbers() == expected && in_order.stderr.contains(r#"in order: as "age", "Net Income" and"#)
    );
    for (table, message) in [
        ("age,visits\n1,3\n", "the model needs the column \"Net Income\""),
        ("age,age,Net Income,visits\n1,1,2000,3\n", "has 2 columns of that name"),
        ("1,2000\n", "the model takes 3 columns"),
        ("visits,age,Net Income\n3,1,2000\n3,,2000\n", "line 3, column \"age\""),
    ] {
        let outcome = apply(table);
        assert!(outcome.status == Some(1) && outcome.stderr.contains(message), "{outcome:?}");
    }
}

#[test]
fn an_index_takes_degrees_and_gives_kilometers() {
    let folder = Folder::with("t.csv", "lat,lon\n0.0,0.5\n50.5,10.0\n-30.25,100.0\n");
    folder.run("knn t.csv -k 1 --metric haversine --save m");
    let found = folder.feed("apply m - -k 1", b"lon,lat\n10.0,51.5\n").numbers();
    assert!(found[0] == 1.0 && (found[1] - 111.195).abs() < 1e-3, "{found:?}");
}

#[test]
fn bad_models_are_refused_and_nothing_is_replaced() {
    let folder = Folder::with("t.csv", PAIRS);
    folder.run("kmeans t.csv -k 2 --save m");
    let saved = fs::read(folder.path("m")).unwrap();
    folder.fails("apply m t.csv -o m", 2, "cannot write m");
    folder.fails("kmeans t.csv -k 2 --save t.csv", 2, "it is the input");
    folder.fails("apply m t.csv -k 2", 2, "--neighbors goes with");
    folder.fails("apply t.csv m", 1, "not a saved Skerry model");
    assert_eq!((fs::read(folder.path("m")).unwrap(), folder.text("t.csv")), (saved.clone(), PAIRS.into()));

    fs::write(folder.path("m"), &saved[..saved.len() - 3]).unwrap();
    folder.fails("apply m t.csv", 1, "cut short");
    fs::write(folder.path("m"), [&saved[..100], b"?", &saved[101..]].concat()).unwrap();
    folder.fails("apply m t.csv", 1, "corrupted");
}

#[test]
fn marks_for_missing_are_remembered() {
    let folder = Folder::with("t.csv", "x,y\n1.5,2\n-200,4\n3.5,1\n2.5,7\n");
    let fitted = folder.run("pca t.csv --na -200 --missing drop --save m");
    folder.fails("apply m t.csv", 1, "line 3");
    folder.fails("apply m t.csv --missing median", 2, "only --missing drop");
    folder.fails("knn t.csv -k 1 --na -200 --missing drop --save n", 2, "number the rows differently");
    assert_eq!(folder.run("apply m t.csv --missing drop").stdout, fitted.stdout);
}

#[test]
fn columns_without_names_keep_their_places() {
    let folder = Folder::with("t.csv", "1.5,20.5,300.5\n2.5,10.5,100.5\n4.5,50.5,200.5\n");
    for columns in ["3,2,1", "3,1"] {
        let fitted = folder.run(&format!("pca t.csv --columns {columns} --save m")).numbers();
        assert_eq!(folder.run("apply m t.csv").numbers(), fitted);
    }
    let narrow = folder.feed("apply m -", b"1.5,2.5\n");
    assert!(narrow.stderr.contains("by place from a table of 3 columns"), "{narrow:?}");
}

#[test]
fn a_header_of_numbers_is_known_by_the_models_names() {
    let folder = Folder::with("t.csv", "400,500,600\n0.1,0.7,0.2\n0.3,0.1,0.9\n0.8,0.4,0.5\n");
    let fitted = folder.run("pca t.csv --components 1 --save m").numbers();
    assert_eq!(folder.feed("apply m -", b"600,400,500\n0.2,0.1,0.7\n").numbers(), fitted[..1]);
}

#[test]
fn the_decimal_mark_is_remembered_for_rows_that_leave_it_open() {
    let folder = Folder::with("t.tsv", "a\tb\n9.100\t4\n2.400\t0,7\n1.200\t3,5\n");
    let fitted = folder.run("pca t.tsv --save m").numbers();
    for (rows, options) in
        [("a;b\n9100;4,000\n", ""), ("a,b\n9100,4.000\n", ""), ("a\tb\n9.100\t4\n", " --decimal comma")]
    {
        assert_eq!(
            folder.feed(&format!("apply m -{options}"), rows.as_bytes()).numbers(),
            fitted[..2],
            "{rows:?}"
        );
    }
    // The rows may come from elsewhere, so a point is not taken for thousands unasked.
    fs::write(folder.path("new.tsv"), "a\tb\n9.100\t4\n").unwrap();
    folder.fails("apply m new.tsv", 1, "--decimal");
}

#[test]
fn a_row_that_sums_up_others_gets_its_result() {
    let folder = Folder::with("t.csv", "n,a,b\nx,1,2\ny,2,5\nSubtotal,3,7\nz,9,1\n");
    folder.run("pca t.csv --components 1 --save m");
    assert_eq!(folder.run("apply m t.csv").stdout.lines().count(), 5);
}

#[test]
fn columns_that_share_a_name_are_not_swapped() {
    for (header, columns) in [("x,x,y", "2,1,3"), ("x,x,y", "2,3"), (",,y", "2,3"), ("x,X,y", "2,1")] {
        let folder = Folder::with("t.csv", format!("{header}\n1.5,20.5,3\n2.5,70,4\n9,30,9\n"));
        let fitted = folder.run(&format!("pca t.csv --columns {columns} --save m")).numbers();
        assert_eq!(folder.run("apply m t.csv").numbers(), fitted, "{header}");
    }
}

#[test]
fn a_name_in_another_encoding_is_found_once_that_is_given() {
    let folder = Folder::with("t.csv", "Größe,y\n1,2\n3,7\n9,8\n");
    let fitted = folder.run("pca t.csv --save m").numbers();
    fs::write(folder.path("new.csv"), b"Gr\xf6\xdfe,y\n1,2\n").unwrap();
    folder.fails("apply m new.csv", 1, "--encoding");
    assert_eq!(folder.run("apply m new.csv --encoding latin1").numbers(), fitted[..2]);
}

#[test]
fn a_batch_with_no_complete_row_gets_empty_results() {
    let folder = Folder::with("t.csv", groups());
    fs::write(folder.path("new.csv"), "name,age,Net Income,visits\nAda,1,,3\nBo,2,,4\n").unwrap();
    for command in
        ["pca", "kmeans -k 3", "gmm -k 3", "dbscan", "linkage", "knn", "tsne --iterations 50", "umap"]
    {
        folder.run(&format!("{command} t.csv --save m --scale standard --pca 2"));
        let results = folder.run("apply m new.csv --missing drop").stdout;
        assert!(
            results.lines().skip(1).map(|line| line.trim_end_matches(',')).eq(["Ada", "Bo"]),
            "{results}"
        );
    }
    folder.fails("apply m new.csv", 1, "--missing drop");
}

#[test]
fn medians_and_categories_are_saved() {
    let rows: String = (0..40)
        .map(|row| {
            format!(
                "{},{},{}\n",
                ["", "a", "b", "b", "c"][row % 5],
                if row == 3 { "".into() } else { (row * 7 % 23).to_string() },
                row % 9
            )
        })
        .collect();
    let folder = Folder::with("t.csv", format!("kind,x,y\n{rows}"));
    for preparing in ["", "--scale robust", "--pca 3", "--scale standard --pca 3 --f32"] {
        let fitted =
            folder.run(&format!("pca t.csv --categories kind --missing median --save m {preparing}"));
        assert_eq!(folder.run("apply m t.csv").stdout, fitted.stdout, "{preparing}");
        // The median of y is 3.5, though the training rows missed none of it.
        let new = folder.feed("apply m - --quiet", b"x,y,kind\n5,,\n5,3.5,B\n");
        assert!(
            new.numbers()[..2] == new.numbers()[2..] && new.stderr.starts_with("Filled 2 missing cells"),
            "{new:?}"
        );
    }
    assert_eq!(folder.run("apply m t.csv --missing drop").numbers().len(), 2 * 31);
}
