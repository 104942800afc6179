//! What `tsne` and `umap` share: comparing settings, and writing the maps.

use skerry::{Algorithm, Rows};
use skerry_report::Real;
use skerry_report::plot::{Map, Panel};
use skerry_table::words::{list, quoted};
use skerry_table::write::{Block, Listing, Summary};
use skerry_table::{Cell, Failure, Result};

use crate::pictures::coloring;
use crate::session::Session;

/// The most maps in one picture.
const MOST_MAPS: usize = 12;

/// Gives options with one of them set to the value in a text.
pub type Setter<A> = fn(A, &str) -> Option<A>;

#[derive(Clone, Debug, clap::Args)]
pub struct CompareOption {
    /// Make a map for each value of an option, side by side, as in seed=1,2,3; twice for every pair of values
    #[arg(long, value_name = "OPTION=A,B,..", conflicts_with = "save")]
    compare: Vec<String>,
}

impl CompareOption {
    /// Each setting to run, all checked, after a label such as "perplexity=5". Without `--compare` that is `base`
    /// alone, with an empty label.
    pub fn settings<F: Real, A: Algorithm<F> + Copy>(
        &self,
        session: &Session,
        samples: skerry::Input<'_, F>,
        base: A,
        setters: &[(&str, Setter<A>)],
    ) -> Result<Vec<(String, A)>> {
        let refuse = |cause: String| Failure::Usage(format!("--compare {cause}"));
        let mut settings = vec![(String::new(), base)];
        for variation in &self.compare {
            let (name, values) = variation.split_once('=').unwrap_or((variation, ""));
            let known = || list(setters.iter().map(|(name, _)| name.to_string()));
            let setter = setters
                .iter()
                .find(|(own, _)| *own == name.trim_start_matches('-').to_lowercase().replace('_', "-"));
            let (name, set) = setter
                .ok_or_else(|| refuse(format!("names {}, but varies only {}", quoted(name), known())))?;
            let mut varied = Vec::new();
            for (label, options) in &settings {
                for value in values.split(',').map(str::trim) {
                    let options = set(*options, value).ok_or_else(|| {
                        refuse(format!("has {}, which is no value of {name}", quoted(value)))
                    })?;
                    varied.push((format!("{label} {name}={value}").trim_start().to_owned(), options));
                }
            }
            settings = varied;
            if settings.len() > MOST_MAPS {
                return Err(refuse(format!(
                    "asks for {} maps, past the limit of {MOST_MAPS}",
                    settings.len()
                )));
            }
        }
        if settings.len() > 1 && session.is_bare() {
            return Err(refuse("makes several maps, which a .npy file cannot hold".into()));
        }
        settings.iter().try_for_each(|(_, options)| {
            session.check(samples.check_shape().and_then(|()| options.begin(&samples).map(drop)))
        })?;
        Ok(settings)
    }
}

/// One map that was made.
pub struct Made<'a, F> {
    /// What tells it from the others; empty if there are none.
    pub label: &'a str,
    /// Its main options, in words.
    pub title: String,
    /// Those options and its scores, by name.
    pub facts: Vec<(&'static str, Cell<'static>)>,
    pub places: Rows<'a, F>,
}

/// Draws, summarises and writes the `maps` of a `method`, whose coordinates' names start with `prefix`.
pub fn deliver<F: Real>(
    session: &Session,
    (method, prefix): (&str, &str),
    maps: &[Made<'_, F>],
) -> Result<()> {
    let is_compared = !maps[0].label.is_empty();
    session.plot(
        &if is_compared { method.into() } else { format!("{method}, {}", maps[0].title) },
        || {
            let coloring = coloring(session, None);
            let views = |map: &Made<'_, F>| {
                Map::views(if is_compared { map.label } else { method }, prefix, map.places, coloring.clone())
            };
            Ok(maps.iter().flat_map(views).map(Panel::Map).collect())
        },
    )?;
    session.summarize(|| {
        let names = ["setting"].into_iter().chain(maps[0].facts.iter().map(|(name, _)| *name));
        let row = |map: &Made<'_, F>| {
            Vec::from_iter(
                [map.label.to_owned().into()]
                    .into_iter()
                    .chain(map.facts.iter().map(|(_, value)| value.clone())),
            )
        };
        Ok(Summary::default().tables([Listing::new("maps", names, maps.iter().map(row))]))
    })?;
    let block = |map: &Made<'_, F>| {
        let mut block = Block::gathered(prefix, map.places.columns(), map.places.iter());
        block
            .names
            .iter_mut()
            .filter(|_| is_compared)
            .for_each(|name| *name = format!("{name} {}", map.label));
        block
    };
    session.write(&Vec::from_iter(maps.iter().map(block)))
}
