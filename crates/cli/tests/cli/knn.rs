//! `skerry knn`

use crate::harness::Folder;

#[test]
fn neighbours_are_the_tables_rows_nearest_first() {
    let folder = Folder::with("t.csv", "name,x\nA,0\nB,NA\nC,1\nD,3\nE,7\n");
    let command = "knn t.csv --neighbors 2 --exact --missing drop";
    assert_eq!(folder.run(command).stdout, "name,neighbor1,neighbor2\nA,2,3\nB,,\nC,0,3\nD,2,0\nE,3,2\n");
    assert!(folder.run(&format!("{command} --distances --plot k.svg")).stdout.ends_with("E,3,2,4.0,6.0\n"));
    assert!(folder.text("k.svg").contains("Distance to neighbour 2"));

    folder.run(&format!("{command} -o out.npy"));
    assert_eq!(folder.npy::<u32>("out.npy").1, [2, 3, u32::MAX, u32::MAX, 0, 3, 2, 0, 3, 2]);
    folder.run(&format!("{command} --distances -o out.npy"));
    assert_eq!(folder.npy::<f64>("out.npy").1[8..], [4.0, 6.0]);
}

#[test]
fn the_metric_sets_the_distance() {
    let folder = Folder::with("t.csv", "x,y\n3,0\n0,4\n");
    for (metric, distance) in
        [("manhattan", 7.0), ("chebyshev", 4.0), ("minkowski:3", 91f64.cbrt()), ("cosine", 1.0)]
    {
        let found = folder.run(&format!("knn t.csv -k 1 --distances --metric {metric}")).numbers()[1];
        assert!((found - distance).abs() < 1e-9, "{metric}: {found}");
    }
    folder.fails("knn t.csv -k 1 --metric taxi", 2, "expected euclidean");
    Folder::with("t.csv", "x,y\n3,1\n0,0\n").fails("knn t.csv -k 1 --metric cosine", 1, "line 3");
}

#[test]
fn haversine_takes_degrees_and_gives_kilometres() {
    let folder = Folder::with("t.csv", "lat,lon\n0,179.5\n0,-179.5\n");
    let found = folder.run("knn t.csv -k 1 --distances --metric haversine").numbers()[1];
    assert!((found - 111.195).abs() < 1e-3, "{found}");
    folder.fails("knn t.csv -k 1 --metric haversine --scale standard", 2, "takes degrees as they are");
    let swapped = Folder::with("t.csv", "a,b\n10,0\n120,0\n");
    swapped.fails("knn t.csv -k 1 --metric haversine", 1, r#"line 3, column "a": expected a latitude"#);
}

#[test]
fn haversine_finds_the_latitude_by_name_or_by_the_order_given() {
    for (header, options) in [
        ("lon,lat", ""),
        ("lon,lat", "--columns lat,lon"),
        ("lon,lat", "--columns lon,lat"),
        ("pickupLongitude,pickupLatitude", ""),
        ("a,b", "--columns b,a"),
    ] {
        let folder =
            Folder::with("t.csv", format!("name,{header}\nParis,2.3522,48.8566\nBerlin,13.405,52.52\n"));
        let found =
            folder.run(&format!("knn t.csv -k 1 --distances --metric haversine {options}")).numbers()[1];
        assert!((found - 877.5).abs() < 1.0, "{header} {options}: {found}");
    }
}
