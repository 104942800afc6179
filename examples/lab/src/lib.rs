//! The functions that `lab.js` calls. Results go back through the functions that it provides.
#![cfg(target_arch = "wasm32")]
#![expect(unsafe_code, reason = "imports and exports are declared unsafe")]

use std::{cell::RefCell, sync::LazyLock};

use skerry::{
    Algorithm, Input, Result, Rows, Run, Step, Stream,
    density::Dbscan,
    linkage::{Cut, Linkage, Method},
    mixture::{GaussianMixture, KMeans},
    quality::Contingency,
    testkit::data::{Table, blobs, moons, rings},
    tsne::{self, Tsne},
    umap::Umap,
};

const ROWS: usize = 600;

/// Moons, blobs and rings, all about two units across.
static TABLES: LazyLock<[Table<f32>; 3]> = LazyLock::new(|| {
    [moons(ROWS, 0.06, 0), blobs::<f32>(ROWS, 2, 4, 11).map(|_, _, value| value / 9.0), rings(ROWS, 0.04, 0)]
});

/// Where UMAP starts. It would smooth a random start of its own before showing it.
static SCATTER: LazyLock<Table<f32>> = LazyLock::new(|| {
    let mut stream = Stream::new(0);
    Table::from_fn(ROWS, 2, |_, _| 10.0 * stream.unit::<f64>())
});

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// Draws `rows` pairs of coordinates, coloured by their labels.
    safe fn draw(panel: u32, points: *const f32, labels: *const i32, rows: usize);
    /// Writes UTF-8 under a panel.
    safe fn caption(panel: u32, text: *const u8, bytes: usize);
}

fn values(points: Rows<'_, f32>) -> Vec<f32> {
    points.iter().flatten().copied().collect()
}

fn show(panel: u32, points: Rows<'_, f32>, labels: &[i32]) {
    draw(panel, values(points).as_ptr(), labels.as_ptr(), points.len());
}

fn say(panel: u32, text: Result<String>) {
    let text = text.unwrap_or_else(|error| error.to_string());
    caption(panel, text.as_ptr(), text.len());
}

/// Clusters a table by the method of panel 0 to 3, with its two settings.
#[unsafe(no_mangle)]
extern "C" fn cluster(table: usize, panel: u32, first: f64, second: usize) {
    let (table, clusters) = (&TABLES[table], first as usize);
    let describe = || {
        let labels = match panel {
            0 => KMeans::new(clusters).fit(table)?.labels().to_vec(),
            1 => Dbscan::new(first).min_samples(second).fit(table)?.labels().to_vec(),
            2 => GaussianMixture::new(clusters).fit(table)?.labels().to_vec(),
            _ => {
                let method = [Method::Single, Method::Average, Method::Complete, Method::Ward][second];
                Linkage::new(method).fit(table)?.cut(Cut::Clusters(clusters))?
            }
        };
        show(panel, table.rows(), &labels);
        let found = labels.iter().max().map_or(0, |last| last + 1);
        let agreement = Contingency::new(table.groups(), &labels)?.adjusted_rand();
        Ok(format!("Clusters: {found}. Match with the truth: {agreement:.2}"))
    };
    say(panel, describe());
}

/// Steps a map until it moves, and shows it. Returns whether there are more.
type Animation = Box<dyn FnMut() -> bool>;

thread_local! {
    static ANIMATIONS: RefCell<[Option<Animation>; 2]> = const { RefCell::new([None, None]) };
}

const TSNE_PANEL: u32 = 4;

/// Starts the map of panel 4, t-SNE, or 5, UMAP, from random positions, and shows those.
#[unsafe(no_mangle)]
extern "C" fn start_map(table: usize, panel: u32, neighborhood: usize) {
    let table = &TABLES[table];
    let mut animation = if panel == TSNE_PANEL {
        let run = Tsne::new().perplexity(neighborhood as f64).init(tsne::Init::Random).start(table);
        animate(panel, run, table, |map| values(map.embedding()))
    } else {
        let run = Umap::new().neighbors(neighborhood).start(Input::from(table).starting_at(SCATTER.rows()));
        animate(panel, run, table, |map| values(map.embedding()))
    };
    if animation() {
        say(panel, Ok("The random start".into()));
    }
    ANIMATIONS.with_borrow_mut(|all| all[(panel - TSNE_PANEL) as usize] = Some(animation));
}

/// Does one step of a panel's map. Returns whether there are more.
#[unsafe(no_mangle)]
extern "C" fn step_map(panel: u32) -> bool {
    ANIMATIONS.with_borrow_mut(|all| all[(panel - TSNE_PANEL) as usize].as_mut().is_some_and(|step| step()))
}

fn animate<A: Algorithm<f32> + 'static>(
    panel: u32,
    mut run: Result<Run<'static, f32, A>>,
    table: &'static Table<f32>,
    places: impl Fn(A::Fit<&[u64]>) -> Vec<f32> + 'static,
) -> Animation {
    let mut shown = Vec::new();
    Box::new(move || {
        let step = loop {
            let step = run.as_mut().map_err(|error| *error).and_then(Run::step);
            if let Some(moved) = run.iter().filter_map(Run::preview).map(&places).find(|now| *now != shown) {
                draw(panel, moved.as_ptr(), table.groups().as_ptr(), ROWS);
                shown = moved;
                break step;
            } else if !matches!(step, Ok(Step::Running(_))) {
                break step;
            }
        };
        say(
            panel,
            step.map(|step| match step {
                Step::Running(progress) => {
                    format!("{}: {} of {}", progress.stage, progress.done, progress.total)
                }
                Step::Done => "Done".into(),
            }),
        );
        matches!(step, Ok(Step::Running(_)))
    })
}
