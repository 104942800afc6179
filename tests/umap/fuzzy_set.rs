use proptest::{prelude::*, sample::select};
use skerry::{
    Exec, Float, Neighbors,
    affinities::{
        __private::{Directed, Symmetric, SymmetricRef, symmetrize},
        FuzzySet,
    },
    neighbors::Knn,
};
use skerry_testkit::{check, strategy::tables};
use skerry_tests::{Reference, assert_close, both_floats, for_all, widen};

both_floats!(equals_umap_learn, equals_plain_bisection);

/// The weight of the edge from each row to each of its neighbours.
fn weights<F: Float>(options: FuzzySet, neighbors: Neighbors<'_, F>) -> Vec<F> {
    let (rows, k, exec) = (neighbors.len(), neighbors.k(), Exec::serial());
    let mut buffer = vec![0; Symmetric::<F>::len(rows, k)];
    options.weigh(neighbors, &mut Directed::carve(&mut buffer, rows, k), exec);
    symmetrize::<F>(&mut buffer, rows, k, options.combiner(), exec);
    let symmetric = SymmetricRef::<F>::carve(&buffer, rows, k);
    check::fuzzy_set(rows, symmetric.graph()).unwrap();
    let places = symmetric.locality().places;
    let weight = |(edge, &other): (usize, &u32)| {
        let (targets, weights) = symmetric.graph().row(places[edge / k] as usize);
        targets.iter().position(|&target| target == places[other as usize]).map_or(F::ZERO, |at| weights[at])
    };
    neighbors.indices().iter().enumerate().map(weight).collect()
}

fn equals_umap_learn<F: Float>() {
    let reference = Reference::load("umap_maps");
    let indices: Vec<u32> = reference.values("indices").iter().map(|&index| index as u32).collect();
    let distances = reference.table::<F>("distances");
    let neighbors = Neighbors::new(&indices, distances.values(), distances.rows().columns()).unwrap();
    let expected = reference.values("weights");
    for (setting, expected) in reference.values("settings").chunks(2).zip(expected.chunks(indices.len())) {
        let options = FuzzySet::new().local_connectivity(setting[0]).union_share(setting[1]);
        // umap-learn stops within 1e-5 of the sum that it wants.
        assert_close(&weights(options, neighbors), expected, 2e-5);
    }
}

fn equals_plain_bisection<F: Float>() {
    for_all(
        100,
        (tables::<F>(21..=40, 1..=4), 1..=20usize, select(&[1, 1, 2, 30][..])),
        |(table, k, connectivity)| {
            let lists = Knn::new(k).fit(&table)?;
            let options = FuzzySet::new().local_connectivity(connectivity as f64);
            for distances in lists.distances().chunks(k) {
                let mut found = vec![F::ZERO; k];
                options.memberships(distances, None, &mut found, Exec::serial());

                let distances = widen(distances);
                let rho = distances
                    .iter()
                    .filter(|&&distance| distance > 0.0)
                    .take(connectivity)
                    .last()
                    .unwrap_or(&0.0);
                let at = |sigma: f64| {
                    distances.iter().map(move |distance| (-(distance - rho).max(0.0) / sigma).exp())
                };
                let (mut low, mut high) =
                    (1e-3 * distances.iter().sum::<f64>() / (k + 1) as f64 + 1e-300, 1e30);
                for _ in 0..70 {
                    let middle = low.sqrt() * f64::sqrt(high);
                    *(if at(middle).sum::<f64>() < ((k + 1) as f64).log2() { &mut low } else { &mut high }) =
                        middle;
                }
                assert_close(&found, &at(high).collect::<Vec<_>>(), 2e-5);
            }
            prop_assert_eq!(weights(options, lists.neighbors()).len(), table.rows().len() * k);
            Ok(())
        },
    );
}
