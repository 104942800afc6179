//! Times the library for `race/beyond.py`: `stopwatch JOB KEY=VALUE...`, with raw values on standard input.
//!
//! The first `rows` are fitted, and any others go through the model. Each line printed is a call and its seconds.

use std::{
    collections::HashMap,
    error::Error,
    hint::black_box,
    io::Read,
    str::FromStr,
    time::{Duration, Instant},
};

use skerry::{
    Float, Rows,
    decomposition::{Pca, PcaModel},
    density::{Dbscan, DensityModel, Hdbscan},
    linkage::{Cut, CutModel, Linkage, Method, Placement},
    mixture::{GaussianMixture, GaussianMixtureModel, KMeans, KMeansModel},
    neighbors::{Index, IndexModel, Knn, Metric, Search},
    tsne::{Tsne, TsneModel},
    umap::{Umap, UmapModel},
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

struct Options(HashMap<String, String>);

impl Options {
    fn get<T: FromStr>(&self, key: &str) -> Result<T> {
        Ok(self.0.get(key).and_then(|text| text.parse().ok()).ok_or(format!("{key}=VALUE is missing"))?)
    }
}

/// Prints the fastest of the runs that fit in a third of a second.
fn time<T>(call: &str, mut run: impl FnMut() -> skerry::Result<T>) -> Result {
    let (begun, mut least) = (Instant::now(), Duration::MAX);
    while begun.elapsed() < Duration::from_millis(300) {
        let start = Instant::now();
        black_box(run()?);
        least = least.min(start.elapsed());
    }
    println!("{call} {:e}", least.as_secs_f64());
    Ok(())
}

fn run<F: Float>(job: &str, options: &Options, bytes: &[u8]) -> Result {
    let values: Vec<F> = bytes.chunks_exact(size_of::<F>()).map(bytemuck::pod_read_unaligned).collect();
    let (all, count) = (Rows::new(&values, options.get("columns")?)?, options.get("rows")?);
    let (rows, new) = (all.slice(0..count), all.slice(count..all.len()));
    let cosine = options.get("cosine")?;
    let metric = if cosine { Metric::Cosine } else { Metric::Euclidean };

    macro_rules! measure {
        ($options:expr, $type:ident: $model:expr, $call:ident($($argument:expr)?)) => {{
            if new.is_empty() {
                return time("fit", || $options.fit(rows));
            }
            let bytes = $model.to_bytes()?;
            let model = $type::<F>::load(&bytes)?;
            time("one", || model.$call(new.slice(0..1) $(, $argument)?))?;
            time("batch", || model.$call(new $(, $argument)?))?;
            time("save", || model.to_bytes())?;
            time("load", || $type::<F>::load(&bytes))
        }};
    }
    match job {
        "pca" => {
            let pca = Pca::new(options.get("components")?);
            if new.is_empty() {
                // The peers project the rows too.
                return time("fit", || pca.fit(rows)?.model().transform(rows));
            }
            measure!(pca, PcaModel: pca.fit(rows)?.model(), transform())
        }
        "knn" | "ann" => {
            let (k, search) =
                (options.get("neighbors")?, if job == "knn" { Search::Exact } else { Search::Auto });
            let knn = Knn::new(k).metric(metric).search(search);
            measure!(knn, IndexModel: Index::new().search(search).fit(rows)?, query(k))
        }
        "tsne" => {
            let tsne = Tsne::new().metric(metric);
            measure!(tsne, TsneModel: tsne.keep_model(true).fit(rows)?.model()?, transform())
        }
        "umap" => {
            let umap = Umap::new().metric(metric);
            measure!(umap, UmapModel: umap.keep_model(true).fit(rows)?.model()?, transform())
        }
        "kmeans" => {
            let kmeans =
                KMeans::new(options.get("clusters")?).cosine(cosine).restarts(options.get("restarts")?);
            let kmeans = kmeans.max_iterations(options.get("max_iter")?).tolerance(options.get("tol")?);
            measure!(kmeans, KMeansModel: kmeans.fit(rows)?.model(), predict())
        }
        "gmm" => {
            let gmm = GaussianMixture::new(options.get("clusters")?).restarts(options.get("restarts")?);
            let gmm = gmm.max_iterations(options.get("max_iter")?).tolerance(options.get("tol")?);
            measure!(gmm, GaussianMixtureModel: gmm.fit(rows)?.model(), predict())
        }
        "linkage" => {
            let method = match options.get::<String>("method")?.as_str() {
                "single" => Method::Single,
                "average" => Method::Average,
                _ => Method::Ward,
            };
            let linkage = Linkage::new(method).metric(metric);
            let cut = || linkage.fit(rows)?.cut(Cut::Clusters(10));
            measure!(linkage, CutModel: Placement::new(&cut()?).fit(rows)?, predict())
        }
        "dbscan" => {
            let dbscan =
                Dbscan::new(options.get("eps")?).min_samples(options.get("min_samples")?).metric(metric);
            measure!(dbscan, DensityModel: dbscan.keep_model(true).fit(rows)?.model()?, predict())
        }
        "hdbscan" => {
            let hdbscan = Hdbscan::new(options.get("min_cluster_size")?).metric(metric);
            let hdbscan = hdbscan.min_samples(options.get("min_samples")?);
            measure!(hdbscan, DensityModel: hdbscan.keep_model(true).fit(rows)?.model()?, predict())
        }
        _ => Err(format!("there is no job {job}").into()),
    }
}

fn main() -> Result {
    let mut arguments = std::env::args().skip(1);
    let job = arguments.next().ok_or("usage: stopwatch JOB KEY=VALUE...")?;
    let pairs =
        arguments.filter_map(|pair| pair.split_once('=').map(|(key, value)| (key.into(), value.into())));
    let (options, mut bytes) = (Options(pairs.collect()), Vec::new());
    std::io::stdin().read_to_end(&mut bytes)?;
    match options.get::<String>("float")?.as_str() {
        "float64" => run::<f64>(&job, &options, &bytes),
        _ => run::<f32>(&job, &options, &bytes),
    }
}
