//! `skerry dbscan`

use skerry::density::{Dbscan, KDistances, Metric, Summary};
use skerry::{Features, Input, Rows};
use skerry_report::Real;
use skerry_report::charts::density::k_distance_chart;
use skerry_table::words::rounded;
use skerry_table::write::Block;
use skerry_table::{Matrix, Result};

use super::Command;
use crate::density::{Length, account, cluster_map};
use crate::metric::{MetricOption, unit};
use crate::session::Session;

/// What `--summary` does here.
pub const SUMMARY: &str = "Describe the clusters in FILE, as .json, .xlsx or .csv. Without FILE, write each one's size, centre and extent in place of the labels";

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
    #[command(flatten)]
    metric: MetricOption,
}

impl Command for Options {
    const HAS_BARE_SUMMARY: bool = true;

    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn weights(&self) -> Option<&String> {
        self.weights.as_ref()
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let rows = session.dense(rows)?;
        let (unit, curve) = (unit(self.metric()), KDistances::new().metric(self.metric()));
        let samples = session.samples(rows)?;
        let (dbscan, chosen) = match self.eps {
            Some(eps) => (Dbscan::new(eps.under(self.metric())?), None),
            None => {
                let chosen =
                    session.fit(self.min_samples.map_or(curve, |m| curve.min_samples(m)), samples)?;
                // Rounded before it is used, so that the options as reported give the same result.
                let (exact, samples) = (unit.show(chosen.eps()), chosen.min_samples());
                let eps = format!("{exact:.3e}").parse().unwrap_or(exact);
                session
                    .console
                    .say(format_args!("Chose --eps {eps:?}{} with --min-samples {samples}.", unit.symbol));
                (Dbscan::new(eps / unit.show(1.0)).min_samples(samples), Some(chosen))
            }
        };
        let dbscan = self.min_samples.map_or(dbscan, |m| dbscan.min_samples(m)).metric(self.metric());
        let weights: Option<Vec<F>> =
            session.input.weights().map(|weights| weights.iter().copied().map(F::of).collect());
        let fit =
            session.fit(dbscan.keep_model(session.is_saving()), weighted(samples, weights.as_deref()))?;

        session.console.say(account(fit.clusters(), fit.labels()));
        session.save::<F>(|| fit.model()?.to_bytes())?;
        let eps = unit.show(fit.eps());
        session.summarize(|| {
            Ok(session
                .clusters(rows, fit.labels(), [])
                .fact("eps", eps)
                .fact("min_samples", fit.min_samples()))
        })?;
        session.plot(
            &format!("DBSCAN, eps {}{}, {} samples", rounded(eps), unit.symbol, fit.min_samples()),
            || {
                let curve = curve.min_samples(fit.min_samples().min(rows.len()));
                let curve = chosen.map_or_else(|| session.fit(curve, samples), Ok)?;
                Ok(vec![cluster_map(session, rows, fit.labels())?, k_distance_chart(&curve, fit.eps(), unit)])
            },
        )?;
        if session.has_bare_summary() {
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
        let fit = session.fit(Summary::new(labels, clusters), weighted(rows.into(), weights))?;

        let (columns, parts) = (session.input.names(), [fit.centers(), fit.lows(), fit.highs()]);
        let kinds =
            ["mean", "min", "max"].map(|kind| columns.iter().map(move |column| format!("{kind} {column}")));
        let counts: Vec<u32> = (0..).zip(fit.sizes()).flat_map(|(cluster, &size)| [cluster, size]).collect();
        let values: Vec<F> =
            (0..clusters).flat_map(|cluster| parts.map(|part| part.row(cluster)).concat()).collect();
        let blocks =
            [Block::named(["cluster", "size"], &counts), Block::named(kinds.into_iter().flatten(), &values)];
        session.write_aggregate(&blocks[usize::from(session.is_bare())..])
    }
}

fn weighted<'a, F: Real>(samples: Input<'a, F>, weights: Option<&'a [F]>) -> Input<'a, F> {
    weights.into_iter().fold(samples, Input::weighted)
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
