//! What `dbscan`, `hdbscan` and `optics` share: lengths on the Earth, their account, and their pictures.

use skerry::density::Metric;
use skerry::{NOISE, Rows};
use skerry_report::Real;
use skerry_report::plot::{Map, Panel};
use skerry_table::words::{count, percent};
use skerry_table::{Failure, Result};

use crate::metric::unit;
use crate::pictures::{coloring, overview};
use crate::session::Session;

/// A distance on the command line: a number, which `m` or `km` may follow.
#[derive(Clone, Copy, Debug)]
pub struct Length {
    number: f64,
    unit_kilometers: Option<f64>,
}

impl std::str::FromStr for Length {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase();
        let unit = [("km", 1.0), ("m", 1e-3)]
            .into_iter()
            .find_map(|(name, size)| Some((text.strip_suffix(name)?, size)));
        let number = unit.map_or(&*text, |unit| unit.0).trim().parse().ok().filter(|&number| number >= 0.0);
        let number =
            number.ok_or("expected a distance such as 0.5, or with --metric haversine 200m or 3km")?;
        Ok(Self { number, unit_kilometers: unit.map(|unit| unit.1) })
    }
}

impl Length {
    /// The length as the library takes it under `metric`.
    pub fn under(self, metric: Metric) -> Result<f64> {
        if self.unit_kilometers.is_some() && metric != Metric::Haversine {
            return Err(Failure::Usage("a distance in m or km needs --metric haversine".into()));
        }
        Ok(self.number * self.unit_kilometers.unwrap_or(1.0) / unit(metric).factor)
    }
}

/// "3 clusters; 12 rows (4%) are noise."
pub fn account(clusters: usize, labels: &[i32]) -> String {
    let noise = labels.iter().filter(|&&label| label == NOISE).count();
    let (rows, share) = (count(noise, "row"), percent(noise as f64 / labels.len() as f64));
    format!(
        "{}; {rows} ({share}) {} noise.",
        count(clusters, "cluster"),
        if noise == 1 { "is" } else { "are" }
    )
}

/// The rows by cluster, with noise in grey. Places on the Earth have north at the top.
pub fn cluster_map<F: Real>(session: &Session, rows: Rows<'_, F>, labels: &[i32]) -> Result<Panel> {
    if session.metric != Metric::Haversine {
        return overview(session, rows, Some(labels));
    }
    let places = rows.iter().map(|place| [place[1].as_f64(), place[0].as_f64()]).collect();
    Ok(Panel::Map(Map::of("Longitude and latitude", places, coloring(session, Some(labels)))))
}
