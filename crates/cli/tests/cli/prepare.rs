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
