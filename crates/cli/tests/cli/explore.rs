//! `skerry explore`

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use skerry::Stream;
use skerry::explore::{Explore, Verdict};
use skerry::quality::Contingency;
use skerry::testkit::data::{Table, blobs, moons, rings};

use crate::harness::{Folder, PAIRS, matrix};

fn verdict(table: &Table<f32>) -> Verdict {
    Explore::new().verdict(table).unwrap()
}

/// Checks that the groups of a table are found, with nearly every row in its own.
#[track_caller]
fn assert_found(table: &Table<f32>) {
    let (verdict, groups) = (verdict(table), 1 + *table.groups().iter().max().unwrap() as usize);
    assert_eq!(verdict.groups(), groups);
    let agreement = Contingency::new(table.groups(), &verdict.candidates[0].labels).unwrap().adjusted_rand();
    assert!(agreement > 0.9, "{agreement}");
}

/// The cells of a CSV file without quotes, by their columns' names.
fn columns(csv: &str) -> BTreeMap<&str, Vec<&str>> {
    let lines = Vec::from_iter(csv.lines().map(|line| Vec::from_iter(line.split(','))));
    lines[0]
        .iter()
        .enumerate()
        .map(|(at, &name)| (name, lines[1..].iter().map(|line| line[at]).collect()))
        .collect()
}

/// The text of each cell in each line of the page's table with this caption, below its header.
fn listing(page: &str, caption: &str) -> Vec<Vec<String>> {
    let table = page.split(&format!("<caption>{caption}")).nth(1).unwrap().split("</table>").next().unwrap();
    let text = |cell: &str| cell.split('<').filter_map(|part| Some(part.split_once('>')?.1.trim())).collect();
    table.split("<tr>").skip(2).map(|line| line.split("<td").skip(1).map(text).collect()).collect()
}

fn page_of(table: impl AsRef<[u8]>, options: &str) -> String {
    Folder::with("t.csv", table).run(&format!("explore t.csv -o -{options}")).stdout
}

#[track_caller]
fn assert_says(page: &str, phrases: &[&str]) {
    for phrase in phrases {
        let opening = page.split("<main>").last().unwrap_or_default().split("<svg").next();
        assert!(page.contains(phrase), "no {phrase:?} in a page that opens {opening:?}");
    }
}

#[test]
fn generated_customers_fall_into_their_five_kinds() {
    let folder = Folder::with("unrelated", "");
    assert!(folder.run("explore").stderr.contains("Wrote report.html"));
    let page = folder.text("report.html");
    assert_says(
        &page,
        &[
            "5 segments that hold",
            "are “students”",
            "are “lapsed”",
            "<td>customer_id</td><td>an identifier</td>",
        ],
    );
    assert_says(&page, &["The segments closely follow", "The farthest from their segments"]);
    let page = page.replace("href=\"#", "");
    assert!(["src=", "href=", "url("].iter().all(|outside| !page.contains(outside)));
}

#[test]
fn noise_a_blob_a_line_and_a_ring_have_no_groups() {
    let mut stream = Stream::new(0);
    let uniform = [1, 2, 10].map(|columns| Table::<f32>::from_fn(300, columns, |_, _| stream.unit()));
    let along = Vec::from_iter((0..600).map(|_| stream.unit::<f64>()));
    let line = Table::from_fn(600, 3, |row, column| along[row] * (column + 1) as f64);
    let ring = Table::from_fn(600, 2, |row, column| (TAU * (along[row] + column as f64 / 4.0)).sin());
    for table in uniform.into_iter().chain([blobs(300, 2, 1, 0), blobs(300, 10, 1, 0), line, ring]) {
        assert_eq!(verdict(&table).groups(), 1);
    }
}

#[test]
fn groups_of_any_shape_and_number_are_found() {
    // Two pairs far apart, which the silhouette takes for two groups.
    let pairs = blobs::<f32>(240, 3, 1, 0).map(|row, _, value| value + [0.0, 6.0, 90.0, 96.0][row % 4]);
    assert_found(&pairs.grouped(|row| row as i32 % 4));
    for table in [blobs(200, 10, 4, 0), blobs(1000, 12, 50, 0), moons(400, 0.05, 0), rings(600, 0.04, 0)] {
        assert_found(&table);
    }
}

