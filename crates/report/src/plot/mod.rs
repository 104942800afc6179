//! Pictures: maps, charts and grids of loadings, side by side in one SVG or PNG.

mod chart;
mod coloring;
mod dendrogram;
mod frame;
mod grid;
mod map;
mod scale;
mod style;

use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;
use skerry_table::words::printable;
use skerry_table::write::file;
use skerry_table::{Failure, Result};

pub use chart::{Chart, Patch, Series};
pub use coloring::Coloring;
pub use dendrogram::{Outline, Tree};
pub use grid::Grid;
pub use map::Map;
pub use scale::Scale;
pub use style::{category, diverging, hex, sequential};

/// The size of a panel in pixels, which is twice the size that it is meant to be seen at.
const PANEL: (u32, u32) = (1400, 1000);

/// The height of the line above the panels.
const HEADING: u32 = 72;

/// A part of a picture.
type Area<B> = DrawingArea<B, Shift>;
type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// One part of a picture.
#[derive(Debug)]
pub enum Panel {
    /// Rows as points.
    Map(Map),
    /// Curves over axes.
    Chart(Chart),
    /// A small matrix in colour.
    Grid(Grid),
    /// A dendrogram, which is as tall as its names need.
    Tree(Tree),
}

/// Accepts the name of a picture that can be written.
pub fn parse_path(text: &str) -> Result<std::path::PathBuf, &'static str> {
    let known = ["svg", "png"].contains(&file::extension(Path::new(text)).as_str());
    known.then(|| text.into()).ok_or("the name must end in .svg or .png")
}

/// Writes `panels` under a `heading`, as SVG or PNG by the extension of `path`.
pub fn save(path: &Path, heading: &str, panels: &[Panel]) -> Result<()> {
    let (width, height) = (size(panels).0, size(panels).1 + HEADING);
    if file::extension(path) == "svg" {
        let mut picture = String::new();
        draw(SVGBackend::with_string(&mut picture, (width, height)), Some(heading), panels)?;
        return file::write(path, |out| out.write_all(picture.as_bytes()));
    }
    let mut pixels = vec![0; width as usize * height as usize * 3];
    draw(BitMapBackend::with_buffer(&mut pixels, (width, height)), Some(heading), panels)?;
    file::write(path, |out| {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        Ok(writer.finish()?)
    })
}

/// `panels` as an `<svg>` element, in which all text is escaped.
pub fn svg(panels: &[Panel]) -> Result<String> {
    let mut picture = String::new();
    draw(SVGBackend::with_string(&mut picture, size(panels)), None, panels)?;
    Ok(picture)
}

/// The rows and columns of panels.
fn arrangement(panels: &[Panel]) -> (usize, usize) {
    let columns = if panels.len().is_multiple_of(3) || panels.len() > 4 { 3 } else { panels.len().min(2) };
    (panels.len().div_ceil(columns).max(1), columns)
}

fn size(panels: &[Panel]) -> (u32, u32) {
    let (rows, columns) = arrangement(panels);
    let needed = |panel: &Panel| if let Panel::Tree(tree) = panel { tree.height() } else { 0 };
    (PANEL.0 * columns as u32, panels.iter().map(needed).fold(PANEL.1, u32::max) * rows as u32)
}

fn draw<B: DrawingBackend>(backend: B, heading: Option<&str>, panels: &[Panel]) -> Result<()> {
    style::load_font()?;
    let picture = backend.into_drawing_area();
    let paint = || -> Drawn<B> {
        picture.fill(&WHITE)?;
        if let Some(heading) = heading {
            let longest = picture.dim_in_pixel().0 as usize / 19;
            picture.draw_text(&printable(heading, longest), &style::lettering(38), (24, 24))?;
        }
        let below = picture.margin(heading.map_or(0, |_| HEADING), 0, 0, 0);
        for (area, panel) in below.split_evenly(arrangement(panels)).iter().zip(panels) {
            let area = area.margin(24, 24, 24, 24);
            match panel {
                Panel::Map(map) => map.draw(&style::titled(&area, &map.title)?)?,
                Panel::Chart(chart) => chart.draw(&style::titled(&area, &chart.title)?)?,
                Panel::Grid(grid) => grid.draw(&style::titled(&area, &grid.title)?)?,
                Panel::Tree(tree) => tree.draw(&style::titled(&area, &tree.title)?)?,
            }
        }
        picture.present()
    };
    paint().map_err(|error| Failure::Data(format!("cannot draw the picture: {error}")))
}
