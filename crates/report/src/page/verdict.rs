//! What holds and what does not, in sentences that claim no more than was measured.

use std::collections::BTreeSet;

use skerry::explore::{Exploration, Method, Survey};
use skerry::stability::{GroupStability, Stability, Standing};
use skerry_table::Input;
use skerry_table::statistics::quantile;
use skerry_table::words::{count, grouped, list, percent, quoted};

use super::categories::Category;
use super::figures::hundredths;
use super::names::row_names;
use crate::Real;

/// A column with more than this share of its cells filled in can shape the segments through the filling.
const MUCH_FILLED: f64 = 0.1;
/// From this distortion on, a map's sizes or gaps mislead.
const MISLEADING: f64 = 2.0;
/// From so many radii of its segment on, a row is far out.
const FAR: f64 = 5.0;
/// The adjusted Rand indices from which two labellings have to do with each other, and are much the same.
const RELATED: f64 = 0.3;
const ALIKE: f64 = 0.75;

/// The opening of the page.
#[derive(Default)]
pub struct Verdict {
    /// The main finding.
    pub headline: String,
    /// What can be relied on.
    pub assurances: Vec<String>,
    /// What cannot.
    pub cautions: Vec<String>,
}

/// The labels of the `groups` whose standing is `wanted`.
fn those(groups: &[GroupStability], wanted: impl Fn(Standing) -> bool) -> Vec<String> {
    (0..groups.len())
        .filter(|&label| wanted(groups[label].standing()))
        .map(|label| label.to_string())
        .collect()
}

fn real(groups: &[GroupStability]) -> Vec<String> {
    those(groups, |standing| standing >= Standing::Distinct)
}

fn is_torn(group: &GroupStability) -> bool {
    group.holds() && 2 * group.together <= Stability::MAPS
}

/// "segment 1 holds", "segments 1 and 2 hold".
fn subject(labels: Vec<String>, [one, several]: [&str; 2]) -> String {
    let (noun, verb) = if labels.len() == 1 { ("segment", one) } else { ("segments", several) };
    format!("{noun} {} {verb}", list(labels))
}

fn sentence(clause: &str) -> String {
    format!("{}{}.", clause[..1].to_uppercase(), &clause[1..])
}

pub fn method_name(method: Method) -> &'static str {
    match method {
        Method::KMeans => "k-means",
        Method::Mixture => "a Gaussian mixture",
        Method::Density => "HDBSCAN",
        Method::Genie => "Genie",
        _ => "Leiden",
    }
}

/// What there is, and then what the segments are. They were `asked` for, or else they are what there is.
fn headline<F: Real>(found: &Exploration<F>, asked: bool) -> String {
    let (standings, segments) = (&found.survey.standings, count(found.segments.clusters(), "segment"));
    let (held, groups) = (those(standings, |standing| standing == Standing::Holds), found.verdict.groups());
    if groups == 1 {
        let tiny = those(standings, |standing| standing == Standing::TooSmall);
        let slices = match () {
            () if found.survey.rows.len() < 20 => {
                format!("The rows are too few to tell whether the {segments} are real.")
            }
            () if !tiny.is_empty() && tiny.len() + 1 == standings.len() => {
                sentence(&format!("{} too few rows to be more than outliers", subject(tiny, ["has", "have"])))
            }
            () if !asked && found.verdict.guess.is_some() => {
                format!("The rows do thin out between the {segments}, but no more than chance can make them.")
            }
            () => format!(
                "The {segments} are slices of one cloud, or groups that overlap too much to tell, and may still be useful."
            ),
        };
        format!("No clusters were found. {slices}")
    } else if asked {
        let own = match real(standings) {
            real if real.len() == standings.len() => "each is distinct".into(),
            real if real.is_empty() => "none is distinct".into(),
            real => subject(real, ["is distinct", "are distinct"]),
        };
        format!("The rows fall into {groups} groups. Of the {segments} that k-means made, {own}.")
    } else if held.len() == standings.len() {
        format!(
            "The rows fall into {segments} that hold: each is separate in the table, and stays apart from map to map."
        )
    } else {
        let gaps = match held.len() {
            0 => "They touch, so a row near a border could go either way".into(),
            _ => format!(
                "Only {} a gap all round, in the table and on the maps",
                subject(held, ["has", "have"])
            ),
        };
        format!(
            "The rows fall into {segments} that are distinct: the rows clearly thin out between them. {gaps}."
        )
    }
}

