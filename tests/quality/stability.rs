use skerry::stability::{Stability, borders};
use skerry::{Error, Exec, Stream, mixture::KMeans};
use skerry_testkit::data::{Table, blobs, moons};

fn holding(table: &Table<f32>, labels: &[i32]) -> usize {
    let fit = Stability::new().fit(table, labels).unwrap();
    fit.groups().iter().filter(|group| group.holds()).count()
}

#[test]
fn real_groups_hold_whatever_their_shape() {
    let (blobs, moons) = (blobs(240, 10, 4, 0), moons(300, 0.05, 0));
    assert_eq!((holding(&blobs, blobs.groups()), holding(&moons, moons.groups())), (4, 2));
}

#[test]
fn two_blobs_under_one_label_are_not_together() {
    let table = blobs::<f32>(150, 10, 3, 0).grouped(|row| i32::from(row % 3 == 0));
    let fit = Stability::new().fit(&table, table.groups()).unwrap();
    assert_eq!([0, 1].map(|group| fit.groups()[group].together), [0, Stability::MAPS]);
}

#[test]
fn slices_of_one_cloud_do_not() {
    let mut stream = Stream::new(0);
    let uniform = [1, 2, 10].map(|columns| Table::from_fn(200, columns, |_, _| stream.unit()));
    for table in uniform.into_iter().chain([blobs(200, 2, 1, 0), blobs(200, 10, 1, 0), moons(300, 0.05, 0)]) {
        let slices = KMeans::new(2).fit(&table).unwrap();
        assert_eq!(holding(&table, slices.labels()), 0, "{} columns", table.rows().columns());
    }
}

/// How many of the k-means clusters of a table have a clear valley at every border.
fn parted(table: &Table<f32>, clusters: usize) -> usize {
    let fit = KMeans::new(clusters).fit(table).unwrap();
    let borders = borders(table.rows(), fit.labels(), Exec::default()).unwrap();
    borders.iter().flatten().filter(|border| border.is_clear()).count()
}

#[test]
fn valleys_part_groups_that_touch_but_not_slices_or_arcs() {
    let touching =
        blobs::<f32>(900, 6, 1, 0).map(|row, column, value| value + 3.2 * f64::from(row % 3 == column));
    assert_eq!(parted(&touching, 3), 3);

    let mut stream = Stream::new(0);
    let ring = Table::from_fn(900, 2, |row, column| {
        (row as f64 + 1.57 * column as f64).sin() + 0.1 * stream.unit::<f64>()
    });
    assert_eq!(parted(&ring, 2), 0);
    for (rows, columns) in [(60, 1), (60, 80), (200, 2), (200, 30), (900, 1), (900, 5)] {
        for cloud in [Table::from_fn(rows, columns, |_, _| stream.unit()), blobs(rows, columns, 1, 0)] {
            assert_eq!([2, 3, 6].map(|clusters| parted(&cloud, clusters)), [0; 3], "{rows} x {columns}");
        }
    }
}

#[test]
fn stragglers_do_not_join_long_groups_that_lie_side_by_side() {
    for seed in 0..3 {
        let lines = blobs::<f32>(600, 2, 1, seed)
            .map::<f32>(
                |row, column, value| if column == 0 { 22.0 * value } else { value + (row % 2 * 12) as f64 },
            )
            .grouped(|row| row as i32 % 2);
        let borders = borders(lines.rows(), lines.groups(), Exec::default()).unwrap();
        assert!(borders[0].is_some_and(|border| border.is_clear()), "{borders:?}");
    }
}

#[test]
fn maps_even_out_sizes() {
    let distortion = |loose: f64| {
        let table = blobs::<f32>(300, 5, 1, 0).grouped(|row| i32::from(row >= 250));
        let table = table.map::<f32>(|row, _, value| if row < 250 { value } else { 80.0 + loose * value });
        Stability::new().fit(&table, table.groups()).unwrap().size_distortion().unwrap()
    };
    let (uneven, even) = (distortion(8.0), distortion(1.0));
    assert!(uneven > 8.0 && uneven > 3.0 * even, "{uneven} and {even}");
}

#[test]
fn bad_input_is_refused_before_any_map() {
    let table = blobs::<f32>(30, 2, 2, 0);
    let exec = Exec::serial().observed_by(&|_| std::ops::ControlFlow::Break(()));
    let error = |options: Stability, labels: &[i32]| options.fit_with(&table, labels, exec).unwrap_err();
    assert!(matches!(error(Stability::new(), &[5000; 30]), Error::TooMany { what: "groups", .. }));
    for perplexities in [[f64::NAN, 5.0, 9.0], [9.0, 5.0, 20.0]] {
        let options = Stability::new().perplexities(perplexities);
        assert!(matches!(error(options, table.groups()), Error::OutOfRange { .. }));
    }
    let fit = Stability::new().fit(&table, table.groups()).unwrap();
    assert!(fit.judge(table.rows().slice(0..0), &[], Exec::serial()).is_err());
}
