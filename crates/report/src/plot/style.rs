//! The colours and the lettering that all panels share.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use skerry_table::words::printable;
use skerry_table::{Failure, Result};

use super::{Area, Drawn};

pub const INK: RGBColor = RGBColor(0x22, 0x2b, 0x35);
pub const FAINT: RGBColor = RGBColor(0xe3, 0xe7, 0xeb);
/// For noise and missing values.
pub const GREY: RGBColor = RGBColor(0xb8, 0xbe, 0xc5);

const FAMILY: &str = "sans-serif";

/// The first six are Okabe and Ito's, which stay apart under the common kinds of colour blindness.
const CATEGORIES: [u32; 12] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x6a3d9a, 0x9aa826, 0x8c564b, 0x1b2a49,
    0xe7298a, 0x66d2c0,
];
/// How many categories their colours alone tell apart.
pub const TOLD_APART: usize = CATEGORIES.len();
/// Stops along viridis.
const SEQUENTIAL: [u32; 5] = [0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725];
const DIVERGING: [u32; 3] = [0x5b9bd0, 0xf7f7f7, 0xe8825a];

fn rgb(code: u32) -> RGBColor {
    let [_, red, green, blue] = code.to_be_bytes();
    RGBColor(red, green, blue)
}

/// A colour as CSS writes it.
pub fn hex(RGBColor(red, green, blue): RGBColor) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The colour of a category. Past the fixed ones, hues advance by the golden angle.
pub fn category(index: usize) -> RGBColor {
    CATEGORIES.get(index).map(|&code| rgb(code)).unwrap_or_else(|| {
        let (red, green, blue) =
            HSLColor((index as f64 * 0.381_966).fract(), 0.6, [0.38, 0.6][index % 2]).rgb();
        RGBColor(red, green, blue)
    })
}

fn blend(stops: &[u32], share: f64) -> RGBColor {
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let index = (place as usize).min(stops.len() - 2);
    let (from, to) = (rgb(stops[index]), rgb(stops[index + 1]));
    let mix = |from: u8, to: u8| {
        (f64::from(from) + (f64::from(to) - f64::from(from)) * (place - index as f64)) as u8
    };
    RGBColor(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
}

/// The colour of a share from 0 to 1.
pub fn sequential(share: f64) -> RGBColor {
    blend(&SEQUENTIAL, share)
}

/// The colour of a value from -1 (blue) to 1 (red). Dark text is legible on all of them.
pub fn diverging(value: f64) -> RGBColor {
    blend(&DIVERGING, (value + 1.0) / 2.0)
}

/// Makes the built-in font the one that text is measured and rasterised in.
pub fn load_font() -> Result<()> {
    plotters::style::register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| Failure::Data("cannot load the built-in font".into()))
}

pub fn lettering(size: u32) -> TextStyle<'static> {
    (FAMILY, size).into_font().color(&INK)
}

/// Writes at most `longest` characters of `text`, level with the point `at`.
pub fn label<B: DrawingBackend>(
    area: &Area<B>,
    text: &str,
    longest: usize,
    at: (i32, i32),
    side: HPos,
) -> Drawn<B> {
    area.draw_text(&printable(text, longest), &lettering(32).pos(Pos::new(side, VPos::Center)), at)
}

/// Writes a panel's title, if it has one, and returns the room below it.
pub fn titled<B: DrawingBackend>(
    area: &Area<B>,
    title: &str,
) -> Result<Area<B>, DrawingAreaErrorKind<B::ErrorType>> {
    if title.is_empty() {
        return Ok(area.clone());
    }
    area.draw_text(&printable(title, 70), &lettering(38), (0, 0))?;
    Ok(area.margin(64, 0, 0, 0))
}
