//! Saved models that are damaged, and then given the right checksums again.

use std::{fs, path::Path, sync::LazyLock};

use skerry::{
    Float, Owned, Pipeline, Result,
    decomposition::{Accumulator, Pca, Scaler},
    density::{Dbscan, Hdbscan},
    linkage::{Birch, Placement},
    mixture::{Covariance, GaussianMixture, GaussianMixtureRound, KMeans, KMeansRound},
    model::{Container, PREFIX_BYTES, saved_len},
    neighbors::{Index, Metric, Search},
    testkit::data::blobs,
    tsne::Tsne,
    umap::Umap,
};
use skerry_core::bytemuck::{cast_slice, pod_collect_to_vec};

use crate::{draw::Draw, fit::show, saved::load};

/// Places in a container, in 32-bit numbers, as docs/model-format.md gives them.
const CHECKSUM: usize = 1;
const PAYLOAD_WORDS: usize = 5;
const PREFIX: usize = PREFIX_BYTES / 4;
const MAGIC: u32 = u32::from_le_bytes(*b"SKRY");

static ORIGINALS: LazyLock<Vec<Vec<u32>>> = LazyLock::new(|| {
    let released = released(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/saved")));
    assert!(!released.is_empty(), "tests/saved holds no models");
    let models = [fitted::<f32>().unwrap(), fitted::<f64>().unwrap(), released].concat();
    let originals: Vec<Vec<u32>> = models.iter().map(|bytes| pod_collect_to_vec(bytes)).collect();
    // Otherwise every forgery would stop at the checksum, and nothing would show it.
    for (number, original) in originals.iter().enumerate() {
        let mut sealed = original.clone();
        containers(original).into_iter().for_each(|start| sealed[start + CHECKSUM] = 0);
        seal_all(&mut sealed);
        assert!(sealed == *original, "sealing changes original {number}");
        assert!(offer(&mut Draw::new(&[]), cast_slice(&sealed)), "original {number} does not load");
    }
    originals
});

pub fn fuzz(draw: &mut Draw) {
    if draw.one_in(32) {
        offer(&mut Draw::new(&[]), draw.rest());
        return;
    }
    let original = draw.below(ORIGINALS.len());
    let mut numbers = ORIGINALS[original].clone();
    for _ in 0..=draw.below(4) {
        damage(draw, &mut numbers);
    }
    if draw.one_in(4) {
        // A changed dimension calls for a payload of another length.
        let words = draw.below(2 * numbers[PAYLOAD_WORDS].min(1 << 12) as usize + 16);
        numbers.resize(saved_len(words) / 4, 0);
        numbers[PAYLOAD_WORDS] = words as u32;
    }
    seal_all(&mut numbers);
    let changes = numbers.iter().zip(&ORIGINALS[original]).enumerate().filter(|(_, (new, old))| new != old);
    show(&(original, &ORIGINALS[original][..PREFIX], numbers.len(), Vec::from_iter(changes.take(20))));
    offer(draw, cast_slice(&numbers));
}

/// Returns whether the bytes load.
fn offer(draw: &mut Draw, bytes: &[u8]) -> bool {
    let aligned = Owned::copy_of(bytes).unwrap();
    let bytes = &aligned.as_bytes()[..bytes.len()];
    match Container::open(bytes) {
        Ok(container) if container.holds::<f32>() => load::<f32>(draw, bytes),
        _ => load::<f64>(draw, bytes),
    }
}

/// Where each container starts: a pipeline holds others.
fn containers(numbers: &[u32]) -> Vec<usize> {
    (0..=numbers.len() - PREFIX).step_by(2).filter(|&at| at == 0 || numbers[at] == MAGIC).collect()
}

/// Changes a number or a run of them, in a header or anywhere, as whole numbers or as floats.
fn damage(draw: &mut Draw, numbers: &mut [u32]) {
    let at = match draw.one_in(3) {
        true => draw.pick(&containers(numbers)) + 2 + draw.below(PREFIX - 2),
        false => draw.below(numbers.len()),
    };
    let (at, new) = match draw.below(7) {
        0 => (at, vec![draw.byte().into()]),
        1 => (at, vec![numbers[at].wrapping_add_signed((draw.byte() as i8 / 16).into())]),
        2 => (at, vec![numbers[at] ^ 1 << draw.below(32)]),
        3 => (at, vec![numbers[draw.below(numbers.len())]]),
        4 => (at, vec![draw.count(1 << 16) as u32]),
        5 => (at, vec![(draw.float() as f32).to_bits()]),
        _ => (at & !1, cast_slice(&[draw.float()]).to_vec()),
    };
    let run = new.len() * if draw.one_in(4) { 1 + draw.below(64) } else { 1 };
    numbers[at..].iter_mut().zip(new.into_iter().cycle().take(run)).for_each(|(number, new)| *number = new);
}

/// Seals the inner containers first, as the outer checksum covers theirs.
fn seal_all(numbers: &mut [u32]) {
    containers(numbers).into_iter().rev().for_each(|start| seal(&mut numbers[start..]));
}

fn seal(numbers: &mut [u32]) {
    if let Some(checked) = numbers.get(CHECKSUM + 1..saved_len(numbers[PAYLOAD_WORDS] as usize) / 4) {
        numbers[CHECKSUM] = twox_hash::XxHash3_64::oneshot(cast_slice(checked)) as u32;
    }
}

/// The models that each version saved, anywhere in `folder`.
fn released(folder: &Path) -> Vec<Vec<u8>> {
    let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    let models = |path: &Path| match path.extension() {
        _ if path.is_dir() => released(path),
        Some(extension) if extension == "skerry" => vec![fs::read(path).unwrap()],
        _ => vec![],
    };
    paths.iter().flat_map(|path| models(path)).collect()
}

/// A model of each kind, and of each layout that a kind has.
fn fitted<F: Float>() -> Result<Vec<Vec<u8>>> {
    let (narrow, wide) = (&blobs::<F>(24, 3, 3, 0), &blobs::<F>(20, 18, 3, 0));
    let (positive, mut models) = (&narrow.map::<F>(|_, _, value| value.abs()), vec![]);
    for scaler in
        [Scaler::standard(), Scaler::min_max(), Scaler::unit_norm(), Scaler::box_cox(), Scaler::yeo_johnson()]
    {
        models.push(scaler.fit(positive)?.to_bytes()?);
    }
    for mut sums in [Accumulator::for_scaler(3)?, Accumulator::for_pca(3)?] {
        sums.add(narrow)?;
        models.push(sums.to_bytes()?);
    }
    let mut summary = Birch::auto().leaves(8).branching(3).summary::<F>(3)?;
    summary.add(narrow)?;
    models.push(summary.to_bytes()?);
    for (table, flag) in [(narrow, false), (wide, true)] {
        let centers = KMeans::new(3).cosine(flag).fit(table)?;
        let mut round = KMeansRound::new(&centers.model())?;
        round.add(table)?;
        models.extend([
            centers.model().to_bytes()?,
            round.to_bytes()?,
            Pca::new(2).whiten(flag).fit(table)?.model().to_bytes()?,
            Dbscan::auto().keep_model(true).fit(table)?.model()?.to_bytes()?,
            Hdbscan::new(3).keep_model(true).fit(table)?.model()?.to_bytes()?,
            Placement::new(table.groups()).fit(table)?.to_bytes()?,
            Tsne::new()
                .keep_model(true)
                .dimensions(2 + usize::from(flag))
                .iterations(20)
                .fit(table)?
                .model()?
                .to_bytes()?,
            Umap::new()
                .keep_model(true)
                .dimensions(2 + usize::from(flag))
                .epochs(20)
                .fit(table)?
                .model()?
                .to_bytes()?,
        ]);
    }
    for covariance in Covariance::ALL {
        let fit = GaussianMixture::new(2).covariance(covariance).fit(narrow)?;
        let mut round = GaussianMixtureRound::new(&fit.model())?;
        round.add(narrow)?;
        models.extend([fit.model().to_bytes()?, round.to_bytes()?]);
    }
    let (deep, many) = (&blobs::<F>(300, 2, 3, 0), &blobs::<F>(600, 9, 3, 0));
    for (table, metric) in [
        (deep, Metric::Euclidean),
        (deep, Metric::Hamming),
        (narrow, Metric::Minkowski(3.0)),
        (wide, Metric::Manhattan),
        (wide, Metric::Cosine),
        (many, Metric::Euclidean),
    ] {
        models.push(Index::new().metric(metric).search(Search::Approximate).fit(table)?.to_bytes()?);
    }
    let (scaler, pca) = (Scaler::robust().fit(narrow)?, Pca::new(3).fit(narrow)?);
    let pipeline = Pipeline::new("a\né\n", &models[0]).with_missing_marks("-200\n");
    models.extend([
        pipeline.degrees().to_bytes()?,
        pipeline.scaler(scaler.view()).pca(pca.model()).to_bytes()?,
    ]);
    Ok(models)
}
