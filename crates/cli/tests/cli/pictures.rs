//! `--plot` and `skerry plot`.

use skerry_report::plot::{category, hex};

use crate::harness::{Folder, PAIRS};

#[test]
fn points_take_the_colours_of_a_column_whose_text_stays_text() {
    let folder = Folder::with("t.csv", PAIRS.replace("Ada", "<script>\x1b&").replace("Bo", "Cy"));
    folder.run("kmeans t.csv --clusters 2 --plot map.svg --color name");
    let picture = folder.text("map.svg");
    assert!(picture.contains("&lt;script&gt; &amp;") && !picture.contains("<script"));
    // Two rows and the legend have the colour of the commonest name.
    assert_eq!(picture.to_lowercase().matches(&hex(category(0))).count(), 3);

    folder.run("kmeans t.csv --clusters 2 --plot map.PNG --color y");
    let mut reader =
        png::Decoder::new(std::fs::File::open(folder.path("map.PNG")).unwrap()).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size()];
    reader.next_frame(&mut pixels).unwrap();
    assert!(pixels.chunks(3).any(|pixel| pixel == [0xfd, 0xe7, 0x25]), "the colour bar is missing");
}

#[test]
fn any_two_columns_are_drawn() {
    let folder = Folder::with("t.csv", format!("{PAIRS}Ed,NA,3\n"));
    folder.run("kmeans t.csv -k 2 --missing drop -o l.csv");
    let said = folder.run("plot t.csv --with l.csv -o p.svg --quiet").stderr;
    let picture = folder.text("p.svg");
    assert!(
        said.contains("Left out 1 row")
            && picture.contains("t.csv: y against x")
            && picture.contains("cluster")
    );
    assert_eq!(picture.matches("<circle").count(), 4 + 2);
    folder.run("plot t.csv -x name -y y --color x -o p.svg");
    assert!(folder.text("p.svg").contains("Ada"));
    folder.fails("plot t.csv -x z -y y -o p.svg", 2, r#"-x names "z""#);
    folder.fails("plot l.csv -o p.svg", 2, "name the axes");
}

#[test]
fn a_heading_gives_the_options_and_a_mixture_its_ellipses() {
    let rows: String =
        (0..60).map(|row| format!("{},{},{}\n", row % 2 * 20 + row % 7, row % 5, row % 3)).collect();
    let folder = Folder::with("t.csv", format!("x,y,z\n{rows}"));
    folder.run("gmm t.csv -k 2 --scale robust --seed 3 --plot p.svg");
    let picture = folder.text("p.svg");
    assert!(picture.contains("t.csv: mixture, k = 2, full covariance, robust scale, seed 3"));
    assert!(picture.matches("<polyline").count() >= 2);
}

#[test]
fn compared_maps_are_those_of_each_setting() {
    let rows: String = (0..30).map(|row| format!("{},{}\n", row * 7 % 31, row % 5)).collect();
    let folder = Folder::with("t.csv", format!("x,y\n{rows}"));
    let compared = folder
        .run("umap t.csv --epochs 10 --compare neighbors=4,9 --compare min-dist=0,0.5 --plot p.svg")
        .numbers();
    let last = folder.run("umap t.csv --epochs 10 --neighbors 9 --min-dist 0.5").numbers();
    assert!(
        compared.chunks(8).flat_map(|row| &row[6..]).eq(&last)
            && folder.text("p.svg").contains("neighbors=9 min-dist=0.5")
    );
    folder.fails("tsne t.csv --compare perplexity=5,500", 2, "--perplexity is 500");
    folder.fails("tsne t.csv --compare neighbors=5", 2, "varies only perplexity");
    folder.fails("tsne t.csv --compare seed=1,2 -o out.npy", 2, "several maps");
}

#[test]
fn dates_lie_along_a_time_axis() {
    let folder = Folder::with("t.csv", "day,y\n2024-09-01,1.5\n2024-01-01,2\n,4\n2024-05-01 12:00:00,7\n");
    assert!(folder.run("plot t.csv -x day -y y -o p.svg").stderr.contains("Left out 1 row"));
    let picture = folder.text("p.svg");
    let ticks = Vec::from_iter(picture.lines().filter(|line| line.len() == 10 && line.starts_with("202")));
    assert!(ticks.len() >= 3 && ticks.is_sorted() && !ticks.contains(&"2024-09-01"), "{ticks:?}");
}
