//! `skerry explore`

use skerry::Stream;
use skerry::testkit::data::{Table, blobs};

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
        &["5 segments", "are “students”", "are “lapsed”", "<td>customer_id</td><td>an identifier</td>"],
    );
    assert!(["<script", "src=", "href=", "url("].iter().all(|outside| !page.contains(outside)));
}

#[test]
fn the_verdict_follows_the_data() {
    assert_says(&page_of(matrix(blobs::<f32>(200, 10, 4, 0).rows()), ""), &["The rows fall into 4 segments"]);
    let mut stream = Stream::new(0);
    let noise = Table::<f64>::from_fn(200, 10, |_, _| stream.unit());
    assert_says(&page_of(matrix(noise.rows()), ""), &["No distinct groups were found"]);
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
    assert_says(
        &page,
        &["Filled 1 missing cell", "<td>shop</td><td>the same in every row</td>", "2 were asked for"],
    );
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
    assert!(page.matches("img").count() > 20 && !page.contains("<img"));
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
