//! What the analysis did and found, in sentences that claim no more than was measured.

use super::analysis::{Analysis, MOST_SEGMENTS};
use crate::input::Input;
use crate::words::{count, grouped, list, percent};

/// A segment with less than this share of the rows is more likely a handful of outliers.
const TINY_SHARE: f64 = 0.02;
/// Silhouettes closer than this do not tell two numbers of segments apart.
const CLOSE_SILHOUETTE: f64 = 0.03;
/// A column with more than this share of its cells filled in can shape the segments through the filling.
const MUCH_FILLED: f64 = 0.1;

/// The main finding, on Kaufman and Rousseeuw's scale for the silhouette.
pub fn verdict(analysis: &Analysis) -> String {
    let segments = count(analysis.members.len(), "segment");
    match analysis.silhouette {
        0.7.. => format!("The rows fall into {segments} that stand well apart."),
        0.5.. => {
            format!("The rows fall into {segments} that are fairly distinct, with some rows in between.")
        }
        0.25.. => format!(
            "The best split is into {segments}, but they touch or overlap. They may be convenient slices of one cloud, not natural groups."
        ),
        _ => format!("No distinct groups were found. The {segments} below only divide up one cloud of rows."),
    }
}

/// What to keep in mind beside the verdict.
pub fn cautions(input: &Input, analysis: &Analysis) -> Vec<String> {
    let rows = analysis.labels.len();
    let mut cautions = Vec::new();
    let share = |members: &Vec<usize>| members.len() as f64 / rows as f64;
    for (segment, members) in
        analysis.members.iter().enumerate().filter(|(_, members)| share(members) < TINY_SHARE)
    {
        let size = count(members.len(), "row");
        cautions.push(format!(
            "Segment {segment} has only {size}: outliers, perhaps, which flatter the silhouette."
        ));
    }
    let rivals: Vec<String> = (analysis.silhouettes.iter())
        .filter(|&&(k, score)| k != analysis.members.len() && score > analysis.silhouette - CLOSE_SILHOUETTE)
        .map(|(k, _)| k.to_string())
        .collect();
    if !rivals.is_empty() {
        cautions.push(format!("Splits into {} segments score nearly as well.", list(rivals)));
    } else if let Some(elbow) = analysis.elbow.filter(|&elbow| elbow != analysis.members.len()) {
        cautions.push(format!("The elbow suggests {elbow} segments instead; --clusters {elbow} shows them."));
    }
    if analysis.members.len() == MOST_SEGMENTS {
        cautions.push(format!("No more than {MOST_SEGMENTS} segments were tried, so there may be more."));
    }
    let filled =
        |column| input.observed(column, 0..rows).filter(|cell| cell.is_nan()).count() as f64 / rows as f64;
    let gappy =
        input.used.iter().map(|&column| (column, filled(column))).filter(|(_, share)| *share > MUCH_FILLED);
    let gappy =
        list(gappy.map(|(column, share)| format!("{} ({})", input.table.mention(column), percent(share))));
    if !gappy.is_empty() {
        cautions.push(format!(
            "Many cells were missing and filled in, which can make a segment of its own: {gappy}."
        ));
    }
    cautions.push("k-means looks for round groups of similar spread. It misses long, curved or nested ones, which the map may still show.".into());
    cautions
}

/// What the map is of.
pub fn map_caption(analysis: &Analysis) -> String {
    match (analysis.mapped.len(), analysis.labels.len()) {
        (mapped, rows) if mapped < rows => {
            format!("A t-SNE map of {} of the {}, drawn at random.", grouped(mapped), count(rows, "row"))
        }
        (_, rows) => format!("A t-SNE map of all {}.", count(rows, "row")),
    }
}

/// How the number of segments was chosen.
pub fn choice(analysis: &Analysis) -> String {
    let segments = analysis.members.len();
    let how = if analysis.given {
        format!("{segments} were asked for")
    } else {
        format!("It is highest at {segments}")
    };
    let elbow = analysis.elbow.map_or("It has no elbow".into(), |elbow| format!("Its elbow is at {elbow}"));
    format!(
        "The silhouette, from −1 to 1, says how much nearer rows are to their own segment than to the next. {how}. The inertia, the spread left within segments, falls with every segment added. {elbow}."
    )
}

/// What the principal components hold.
pub fn axes(analysis: &Analysis) -> String {
    let first = percent(analysis.variance_shares[0]);
    format!(
        "The directions in which the scaled rows vary most. The first holds {first} of the variance. The loadings say how much each column counts in each direction."
    )
}

/// Each step that was taken after reading.
pub fn steps(input: &Input, analysis: &Analysis) -> Vec<String> {
    let mut steps = Vec::new();
    if !analysis.unskewed.is_empty() {
        let names = list(analysis.unskewed.iter().map(|&column| input.table.mention(input.used[column])));
        steps.push(format!("Evened out the heavy skew of {names} by a Yeo-Johnson transform, so that a few extreme rows do not decide everything."));
    }
    steps.push("Standardised each column to mean 0 and deviation 1, so that all weigh the same.".into());
    let (kept, variance) =
        (count(analysis.kept, "principal component"), analysis.variance_shares[..analysis.kept].iter().sum());
    steps.push(format!("Kept {kept}, with {} of the variance.", percent(variance)));
    let (rows, segments) = (analysis.labels.len(), count(analysis.members.len(), "segment"));
    let sampled = |sample: usize| {
        if sample < rows { format!("a sample of {}", count(sample, "row")) } else { "all the rows".into() }
    };
    let (tried, scored) = (analysis.silhouettes.len() + 1, sampled(analysis.scored));
    steps.push(format!(
        "Compared k-means with 1 to {tried} segments on {}, by the silhouette of {scored}.",
        sampled(analysis.swept)
    ));
    steps.push(format!("Split all the rows into {segments} by k-means, the best of several starts."));
    steps.push(format!("Mapped {} by t-SNE.", sampled(analysis.mapped.len())));
    steps
}
