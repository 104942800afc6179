//! `skerry tsne`

use skerry::testkit::data::blobs;
use skerry::tsne::Tsne;

use crate::harness::{Folder, matrix};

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
    assert_eq!(folder.text("map.svg").matches("<circle").count(), 80);
    folder.fails("tsne t.npy --perplexity 500", 2, "--perplexity is 500");
}