#[test]
fn groups_that_touch_are_distinct_and_a_stray_row_is_named() {
    let table = blobs::<f32>(600, 2, 1, 0).map::<f32>(|row, _, value| match row {
        599 => value + 14.0,
        _ => value + 2.8 * (row % 2) as f64,
    });
    let page = page_of(matrix(table.rows()), "");
    assert_says(&page, &["2 segments that are distinct", "Of 600 rows, 1 lies over 5 times"]);
    assert_eq!(listing(&page, "The farthest")[0][0], "Row 600");
}

#[test]
fn asking_for_segments_does_not_change_what_exists() {
    let page = page_of(matrix(blobs::<f32>(150, 4, 2, 0).rows()), " --clusters 3 --names big,small");
    assert_says(
        &page,
        &["The rows fall into 2 groups. Of the 3 segments that k-means made, segment", ">small</span>"],
    );
    let cloud = Folder::with("t", matrix(blobs::<f32>(80, 2, 1, 0).rows()));
    assert!(
        cloud
            .run("explore t --clusters 4")
            .stderr
            .contains("No clusters were found. The 4 segments are slices")
    );
    cloud.fails("explore t --clusters 2 --names a,b,c", 2, "3 names for 2 segments");
}

#[test]
fn a_long_group_keeps_the_rows_that_are_nearer_to_another_centre() {
    let even = |rows: u32, from: f64, step: f64| (0..rows).map(move |row| from + f64::from(row) * step);
    let places =
        Vec::from_iter(even(200, 0.0, 0.005).chain(even(30, 1.0, 0.008)).chain(even(200, 1.7, 0.0005)));
    let labels = verdict(&Table::from_fn(430, 1, |row, _| places[row])).candidates.remove(0).labels;
    assert!((0..430).map(|row| i32::from(row >= 230)).eq(labels));
}

#[test]
fn an_embedding_is_not_scaled_and_its_cards_have_words() {
    let table = blobs::<f32>(80, 32, 2, 0);
    let line = |(row, &group): (&[f32], &i32)| {
        let values = Vec::from_iter(row.iter().map(f32::to_string)).join(",");
        format!("the {} is here,{values}\n", ["kettle", "Otter"][group as usize])
    };
    let header: String = (0..32).map(|column| format!(",e{column}")).collect();
    let lines: String = table.rows().iter().zip(table.groups()).map(line).collect();
    let page = page_of(format!("text{header}\n{lines}"), "");
    assert_says(
        &page,
        &["seem to share a unit", "Frequent words: otter<", "Frequent words: kettle<", "Typical: <button"],
    );
    assert!(!page.contains("<li>High e") && !page.contains("class=\"profile\""));
}

#[test]
fn the_metric_the_scale_and_categories_decide_what_is_near() {
    let mut stream = Stream::new(0);
    let line = |row: usize| {
        let (length, angle) =
            (0.01 + stream.unit::<f64>(), 0.1 * (row % 2) as f64 + 0.01 * stream.normal::<f64>());
        format!("{},{},{}\n", length * angle.cos(), length * angle.sin(), ["Ayr", "Ely", "Rye"][row % 3])
    };
    let folder = Folder::with("t.csv", format!("x,y,town\n{}", (0..90).map(line).collect::<String>()));
    for (options, said) in
        [("--metric cosine", "into 2 segments"), ("--scale none --categories town", "into 3 segments")]
    {
        let outcome = folder.run(&format!("explore t.csv --rows rows.csv --save model {options}"));
        assert!(outcome.stderr.contains(said), "{}", outcome.stderr);
        let (rows, applied) = (folder.text("rows.csv"), folder.run("apply model t.csv").stdout);
        assert_eq!(columns(&rows)["segment"], columns(&applied)["cluster"]);
    }
    assert_says(&folder.text("report.html"), &["Often town=Ely"]);
    folder.fails("explore t.csv --metric manhattan", 2, "euclidean or cosine");
    folder.fails("explore t.csv --metric cosine --scale robust", 2, "no other --scale");
}

