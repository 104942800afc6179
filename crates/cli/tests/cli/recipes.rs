//! The manual's recipes, run as they are printed.

use std::fs;
use std::path::Path;

use skerry::Stream;
use skerry_table::write::{self, Listing, Summary};
use skerry_table::{Cell, Reading, Table};

use crate::harness::{Folder, Outcome};

/// Runs the commands under the manual's `heading`, and gives the last one's outcome.
fn follow(heading: &str, folder: &Folder) -> Outcome {
    let manual =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/command-line.md")).unwrap();
    let script = manual.split_once(heading).unwrap().1.split("```").nth(1).unwrap().replace("\\\n", "");
    let mut outcomes: Vec<_> =
        script.lines().skip(1).map(|line| folder.run(line.strip_prefix("skerry ").unwrap())).collect();
    outcomes.pop().unwrap()
}

/// Customers of four kinds in turn. Each pair of kinds spends alike, so that only its categories part it.
fn customers(folder: &Folder, name: &str, rows: usize, seed: u64) {
    let mut stream = Stream::new(seed);
    let row = |row: usize| -> [Cell<'static>; 6] {
        let (level, is_online) = ((row / 2 % 2) as f64, row.is_multiple_of(2));
        let income = (row % 17 != 3).then(|| 30_000.0 + 50_000.0 * level + stream.below(9000) as f64);
        let plan = (row % 19 != 2).then_some(if is_online { "plus" } else { "basic" });
        let [age, visits] =
            [25.0 + 30.0 * level, 2.0 + 9.0 * level].map(|mean| (mean + stream.unit::<f64>()).into());
        [
            format!("{row:05}").into(),
            age,
            income.into(),
            visits,
            if is_online { "web" } else { "shop" }.into(),
            plan.into(),
        ]
    };
    let table = Listing::new(
        "customers",
        ["customer", "age", "income", "visits", "channel", "plan"],
        (0..rows).map(row),
    );
    write::summary(&folder.path(name), &Summary::default().tables([table])).unwrap();
}

fn column(folder: &Folder, file: &str, name: &str) -> Vec<String> {
    let table = Table::read(fs::read(folder.path(file)).unwrap(), &Reading::default()).unwrap();
    table.texts(table.find(name, "a test").unwrap()[0], 0..table.rows())
}

#[test]
fn customers_are_segmented_handed_over_and_scored_again() {
    let folder = Folder::with("unrelated", "");
    customers(&folder, "customers.xlsx", 160, 0);
    customers(&folder, "next-month.xlsx", 40, 1);
    assert!(follow("### Segment customers", &folder).stderr.contains("with the model's median"));

    let kinds = column(&folder, "segmented.xlsx", "cluster")[4..8].to_vec();
    assert!((0..4).all(|cluster| kinds.contains(&cluster.to_string())));
    for (given, labelled) in [("customers.xlsx", "segmented.xlsx"), ("next-month.xlsx", "scored.xlsx")] {
        for name in ["customer", "age", "income", "visits", "channel", "plan"] {
            assert_eq!(column(&folder, labelled, name), column(&folder, given, name));
        }
        let clusters = column(&folder, labelled, "cluster");
        // A row whose plan was filled in may go either way.
        assert!(
            (0..clusters.len()).all(|row| clusters[row] == kinds[row % 4] || row % 19 == 2),
            "{clusters:?}"
        );
    }
    assert!(folder.text("segments.json").contains("\"share channel=web\": 1.0"));
}

#[test]
fn a_map_is_coloured_by_segment_at_three_perplexities() {
    let rows =
        (0..120).map(|row| format!("r{row},{},{}\n", row % 4 * 10 + row % 3, row % 4 * 900 + row * 7 % 50));
    let folder = Folder::with("table.csv", format!("name,x,y\n{}", rows.collect::<String>()));
    follow("### Map the segments", &folder);
    let picture = folder.text("maps.svg");
    assert!(
        ["perplexity=5", "perplexity=30", "perplexity=100", "t-SNE, standard scale"]
            .iter()
            .all(|title| picture.contains(title))
    );
    // On each of three maps, the first segment's colour is that of 30 rows and of the key.
    assert_eq!(picture.matches("#0072B2").count(), 3 * 31);
    assert!(
        folder
            .text("maps.csv")
            .starts_with("name,cluster,tsne1 perplexity=5,tsne2 perplexity=5,tsne1 perplexity=30,")
    );
}

#[test]
fn a_tree_of_distances_is_cut_and_crossed_with_classes() {
    let places = [("a", 0i32), ("b", 1), ("c", 10), ("d", 12), ("e", 13), ("f", 30)];
    let line = |(name, from): (&str, i32)| {
        format!("{name},{}\n", places.map(|(_, to)| (from - to).abs().to_string()).join(","))
    };
    let folder = Folder::with("distances.csv", format!(",a,b,c,d,e,f\n{}", places.map(line).concat()));
    fs::write(folder.path("classes.csv"), "family\nfir\nfir\noak\noak\nfir\nelm\n").unwrap();
    let scores = follow("### Cut a tree of distances", &folder);
    assert_eq!(folder.text("crosstab.csv"), "cluster,fir,oak,elm\n0,2,0,0\n1,1,2,0\n2,0,0,1\n");
    assert!(
        scores.stdout.starts_with("silhouette,adjusted_rand,") && scores.numbers()[3] == 5.0 / 6.0,
        "{scores:?}"
    );
}
