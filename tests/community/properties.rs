use std::collections::BTreeMap;

use proptest::{collection::vec, prelude::*, sample::select};
use skerry::{
    Exec, Float, Graph,
    community::{Leiden, LeidenModel, LeidenSweep},
};
use skerry_testkit::{
    check,
    data::{SparseTable, Table, blobs},
};
use skerry_tests::{Threads, both_floats, for_all};

both_floats!(
    communities_are_connected_and_no_two_are_better_joined,
    small_graphs_come_near_the_best_partition,
    a_ring_of_cliques_shows_the_resolution_limit,
    a_large_graph_gives_the_same_on_any_workers,
    a_model_labels_new_rows_of_either_form,
    a_sweep_finds_the_true_groups_stable,
    copies_of_a_few_rows_are_as_many_communities,
    a_graph_that_is_not_symmetric_is_refused,
);

/// A symmetric graph that owns its arrays.
struct Edges<F>(Vec<u32>, Vec<u32>, Vec<F>);

impl<F: Float> Edges<F> {
    /// Ends are taken modulo the number of `vertices`.
    fn new(vertices: u32, edges: impl IntoIterator<Item = (u32, u32, f64)>) -> Self {
        let both_ways = |(a, b, weight)| {
            [[a, b], [b, a]].map(|ends: [u32; 2]| (ends.map(|end| end % vertices), F::of(weight)))
        };
        let edges: BTreeMap<_, _> = edges.into_iter().flat_map(both_ways).collect();
        let sources = Vec::from_iter(edges.keys().map(|ends| ends[0]));
        let offsets =
            (0..=vertices).map(|vertex| sources.partition_point(|&source| source < vertex) as u32).collect();
        Self(offsets, edges.keys().map(|ends| ends[1]).collect(), edges.into_values().collect())
    }

    fn graph(&self) -> Graph<'_, F> {
        Graph::new(&self.0, &self.1, &self.2).unwrap()
    }
}

/// Edges with tied weights, weights of zero and loops.
fn edges(most: usize) -> impl Strategy<Value = Vec<(u32, u32, f64)>> {
    vec((any::<u32>(), any::<u32>(), select(&[1.0, 1.0, 1.0, 0.0, 0.25, 7.0][..])), 0..most)
}

fn communities_are_connected_and_no_two_are_better_joined<F: Float>() {
    for_all(
        150,
        (1..80u32, edges(200), select(&[0.3, 1.0, 2.0][..]), any::<u64>()),
        |(vertices, edges, resolution, seed)| {
            let edges = Edges::<F>::new(vertices, edges);
            let graph = edges.graph();
            let fit = Leiden::new().resolution(resolution).iterations(20).seed(seed).fit(graph)?;
            let quality = check::modularity(graph, fit.labels(), resolution);
            check::labels(fit.labels(), fit.clusters())?;
            check::connected_communities(graph, fit.labels(), &mut [0; 80])?;
            prop_assert!((fit.quality() - quality).abs() < 1e-5, "{}, not {quality}", fit.quality());
            for (from, to) in
                (0..fit.clusters().min(6) as i32).flat_map(|from| (0..from).map(move |to| (from, to)))
            {
                let joined =
                    Vec::from_iter(fit.labels().iter().map(|&label| if label == from { to } else { label }));
                prop_assert!(check::modularity(graph, &joined, resolution) < quality + 1e-5);
            }
            check::connected_communities(
                graph,
                Leiden::cpm(resolution / 4.0).iterations(1).fit(graph)?.labels(),
                &mut [0; 80],
            )?;
            Ok(())
        },
    );
}

/// The highest modularity of any partition that starts with `labels`.
fn best<F: Float>(graph: Graph<'_, F>, labels: &[i32]) -> f64 {
    if labels.len() == graph.len() {
        return check::modularity(graph, labels, 1.0);
    }
    let next = labels.iter().max().map_or(0, |most| most + 1);
    (0..=next).map(|label| best(graph, &[labels, &[label]].concat())).fold(f64::MIN, f64::max)
}