#[test]
fn sparse_rows_are_compared_by_their_directions() {
    let mut stream = Stream::new(0);
    let mut entries = String::new();
    for (row, word) in (0..60).flat_map(|row| (0..6).map(move |word| (row, word))) {
        entries +=
            &format!("{} {} {}\n", row + 1, 1 + row % 2 * 6 + word, (1 + row) * (20 + stream.below(9)));
    }
    let folder =
        Folder::with("t.mtx", format!("%%MatrixMarket matrix coordinate real general\n60 12 360\n{entries}"));
    folder.run("explore t.mtx --rows rows.csv --save model");
    assert_says(&folder.text("report.html"), &["2 segments that hold", "cosine metric", "High column"]);
    let (rows, applied) = (folder.text("rows.csv"), folder.run("apply model t.mtx").stdout);
    assert_eq!(columns(&rows)["segment"], columns(&applied)["cluster"]);
}

#[test]
fn the_page_follows_from_the_rows() {
    // Whole numbers, which the analysis jitters.
    let table = blobs::<f64>(200, 2, 1, 0).map::<f64>(|_, _, value| (3.0 * value).round());
    let folder = Folder::with("t.npy", matrix(table.rows()));
    folder.run("explore t.npy --clusters 3 --rows rows.csv");
    let (page, rows) = (folder.text("report.html"), folder.text("rows.csv"));
    let rows = columns(&rows);
    for method in ["Ward", "Mixture", "Density"] {
        for line in listing(&page, &format!("{method}:")) {
            let label = line[0].split_once(' ').map_or("-1", |(_, label)| label);
            for (segment, cell) in ["0", "1", "2"].into_iter().zip(&line[1..]) {
                let pairs = rows[&*method.to_lowercase()].iter().zip(&rows["segment"]);
                assert_eq!(
                    cell.parse().unwrap_or(0),
                    pairs.filter(|&pair| pair == (&label, &segment)).count()
                );
            }
        }
    }
    let orders = [
        ("The farthest", "anomaly", -1.0),
        ("In the emptiest", "outlier_score", -1.0),
        ("The most borderline", "mixture_probability", 1.0),
    ];
    for (caption, column, sign) in orders {
        let score = |row: &usize| sign * rows[column][*row].parse::<f64>().unwrap();
        let mut order = Vec::from_iter(0..200);
        order.sort_by(|a, b| score(a).total_cmp(&score(b)));
        let expected =
            order[..8].iter().map(|&row| [format!("Row {}", row + 1), rows["segment"][row].into()]);
        assert_eq!(
            Vec::from_iter(listing(&page, caption).iter().map(|line| &line[..2])),
            Vec::from_iter(expected)
        );
    }
}

#[test]
fn principal_components_are_not_scaled_again() {
    let mut stream = Stream::new(0);
    let mut row = |i: usize| {
        let noise: String = (0..29).map(|_| format!(",{}", stream.unit::<f32>())).collect();
        format!("{}{noise}\n", (i % 2 * 9) as f32 + stream.unit::<f32>())
    };
    let header: Vec<String> = (1..=30).map(|component| format!("PC{component}")).collect();
    let table = format!("{}\n{}", header.join(","), (0..80).map(&mut row).collect::<String>());
    assert_says(&page_of(table, ""), &["Left the columns unscaled", "2 segments that hold"]);
}

#[test]
fn a_tight_and_a_loose_group_are_drawn_alike() {
    let table = blobs::<f32>(300, 5, 1, 0)
        .map::<f32>(|row, _, value| if row < 250 { value } else { 150.0 + 6.0 * value });
    assert_says(&page_of(matrix(table.rows()), ""), &["2 segments that hold", "Island sizes mislead"]);
}

#[test]
fn each_rows_results_and_the_pipeline_can_be_kept() {
    // More rows than the sample holds, in groups that no centres describe.
    let table = moons::<f64>(5200, 0.05, 0);
    let folder = Folder::with("t.npy", matrix(table.rows()));
    folder.run("explore t.npy --rows rows.csv --save model");
    let (rows, applied) = (folder.text("rows.csv"), folder.run("apply model t.npy").stdout);
    assert!(rows.starts_with("segment,anomaly,mixture,mixture_probability,ward,density,island,silhouette,"));
    let rows = columns(&rows);
    assert_eq!(rows["segment"], columns(&applied)["cluster"]);
    let segments = Vec::from_iter(rows["segment"].iter().map(|cell| cell.parse().unwrap()));
    assert!(Contingency::new(table.groups(), &segments).unwrap().adjusted_rand() > 0.99);
    assert!(["tsne1", "umap2", "PC1", "tsne_trust"].iter().all(|column| !rows[column].contains(&"")));
    folder.fails("explore t.npy -o same --rows same", 2, "two results");
}