/// How one segment fared: a word, and the evidence.
pub fn standing(group: &GroupStability) -> (&'static str, String) {
    let maps =
        format!("Together on {} and apart on {} of {} maps.", group.together, group.apart, Stability::MAPS);
    let Some(border) = group.border else {
        return match group.standing() {
            Standing::TooSmall => ("Tiny", "Too few rows to judge.".into()),
            _ => ("Slice", "No other segment is large enough to compare it with.".into()),
        };
    };
    let (toward, thinning, evidence) = (border.toward, percent(border.thinning), border.evidence);
    let valley =
        format!("Towards segment {toward}, the rows thin out by {thinning}: {evidence:.1} standard errors");
    match group.standing() {
        Standing::Holds => ("Holds", format!("{valley}. {maps}")),
        Standing::Distinct => ("Distinct", format!("{valley}. {maps}")),
        Standing::Faint => ("Faint", format!("{valley}, which is not proof. {maps}")),
        _ => ("Slice", format!("No clear valley parts it from segment {toward}. {maps}")),
    }
}

impl Verdict {
    /// The verdict on segments that were `asked` for or not, and that Ward's and a mixture's have this `agreement` with.
    pub fn new<F: Real>(
        input: &Input,
        found: &Exploration<F>,
        asked: bool,
        categories: &[Category],
        agreement: [f64; 2],
    ) -> Self {
        let mut verdict = Self { headline: headline(found, asked), ..Self::default() };
        verdict.judge_choice(found, asked);
        verdict.place_far_group(input, found);
        verdict.compare(categories, agreement);
        verdict.judge_groups(&found.survey);
        verdict.judge_maps(&found.survey);
        verdict.judge_table(input, found);
        verdict
    }

    fn note(&mut self, is_good: bool, text: String) {
        if is_good { &mut self.assurances } else { &mut self.cautions }.push(text);
    }

    fn judge_choice<F: Real>(&mut self, found: &Exploration<F>, asked: bool) {
        let Some(best) = found.verdict.best() else { return };
        let agreeing = found.verdict.candidates.iter().filter(|other| other.groups == best.groups);
        let (methods, groups) = (list(agreeing.map(|other| method_name(other.method).into())), best.groups);
        self.assurances.push(format!(
            "Every border between {groups} groups passes the test of separation, as drawn by {methods}."
        ));
        if asked && found.segments.clusters() != groups {
            self.cautions.push(format!("Without --clusters, the segments are the {groups} groups."));
        }
    }

    fn place_far_group<F: Real>(&mut self, input: &Input, found: &Exploration<F>) {
        if let Some(first) = found.far_group.get(..3) {
            let (rows, names) = (grouped(found.far_group.len()), list(row_names(input, first)));
            let text = format!("{rows} rows lie together far from all the others. They include {names}.");
            self.note(found.verdict.groups() > 1, text);
        }
        if !found.strays.is_empty() {
            let (verb, names) =
                (if found.strays.len() == 1 { "lies" } else { "lie" }, list(row_names(input, &found.strays)));
            self.cautions
                .push(format!("{names} {verb} far from all the other rows, as a slip in typing would."));
        }
    }

    fn compare(&mut self, categories: &[Category], [ward, mixture]: [f64; 2]) {
        if let Some(best) = categories.first().filter(|best| best.agreement >= RELATED) {
            let how = if best.agreement >= ALIKE { "closely" } else { "partly" };
            self.assurances.push(format!(
                "The segments {how} follow {}, which was not used to find them (adjusted Rand index {:.2}).",
                quoted(&best.name),
                best.agreement
            ));
        }
        let is_agreed = ward.min(mixture) >= ALIKE;
        let how = if is_agreed { "draw much the same borders" } else { "do not both confirm these borders" };
        self.note(
            is_agreed,
            format!(
                "Ward’s linkage and a Gaussian mixture {how} (adjusted Rand index {} and {}).",
                hundredths(ward),
                hundredths(mixture)
            ),
        );
    }

