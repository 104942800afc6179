//! `skerry dbscan`, `hdbscan` and `optics`

use skerry::density::{Extraction, Hdbscan, Optics, Selection};
use skerry::testkit::data::{blobs, moons, rings};

use crate::harness::{Folder, PAIRS, matrix};

/// Two places 1.1 km apart across the 180th meridian, and one far away.
const PLACES: &str = "name,lat,lon\nEast,0,179.996\nWest,0,-179.994\nFar,50,8\n";

#[test]
fn dbscan_chooses_an_eps_that_can_be_given_again() {
    for table in [moons::<f32>(300, 0.05, 0), rings(300, 0.05, 0)] {
        let folder = Folder::with("t.npy", matrix(table.rows()));
        let chosen = folder.run("dbscan t.npy --plot clusters.svg");
        assert!(chosen.stderr.contains("2 clusters;"), "{}", chosen.stderr);
        assert!(folder.text("clusters.svg").contains("k-distance"));
        let options =
            chosen.stderr.lines().find_map(|line| line.strip_prefix("Chose ")?.strip_suffix('.')).unwrap();
        assert_eq!(
            folder.run(&format!("dbscan t.npy {}", options.replace(" with", ""))).stdout,
            chosen.stdout
        );
    }
}

#[test]
fn dbscan_writes_core_flags_weighs_rows_and_summarizes() {
    let folder = Folder::with("t.csv", "name,x,w\nAda,0,1\nBo,1,3\nCy,2,0\nDi,9,1\n");
    let options = "dbscan t.csv --eps 1 --min-samples 4 --weights w";
    assert_eq!(folder.run(options).stdout, "name,cluster,core\nAda,0,1\nBo,0,1\nCy,0,0\nDi,-1,0\n");
    assert_eq!(
        folder.run(&format!("{options} --summary")).stdout,
        "cluster,size,mean x,min x,max x\n0,3,0.75,0.0,2.0\n"
    );
    folder.fails("dbscan t.csv --eps 0", 2, "--eps is 0");
    folder.fails("dbscan t.csv --eps 3km", 2, "needs --metric haversine");
}

#[test]
fn haversine_takes_degrees_and_lengths() {
    let folder = Folder::with("t.csv", PLACES);
    let run = |options: &str| folder.run(&format!("{options} t.csv --metric haversine --min-samples 2"));
    for (eps, label) in [("1.2km", 0.0), ("1200m", 0.0), ("1.2", 0.0), ("1100M", -1.0)] {
        assert_eq!(run(&format!("dbscan --eps {eps}")).numbers()[0], label, "{eps}");
    }
    assert!((run("dbscan --eps 2km --summary").numbers()[3] - 180.001).abs() < 1e-9);
    assert!((run("optics --max-eps 5km").numbers()[3] - 1.112).abs() < 1e-3);
}

#[test]
fn hdbscan_and_optics_are_the_librarys() {
    let table = blobs::<f64>(200, 3, 4, 0);
    let folder = Folder::with("t.npy", matrix(table.rows()));
    let fit = Hdbscan::new(6).min_samples(2).selection(Selection::Leaf).fit(&table).unwrap();
    let rows =
        (0..200).map(|row| [fit.labels()[row].into(), fit.strengths()[row], fit.outlier_scores()[row]]);
    let outcome = folder.run("hdbscan t.npy --min-cluster-size 6 --min-samples 2 --leaves");
    assert_eq!(outcome.numbers(), Vec::from_iter(rows.flatten()));

    for (options, extraction) in [("--xi 0.2", Extraction::Xi(0.2)), ("--eps 1", Extraction::Eps(1.0))] {
        folder.run(&format!("optics t.npy {options} -o out.npy"));
        assert_eq!(
            folder.npy::<i32>("out.npy").1,
            Optics::new().extraction(extraction).fit(&table).unwrap().labels()
        );
    }
}

#[test]
fn equal_and_few_rows_can_be_drawn() {
    for table in [PAIRS, "x,y\n1,2\n1,2\n1,2\n"] {
        let folder = Folder::with("t.csv", table);
        for command in ["dbscan", "dbscan --eps 1", "hdbscan --min-samples 2", "optics --min-samples 2"] {
            folder.run(&format!("{command} t.csv --plot out.svg"));
            assert!(folder.text("out.svg").contains("rows"), "{command}");
        }
    }
}

#[test]
fn a_missing_weight_is_a_missing_cell() {
    let folder = Folder::with("t.csv", "x,times\n0.5,3\n5.5,NA\n9.5,3\n20.5,1\n");
    let command = "dbscan t.csv --eps 1 --min-samples 3 --weights times";
    folder.fails(command, 1, "line 3, column \"times\" has no value");
    assert_eq!(folder.run(&format!("{command} --missing drop")).stdout, "cluster,core\n0,1\n,\n1,1\n-1,0\n");
    assert_eq!(
        folder.run(&format!("{command} --missing median")).stdout,
        "cluster,core\n0,1\n1,1\n2,1\n-1,0\n"
    );
}

#[test]
fn hdbscan_says_what_to_try_when_all_is_noise() {
    let said = Folder::with("t.csv", PAIRS).run("hdbscan t.csv --min-cluster-size 3").stderr;
    assert!(said.contains("--allow-single-cluster") && said.contains("--min-cluster-size under 3"), "{said}");
}
