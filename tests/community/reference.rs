use skerry::{Float, Graph, community::Leiden};
use skerry_testkit::check;
use skerry_tests::{Reference, assert_close, both_floats};

both_floats!(communities_equal_igraphs);

fn communities_equal_igraphs<F: Float>() {
    let igraph = Reference::load("community");
    let [offsets, targets] = ["offsets", "targets"]
        .map(|key| Vec::from_iter(igraph.labels(key).into_iter().map(|number| number as u32)));
    let weights = Vec::from_iter(igraph.values("weights").into_iter().map(F::of));
    let graph = Graph::new(&offsets, &targets, &weights).unwrap();
    let fit = Leiden::new().fit(graph).unwrap();
    check::same_partition(fit.labels(), &igraph.labels("labels")).unwrap();
    assert_close(
        &[fit.quality(), check::modularity(graph, fit.labels(), 1.0)],
        &[igraph.value("modularity"); 2],
        1e-6,
    );
    check::same_partition(Leiden::cpm(0.15).fit(graph).unwrap().labels(), &igraph.labels("cpm_labels"))
        .unwrap();
}
