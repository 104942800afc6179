//! Pictures.

use skerry::mixture::{Covariance, GaussianMixture};
use skerry::{Rows, Stream};
use skerry_report::charts::mixture::{Plane, ellipses};
use skerry_report::plot::{Chart, Coloring, Map, Panel, svg};
use skerry_table::{Reading, Table};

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
fn a_crowded_map_stays_small() {
    let mut stream = Stream::new(0);
    let rows = Vec::from_iter((0..200_000).map(|_| [stream.unit::<f64>(), 0.01 * stream.unit::<f64>()]));
    let points = circles(&plain_map(Rows::from(&rows[..]))).len();
    assert!((1000..3000).contains(&points), "{points} points");
}

#[test]
fn a_few_strays_stand_at_the_edge_and_leave_the_rest_its_room() {
    let mut rows = Vec::from_iter((0..100).map(|at| [f64::from(at % 10), f64::from(at / 10)]));
    rows.extend([[1e4, 3.0], [5.0, -900.0]]);
    let picture = plain_map(Rows::from(&rows[..]));
    let heights = Vec::from_iter(circles(&picture).iter().map(|point| point.1));
    assert!(heights.len() == 100 && heights.iter().max().unwrap() - heights.iter().min().unwrap() > 850);
    assert!(picture.matches("<polygon").count() == 2 && picture.contains("2 rows beyond the frame"));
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

/// A picture of the first two columns of `lines`, coloured by the third.
fn scatter(lines: impl Iterator<Item = String>) -> String {
    let table = Table::read(format!("a,b,c\n{}", lines.collect::<String>()), &Reading::default()).unwrap();
    let (rows, coloring) = (Vec::from_iter(0..table.rows()), Coloring::column(&table, 2, 0..table.rows()));
    svg(&[Panel::Map(Map::scatter(&table, [0, 1], &rows, false, coloring))]).unwrap()
}

#[test]
fn many_classes_get_a_colour_each_and_their_names_on_the_map() {
    let picture =
        scatter((0..78).map(|row| format!("{},{},{}\n", row % 26 % 6, row % 26 / 6, 101 + row % 26)));
    assert_eq!(circles(&picture).len(), 78 + 26);
    assert!((101..127).all(|class| picture.matches(&format!(">\n{class}\n<")).count() == 2));
}

#[test]
fn skewed_numbers_get_a_logarithmic_scale_and_words_a_place_each() {
    let picture = scatter(
        (0..60).map(|row| format!("{0},{1},{0}\n", 1.3f64.powi(row) - 1.0, ["Ayr", "Ely"][row as usize % 2])),
    );
    assert!(
        ["a (log)", "c (log)", "\n1,000\n", "\n0\n", "Ayr", "Ely"].iter().all(|text| picture.contains(text))
    );
    assert!(!picture.contains("b (log)") && !picture.contains("beyond"));
}

#[test]
fn an_ellipse_lies_at_one_distance_from_its_component() {
    let plane = Plane { origin: vec![1.0, 0.0], axes: [vec![0.0, 1.0], vec![1.0, 0.0]] };
    for (shape, parameters, [xx, xy, yy]) in [
        (Covariance::Full, &[1.0, 3.0, 4.0, 4.0, 1.0, 1.0, 2.0][..], [4.0, 1.0, 2.0]),
        (Covariance::Diagonal, &[1.0, 3.0, 4.0, 4.0, 2.0], [4.0, 0.0, 2.0]),
        (Covariance::Spherical, &[1.0, 3.0, 4.0, 4.0], [4.0, 0.0, 4.0]),
    ] {
        let mixture = GaussianMixture::new(1).covariance(shape).regularization(0.0);
        let model = mixture.model_at(2, Rows::new(parameters, parameters.len()).unwrap()).unwrap();
        for [up, across] in &ellipses::<f64>(&model.view(), &plane)[0] {
            let (x, y) = (across + 1.0 - 3.0, up - 4.0);
            let squared = (yy * x * x - 2.0 * xy * x * y + xx * y * y) / (xx * yy - xy * xy);
            assert!((squared - 5.991).abs() < 1e-9, "{shape:?}: {squared}");
        }
    }
}
