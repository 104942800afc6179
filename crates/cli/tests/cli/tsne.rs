//! `skerry tsne`

use skerry::testkit::data::blobs;
use skerry::tsne::{Init, Repulsion, Tsne};

use crate::harness::{Folder, PAIRS, matrix};

#[test]
fn the_map_is_the_librarys() {
    let table = blobs::<f32>(80, 5, 3, 0);
    let folder = Folder::with("t.npy", matrix(table.rows()));
    folder.run("tsne t.npy --perplexity 9 --dims 3 --iterations 60 --learning-rate 20 --seed 4 -o out.npy --plot map.svg");
    let options = Tsne::new().perplexity(9.0).dimensions(3).iterations(60).learning_rate(20.0).seed(4);
    assert_eq!(
        Some(&folder.npy::<f32>("out.npy").1[..]),
        options.fit(&table).unwrap().embedding().as_slice()
    );
    assert_eq!(folder.text("map.svg").matches("<circle").count(), 3 * 80);
    folder.fails("tsne t.npy --perplexity 500", 2, "--perplexity is 500");
}

#[test]
fn every_option_reaches_the_library() {
    let table = blobs::<f64>(60, 4, 3, 0);
    let folder = Folder::with("t.npy", matrix(table.rows()));
    folder.run(
        "tsne t.npy --perplexity 4,12 --iterations 30 --early-iterations 7 --early-exaggeration 5 --exaggeration 2 \
         --momentum 0.6 --degrees-of-freedom 0.5 --init random --repulsion tree --exact -o out.npy",
    );
    let schedule = Tsne::new().iterations(30).early_iterations(7).early_exaggeration(5.0).exaggeration(2.0);
    let options = schedule.perplexities(&[4.0, 12.0]).momentum(0.6).degrees_of_freedom(0.5);
    let fit = options.init(Init::Random).repulsion(Repulsion::Tree).fit(&table).unwrap();
    assert_eq!(Some(&folder.npy::<f64>("out.npy").1[..]), fit.embedding().as_slice());
    folder.fails("tsne t.npy --degrees-of-freedom 0", 2, "--degrees-of-freedom is 0");
}

#[test]
fn too_many_perplexities_are_named() {
    Folder::with("t.csv", PAIRS).fails("tsne t.csv --perplexity 1,2,3,4,5", 2, "--perplexity has 5 values");
}
