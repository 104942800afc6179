//! A dendrogram on its side, so that the names at its tips read level.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use skerry::Float;
use skerry::linkage::{Cut, Dendrogram};

use super::scale::tick;
use super::style::{FAINT, GREY, INK, category, label, lettering};
use super::{Area, Drawn};

/// The height of a tip's line of text, and of all else in the panel.
const LINE: u32 = 30;
const SURROUND: u32 = 220;

/// The most characters of a name, and the room that each gets.
const NAME_LENGTH: usize = 32;
const CHARACTER_WIDTH: u32 = 17;

/// The corners of a merge, each a height and a place.
type Bracket = [(f64, f64); 4];

/// A dendrogram, coloured at a cut.
#[derive(Debug)]
pub struct Tree {
    /// The heading; may be empty.
    pub title: String,
    /// From the top down: each tip's name, and its cluster if it lies within one.
    tips: Vec<(String, Option<usize>)>,
    /// Each merge, with its cluster if it lies within one.
    links: Vec<(Bracket, Option<usize>)>,
    /// The height of the cut, if the tree is cut: at first, midway between the merges on either side.
    pub cut: Option<f64>,
}

/// What of a dendrogram to draw.
#[derive(Clone, Copy, Debug)]
pub struct Outline<'a> {
    /// The last merges are drawn, down to so many tips.
    pub tips: usize,
    /// The cluster of each of the dendrogram's rows.
    pub labels: &'a [i32],
    /// What heights are multiplied by.
    pub unit: f64,
}

impl Tree {
    /// Lays out `tree`, whose `outline` has the labels of a cut into so many `clusters`. A tip gets the `name` of its
    /// rows.
    pub fn new<F: Float, S: AsRef<[u64]>>(
        title: String,
        tree: &Dendrogram<F, S>,
        clusters: usize,
        outline: Outline<'_>,
        name: impl Fn(&[u32]) -> String,
    ) -> skerry::Result<Self> {
        let (tips, made) =
            (outline.tips.min(tree.rows()), tree.rows() - tree.clusters(Cut::Clusters(clusters))?);
        let (cluster, height) =
            (|row: usize| outline.labels[row] as usize, |height: F| height.as_f64() * outline.unit);
        let links = tree.links(tips)?.into_iter().map(|link| {
            let [left, right] =
                [link.left, link.right].map(|[place, below]| (height(below), -place.as_f64()));
            let path = [left, (height(link.height), left.1), (height(link.height), right.1), right];
            (path, (link.merge < made).then(|| cluster(link.row)))
        });
        let tips = tree.tips(tips)?.map(|rows| {
            let first = cluster(rows[0] as usize);
            (name(rows), rows.iter().all(|&row| cluster(row as usize) == first).then_some(first))
        });
        let below = tree.heights()[..made].iter().copied().map(height).fold(0.0, f64::max);
        let cut = tree.heights().get(made).map(|&above| (below + height(above)) / 2.0);
        Ok(Self { title, tips: tips.collect(), links: links.collect(), cut })
    }

    /// The height in pixels at which every name has a line of its own.
    pub(super) fn height(&self) -> u32 {
        self.tips.len() as u32 * LINE + SURROUND
    }

    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let top = self.links.iter().map(|(path, _)| path[1].0).fold(0.0, f64::max);
        let (heights, places) =
            (0.0..if top > 0.0 { 1.03 * top } else { 1.0 }, 0.4 - self.tips.len() as f64..0.6);
        let longest = self.tips.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let mut chart = ChartBuilder::on(area)
            .x_label_area_size(100)
            .margin_left((longest.min(NAME_LENGTH) as u32 + 3) * CHARACTER_WIDTH)
            .margin_right(48)
            .build_cartesian_2d(heights.clone(), places.clone())?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .disable_y_axis()
            .max_light_lines(0)
            .bold_line_style(FAINT.stroke_width(2))
            .axis_style(GREY.stroke_width(2))
            .x_labels(6)
            .x_label_formatter(&|&x| tick(x, &heights))
            .label_style(lettering(38))
            .x_desc("height")
            .draw()?;

        let color = |cluster: Option<usize>| cluster.map_or(INK, category);
        let upright = |x| {
            DashedPathElement::new(vec![(x, places.start), (x, places.end)], 12, 10, GREY.stroke_width(3))
        };
        chart.draw_series(self.cut.filter(|cut| heights.contains(cut)).map(upright))?;
        chart.draw_series(
            self.links.iter().map(|(path, cluster)| PathElement::new(*path, color(*cluster).stroke_width(3))),
        )?;
        let (left, above) = area.get_base_pixel();
        for (place, (name, cluster)) in self.tips.iter().enumerate() {
            let tip = (0.0, -(place as f64));
            chart.draw_series([Circle::new(tip, 7, color(*cluster).filled())])?;
            let (x, y) = chart.backend_coord(&tip);
            label(area, name, NAME_LENGTH, (x - left - 18, y - above), HPos::Right)?;
        }
        Ok(())
    }
}
