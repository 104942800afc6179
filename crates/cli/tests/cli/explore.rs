//! `skerry explore`

use skerry::Stream;
use skerry::testkit::data::{Table, blobs, moons};

use crate::harness::{Folder, PAIRS, matrix};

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
    assert_says(&page, &["The segments closely follow", "Row</th><th>Segment</th><th>Radii"]);
    let page = page.replace("href=\"#", "");
    assert!(["src=", "href=", "url("].iter().all(|outside| !page.contains(outside)));
}

#[test]
fn noise_and_a_single_blob_have_no_clusters() {
    let mut stream = Stream::new(0);
    let uniform = [1, 2, 10].map(|columns| Table::<f32>::from_fn(300, columns, |_, _| stream.unit()));
    for table in uniform.into_iter().chain([blobs(300, 2, 1, 0), blobs(300, 10, 1, 0)]) {
        assert_says(&page_of(matrix(table.rows()), ""), &["No clusters were found"]);
    }
}

#[test]
fn blobs_hold_and_density_finds_moons() {
    assert_says(&page_of(matrix(blobs::<f32>(200, 10, 4, 0).rows()), ""), &["4 segments that hold"]);
    assert_says(
        &page_of(matrix(moons::<f32>(400, 0.05, 0).rows()), ""),
        &["Density finds 2 separate groups that k-means misses"],
    );
}

#[test]
fn groups_that_touch_are_distinct_and_a_stray_row_is_named() {
    let table = blobs::<f32>(600, 2, 1, 0).map::<f32>(|row, _, value| match row {
        599 => value + 14.0,
        _ => value + 2.8 * (row % 2) as f64,
    });
    let page = page_of(matrix(table.rows()), "");
    assert_says(
        &page,
        &["2 segments that are distinct", "Of 600 rows, 1 lies over 5 times", "<tr><td>Row 600</td>"],
    );
}

#[test]
fn near_groups_are_not_lumped_together_nor_many_cut_short() {
    // Two pairs far apart, which the silhouette takes for two groups.
    let pairs =
        blobs::<f32>(240, 3, 1, 0).map::<f32>(|row, _, value| value + [0.0, 6.0, 90.0, 96.0][row % 4]);
    assert_says(&page_of(matrix(pairs.rows()), ""), &["4 segments that hold", "--clusters 2 shows it"]);
    assert_says(&page_of(matrix(blobs::<f32>(390, 12, 13, 0).rows()), ""), &["13 segments that hold"]);
}

#[test]
fn segments_hold_though_their_border_misses_the_gap_by_a_few_rows() {
    // The long group reaches past the point halfway between the two centres.
    let even = |rows: u32, from: f64, step: f64| (0..rows).map(move |row| from + f64::from(row) * step);
    let places = even(200, 0.0, 0.005).chain(even(8, 1.02, 0.02)).chain(even(200, 1.7, 0.0005));
    let table: String = places.map(|x| format!("{x:.5}\n")).collect();
    assert_says(&page_of(table, " --clusters 2"), &["2 segments that hold"]);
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
    let folder = Folder::with("t.npy", matrix(blobs::<f64>(90, 4, 3, 0).rows()));
    folder.run("explore t.npy --rows rows.csv --save model");
    let rows = folder.text("rows.csv");
    assert!(rows.starts_with("segment,anomaly,mixture,mixture_probability,ward,density,island,silhouette,"));
    let first_cells = |csv: &str| {
        Vec::from_iter(csv.lines().skip(1).map(|line| line.split(',').next().unwrap().to_owned()))
    };
    assert_eq!(first_cells(&rows), first_cells(&folder.run("apply model t.npy").stdout));
    assert!(folder.run("score t.npy --labels rows.csv").numbers()[0] > 0.7);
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
    assert_says(
        &page,
        &["1,300<small>1,200 to 1,400", "9,800<small>9,700 to 9,900", "Low spend", "High visits"],
    );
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
    for table in [survey, repeated] {
        assert_says(&page_of(matrix(table.rows()), ""), &["No clusters were found"]);
    }
}

#[test]
fn a_rare_far_group_and_a_typing_slip_stand_out() {
    let cloud = || blobs::<f32>(700, 4, 1, 0);
    let rare =
        cloud().map::<f32>(|row, column, value| value + if row < 11 && column == 0 { 40.0 } else { 0.0 });
    assert_says(&page_of(matrix(rare.rows()), ""), &["11 rows form a small group far from all the others"]);

    let slip = blobs::<f32>(200, 4, 2, 0).map::<f32>(|row, _, value| if row == 0 { 5000.0 } else { value });
    let page = page_of(matrix(slip.rows()), " --clusters 3");
    assert_says(&page, &["Of 200 rows, 1 lies over 5 times", "<tr><td>Row 1</td>"]);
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
    assert_says(&page_of(matrix(table.rows()), ""), &["Density finds 2"]);
}

#[test]
fn a_lone_column_is_kept_beside_many_correlated_ones() {
    let factors = blobs::<f64>(150, 2, 1, 1);
    let table = blobs::<f64>(150, 31, 1, 0).map::<f64>(|row, column, noise| match column {
        0 => noise + (row % 2 * 12) as f64,
        _ => factors.rows().row(row)[column % 2] + 0.05 * noise,
    });
    let found = skerry::explore::Explore::new().fit(&table).unwrap();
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
