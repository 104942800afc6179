//! `kmeans` and `gmm`.

use skerry::mixture::{Covariance, GaussianMixture, KMeans, Seeding};
use skerry::testkit::data::blobs;

use crate::harness::{Folder, PAIRS, matrix};

#[test]
fn k_is_chosen_explained_and_drawn() {
    let folder = Folder::with("t.npy", matrix(blobs::<f64>(300, 8, 4, 3).rows()));
    for (command, reason, titles) in [
        ("kmeans", "Chose k = 4: its silhouette", &["Elbow", "Silhouette"][..]),
        ("gmm", "Chose k = 4 with spherical covariance", &["The lowest BIC", "spherical"]),
    ] {
        let outcome = folder.run(&format!("{command} t.npy --max-clusters 6 --plot p.svg -o out.npy"));
        assert!(outcome.stderr.contains(reason), "{}", outcome.stderr);
        assert!(titles.iter().all(|title| folder.text("p.svg").contains(title)));
        let (_, labels) = folder.npy::<i32>("out.npy");
        assert!(labels[4..] == labels[..296] && labels.contains(&3));
    }
}

#[test]
fn kmeans_passes_on_its_options() {
    let table = blobs::<f64>(200, 3, 5, 0);
    let options = KMeans::new(4).cosine(true).seeding(Seeding::Random).mini_batch(32).restarts(2).seed(3);
    let fit = options.fit(&table).unwrap();
    let scores = fit.model().anomaly_scores(&table).unwrap();
    let outcome = Folder::with("t.npy", matrix(table.rows()))
        .run("kmeans t.npy -k 4 --metric cosine --init random --batch 32 --restarts 2 --seed 3 --anomaly");
    assert!(outcome.stdout.starts_with("cluster,anomaly\n"));
    let expected = fit.labels().iter().zip(scores).flat_map(|(&label, score)| [label.into(), score]);
    assert_eq!(outcome.numbers(), expected.collect::<Vec<_>>());
}

#[test]
fn gmm_writes_the_librarys_probabilities() {
    let table = blobs::<f64>(100, 2, 3, 0);
    let fit = GaussianMixture::new(2).covariance(Covariance::Tied).regularization(0.5).fit(&table).unwrap();
    let (logs, probabilities) =
        (fit.model().log_densities(&table).unwrap(), fit.model().probabilities(&table).unwrap());
    let outcome = Folder::with("t.npy", matrix(table.rows()))
        .run("gmm t.npy -k 2 --covariance tied --regularization 0.5");
    assert!(outcome.stdout.starts_with("cluster,log_density,p0,p1\n"));
    let row = |row: usize| {
        [fit.labels()[row].into(), logs[row], probabilities[2 * row], probabilities[2 * row + 1]]
    };
    assert_eq!(outcome.numbers(), (0..100).flat_map(row).collect::<Vec<_>>());
}

#[test]
fn bad_options_are_named() {
    let folder = Folder::with("t.csv", PAIRS);
    folder.fails("gmm t.csv -k 0", 2, "--clusters");
    folder.fails("gmm t.csv -k 2 --covariance round", 2, "full, tied, diag or spherical");
    folder.fails("gmm t.csv --restarts 0", 2, "--restarts");
    folder.fails("kmeans t.csv --max-clusters 0", 2, "--max-clusters");
    folder.fails("kmeans t.csv -k 2 --batch 0", 2, "--batch");
    folder.fails("gmm t.csv -k 5", 1, "at least 5 rows");
}
