use skerry::tsne::Tsne;
use skerry_tests::map_pitfalls;

map_pitfalls!(shared = Tsne::new().iterations(300));
