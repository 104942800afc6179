//! What was done, in sentences.

use skerry::explore::Exploration;
use skerry::stability::Stability;
use skerry_table::Input;
use skerry_table::statistics::levels;
use skerry_table::words::{count, list};

use crate::Real;
use crate::charts::axes::describe;

/// Each step that was taken after reading, of which one was this `scaling`.
pub fn steps<F: Real>(input: &Input, found: &Exploration<F>, scaling: &str) -> Vec<String> {
    let (survey, rows) = (&found.survey, found.anomalies.len());
    let sampled = |sample: usize| {
        if sample < rows { format!("a sample of {}", count(sample, "row")) } else { "all the rows".into() }
    };
    let skewed = list(found.skewed.iter().map(|&column| input.table.mention(input.used[column])));
    let unskewing = (!skewed.is_empty()).then(|| format!("Found heavy skew in {skewed}, and put the columns through a Yeo-Johnson transform, so that a few extreme rows do not decide everything."));
    // A finer step changes nothing that shows.
    let is_coarse = |&at: &usize| levels(input.matrix().column(at).sample(2000), 30).is_some();
    let stepped = (0..found.steps.len()).filter(|&at| found.steps[at] > 0.0).filter(is_coarse);
    let stepped = list(stepped.map(|at| input.table.mention(input.used[at])).take(5));
    let filling = (!stepped.is_empty()).then(|| format!("For the test and the maps, moved the values of {stepped} and any like them by up to half a step, so that steps do not pass for gaps."));
    let others = [
        scaling.into(),
        format!("Kept {}.", describe(&found.reducer)),
        format!(
            "Tested the groups that k-means, Gaussian mixtures, HDBSCAN, Genie and Leiden propose for {}.",
            sampled(survey.rows.len())
        ),
        format!(
            "Split all the rows into {}, and mapped them by t-SNE, UMAP and PCA.",
            count(found.segments.clusters(), "segment")
        ),
        format!(
            "Checked the groups on {} more t-SNE maps of {}.",
            Stability::MAPS,
            sampled(survey.checked.len())
        ),
    ];
    unskewing.into_iter().chain(others).chain(filling).collect()
}