#[test]
fn profiles_are_in_the_tables_units_and_leave_out_filled_cells() {
    let row = |i: usize| match i {
        0 => "NA,1,7\n".into(),
        1..=5 => format!("{},1.{i},7\n", 1000 + 100 * i),
        _ => format!("{},9.{},7\n", 9000 + 100 * i, i % 3),
    };
    let page =
        page_of(format!("spend,visits,shop\n{}", (0..11).map(row).collect::<String>()), " --clusters 2");
    assert_says(&page, &["1300<small>1200 to 1400", "9800<small>9700 to 9900", "Low spend", "High visits"]);
    assert_says(&page, &["Filled 1 missing cell", "<td>shop</td><td>the same in every row</td>"]);
}

#[test]
fn a_users_text_stays_text() {
    let row = |i: usize| {
        format!("{},{}.5,{}\n", ["<img src=x>", "\"\"\"><img>\""][i % 2], i % 2 * 9, i % 2 * 50 + i % 5)
    };
    let table = format!(
        "<img> title\n<img a>,</style><img b>,\"\"\" <img c>\"\n{}",
        (0..20).map(row).collect::<String>()
    );
    let page = page_of(table, "");
    assert!(page.matches("img").count() > 10 && !page.contains("<img"));
}

#[test]
fn the_page_is_the_same_on_any_number_of_threads() {
    let table = matrix(blobs::<f64>(150, 3, 3, 1).rows());
    assert!(page_of(&table, " --threads 1") == page_of(&table, " --threads 3"));
}

#[test]
fn small_and_degenerate_tables_get_a_page_or_a_reason() {
    assert_says(&page_of(PAIRS, ""), &["2 segments"]);
    assert_says(&page_of("x\n1\n1\n1\n5\n5\n", ""), &["2 segments"]);
    Folder::with("t.csv", "x\n1\n2\n").fails("explore t.csv", 1, "at least 4 rows");
    Folder::with("t.csv", "x\n1\n1\n1\n1\n").fails("explore t.csv", 1, "the same in every row");
    Folder::with("t.csv", PAIRS).fails("explore t.csv -o other.csv", 2, "ends in .html");
}

#[test]
fn steps_and_repeats_are_not_clusters() {
    let mut stream = Stream::new(0);
    let survey = Table::<f32>::from_fn(400, 2, |_, _| 1.0 + stream.below(5) as f64);
    let once = blobs::<f32>(60, 3, 1, 0);
    let repeated = Table::<f32>::from_fn(360, 3, |row, column| once.rows().row(row % 60)[column].into());
    let flags = Table::<f32>::from_fn(300, 6, |_, _| stream.below(2) as f64);
    // A power transform of counts that are nearly always 0 is very steep there.
    let rare = Table::<f32>::from_fn(300, 2, |row, column| match column {
        0 => stream.normal::<f64>().powi(4),
        _ => [1.0, 2.0, 0.0][row.min(2)],
    });
    for table in [survey, repeated, flags, rare] {
        assert_eq!(verdict(&table).groups(), 1);
    }
}

#[test]
fn a_rare_far_group_and_a_typing_slip_stand_out() {
    let cloud = || blobs::<f32>(700, 4, 1, 0);
    let rare =
        cloud().map::<f32>(|row, column, value| value + if row < 11 && column == 0 { 40.0 } else { 0.0 });
    assert_says(
        &page_of(matrix(rare.rows()), ""),
        &["2 segments that", "11 rows lie together far from all the others"],
    );

    let slip = blobs::<f32>(200, 4, 2, 0).map::<f32>(|row, _, value| if row == 0 { 5000.0 } else { value });
    let page = page_of(matrix(slip.rows()), " --clusters 3");
    assert_says(&page, &["Of 200 rows, 1 lies over 5 times", "data-row=\"1\""]);
    assert_eq!(listing(&page, "The farthest")[0][0], "Row 1");
}

