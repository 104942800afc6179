//! `skerry dbscan`

use skerry::density::{Dbscan, KDistances, Metric, Summary};
use skerry::{Input, Rows};

use super::Command;
use crate::density::{Length, Units, account, cluster_map, k_distance_chart};
use crate::failure::Result;
use crate::input::Matrix;
use crate::metric::MetricOption;
use crate::output::Block;
use crate::session::{Real, Session};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The distance within which rows are neighbours; with haversine, such as 200m or 3km [default: chosen]
    #[arg(long, value_name = "E")]
    eps: Option<Length>,
    /// The neighbours that make a core row, itself included [default: 5 with --eps, or else from the rows]
    #[arg(long, value_name = "M")]
    min_samples: Option<usize>,
    /// A column that says how many times each row counts
    #[arg(long, value_name = "COLUMN", requires = "eps")]
    weights: Option<String>,
    /// Write each cluster's size, centre and extent, in place of the labels
    #[arg(long)]
    summary: bool,
    #[command(flatten)]
    metric: MetricOption,
}

impl Command for Options {
    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn weights(&self) -> Option<&String> {
        self.weights.as_ref()
    }

    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        let (units, curve) = (Units(self.metric()), KDistances::new().metric(self.metric()));
        let (dbscan, chosen) = match self.eps {
            Some(eps) => (Dbscan::new(units.read(eps)?), None),
            None => {
                let chosen = session.fit(self.min_samples.map_or(curve, |m| curve.min_samples(m)), rows)?;
                // Rounded before it is used, so that the options as reported give the same result.
                let (exact, samples) = (units.show(chosen.eps()), chosen.min_samples());
                let eps = format!("{exact:.3e}").parse().unwrap_or(exact);
                session
                    .console
                    .say(format_args!("Chose --eps {eps:?}{} with --min-samples {samples}.", units.suffix()));
                (Dbscan::new(eps / units.show(1.0)).min_samples(samples), Some(chosen))
            }
        };
        let dbscan = self.min_samples.map_or(dbscan, |m| dbscan.min_samples(m)).metric(self.metric());
        let weights: Option<Vec<F>> =
            session.input.weights().map(|weights| weights.iter().copied().map(F::of).collect());
        let fit = session.fit(dbscan.keep_model(session.is_saving()), weighted(rows, weights.as_deref()))?;

        session.console.say(account(fit.clusters(), fit.labels()));
        session.save::<F>(|| fit.model()?.to_bytes())?;
        session.plot(|| {
            let curve = curve.min_samples(fit.min_samples().min(rows.len()));
            let curve = chosen.map_or_else(|| session.fit(curve, rows), Ok)?;
            Ok(vec![
                cluster_map(session, rows, fit.labels(), units)?,
                k_distance_chart(&curve, fit.eps(), units),
            ])
        })?;
        if self.summary {
            return self.write_summary(session, (fit.labels(), fit.clusters()), weights.as_deref());
        }
        let flags: Vec<u32> =
            if session.is_bare() { vec![] } else { fit.core_flags().map(u32::from).collect() };
        session.write(&[Block::column("cluster", fit.labels()), Block::column("core", &flags)])
    }
}

impl Options {
    /// Describes the clusters in the table's own columns and units.
    fn write_summary<F: Real>(
        &self,
        session: &Session,
        (labels, clusters): (&[i32], usize),
        weights: Option<&[F]>,
    ) -> Result<()> {
        let given = session.rows::<F>(session.input.matrix())?;
        let unwrapped = (self.metric() == Metric::Haversine)
            .then(|| unwrap_longitudes(given, labels, clusters))
            .transpose()?;
        let rows = unwrapped.as_ref().map_or(Ok(given), |matrix| session.rows(matrix))?;
        let fit = session.fit(Summary::new(labels, clusters), weighted(rows, weights))?;

        let (columns, parts) = (session.input.names(), [fit.centers(), fit.lows(), fit.highs()]);
        let kinds =
            ["mean", "min", "max"].map(|kind| columns.iter().map(move |column| format!("{kind} {column}")));
        let counts: Vec<u32> = (0..).zip(fit.sizes()).flat_map(|(cluster, &size)| [cluster, size]).collect();
        let values: Vec<F> =
            (0..clusters).flat_map(|cluster| parts.map(|part| part.row(cluster)).concat()).collect();
        let blocks =
            [Block::named(["cluster", "size"], &counts), Block::named(kinds.into_iter().flatten(), &values)];
        session.write_summary(&blocks[usize::from(session.is_bare())..])
    }
}

fn weighted<'a, F: Real>(rows: Rows<'a, F>, weights: Option<&'a [F]>) -> Input<'a, F> {
    weights.into_iter().fold(rows.into(), Input::weighted)
}

/// Places in degrees, moved by whole turns so that no cluster is cut in two at the 180th meridian.
fn unwrap_longitudes<F: Real>(places: Rows<'_, F>, labels: &[i32], clusters: usize) -> Result<Matrix> {
    let (mut anchors, turn) = (vec![None; clusters], F::of(360.0));
    for (place, &label) in places.iter().zip(labels).filter(|&(_, &label)| label >= 0) {
        anchors[label as usize].get_or_insert(place[1]);
    }
    Matrix::from_fn(places.len(), 2, |row, column| {
        match (places.row(row)[column], anchors.get(labels[row] as usize)) {
            (longitude, Some(&Some(anchor))) if column == 1 => {
                longitude - turn * ((longitude - anchor) / turn).round()
            }
            (value, _) => value,
        }
    })
}
