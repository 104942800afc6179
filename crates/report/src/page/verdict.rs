//! What holds and what does not, in sentences that claim no more than was measured.

use skerry::explore::{Choice, Exploration, Reason, Survey};
use skerry::stability::{GroupStability, Stability, Standing};
use skerry_table::Input;
use skerry_table::statistics::quantile;
use skerry_table::words::{count, grouped, list, percent, quoted};

use super::categories::Category;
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
    /// The colouring of the map that shows it.
    pub shown_by: Lens,
    /// What can be relied on.
    pub assurances: Vec<String>,
    /// What cannot.
    pub cautions: Vec<String>,
}

/// The groupings that a map can be coloured by, in the order in which they are offered.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Lens {
    #[default]
    Segments,
    Density,
    Islands,
}

/// The labels of the `groups` whose standing is `wanted`.
fn those(groups: &[GroupStability], wanted: impl Fn(Standing) -> bool) -> Vec<String> {
    (0..groups.len())
        .filter(|&label| wanted(groups[label].standing()))
        .map(|label| label.to_string())
        .collect()
}

fn holding(groups: &[GroupStability]) -> Vec<String> {
    those(groups, |standing| standing == Standing::Holds)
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

/// `density_agrees` is whether its clusters are much the same as the segments.
fn headline(survey: &Survey, choice: &Choice, density_agrees: bool, far_group: usize) -> (String, Lens) {
    let (groups, dense) = (&survey.standings, holding(&survey.opinions.dense.groups));
    let distinct_dense = real(&survey.opinions.dense.groups);
    let judged = those(groups, |standing| standing > Standing::TooSmall).len();
    let (held, real, segments) = (holding(groups), real(groups), count(groups.len(), "segment"));
    let parted = if judged == groups.len() { segments.clone() } else { count(judged, "larger segment") };
    // A map picks its islands along the thinnest places, so only a clear valley vouches for one.
    let islands =
        survey.islands.groups.iter().filter(|island| island.border.is_some_and(|own| own.is_clear())).count();
    let likely = those(groups, |standing| standing >= Standing::Faint).len();
    let is_probable = likely == judged && choice.beats_baseline();
    let outdo_segments = |found: usize| found >= 2 && found > real.len() && !(is_probable && found <= judged);
    let text = if judged >= 2 && held.len() == judged {
        format!(
            "The rows fall into {parted} that hold: each is separate in the table, and stays apart from map to map."
        )
    } else if dense.len() >= 2
        && dense.len() > held.len()
        && dense.len() >= real.len() + usize::from(density_agrees)
    {
        let text = format!(
            "Density finds {} separate groups that k-means misses. Its {segments} cut across them or lump them together.",
            dense.len()
        );
        return (text, Lens::Density);
    } else if judged < 2 {
        format!(
            "Of the {segments}, fewer than two have the rows that it takes to tell whether they are real."
        )
    } else if real.len() == judged {
        let gaps = if held.is_empty() {
            "They touch, so a row near a border could go either way".into()
        } else {
            format!("With a gap all round, {}; the others touch", subject(held, ["holds", "hold"]))
        };
        format!(
            "The rows fall into {parted} that are distinct: the rows clearly thin out between them. {gaps}."
        )
    } else if outdo_segments(distinct_dense.len()) && !density_agrees {
        let text = format!(
            "Density finds {} distinct groups that k-means misses: the rows clearly thin out between them. Its {segments} cut across them or lump them together.",
            distinct_dense.len()
        );
        return (text, Lens::Density);
    } else if outdo_segments(islands) {
        let text = format!(
            "Of the islands on the UMAP map, {islands} are distinct in the table too. Among the {segments} of k-means, {}.",
            if real.is_empty() { "none is".into() } else { format!("only {}", real.len()) }
        );
        return (text, Lens::Islands);
    } else if is_probable {
        format!(
            "The {parted} are probably groups that overlap. The rows thin out between them, if not clearly everywhere, and they are tighter than slices of evenly spread rows."
        )
    } else if !real.is_empty() {
        format!(
            "Of {segments}, {}. Nothing clearly parts the others.",
            subject(real, ["is a group of its own", "are groups of their own"])
        )
    } else if let [cluster] = &distinct_dense[..] {
        let text = format!(
            "The {segments} are slices, which may still be useful. But one group does stand apart from the other rows: density cluster {cluster}."
        );
        return (text, Lens::Density);
    } else if far_group > 0 {
        format!("The {segments} are slices, which may still be useful. But {}", apart(far_group))
    } else if likely == judged {
        format!(
            "No clusters were found with a gap between them. The rows do thin out between the {parted}, but not clearly enough to count."
        )
    } else {
        format!(
            "No clusters were found. The {segments} are slices of one cloud, or groups that overlap too much to tell, and may still be useful."
        )
    };
    (text, Lens::Segments)
}

fn apart(far_group: usize) -> String {
    format!("{} rows form a small group far from all the others.", grouped(far_group))
}

/// How one segment fared: a word, and the evidence.
pub fn standing(group: &GroupStability) -> (&'static str, String) {
    let maps =
        format!("Together on {} and apart on {} of {} maps.", group.together, group.apart, Stability::MAPS);
    let (toward, thinning) = group.border.map_or((0, 0.0), |border| (border.toward, border.thinning));
    let valley = format!("Towards segment {toward}, the rows thin out by {}", percent(thinning));
    match group.standing() {
        Standing::TooSmall => ("Tiny", "Too few rows to judge.".into()),
        Standing::Holds => ("Holds", format!("Separate in the table. {maps}")),
        Standing::Distinct => ("Distinct", format!("{valley}. {maps}")),
        Standing::Faint if group.separate => {
            ("Faint", format!("Separate in the table, but unsteady. {maps}"))
        }
        Standing::Faint => ("Faint", format!("{valley}, which is not proof. {maps}")),
        Standing::Slice if group.border.is_none() => ("Slice", format!("Not separate in the table. {maps}")),
        Standing::Slice => ("Slice", format!("No clear valley parts it from segment {toward}. {maps}")),
    }
}

impl Verdict {
    pub fn new<F: Real>(
        input: &Input,
        found: &Exploration<F>,
        categories: &[Category],
        [ward, mixture, density]: [f64; 3],
    ) -> Self {
        let (headline, shown_by) =
            headline(&found.survey, &found.choice, density >= ALIKE, found.far_group.len());
        let mut verdict = Self { headline, shown_by, ..Self::default() };
        verdict.place_far_group(input, &found.far_group);
        verdict.compare(categories, [ward, mixture]);
        verdict.judge_groups(&found.survey);
        verdict.judge_maps(&found.survey);
        verdict.judge_choice(&found.choice);
        verdict.judge_table(input, found);
        verdict
    }

    fn note(&mut self, is_good: bool, text: String) {
        if is_good { &mut self.assurances } else { &mut self.cautions }.push(text);
    }

    fn place_far_group(&mut self, input: &Input, rows: &[usize]) {
        if !rows.is_empty() {
            let names = list(row_names(input, &rows[..3]));
            self.assurances.push(format!("{} It includes {names}.", apart(rows.len())));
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
        self.note(is_agreed, format!("Ward’s linkage and a Gaussian mixture {how} (adjusted Rand index {ward:.2} and {mixture:.2})."));
    }

    fn judge_groups(&mut self, survey: &Survey) {
        let (groups, dense) = (&survey.standings, holding(&survey.opinions.dense.groups).len());
        let finer = real(&survey.islands.groups).len();
        if self.shown_by == Lens::Segments && dense > groups.len() {
            self.assurances.push(format!("Density divides the rows further, into {dense} groups that hold."));
        } else if self.shown_by == Lens::Segments && finer > groups.len() {
            self.assurances.push(format!("The UMAP map divides the rows further, into {finer} islands that are distinct in the table too."));
        }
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
        if invented > 0 {
            let which = if invented == islands {
                "each is".into()
            } else {
                format!("{invented} {}", if invented == 1 { "is" } else { "are" })
            };
            self.cautions.push(format!(
                "Of the {islands} islands on the UMAP map, {which} not clearly parted from some other in the table."
            ));
        }
        let (size, gap) = (survey.stability.size_distortion(), survey.stability.gap_distortion());
        if self.shown_by != Lens::Segments || real(&survey.standings).len() < 2 {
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

    fn judge_choice(&mut self, choice: &Choice) {
        let silhouettes = || choice.sweep.candidates().filter_map(|k| Some((k.clusters, k.silhouette?)));
        let own =
            silhouettes().find(|&(k, _)| k == choice.clusters).map_or(f32::INFINITY, |(_, score)| score);
        let rivals: Vec<String> = silhouettes()
            .filter(|&(k, score)| k != choice.clusters && score > own - Choice::CLOSE)
            .map(|(k, _)| k.to_string())
            .collect();
        let (best, tried) = (choice.sweep.chosen().clusters, choice.sweep.candidates().len());
        let elbow = choice.sweep.elbow().filter(|&elbow| elbow != choice.clusters);
        self.cautions.extend(match (choice.reason, rivals.len()) {
            (Reason::Valleys, _) => {
                Some(format!("A coarser split has a higher silhouette; --clusters {best} shows it."))
            }
            (_, 0) => elbow.map(|elbow| {
                format!("The elbow suggests {elbow} segments instead; --clusters {elbow} shows them.")
            }),
            (_, 1..=3) => Some(format!(
                "A split into {} segments scores about as well or better; --clusters picks one.",
                list(rivals).replace(" and ", " or ")
            )),
            _ => Some(
                "No number of segments stands out: many score about as well. --clusters picks one.".into(),
            ),
        });
        if choice.reason != Reason::Asked && choice.clusters == tried && tried >= 10 {
            self.cautions.push(format!(
                "The segments are the most that were compared, {tried}, so there may be more."
            ));
        }
    }

    fn judge_table<F: Real>(&mut self, input: &Input, found: &Exploration<F>) {
        let rows = input.matrix().rows;
        let far = found.anomalies.iter().filter(|score| score.as_f64() >= FAR).count();
        if far > 0 {
            let (verb, rows) = (if far == 1 { "lies" } else { "lie" }, grouped(rows));
            self.cautions.push(format!(
                "Of {rows} rows, {} {verb} over {FAR} times as far from the nearest centre as is usual.",
                grouped(far)
            ));
        }
        let stepped = list(
            (0..input.used.len())
                .filter(|&at| is_stepped(input, at))
                .map(|at| input.table.mention(input.used[at]))
                .take(3),
        );
        let has_groups = self.shown_by != Lens::Segments || !real(&found.survey.standings).is_empty();
        if has_groups && !stepped.is_empty() {
            self.cautions.push(format!("Many rows share one value in columns such as {stepped}, so a border may be only the step to the next value."));
        }
        let gappy = input
            .used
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
