//! The words that set each segment's texts apart.

use std::collections::{BTreeMap, BTreeSet};

use skerry::explore::Survey;
use skerry_table::Input;

/// The words on a card.
const MOST: usize = 6;

/// For each segment, the words that far more of its sampled rows have than of the others, in the column of longest
/// texts. None if no column holds phrases.
pub fn frequent_words(input: &Input, survey: &Survey) -> Vec<Vec<String>> {
    let read = |column: usize| input.table.texts(column, input.table_rows(survey.rows.iter().copied()));
    let length =
        |texts: &Vec<String>| texts.iter().map(|text| text.split_whitespace().count()).sum::<usize>();
    let columns = (0..input.table.width()).filter(|&column| input.table.column(column).is_words());
    let texts = columns.map(read).max_by_key(length).filter(|texts| length(texts) >= 3 * texts.len());

    let segments = survey.standings.len();
    let (mut holders, mut sizes) = (BTreeMap::<String, Vec<f64>>::new(), vec![0.0; segments]);
    for (text, &segment) in texts.iter().flatten().zip(&survey.segments) {
        let words = text
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.chars().filter(|c| c.is_alphabetic()).count() > 1);
        for word in BTreeSet::from_iter(words.map(str::to_lowercase)) {
            holders.entry(word).or_insert_with(|| vec![0.0; segments])[segment as usize] += 1.0;
        }
        sizes[segment as usize] += 1.0;
    }
    let of = |segment: usize| {
        // The word's term of the Kullback-Leibler divergence, which is small for words that are common everywhere.
        let score = |counts: &[f64]| {
            let others = |counts: &[f64]| counts.iter().sum::<f64>() - counts[segment] + 1.0;
            let (inside, outside) = (counts[segment] / sizes[segment], others(counts) / others(&sizes));
            (counts[segment] >= 3.0 && inside >= 2.0 * outside).then(|| inside * (inside / outside).ln())
        };
        let mut scored =
            Vec::from_iter(holders.iter().filter_map(|(word, counts)| Some((word, score(counts)?))));
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.into_iter().take(MOST).map(|(word, _)| word.clone()).collect()
    };
    (0..segments).map(of).collect()
}
