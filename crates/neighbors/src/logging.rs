//! How this crate's fits appear in `defmt` logs.

use crate::{CoreDistancesFit, IndexModel, KnnFit, SpanningTreeFit};

skerry_core::defmt_summaries! {
    KnnFit<F, S>: "{} neighbours of each of {} rows", neighbors().k(), neighbors().len();
    IndexModel<F, S>: "an index of {}", shape();
    SpanningTreeFit<F, S>: "a spanning tree of {} edges", edges().len();
    CoreDistancesFit<F, S>: "the core distances of {} rows", distances().len();
}
