//! Pictures.

use skerry::Rows;
use skerry::testkit::data::blobs;
use skerry_cli::plot::{Chart, Coloring, Map, Panel, category, hex, svg};

use crate::harness::{Folder, PAIRS};

/// The centres of the circles in a picture.
fn circles(picture: &str) -> Vec<(i32, i32)> {
    let centre = |circle: &str| {
        let mut numbers = circle.split('"').filter_map(|part| part.parse().ok());
        (numbers.next().unwrap(), numbers.next().unwrap())
    };
    picture.split("<circle ").skip(1).map(centre).collect()
}

fn plain_map(rows: Rows<'_, f64>) -> String {
    svg(&[Panel::Map(Map::new("", rows, Coloring::Plain))]).unwrap()
}

#[test]
fn a_map_has_equal_axes_and_no_ticks() {
    let picture = plain_map(Rows::from(&[[0.0, 0.0], [30.0, 0.0], [0.0, 10.0]]));
    let mut points = circles(&picture);
    points.sort_unstable();
    let (across, up) = (points[2].0 - points[1].0, points[1].1 - points[0].1);
    assert!(across > 1000 && (across - 3 * up).abs() <= 3, "{points:?}");
    assert!(!picture.contains("<text"));
}

#[test]
fn a_crowded_map_stays_small_and_keeps_its_outliers() {
    let table =
        blobs::<f64>(200_000, 2, 1, 0).map::<f64>(|row, _, value| if row == 777 { 100.0 } else { value });
    let points = circles(&plain_map(table.rows()));
    assert!(points.len() < 2000, "{} points", points.len());
    assert_eq!(points.iter().filter(|point| point.1 < 100).count(), 1);
}

#[test]
fn degenerate_panels_are_drawn() {
    assert_eq!(circles(&plain_map(Rows::from(&[[5.0, 5.0]; 2]))).len(), 2);
    assert_eq!(circles(&plain_map(Rows::from(&[[1.0], [2.0], [4.0]]))).len(), 3);
    for (points, drawn) in
        [(&[][..], 0), (&[(1.0, 0.0)], 1), (&[(1.0, 1e280), (2.0, f64::NAN), (3.0, 1e280)], 2)]
    {
        let chart = Chart::new("", "k", "score").curve("", points.iter().copied());
        assert_eq!(circles(&svg(&[Panel::Chart(chart)]).unwrap()).len(), drawn);
    }
}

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
