//! `skerry knn`

use std::borrow::Cow;

use skerry::Features;
use skerry::neighbors::{Index, Knn, Metric, Search};
use skerry_report::Real;
use skerry_report::charts::density::last_neighbor_chart;
use skerry_table::statistics::quantile;
use skerry_table::write::{Block, Listing, Summary};
use skerry_table::{Cell, Failure, Result};

use super::Command;
use crate::metric::{MetricOption, unit};
use crate::pictures::overview;
use crate::session::Session;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// How many neighbours to find for each row
    #[arg(short = 'k', long, value_name = "K", default_value_t = 15)]
    neighbors: usize,
    /// Never trade a few missed neighbours for speed, as large wide inputs otherwise do
    #[arg(long)]
    exact: bool,
    /// The share of true neighbours that an approximate search aims at; less is quicker
    #[arg(long, value_name = "SHARE", default_value_t = Search::DEFAULT_RECALL, conflicts_with = "exact")]
    recall: f64,
    /// Write the distances too; a .npy file then gets them in place of the indices
    #[arg(long)]
    distances: bool,
    #[command(flatten)]
    metric: MetricOption,
}

impl Command for Options {
    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let (input, last) = (&session.input, rows.len().saturating_sub(1));
        if session.is_saving() && input.table_row(last) != last {
            if rows.len() + input.table.totals().len() < input.table.rows() {
                return Err(Failure::Usage("--save would number the rows differently after --missing drop: remove those rows from the table first".into()));
            }
            session.console.warn("The saved model numbers the rows without the totals.");
        }
        let search = if self.exact { Search::Exact } else { Search::Auto };
        let knn = Knn::new(self.neighbors).metric(self.metric()).search(search).recall(self.recall);
        let fit = session.fit(knn.seed(session.seed), session.samples(rows)?)?;

        // Indices count the table's rows, those left out included.
        let indices: Cow<[u32]> = match session.input.kept() {
            Some(kept) => fit.indices().iter().map(|&row| kept[row as usize] as u32).collect(),
            None => fit.indices().into(),
        };
        let distances = in_units(self.metric(), fit.distances());
        session.save::<F>(|| {
            let index = Index::new().metric(self.metric()).search(search).recall(self.recall);
            index.seed(session.seed).fit_with(rows, session.exec())?.to_bytes()
        })?;
        session.summarize(|| Ok(Summary::default().tables([spread(&distances, self.neighbors)])))?;
        session.plot(&format!("{} nearest", self.neighbors), || {
            Ok(vec![overview(session, rows, None)?, last_neighbor_chart(&distances, self.neighbors)])
        })?;
        let blocks = [
            Block::numbered("neighbor", self.neighbors, &indices),
            Block::numbered("distance", self.neighbors, &distances),
        ];
        session.write(match (self.distances, session.is_bare()) {
            (false, _) => &blocks[..1],
            (true, false) => &blocks,
            (true, true) => &blocks[1..],
        })
    }
}

/// The library's distances in the command line's units: kilometres for haversine.
pub(super) fn in_units<F: Real>(metric: Metric, distances: &[F]) -> Cow<'_, [F]> {
    match metric {
        Metric::Haversine => distances.iter().map(|&angle| angle * F::of(unit(metric).factor)).collect(),
        _ => distances.into(),
    }
}

/// How far each of the `k` neighbours is, over all the rows.
fn spread<F: Real>(distances: &[F], k: usize) -> Listing {
    let row = |rank: usize| {
        let mut own: Vec<f64> =
            distances[rank..].iter().step_by(k).map(|distance| distance.as_f64()).collect();
        [Cell::from(rank + 1)]
            .into_iter()
            .chain([0.0, 0.5, 1.0].map(|share| quantile(&mut own, share).into()))
    };
    Listing::new("distances", ["neighbor", "min", "median", "max"], (0..k).map(row))
}
