//! The parts of the page that are a paragraph over charts or tables.

use skerry::NOISE;
use skerry::explore::{Exploration, Survey};
use skerry::quality::Contingency;

use crate::commands::pca;
use crate::failure::Result;
use crate::plot::{Chart, Outline, Panel, Tree, svg};
use crate::prepare::shares;
use crate::session::{Real, Session};
use crate::sweeps;
use crate::words::{count, grouped, percent};

/// How many rows a list of outliers or borderline cases has.
const LISTED: usize = 8;
/// A row whose likeliest component has less than this probability is borderline.
const SURE: f32 = 0.8;
const TIPS: usize = 26;

pub struct Section {
    pub heading: &'static str,
    pub caption: String,
    /// SVG, in which all text is escaped.
    pub pictures: Vec<String>,
    pub tables: Vec<Listing>,
}

/// A small table, whose first line is its header.
pub struct Listing {
    pub caption: String,
    pub lines: Vec<Vec<String>>,
}

/// All of them. `names` are those of the sampled rows.
pub fn all<F: Real>(session: &Session, found: &Exploration<F>, names: &[String]) -> Result<Vec<Section>> {
    let section = |heading, caption, panels: &[Panel], tables| -> Result<Section> {
        Ok(Section { heading, caption, pictures: panels.chunks(1).map(svg).collect::<Result<_>>()?, tables })
    };
    let (survey, segments) = (&found.survey, found.segments.clusters());
    let opinions = &survey.opinions;

    let collapses = if opinions.mixtures.candidates().any(|mixture| mixture.collapsed) {
        " Mixtures that collapsed on to a few rows or a repeated value get no credit for that."
    } else {
        ""
    };
    let bic = opinions.mixtures.candidates().map(|mixture| (mixture.components as f64, mixture.fair_bic));
    let bic = Chart::new("BIC of Gaussian mixtures", "k", "BIC").curve("", bic).chosen(segments as f64);
    let outline = Outline { tips: TIPS.max(segments), labels: &opinions.cut, unit: 1.0 };
    let tip =
        |rows: &[u32]| if let [row] = rows { names[*row as usize].clone() } else { count(rows.len(), "row") };
    let tree = session.check(Tree::new("Ward’s hierarchy".into(), &opinions.tree, segments, outline, tip))?;
    let panels: Vec<Panel> = sweeps::kmeans_panels(&found.sweep, segments)
        .into_iter()
        .chain([Panel::Chart(bic), Panel::Tree(tree)])
        .collect();
    let (best, lowest) = (found.sweep.chosen().clusters, opinions.mixtures.chosen().components);
    let elbow =
        found.sweep.elbow().map_or("has no elbow".into(), |elbow| format!("has its elbow at {elbow}"));
    let choice = format!(
        "The silhouette, from −1 to 1, says how much nearer rows are to their own segment than to the next: it is highest at {best}. The inertia, the spread left within segments, {elbow}. BIC is lowest at {lowest}, but counts the bell curves that it takes to cover the rows, which may be more than the groups.{collapses} In the hierarchy, long branches part real groups."
    );

    let methods = [
        ("Ward", &opinions.cut[..]),
        ("Mixture", opinions.mixture.labels()),
        ("Density", opinions.density.labels()),
    ];
    let crosstabs = methods.map(|(method, labels)| session.check(crosstab(method, &survey.segments, labels)));
    let agreement = format!(
        "How three other methods label each segment’s rows, among {}. The adjusted Rand index is 1 for the same split and 0 for chance. Ward and the mixture were told to find {segments} clusters; density (HDBSCAN) finds its own number, of any shape, and calls sparse rows noise.",
        count(names.len(), "row")
    );

    let first = percent(shares(&found.axes)[0]);
    let axes = format!(
        "The directions in which the scaled rows vary most. The first holds {first} of the variance. The loadings say how much each column counts in each direction."
    );
    Ok(vec![
        section("How many segments", choice, &panels, Vec::new())?,
        section("Do other methods agree?", agreement, &[], crosstabs.into_iter().collect::<Result<_>>()?)?,
        section(
            "Rows to look at",
            unusual(survey),
            &[],
            [outliers(survey, names), borderline(survey, names)]
                .into_iter()
                .filter(|table| table.lines.len() > 1)
                .collect(),
        )?,
        section("The principal axes", axes, &pca::panels(&found.axes, session.input.names()), Vec::new())?,
    ])
}