#[test]
fn a_mark_that_is_also_a_value_is_not_replaced() {
    let table = |cells: fn(usize) -> [usize; 2]| {
        (0..60).map(cells).fold("a,b\n".to_owned(), |table, [a, b]| table + &format!("{a},{b}\n"))
    };
    let said = |table| Folder::with("t.csv", table).run("explore t.csv -o -").stderr;
    assert!(
        said(table(|row| [if row < 4 { 99 } else { 20 + row % 17 }, 40 + row % 13])).contains("Filled 4")
    );
    let weights = said(table(|row| [if row < 4 { 99 } else { 20 + row % 17 }, 92 + row % 13]));
    assert!(weights.contains("was used as a number") && !weights.contains("Filled"), "{weights}");
    assert!(!said(table(|row| [[9, 19, 29, 39, 15, 99][row % 6], row % 13])).contains("Filled"));
}

#[test]
fn losses_in_brackets_are_read_and_a_german_total_is_not() {
    let table = "Kundennummer;Gewinn\n7;(1,50 €)\n3;2,50 €\n9;5,00 €\nGesamtergebnis;6,00 €\n";
    let scores = Folder::with("t.csv", table).run("pca t.csv --components 1").stdout;
    assert_eq!(scores, "Kundennummer,PC1\n7,-3.5\n3,0.5\n9,3.0\nGesamtergebnis,\n");
}

#[test]
fn long_groups_side_by_side_are_found() {
    let mut stream = Stream::new(1);
    let along: Vec<f64> = (0..400).map(|_| stream.normal()).collect();
    let table = blobs::<f32>(400, 9, 1, 0).map::<f32>(|row, column, noise| match column {
        0 => noise + (row % 2 * 12) as f64,
        _ => along[row] + 0.1 * noise,
    });
    assert_found(&table.grouped(|row| row as i32 % 2));
}

#[test]
fn a_lone_column_is_kept_beside_many_correlated_ones() {
    let factors = blobs::<f64>(150, 2, 1, 1);
    let table = blobs::<f64>(150, 31, 1, 0).map::<f64>(|row, column, noise| match column {
        0 => noise + (row % 2 * 12) as f64,
        _ => factors.rows().row(row)[column % 2] + 0.05 * noise,
    });
    let found = Explore::new().fit(&table).unwrap();
    assert!(found.axes.model().explained_variance_ratio()[..2].iter().sum::<f64>() > 0.95);
    assert_eq!(found.reducer.model().components().len(), 3);
}

#[test]
fn a_small_group_is_no_long_tail() {
    let said = |table: Table<f32>| Folder::with("t", matrix(table.rows())).run("explore t -o -").stderr;
    let cloud = || blobs::<f32>(120, 2, 1, 0);
    assert!(
        !said(cloud().map(|row, column, noise| noise + 14.0 * f64::from(row % 10 == column)))
            .contains("skew")
    );
    assert!(said(cloud().map(|row, _, noise| noise + 900.0 / (row + 1) as f64)).contains("heavy skew"));
}

#[test]
fn counts_have_no_groups_after_a_logarithm_or_a_common_total() {
    let mut stream = Stream::new(1);
    let mut count = || (0..30).filter(|_| stream.below(10) == 0).count();
    let rows: String = (0..600).map(|_| format!("{},{},{}\n", count(), count(), count())).collect();
    for (options, step) in [(" --log1p", "Took ln(1 + x)"), (" --normalize l1", "the same length")] {
        assert_says(&page_of(format!("a,b,c\n{rows}"), options), &["No clusters were found", step]);
    }
}

#[test]
fn outliers_are_judged_on_the_scale_of_the_segments_and_a_slip_on_the_tables() {
    let mut stream = Stream::new(2);
    let rows: String = (0..300)
        .map(|_| {
            format!("{:.3},{:.3}\n", (5.0 + stream.normal::<f64>()).exp(), 10.0 + stream.normal::<f64>())
        })
        .collect();
    let page = page_of(format!("spent,age\n{rows}0.01,11\n150,2000\n"), "");
    assert_says(&page, &["Yeo-Johnson", "Low spent: 0", "Row 302 lies far from all the other rows"]);
}
