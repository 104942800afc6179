//! Every way of clustering.

use skerry::{
    Float, Input, NOISE,
    density::{Dbscan, Hdbscan, KDistances, Optics, Selection},
    linkage::{Birch, Cut, Linkage, Method},
    mixture::{Covariance, GaussianMixture, KMeans},
    spectral::SpectralClustering,
    sweep::{KMeansSweep, MixtureSweep},
};
use skerry_testkit::invariance::Change::{self, *};
use skerry_tests::both_floats;

use crate::{EXACT, IN_ORDER, View, apart, overall, partition, per_row, tied, unchanged, untied};

both_floats!(kmeans, mixtures, sweeps, linkages, birch, dbscan, hdbscan, optics, spectral);

fn kmeans<F: Float>() {
    let fit = |input: Input<F>| {
        let fit = KMeans::new(3).fit(input)?;
        Ok(vec![partition(fit.labels()), overall(&[fit.inertia()], 2)])
    };
    // A seed draws other rows from a shuffled table, so that change needs a start, or one best answer.
    unchanged(&[Translation, Rotation, Scale], untied(200), &|view| fit(view.table.into()));
    unchanged(&Change::ALL, untied(200), &|view| {
        fit(Input::from(view.table).starting_at(&view.first_rows(3)))
    });
    unchanged(&Change::ALL, apart(), &|view| fit(view.table.into()));
}

fn mixtures<F: Float>() {
    for covariance in Covariance::ALL {
        let changes = if covariance == Covariance::Diagonal { EXACT } else { &Change::ALL };
        unchanged(changes, apart::<F>(), &|view| {
            // The default regularisation follows each column's spread, and so the axes.
            let options = GaussianMixture::new(3)
                .covariance(covariance)
                .regularization(0.1 * view.factor * view.factor);
            let fit = options.fit(view.table)?;
            let volume = view.table.rows().columns() as f64 * view.factor.ln();
            Ok(vec![partition(fit.labels()), overall(&[fit.log_likelihood().as_f64() + volume], 0)])
        });
        unchanged(IN_ORDER, untied::<F>(200), &|view| {
            let fit = GaussianMixture::new(2)
                .covariance(covariance)
                .restarts(1)
                .max_iterations(10)
                .fit(view.table)?;
            Ok(vec![partition(fit.labels())])
        });
    }
}

fn sweeps<F: Float>() {
    unchanged(&Change::ALL, apart::<F>(), &|view| {
        let chosen = KMeansSweep::up_to(4).fit(view.table)?.chosen();
        Ok(vec![overall(&[chosen.clusters as f64], 0), overall(chosen.silhouette.as_slice(), 0)])
    });
    unchanged(EXACT, apart::<F>(), &|view| {
        let chosen = MixtureSweep::up_to(3).covariance(Covariance::Diagonal).fit(view.table)?.chosen();
        Ok(vec![overall(&[chosen.components as f64], 0)])
    });
}

fn linkages<F: Float>() {
    use Method::*;
    for method in [Single, Complete, Average, Weighted, Ward, Centroid, Median, Diana] {
        let tree = |view: &View<F>| {
            let tree = Linkage::new(method).fit(view.table)?;
            Ok(vec![overall(tree.heights(), 1), partition(&tree.cut(Cut::Suggested)?)])
        };
        unchanged(&Change::ALL, untied(80), &tree);
        // Only single linkage has one answer where distances tie.
        unchanged(if method == Single { EXACT } else { IN_ORDER }, tied(80), &tree);
    }
}

fn birch<F: Float>() {
    // The leaves follow the order of the stream.
    for (changes, tables) in
        [(&Change::ALL[..], apart::<F>()), (&[Translation, Rotation, Scale], untied(200))]
    {
        unchanged(changes, tables, &|view| {
            Ok(vec![partition(Birch::new(3).leaves(20).fit(view.table)?.labels())])
        });
    }
}

fn dbscan<F: Float>() {
    unchanged(&Change::ALL, untied::<F>(400), &|view| {
        let curve = KDistances::new().fit(view.table)?;
        let fit = Dbscan::new(1.01 * curve.eps().as_f64()).fit(view.table)?;
        Ok(vec![overall(curve.curve(), 1), overall(&[curve.eps()], 1), partition(fit.labels())])
    });
    // A border row may be equally near two clusters.
    unchanged(EXACT, tied::<F>(400), &|view| {
        let fit = Dbscan::auto().fit(view.table)?;
        let of_cores =
            fit.core_flags().zip(fit.labels()).map(|(is_core, &label)| if is_core { label } else { NOISE });
        let noise = fit.labels().iter().map(|&label| label.min(0));
        Ok(vec![partition(&Vec::from_iter(of_cores)), partition(&Vec::from_iter(noise))])
    });
}

fn hdbscan<F: Float>() {
    for selection in [Selection::ExcessOfMass, Selection::Leaf] {
        let fit = |view: &View<F>| {
            let fit = Hdbscan::new(5).selection(selection).fit(view.table)?;
            Ok(vec![partition(fit.labels()), per_row(fit.strengths(), 0), per_row(fit.outlier_scores(), 0)])
        };
        unchanged(&Change::ALL, untied(400), &fit);
        unchanged(EXACT, tied(400), &fit);
    }
}

fn optics<F: Float>() {
    unchanged(&Change::ALL, untied::<F>(300), &|view| {
        Ok(vec![per_row(Optics::new().fit(view.table)?.core_distances(), 1)])
    });
    // The walk starts from the first row.
    let walk = |view: &View<F>| {
        let fit = Optics::new().fit(view.table)?;
        Ok(vec![per_row(fit.reachability(), 1), partition(fit.labels())])
    };
    unchanged(&[Translation, Rotation, Scale], untied(80), &walk);
    unchanged(IN_ORDER, tied(300), &walk);
}

fn spectral<F: Float>() {
    unchanged(&Change::ALL, apart::<F>(), &|view| {
        Ok(vec![partition(SpectralClustering::new(3).neighbors(8).fit(view.table)?.labels())])
    });
    unchanged(IN_ORDER, tied::<F>(100), &|view| {
        let fit = SpectralClustering::new(3).fit(view.table)?;
        Ok(vec![partition(fit.labels()), overall(fit.eigenvalues(), 0)])
    });
}