fn crosstab(method: &str, segments: &[i32], labels: &[i32]) -> skerry::Result<Listing> {
    let table = Contingency::new(labels, segments)?;
    let last = |labels: &[i32]| labels.iter().copied().max().unwrap_or(NOISE);
    let header =
        ["Segment".into()].into_iter().chain((0..=last(segments)).map(|segment| segment.to_string()));
    let line = |label: i32| {
        let name = if label == NOISE { "Noise".into() } else { format!("{method} {label}") };
        [name]
            .into_iter()
            .chain((0..=last(segments)).map(|segment| grouped(table.count(label, segment))))
            .collect()
    };
    let lines = (0..=last(labels)).chain(labels.contains(&NOISE).then_some(NOISE)).map(line);
    let caption = format!("{method}: adjusted Rand index {:.2}", table.adjusted_rand());
    Ok(Listing { caption, lines: [header.collect()].into_iter().chain(lines).collect() })
}

/// A sampled row's components with their probabilities, likeliest first.
fn odds(survey: &Survey, at: usize) -> Vec<(usize, f32)> {
    let components = survey.opinions.mixture.components();
    let mut odds: Vec<_> =
        survey.opinions.probabilities[at * components..][..components].iter().copied().enumerate().collect();
    odds.sort_by(|a, b| b.1.total_cmp(&a.1));
    odds
}

fn unusual(survey: &Survey) -> String {
    let (density, rows) = (&survey.opinions.density, survey.rows.len());
    let share = |count: usize| percent(count as f64 / rows as f64);
    let noise = share(density.labels().iter().filter(|&&label| label == NOISE).count());
    let unsure = share((0..rows).filter(|&at| odds(survey, at)[0].1 < SURE).count());
    let (clusters, sure) = (count(density.clusters(), "cluster"), percent(SURE.into()));
    format!(
        "Density finds {clusters} and leaves {noise} of the rows as noise; an outlier score near 1 marks a row far from any dense place. For {unsure} of the rows, the mixture is less than {sure} sure of the component."
    )
}

fn listing(caption: &str, header: [&str; 3], lines: impl Iterator<Item = [String; 3]>) -> Listing {
    let lines = [header.map(String::from)].into_iter().chain(lines.take(LISTED));
    Listing { caption: caption.into(), lines: lines.map(Vec::from).collect() }
}

fn outliers(survey: &Survey, names: &[String]) -> Listing {
    let scores = survey.opinions.density.outlier_scores();
    let mut order: Vec<usize> = (0..names.len()).filter(|&at| scores[at] > 0.0).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let line = |at: usize| [names[at].clone(), survey.segments[at].to_string(), format!("{:.2}", scores[at])];
    listing("The most outlying", ["Row", "Segment", "Outlier score"], order.into_iter().map(line))
}

fn borderline(survey: &Survey, names: &[String]) -> Listing {
    let mut order: Vec<_> =
        (0..names.len()).map(|at| (at, odds(survey, at))).filter(|(_, odds)| odds[0].1 < SURE).collect();
    order.sort_by(|a, b| a.1[0].1.total_cmp(&b.1[0].1));
    let line = |(at, odds): (usize, Vec<(usize, f32)>)| {
        let two: Vec<String> = odds
            .iter()
            .take(2)
            .map(|(component, p)| format!("{component}: {}", percent((*p).into())))
            .collect();
        [names[at].clone(), survey.segments[at].to_string(), two.join(", ")]
    };
    listing("The most borderline", ["Row", "Segment", "Mixture’s odds"], order.into_iter().map(line))
}
