//! What was done and found, in sentences that claim no more than was measured.

use skerry::explore::{Exploration, Explore, Survey};
use skerry::stability::{GroupStability, Stability};

use crate::input::Input;
use crate::prepare::describe;
use crate::session::Real;
use crate::summary::quantile;
use crate::words::{count, list, percent, rounded};

/// Silhouettes closer than this do not tell two numbers of segments apart.
const CLOSE_SILHOUETTE: f64 = 0.03;
/// A column with more than this share of its cells filled in can shape the segments through the filling.
const MUCH_FILLED: f64 = 0.1;
/// From this distortion on, a map's sizes or gaps mislead.
const MISLEADING: f64 = 2.0;

fn holding(groups: &[GroupStability]) -> Vec<String> {
    groups.iter().enumerate().filter(|(_, group)| group.holds()).map(|(label, _)| label.to_string()).collect()
}

/// The main finding.
pub fn verdict(survey: &Survey) -> String {
    let groups = &survey.standings();
    let (held, dense) = (holding(groups), holding(&survey.opinions.dense_groups).len());
    let segments = count(groups.len(), "segment");
    if groups.iter().filter(|group| group.is_judged()).count() < 2 && dense < 2 {
        format!(
            "Of the {segments}, fewer than two have the rows that it takes to tell whether they are real."
        )
    } else if held.len() == groups.len() {
        format!(
            "The rows fall into {segments} that hold: each is separate in the table, and stays apart from map to map."
        )
    } else if dense >= 2 && dense > held.len() {
        format!(
            "Density finds {dense} separate groups that k-means misses. Its {segments} cut across them or lump them together: colour the map by density cluster to see them."
        )
    } else if let ([], [cluster]) = (&held[..], &holding(&survey.opinions.dense_groups)[..]) {
        format!(
            "The {segments} are slices, which may still be useful. But one group does stand apart from the other rows: colour the map by density cluster, and look for cluster {cluster}."
        )
    } else if held.is_empty() && groups.iter().any(|group| group.separate) {
        format!("There are gaps between the {segments}, but none stays apart from map to map.")
    } else if held.is_empty() {
        format!(
            "No clusters were found with a gap between them. The {segments} are slices of one cloud or groups that overlap, and may still be useful."
        )
    } else {
        format!("Of {segments}, these hold as separate groups: {}. The others are slices.", list(held))
    }
}

/// How one segment fared in the stability check.
pub fn standing(group: &GroupStability) -> String {
    let (together, apart, maps) = (group.together, group.apart, Stability::MAPS);
    let opening = match group {
        group if !group.is_judged() => return "Too few rows to judge.".into(),
        group if group.holds() => "Holds. Separate in the table",
        group if group.separate => "Unsteady. Separate in the table",
        _ => "A slice. Not separate in the table",
    };
    format!("{opening}; together on {together} and apart on {apart} of {maps} maps.")
}

