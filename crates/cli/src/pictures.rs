//! Maps of a session's rows.

use skerry::Features;
use skerry::decomposition::Pca;
use skerry_report::Real;
use skerry_report::charts::axes::describe;
use skerry_report::charts::mixture::Plane;
use skerry_report::plot::{Coloring, Map, Panel};
use skerry_table::Result;

use crate::prepare::project;
use crate::session::Session;

/// The colours that `--color` asks for, or else those of any `labels`.
pub fn coloring(session: &Session, labels: Option<&[i32]>) -> Coloring {
    let input = &session.input;
    match (session.color, labels) {
        (Some(column), _) => Coloring::column(&input.table, column, input.table_rows(0..input.matrix().rows)),
        (None, Some(labels)) => Coloring::labels("cluster", labels),
        (None, None) => Coloring::Plain,
    }
}

/// A map of rows of any width, on their principal axes if need be.
pub fn overview<'a, F: Real>(
    session: &Session,
    rows: impl Into<Features<'a, F>>,
    labels: Option<&[i32]>,
) -> Result<Panel> {
    Ok(Panel::Map(projection(session, rows, labels)?.0))
}

/// That map, and the plane that it shows, unless the rows have one column.
pub fn projection<'a, F: Real>(
    session: &Session,
    rows: impl Into<Features<'a, F>>,
    labels: Option<&[i32]>,
) -> Result<(Map, Option<Plane>)> {
    let (coloring, rows) = (coloring(session, labels), rows.into());
    if rows.columns() <= 2 || rows.len() < 2 {
        let mut values =
            vec![F::ZERO; if let Features::Sparse(_) = rows { rows.len() * rows.columns() } else { 0 }];
        let rows = match rows {
            Features::Dense(rows) => rows,
            Features::Sparse(rows) => rows.expand(&mut values),
        };
        let (names, plane) =
            (session.column_names(), Plane { origin: vec![0.0; 2], axes: [vec![1.0, 0.0], vec![0.0, 1.0]] });
        let map = Map::new(&names[..names.len().min(2)].join(" and "), rows, coloring);
        return Ok((map, (rows.columns() == 2).then_some(plane)));
    }
    let (fit, projected) = project(session, Pca::new(2), rows)?;
    let (model, widen) = (fit.model(), |values: &[F]| values.iter().map(|value| value.as_f64()).collect());
    let plane =
        Plane { origin: widen(model.mean()), axes: [0, 1].map(|axis| widen(model.components().row(axis))) };
    let title = if session.input.is_precomputed {
        "The rows of distances, on their principal axes".into()
    } else {
        describe(&fit)
    };
    Ok((Map::new(&title, session.rows::<F>(&projected)?, coloring), Some(plane)))
}
