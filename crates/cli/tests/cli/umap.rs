//! `skerry umap`

use crate::harness::Folder;

/// Two lines of 30 rows, far apart.
fn lines() -> Folder {
    let rows =
        (0..60).map(|row| format!("{},{},{}\n", ["west", "east"][row % 2], row % 2 * 500, row * row % 61));
    Folder::with("t.csv", format!("side,x,y\n{}", rows.collect::<String>()))
}

#[test]
fn the_map_keeps_groups_apart_on_any_threads() {
    let folder = lines();
    let outcome = folder.run("umap t.csv --threads 1 --plot map.svg --color side");
    assert!(outcome.stdout.starts_with("side,umap1,umap2\nwest,"), "{}", outcome.stdout);
    assert!(outcome.stderr.contains("UMAP with 15 neighbours, in 300 epochs."));
    assert!(folder.text("map.svg").contains("east"));
    assert_eq!(folder.run("umap t.csv --threads 3").stdout, outcome.stdout);

    folder.run("umap t.csv --dims 3 -o map.npy");
    let map = folder.npy::<f64>("map.npy").1;
    let gap =
        |a: usize, b: usize| (0..3).map(|axis| (map[3 * a + axis] - map[3 * b + axis]).abs()).sum::<f64>();
    for row in 0..60 {
        let nearest =
            (0..60).filter(|&other| other != row).min_by(|&a, &b| gap(row, a).total_cmp(&gap(row, b)));
        assert_eq!(nearest.unwrap() % 2, row % 2);
    }
}

#[test]
fn every_option_reaches_the_map() {
    let folder = lines();
    let options = "--dims 2|--neighbors 5|--min-dist 0.5|--spread 2|--epochs 9|--learning-rate 0.5|--negative-samples 2|\
                   --repulsion 2|--init spectral|--init random|--densmap|--metric hamming|--seed 1";
    let maps: std::collections::HashSet<String> =
        options.split('|').map(|option| folder.run(&format!("umap t.csv {option}")).stdout).collect();
    assert_eq!(maps.len(), options.split('|').count());
}

#[test]
fn bad_options_are_named() {
    lines().fails("umap t.csv --neighbors 61", 2, "--neighbors is 61, but must be from 2 to 60");
    lines().fails("umap t.csv --min-dist 2", 2, "--min-dist is 2, but must be from 0 to 1");
    Folder::with("t.csv", "x,y\n1,2\n").fails("umap t.csv", 1, "at least 2 rows");
}
