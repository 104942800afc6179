//! What each fuzz target does with its bytes. A finding is a panic, a hang or a broken invariant.

mod affinities;
mod case;
mod decomposition;
mod density;
mod draw;
mod fit;
mod forge;
mod linkage;
mod maps;
mod mixture;
mod neighbors;
mod quality;
mod recipes;
mod saved;
mod tables;

use std::sync::Once;

use draw::Draw;

/// Keeps rayon on the calling thread, so that an input takes the same path each time.
fn begin(bytes: &[u8]) -> Draw<'_> {
    static POOL: Once = Once::new();
    POOL.call_once(|| {
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap()
    });
    Draw::new(bytes)
}

/// The table reader.
pub fn tables(bytes: &[u8]) {
    tables::fuzz(&mut begin(bytes));
}

macro_rules! in_either_float {
    ($($target:ident = $module:ident::$fuzz:ident),+ $(,)?) => {$(
        pub fn $target(bytes: &[u8]) {
            let draw = &mut begin(bytes);
            if draw.flag() { $module::$fuzz::<f64>(draw) } else { $module::$fuzz::<f32>(draw) };
        }
    )+};
}

in_either_float! {
    affinities = affinities::fuzz,
    decomposition = decomposition::fuzz,
    density = density::fuzz,
    linkage = linkage::fuzz,
    mixture = mixture::fuzz,
    neighbors = neighbors::fuzz,
    quality = quality::fuzz,
    recipes = recipes::fuzz,
    tsne = maps::tsne,
    umap = maps::umap,
}

/// The model loader.
pub fn models(bytes: &[u8]) {
    forge::fuzz(&mut begin(bytes));
}
