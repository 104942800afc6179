//! `skerry spectral`

use crate::harness::Folder;

/// Three rings, one inside another. Rows take them in turn.
fn rings() -> Folder {
    let rows = (0..300).map(|row| {
        let ((sin, cos), radius) = (f64::from(row / 3).sin_cos(), f64::from(1 + row % 3 * 3));
        format!("{},{}\n", radius * cos, radius * sin)
    });
    Folder::with("t.csv", format!("x,y\n{}", rows.collect::<String>()))
}

#[test]
fn rings_are_found_and_the_choice_is_explained() {
    let (folder, expected) = (rings(), [0.0, 1.0, 2.0].repeat(100));
    assert_eq!(folder.run("spectral t.csv --clusters 3").numbers(), expected);
    let outcome = folder.run("spectral t.csv --plot rings.svg");
    assert_eq!(outcome.numbers(), expected);
    assert!(outcome.stderr.contains("Chose 3 clusters"), "{}", outcome.stderr);
    assert!(folder.text("rings.svg").contains("Eigenvalues of the graph"));
}

#[test]
fn an_even_spread_has_no_jump() {
    let grid: String = (0..400).map(|row| format!("{}.5,{}.5\n", row / 20, row % 20)).collect();
    assert!(Folder::with("t.csv", grid).run("spectral t.csv").stderr.contains("no number stands out"));
}

#[test]
fn too_many_pieces_and_bad_options_are_named() {
    assert!(rings().run("spectral t.csv --clusters 2").stderr.contains("in 3 pieces"));
    rings().fails("spectral t.csv --neighbors 1", 2, "--neighbors is 1, but must be from 2 to 300");
}
