//! The parts of the page that are a paragraph over charts or tables.

use skerry::NOISE;
use skerry::explore::{Exploration, Reason, Survey};
use skerry_table::words::{count, percent};
use skerry_table::{Input, Result};

use super::categories::Category;
use super::listings::{Listing, SURE, crosstab, odds, unusual};
use crate::charts::axes::{panels, shares};
use crate::charts::sweeps;
use crate::plot::{Chart, Outline, Panel, Tree, svg};
use crate::{Real, checked};

const TIPS: usize = 26;

pub struct Section {
    /// Its anchor, and its name among the links.
    pub link: &'static str,
    pub heading: &'static str,
    pub caption: String,
    /// SVG, in which all text is escaped.
    pub pictures: Vec<String>,
    pub tables: Vec<Listing>,
}

fn pictures(panels: &[Panel]) -> Result<Vec<String>> {
    panels.chunks(1).map(svg).collect()
}

/// The choice of k. `names` are those of the sampled rows.
pub fn choice<F: Real>(found: &Exploration<F>, names: &[String]) -> Result<Section> {
    let (choice, opinions, segments) = (&found.choice, &found.survey.opinions, found.segments.clusters());
    let [silhouette, elbow] = sweeps::kmeans_charts(&choice.sweep, segments);
    let silhouette = silhouette.curve("evenly spread rows", sweeps::silhouettes(&choice.baseline));
    let bic = opinions.mixtures.candidates().map(|mixture| (mixture.components as f64, mixture.fair_bic));
    let bic = Chart::new("BIC of Gaussian mixtures", "k", "BIC").curve("", bic).chosen(segments as f64);
    let outline = Outline { tips: TIPS.max(segments), labels: &as_segments(&found.survey), unit: 1.0 };
    let tip =
        |rows: &[u32]| if let [row] = rows { names[*row as usize].clone() } else { count(rows.len(), "row") };
    let tree = checked(Tree::new("Ward’s hierarchy".into(), &opinions.tree, segments, outline, tip))?;
    let panels = [Panel::Chart(silhouette), Panel::Chart(elbow), Panel::Chart(bic), Panel::Tree(tree)];

    let reason = match choice.reason {
        Reason::Asked => "as asked",
        Reason::Silhouette => "for the highest silhouette",
        Reason::Valleys => "the finest split with a clear valley at every border",
        Reason::Fewest => "the fewest with about the highest silhouette, as no split stands out",
    };
    let collapses = if opinions.mixtures.candidates().any(|mixture| mixture.collapsed) {
        " Mixtures that collapsed on to a few rows or a repeated value get no credit for that."
    } else {
        ""
    };
    let (best, lowest) = (choice.sweep.chosen().clusters, opinions.mixtures.chosen().components);
    let elbow =
        choice.sweep.elbow().map_or("has no elbow".into(), |elbow| format!("has its elbow at {elbow}"));
    let caption = format!(
        "There are {segments}, {reason}. The silhouette says how much nearer rows are to their own segment than to the next, and is highest at {best}; only its lead over evenly spread rows is a sign of groups. The inertia, the spread left within segments, {elbow}. BIC is lowest at {lowest}, but counts the bell curves that cover the rows, which may be more than the groups.{collapses} In the hierarchy, long branches part real groups."
    );
    Ok(Section {
        link: "Choice",
        heading: "How many segments",
        caption,
        pictures: pictures(&panels)?,
        tables: Vec::new(),
    })
}

/// Ward's clusters, each under the label of the segment that has most of it, or a new one if that is taken.
fn as_segments(survey: &Survey) -> Vec<i32> {
    let (cut, count) = (&survey.opinions.cut, survey.standings.len());
    let mut shared = vec![vec![0; count]; count];
    cut.iter()
        .zip(&survey.segments)
        .for_each(|(&cluster, &segment)| shared[cluster as usize][segment as usize] += 1);
    let mut labels: Vec<usize> = Vec::new();
    for shared in &shared {
        let best = (0..count).max_by_key(|&segment| shared[segment]).filter(|best| !labels.contains(best));
        labels.push(best.unwrap_or(count + labels.len()));
    }
    cut.iter().map(|&cluster| labels[cluster as usize] as i32).collect()
}

/// Crosstabs of the segments with other methods' clusters, and with the table's own categories.
pub fn agreement<F: Real>(found: &Exploration<F>, categories: &[Category]) -> skerry::Result<Section> {
    let (survey, opinions) = (&found.survey, &found.survey.opinions);
    let methods = [
        ("Ward", &opinions.cut[..]),
        ("Mixture", opinions.mixture.labels()),
        ("Density", opinions.density.labels()),
    ];
    let methods = methods.map(|(method, labels)| {
        let name = |label| if label == NOISE { "Noise".into() } else { format!("{method} {label}") };
        crosstab(method, &survey.segments, labels, name)
    });
    let columns = categories.iter().map(|category| {
        let name = |label: i32| category.kinds.get(label as usize).map_or("Missing".into(), String::clone);
        crosstab(&category.name, found.segments.labels(), &category.labels, name)
    });
    let own = if categories.is_empty() {
        ""
    } else {
        " Then come the table’s own categories, which no method saw."
    };
    let caption = format!(
        "How three other methods label each segment’s rows, among {}. The adjusted Rand index is 1 for the same split and 0 for chance. Ward and the mixture were told to find {} clusters; density (HDBSCAN) finds its own number, of any shape, and calls sparse rows noise.{own}",
        count(survey.rows.len(), "row"),
        found.segments.clusters()
    );
    let tables = methods.into_iter().chain(columns).collect::<skerry::Result<_>>()?;
    Ok(Section {
        link: "Agreement",
        heading: "Do other methods agree?",
        caption,
        pictures: Vec::new(),
        tables,
    })
}

/// Outliers and borderline rows. `members` are each segment's rows.
pub fn rows<F: Real>(input: &Input, found: &Exploration<F>, members: &[Vec<usize>]) -> Section {
    let (density, sampled) = (&found.survey.opinions.density, found.survey.rows.len());
    let share = |rows: usize| if rows == 0 { "none".into() } else { percent(rows as f64 / sampled as f64) };
    let noise = share(density.labels().iter().filter(|&&label| label == NOISE).count());
    let unsure = share((0..sampled).filter(|&at| odds(&found.survey, at)[0].1 < SURE).count());
    let (clusters, sure) = (count(density.clusters(), "cluster"), percent(SURE.into()));
    let caption = format!(
        "Every row was measured against its segment, from whose centre a usual row lies one radius away. Among {}, density finds {clusters} and leaves {noise} as noise; a score near 1 marks a row far from any dense place. For {unsure} of those rows, the mixture is less than {sure} sure of the component.",
        count(sampled, "row")
    );
    Section {
        link: "Outliers",
        heading: "Rows to look at",
        caption,
        pictures: Vec::new(),
        tables: unusual(input, found, members),
    }
}

/// The scree and the loadings.
pub fn axes<F: Real>(input: &Input, found: &Exploration<F>) -> Result<Section> {
    let first = percent(shares(&found.axes)[0]);
    let caption = format!(
        "The directions in which the scaled rows vary most. The first holds {first} of the variance. The loadings say how much each column counts in each direction."
    );
    let pictures = pictures(&panels(&found.axes, input.names()))?;
    Ok(Section { link: "Axes", heading: "The principal axes", caption, pictures, tables: Vec::new() })
}