fn small_graphs_come_near_the_best_partition<F: Float>() {
    for_all(40, edges(14), |edges| {
        let edges = Edges::<F>::new(7, edges);
        prop_assert!(Leiden::new().fit(edges.graph())?.quality() > best(edges.graph(), &[]) - 0.05);
        Ok(())
    });
}

/// Fortunato and Barthélemy (2007): modularity joins neighbouring cliques once there are many. CPM does not.
fn a_ring_of_cliques_shows_the_resolution_limit<F: Float>() {
    let within = (0..300).flat_map(|a| (a - a % 5..a).map(move |b| (a, b, 1.0)));
    let ring =
        Edges::<F>::new(300, within.chain((0..60).map(|clique| (5 * clique + 4, 5 * clique + 5, 1.0))));
    assert!(Leiden::new().fit(ring.graph()).unwrap().clusters() < 45);
    let cliques = Vec::from_iter((0..300).map(|vertex| vertex / 5));
    assert_eq!(Leiden::cpm(0.5).fit(ring.graph()).unwrap().labels(), cliques);
}

fn a_large_graph_gives_the_same_on_any_workers<F: Float>() {
    let mut stream = skerry::Stream::new(0);
    let edges = (0..100_000)
        .map(|at| (at / 5, at / 5 + stream.below(if at % 7 == 0 { 20_000 } else { 60 }) as u32, 1.0));
    let edges = Edges::<F>::new(20_000, edges);
    let alone = Leiden::new().fit_with(edges.graph(), Exec::serial()).unwrap();
    check::connected_communities(edges.graph(), alone.labels(), &mut vec![0; 20_000]).unwrap();
    assert!(alone.quality() > 0.75, "{}", alone.quality());
    for workers in [2, 7] {
        assert_eq!(
            Leiden::new().fit_with(edges.graph(), Exec::on(&Threads(workers))).unwrap().labels(),
            alone.labels()
        );
    }
}

fn a_model_labels_new_rows_of_either_form<F: Float>() {
    let all: Table<F> = blobs::<F>(500, 20, 4, 0).map(|_, _, value| value.max(0.0));
    let (leiden, sparse) = (Leiden::new().resolution(0.2).keep_model(true), SparseTable::new(&all));
    let forms: [[skerry::Features<'_, F>; 2]; 2] = [
        [0..400, 400..500].map(|range| all.rows().slice(range).into()),
        [0..400, 400..500].map(|range| sparse.rows().slice(range).into()),
    ];
    for [old, new] in forms {
        let fit = leiden.fit(old).unwrap();
        let model = LeidenModel::<F>::load(&fit.model().unwrap().to_bytes().unwrap()).unwrap();
        check::same_partition(&[fit.labels(), &model.predict(new).unwrap()].concat(), all.groups()).unwrap();
    }
}

fn a_sweep_finds_the_true_groups_stable<F: Float>() {
    let sweep = LeidenSweep::around(Leiden::new()).fit(&blobs::<F>(1000, 10, 5, 0)).unwrap();
    assert!(sweep.candidates().any(|each| each.is_stable() && each.clusters == 5));
    assert!(sweep.candidates().filter(|each| each.clusters > 10).all(|each| !each.is_stable()));
    assert!(sweep.candidates().last().unwrap().clusters > 10);
}

fn a_graph_that_is_not_symmetric_is_refused<F: Float>() {
    let weights = [F::ONE; 2];
    assert!(Leiden::new().fit(Graph::new(&[0, 1, 2, 2], &[1, 2], &weights).unwrap()).is_err());
}

fn copies_of_a_few_rows_are_as_many_communities<F: Float>() {
    let table =
        Table::<F>::from_fn(600, 6, |row, column| f64::from(row % 6 == column)).grouped(|row| row as i32 % 6);
    let fit = Leiden::new().keep_model(true).fit(&table).unwrap();
    assert_eq!(fit.labels(), table.groups());
    assert_eq!(fit.model().unwrap().predict(&table).unwrap(), table.groups());
}
