//! The parts of the page that are a paragraph over charts or tables.

use skerry::NOISE;
use skerry::explore::{Candidate, Exploration, Survey};
use skerry::stability::Border;
use skerry_table::words::{count, percent, printable};
use skerry_table::{Input, Result};

use super::categories::Category;
use super::features::Features;
use super::figures::hundredths;
use super::listings::{Entry, Listing, SURE, crosstab, highest, unusual};
use super::names::LONGEST;
use super::verdict::method_name;
use crate::charts::axes::{scree, shares};
use crate::charts::sweeps;
use crate::plot::{Chart, Outline, Panel, Tree, svg};
use crate::{Real, checked};

/// The most components whose loadings are listed.
const AXES: usize = 5;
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

/// What each method found, and the usual guides to the number of clusters.
pub fn choice<F: Real>(input: &Input, found: &Exploration<F>) -> Result<Section> {
    let (guides, survey, segments) = (&found.sweeps, &found.survey, found.segments.clusters());
    let [silhouette, elbow] = sweeps::kmeans_charts(&guides.kmeans, segments);
    let bic = guides.mixtures.candidates().map(|mixture| (mixture.components as f64, mixture.fair_bic));
    let bic = Chart::new("BIC of Gaussian mixtures", "k", "BIC").curve("", bic).chosen(segments as f64);
    let outline = Outline { tips: TIPS, labels: &as_segments(survey), unit: 1.0 };
    let tip = |rows: &[u32]| match rows {
        &[row] => format!("Row {}", input.table_row(survey.rows[row as usize]) + 1),
        _ => count(rows.len(), "row"),
    };
    let tree = Tree::new(
        "Ward’s hierarchy".into(),
        &survey.opinions.tree,
        segments.min(survey.rows.len()),
        outline,
        tip,
    );
    let panels =
        [Panel::Chart(silhouette), Panel::Chart(elbow), Panel::Chart(bic), Panel::Tree(checked(tree)?)];

    let line = |candidate: &Candidate| {
        let weakest = candidate.borders.iter().flatten().map(|border| border.evidence).reduce(f64::min);
        let [weakest, support] = [weakest, weakest.and(Some(candidate.support))]
            .map(|score| score.map_or("·".into(), |score| format!("{score:.1}")));
        [
            method_name(candidate.method).into(),
            candidate.pieces.to_string(),
            candidate.groups.to_string(),
            weakest,
            support,
        ]
        .map(Entry::from)
        .into()
    };
    let candidates = Listing {
        caption: "Each method’s best grouping".into(),
        header: ["Proposed by", "Pieces", "Groups", "Weakest border", "Support"].map(Entry::from).into(),
        lines: found.verdict.candidates.iter().map(line).collect(),
    };
    let (best, lowest) = (guides.kmeans.chosen().clusters, guides.mixtures.chosen().components);
    let elbow =
        guides.kmeans.elbow().map_or("has no elbow".into(), |elbow| format!("has its elbow at {elbow}"));
    let caption = format!(
        "Five methods cut the rows into pieces. These were cut again at any gap, and then merged until the rows thin out at every border by {} standard errors, or somewhat fewer among many groups. Under 2% of tables without groups pass that test. The charts have no say in it, since they also count slices of one cloud: up to {} clusters, the silhouette is highest at {best}, the inertia {elbow}, and BIC is lowest at {lowest}. --clusters makes any number of segments.",
        Border::CLEAR,
        guides.kmeans.candidates().len(),
    );
    Ok(Section {
        link: "Choice",
        heading: "How many groups",
        caption,
        pictures: pictures(&panels)?,
        tables: vec![candidates],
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
pub fn agreement<F: Real>(
    found: &Exploration<F>,
    categories: &[Category],
    header: &[Entry],
) -> skerry::Result<Section> {
    let (survey, opinions) = (&found.survey, &found.survey.opinions);
    let methods = [
        ("Ward", &survey.segments[..], &opinions.cut[..]),
        ("Mixture", found.segments.labels(), &opinions.components),
        ("Density", &survey.segments, survey.density.labels()),
    ];
    let methods = methods.map(|(method, segments, labels)| {
        let name = |label| if label == NOISE { "Noise".into() } else { format!("{method} {label}") };
        crosstab(method, header, segments, labels, name)
    });
    let columns = categories.iter().map(|category| {
        let name = |label: i32| category.kinds.get(label as usize).map_or("Missing".into(), String::clone);
        crosstab(&category.name, header, found.segments.labels(), &category.labels, name)
    });
    let own = if categories.is_empty() {
        ""
    } else {
        " Then come the table’s own categories, which no method saw."
    };
    let caption = format!(
        "How three other methods label each segment’s rows: the mixture all of them, and the others {}. The adjusted Rand index is 1 for the same split and 0 for chance. Ward and the mixture were told to find {} clusters; density (HDBSCAN) finds its own number, of any shape, and calls sparse rows noise.{own}",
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

/// Outliers and borderline rows.
pub fn rows<F: Real>(
    input: &Input,
    found: &Exploration<F>,
    features: &Features<'_>,
    segments: &[Entry],
) -> Section {
    let (density, sampled, odds) =
        (&found.survey.density, found.survey.rows.len(), &found.survey.opinions.probabilities);
    let share =
        |rows: usize, of: usize| if rows == 0 { "none".into() } else { percent(rows as f64 / of as f64) };
    let noise = share(density.labels().iter().filter(|&&label| label == NOISE).count(), sampled);
    let unsure = share(odds.iter().filter(|&&odds| odds < SURE).count(), odds.len());
    let (clusters, sure) = (count(density.clusters(), "cluster"), percent(SURE.into()));
    let caption = format!(
        "Every row was measured against its segment, from whose centre a usual row lies one radius away. Among {}, density finds {clusters} and leaves {noise} as noise; a score near 1 marks a row far from any dense place. The mixture leaves {unsure} of the rows less than {sure} sure of their component.",
        count(sampled, "row")
    );
    Section {
        link: "Outliers",
        heading: "Rows to look at",
        caption,
        pictures: Vec::new(),
        tables: unusual(input, found, features, segments),
    }
}

/// The scree and the loadings.
pub fn axes<F: Real>(found: &Exploration<F>, names: &[String]) -> Result<Section> {
    let first = percent(shares(&found.axes)[0]);
    let caption = format!(
        "The directions in which the scaled rows vary most. The first holds {first} of the variance. The loadings say how much each column counts in each direction."
    );
    let model = found.axes.model();
    let axes = || model.components().iter().take(AXES);
    let strength = |column: usize| axes().map(|axis| axis[column].as_f64().abs()).fold(0.0, f64::max);
    let line = |(column, _): (usize, f64)| {
        let cell =
            |loading: f64| Entry { shade: (100.0 * loading.abs()) as usize, ..hundredths(loading).into() };
        [printable(&names[column], LONGEST).into()]
            .into_iter()
            .chain(axes().map(|axis| cell(axis[column].as_f64())))
            .collect()
    };
    let loadings = Listing {
        caption: "The strongest loadings".into(),
        header: ["Column".into()]
            .into_iter()
            .chain((1..=axes().count()).map(|axis| format!("PC{axis}").into()))
            .collect(),
        lines: highest(20, (0..names.len()).map(|column| (column, strength(column))))
            .into_iter()
            .map(line)
            .collect(),
    };
    let pictures = pictures(&[Panel::Chart(scree(&found.axes))])?;
    Ok(Section { link: "Axes", heading: "The principal axes", caption, pictures, tables: vec![loadings] })
}