    fn judge_groups(&mut self, survey: &Survey) {
        let groups = &survey.standings;
        let torn: Vec<String> = (0..groups.len())
            .filter(|&label| is_torn(&groups[label]))
            .map(|label| label.to_string())
            .collect();
        if !torn.is_empty() {
            let torn = subject(torn, ["falls", "fall"]);
            self.cautions.push(sentence(&format!(
                "{torn} into pieces on most maps, as several groups do, or one thin one"
            )));
        }
        let tiny = those(groups, |standing| standing == Standing::TooSmall);
        if !tiny.is_empty() && tiny.len() + 2 <= groups.len() {
            self.cautions
                .push(sentence(&format!("{} too few rows to judge", subject(tiny, ["has", "have"]))));
        }
    }

    fn judge_maps(&mut self, survey: &Survey) {
        let (islands, invented) =
            (survey.islands.groups.len(), those(&survey.islands.groups, |own| own == Standing::Slice).len());
        if invented > 0 && islands > 1 {
            let which = match invented {
                _ if invented == islands => "none is".into(),
                1 => "1 is not".into(),
                _ => format!("{invented} are not"),
            };
            self.cautions.push(format!(
                "Of the {islands} islands on the UMAP map, {which} clearly parted from all the others in the table."
            ));
        }
        let (size, gap) = (survey.stability.size_distortion(), survey.stability.gap_distortion());
        if real(&survey.standings).len() < 2 {
            return;
        }
        let are_islands = survey
            .standings
            .iter()
            .all(|group| group.holds() && !is_torn(group) || group.standing() == Standing::TooSmall);
        for (times, what) in [(size, "Island sizes"), (gap, "The gaps between islands")] {
            // Only whole islands can vouch for a map.
            let Some(times) = times.filter(|&times| times >= MISLEADING || are_islands) else { continue };
            let factor = format!("{times:.*}", usize::from(times < 10.0));
            self.note(
                times < MISLEADING,
                match times {
                    MISLEADING.. => {
                        format!("{what} mislead: t-SNE draws one {factor} times too large beside another.")
                    }
                    _ => format!("{what} on t-SNE maps follow the real ones within a factor of {factor}."),
                },
            );
        }
    }

    fn judge_table<F: Real>(&mut self, input: &Input, found: &Exploration<F>) {
        let rows = found.anomalies.len();
        let far = found.anomalies.iter().filter(|score| score.as_f64() >= FAR).count();
        if far > 0 {
            let (verb, rows) = (if far == 1 { "lies" } else { "lie" }, grouped(rows));
            self.cautions.push(format!(
                "Of {rows} rows, {} {verb} over {FAR} times as far from the centre of their segment as is usual.",
                grouped(far)
            ));
        }
        if input.sparse().is_some() {
            return;
        }
        let stepped = list(
            (0..input.used.len())
                .filter(|&at| is_stepped(input, at))
                .map(|at| input.used[at])
                .collect::<BTreeSet<_>>()
                .into_iter()
                .map(|column| input.table.mention(column))
                .take(3),
        );
        let has_groups = found.verdict.groups() > 1;
        if has_groups && !stepped.is_empty() {
            self.cautions.push(format!("Many rows share one value in columns such as {stepped}, so a border may be only the step to the next value."));
        }
        let gappy = input.used[..input.number_columns()]
            .iter()
            .map(|&column| (column, input.missing_share(column)))
            .filter(|(_, share)| *share > MUCH_FILLED);
        let gappy = list(
            gappy.map(|(column, share)| format!("{} ({})", input.table.mention(column), percent(share))),
        );
        if !gappy.is_empty() {
            self.cautions.push(format!(
                "Many cells were missing and filled in, which can make a group of its own: {gappy}."
            ));
        }
    }
}

/// Whether a quarter of a column's rows have one value.
fn is_stepped(input: &Input, column: usize) -> bool {
    let mut values = input.matrix().column(column).sample(2000);
    let quartiles = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&mut values, share));
    quartiles.windows(2).any(|pair| pair[0] == pair[1])
}