/// What to keep in mind beside the verdict.
pub fn cautions<F: Real>(input: &Input, found: &Exploration<F>) -> Vec<String> {
    let (survey, segments, rows) = (&found.survey, found.segments.clusters(), input.matrix().rows);
    let mut cautions = Vec::new();
    let (held, dense) = (holding(&survey.standings()).len(), holding(&survey.opinions.dense_groups).len());
    if held == segments && dense > held {
        cautions.push(format!("Density divides the rows further, into {dense} groups that hold."));
    }
    let spots = survey.opinions.density.clusters();
    if held == 0 && spots > dense + 1 {
        cautions.push(format!(
            "Density marks {spots} crowded spots, of which {} do not stand apart: those may be groups that overlap, or chance.",
            spots - dense
        ));
    }
    let is_torn = |group: &GroupStability| group.holds() && 2 * group.together <= Stability::MAPS;
    for (segment, _) in survey.standings().iter().enumerate().filter(|(_, group)| is_torn(group)) {
        cautions.push(format!(
            "Segment {segment} falls into pieces on most maps: it may be several groups, or one thin one."
        ));
    }
    for (distortion, what) in [
        (survey.stability.size_distortion(), "Island sizes"),
        (survey.stability.gap_distortion(), "The gaps between islands"),
    ] {
        cautions.extend(distortion.filter(|_| held > 0).map(|times| match times {
            MISLEADING.. => {
                format!("{what} mislead: t-SNE draws one {} times too large beside another.", rounded(times))
            }
            _ => format!("{what} follow the real ones within a factor of {times:.1}."),
        }));
    }
    let silhouettes = || found.sweep.candidates().filter_map(|k| Some((k.clusters, k.silhouette?.as_f64())));
    let own =
        silhouettes().find(|&(k, _)| k == segments).map_or(f64::from(survey.silhouette), |(_, score)| score);
    let rivals = list(
        silhouettes()
            .filter(|&(k, score)| k != segments && score > own - CLOSE_SILHOUETTE)
            .map(|(k, _)| k.to_string()),
    );
    if !rivals.is_empty() {
        cautions.push(format!(
            "Splits into {rivals} segments score about as well or better; --clusters picks one."
        ));
    } else if let Some(elbow) = found.sweep.elbow().filter(|&elbow| elbow != segments) {
        cautions.push(format!("The elbow suggests {elbow} segments instead; --clusters {elbow} shows them."));
    }
    if found.sweep.chosen().clusters == Explore::MOST_CLUSTERS {
        cautions.push(format!(
            "No more than {} segments were tried, so there may be more.",
            Explore::MOST_CLUSTERS
        ));
    }
    let stepped = list(
        (0..input.used.len())
            .filter(|&at| is_stepped(input, at))
            .map(|at| input.table.mention(input.used[at])),
    );
    if held.max(dense) > 0 && !stepped.is_empty() {
        cautions.push(format!(
            "Many rows share one value of {stepped}, so a gap may be only the step to the next value."
        ));
    }
    let filled =
        |column| input.observed(column, 0..rows).filter(|cell| cell.is_nan()).count() as f64 / rows as f64;
    let gappy =
        input.used.iter().map(|&column| (column, filled(column))).filter(|(_, share)| *share > MUCH_FILLED);
    let gappy =
        list(gappy.map(|(column, share)| format!("{} ({})", input.table.mention(column), percent(share))));
    if !gappy.is_empty() {
        cautions.push(format!(
            "Many cells were missing and filled in, which can make a group of its own: {gappy}."
        ));
    }
    cautions
}

/// Whether a quarter of a column's rows have one value.
fn is_stepped(input: &Input, column: usize) -> bool {
    let mut values = input.matrix().column_sample(column, 2000);
    let quartiles = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&mut values, share));
    quartiles.windows(2).any(|pair| pair[0] == pair[1])
}

/// Each step that was taken after reading.
pub fn steps<F: Real>(input: &Input, found: &Exploration<F>) -> Vec<String> {
    let (survey, rows) = (&found.survey, input.matrix().rows);
    let sampled = |sample: usize| {
        if sample < rows { format!("a sample of {}", count(sample, "row")) } else { "all the rows".into() }
    };
    let skewed = list(found.skewed.iter().map(|&column| input.table.mention(input.used[column])));
    let unskewing = (!skewed.is_empty()).then(|| format!("Found heavy skew in {skewed}, and put the columns through a Yeo-Johnson transform, so that a few extreme rows do not decide everything."));
    let (tried, segments) = (found.sweep.candidates().len(), count(found.segments.clusters(), "segment"));
    let scaling = if found.one_unit {
        "Left the columns unscaled: by their names, they are principal components already."
    } else {
        "Standardised each column to mean 0 and deviation 1, so that all weigh the same."
    };
    let others = [
        scaling.into(),
        format!("Kept {}.", describe(&found.reducer)),
        format!(
            "Compared k-means with 1 to {tried} segments on {}, and split all the rows into {segments}.",
            sampled(found.sweep.rows())
        ),
        format!(
            "Ran t-SNE, UMAP, Ward’s linkage, a Gaussian mixture and HDBSCAN on {}.",
            sampled(survey.rows.len())
        ),
        format!(
            "Checked the groups on {} more t-SNE maps of {}.",
            Stability::MAPS,
            sampled(survey.checked.len())
        ),
    ];
    unskewing.into_iter().chain(others).collect()
}
