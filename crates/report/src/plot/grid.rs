//! A small matrix in colour, such as the loadings of principal components.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::style::{diverging, label};
use super::{Area, Drawn};

const MOST_ROWS: usize = 22;
const MOST_COLUMNS: usize = 8;
const NAMES_WIDTH: i32 = 440;
const HEADER_HEIGHT: i32 = 44;

/// A matrix of values from -1 to 1. Of a large one, the first columns and their strongest rows are drawn.
#[derive(Debug)]
pub struct Grid {
    /// The heading; may be empty.
    pub title: String,
    /// The names of the rows.
    pub rows: Vec<String>,
    /// The names of the columns.
    pub columns: Vec<String>,
    /// The values, column after column, as components are stored.
    pub values: Vec<f64>,
}

impl Grid {
    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let columns = &self.columns[..self.columns.len().min(MOST_COLUMNS)];
        let value = |row: usize, column: usize| self.values[column * self.rows.len() + row];
        let strength =
            |row: usize| (0..columns.len()).map(|column| value(row, column).abs()).fold(0.0, f64::max);
        let mut rows: Vec<usize> = (0..self.rows.len()).collect();
        rows.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
        rows.truncate(MOST_ROWS);
        rows.sort_unstable();
        if rows.len() < self.rows.len() {
            let shown = format!("strongest {} of {}", rows.len(), self.rows.len());
            label(area, &shown, 28, (NAMES_WIDTH - 16, HEADER_HEIGHT / 2), HPos::Right)?;
        }

        let (width, height) = area.dim_in_pixel();
        let across = ((width as i32 - NAMES_WIDTH) / columns.len().max(1) as i32).min(220);
        let down = ((height as i32 - HEADER_HEIGHT) / rows.len().max(1) as i32).min(110);
        let left = |column: usize| NAMES_WIDTH + column as i32 * across;
        for (column, name) in columns.iter().enumerate() {
            label(area, name, 8, (left(column) + across / 2, HEADER_HEIGHT / 2), HPos::Center)?;
        }
        for (line, row) in (0..).zip(rows) {
            let top = HEADER_HEIGHT + line * down;
            label(area, &self.rows[row], 24, (NAMES_WIDTH - 16, top + down / 2), HPos::Right)?;
            for column in 0..columns.len() {
                let (value, corners) =
                    (value(row, column), [(left(column), top), (left(column + 1) - 3, top + down - 3)]);
                area.draw(&Rectangle::new(corners, diverging(value).filled()))?;
                label(
                    area,
                    &format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0),
                    8,
                    (left(column) + across / 2, top + down / 2),
                    HPos::Center,
                )?;
            }
        }
        Ok(())
    }
}
