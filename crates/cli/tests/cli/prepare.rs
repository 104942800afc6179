//! `--scale` and `--pca`.

use skerry::decomposition::Scaler;

use crate::harness::Folder;

#[test]
fn each_scale_reaches_the_algorithm() {
    let folder = Folder::with("t.csv", "x\n0\n2\n4\n6\n28\n");
    let powered = Scaler::yeo_johnson().fit(&[[0.0], [2.0], [4.0], [6.0], [28.0]]).unwrap();
    let powered = powered.transform(&[[0.0], [2.0]]).unwrap();
    for (scale, gap) in [
        ("none", 2.0),
        ("standard", 2.0 / 104f64.sqrt()),
        ("minmax", 2.0 / 28.0),
        ("robust", 2.0 / 4.0),
        ("power", powered[1] - powered[0]),
    ] {
        let found = folder.run(&format!("knn t.csv -k 1 --distances --scale {scale}")).numbers()[1];
        assert!((found - gap).abs() < 1e-9, "{scale}: {found}");
    }
}

#[test]
fn pca_drops_the_minor_axes() {
    let folder = Folder::with("t.csv", "x,y\n-9,1\n-9,-1\n9,1\n9,-1\n");
    let gap = |options: &str| folder.run(&format!("knn t.csv -k 1 --distances {options}")).numbers()[1];
    assert_eq!([gap("--pca 2"), gap("--pca 1")], [2.0, 0.0]);
    folder.fails("knn t.csv -k 1 --pca 3", 2, "--pca is 3, but must be from 1 to 2");
    assert!(!folder.run("knn t.csv -k 1 --scale standard").stderr.contains("decides"));
}

#[test]
fn a_column_of_categories_weighs_as_much_as_one_of_numbers() {
    let rows: String =
        (0..60).map(|row| format!("{},k{}\n", row * 7 % 11 * 1000, (row % 10).min(6))).collect();
    let folder = Folder::with("t.csv", format!("x,kind\n{rows}"));
    for scale in ["standard", "power"] {
        let scores = folder.run(&format!("pca t.csv --categories kind --scale {scale} -k 8")).numbers();
        assert!((scores.iter().map(|score| score * score).sum::<f64>() / 60.0 - 2.0).abs() < 1e-9, "{scale}");
    }
    let apart = Folder::with("t.csv", "kind\na\nb\n")
        .run("knn t.csv --categories kind -k 1 --distances")
        .numbers()[1];
    assert!((apart - 1.0).abs() < 1e-12);
}

#[test]
fn given_distances_give_what_their_rows_give() {
    let places: Vec<f64> = (0..24).map(|row| f64::from(row % 2 * 500 + row * row)).collect();
    let line =
        |from: &f64| Vec::from_iter(places.iter().map(|to| (from - to).abs().to_string())).join(",") + "\n";
    let folder = Folder::with("d.csv", places.iter().map(line).collect::<String>());
    std::fs::write(folder.path("t.csv"), places.iter().map(|place| format!("{place}\n")).collect::<String>())
        .unwrap();
    for command in [
        "knn -k 1 --distances",
        "linkage --method complete -k 3",
        "dbscan --eps 70",
        "hdbscan",
        "optics",
        "spectral -k 2",
    ] {
        let given = folder.run(&format!("{command} d.csv --precomputed --plot p.svg --summary s.json"));
        assert_eq!(given.stdout, folder.run(&format!("{command} t.csv")).stdout, "{command}");
    }
    for command in ["tsne --iterations 20", "umap --epochs 10"] {
        assert_eq!(folder.run(&format!("{command} d.csv --precomputed")).numbers().len(), 48);
    }
    folder.fails("kmeans d.csv", 1, "--precomputed");
    folder.fails("kmeans d.csv --precomputed", 2, "needs rows");
    folder.fails("knn d.csv --precomputed --scale standard", 2, "cannot be used with");
}
