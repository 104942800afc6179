//! What a command works with: its input, the library, and the places that results go to.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::OnceLock;

use skerry::{Algorithm, Distances, Exec, Features, Graph, Metric, Progress, Rows, Run, SparseRows};
use skerry_report::Real;
use skerry_report::plot::{self, Panel};
use skerry_report::summaries::Clustering;
use skerry_table::memory::{self, Buffer};
use skerry_table::write::{self, Block, Format, Listing, Summary, file};
use skerry_table::{Cell, Failure, Input, Matrix, Result, Sparse};

use crate::console::Console;
use crate::options::{OutputOptions, RunOptions};
use crate::save::{self, Stages};
use crate::translate::translate;

/// Starts the threads, sets the limit on memory, and checks that the `outputs` can be written and spare the `inputs`.
pub fn start<'a>(
    run: RunOptions,
    inputs: &[&Path],
    outputs: impl IntoIterator<Item = &'a Path>,
) -> Result<Console> {
    // This thread joins the pool, so that handing out work never waits for a wake-up.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(run.threads.map_or(0, |n| n.get().into()));
    let started = pool.use_current_thread().build_global();
    started.map_err(|error| Failure::Data(format!("cannot start the threads: {error}")))?;
    memory::hold_to_machine();
    file::check_destinations(inputs, outputs)?;
    Ok(Console { quiet: run.quiet })
}

/// What pictures and pages call the table at `path`.
pub fn title_of(path: &Path) -> Cow<'_, str> {
    if file::is_standard(path) {
        "Standard input".into()
    } else {
        path.file_name().unwrap_or_default().to_string_lossy()
    }
}

/// One run of a command.
#[derive(Debug)]
pub struct Session {
    /// The table.
    pub input: Input,
    /// Where to say what was done.
    pub console: Console,
    /// The value of `--seed`.
    pub seed: u64,
    /// The column that `--color` names.
    pub color: Option<usize>,
    /// The value of `--pca`.
    pub components: Option<usize>,
    /// The distance between rows.
    pub metric: Metric,
    /// What the heading of a plot says before the command's own options, and after them.
    pub heading: [String; 2],
    /// What was done to the rows before the algorithm, for `--save`.
    pub stages: Stages,
    /// The mean of a given graph and its reverse, if they differ.
    undirected: OnceLock<Option<Sparse>>,
    output: OutputOptions,
    portable: bool,
}

impl Session {
    /// Checks that the `output` is possible and replaces none of the `inputs`, and then calls `read`.
    pub fn open(
        inputs: &[&Path],
        read: impl FnOnce() -> Result<Input>,
        output: OutputOptions,
        run: RunOptions,
    ) -> Result<Self> {
        let console = start(run, inputs, output.files())?;
        output.save.as_deref().map(save::check_destination).transpose()?;
        output.results.summary().map(Format::of_summary).transpose()?;
        let is_bare = Format::of_results(&output.output)? == Format::Npy;
        if !output.results.keep.is_empty() && (is_bare || output.is_aggregate) {
            let cause = if is_bare {
                "which a .npy file cannot hold"
            } else {
                "but this result has no line for each row"
            };
            return Err(Failure::Usage(format!(
                "--keep writes the table's cells beside each row's results, {cause}"
            )));
        }

        let input = read()?;
        let color = output.color.as_ref().map(|name| input.table.find(name, "--color")).transpose()?;
        if !output.is_aggregate {
            write::check_size(&output.output, &input)?;
        }
        console.tell(&input.table.notes, || input.account());
        Ok(Self {
            input,
            console,
            seed: run.seed,
            color: color.map(|columns| columns[0]),
            components: None,
            metric: Metric::Euclidean,
            heading: Default::default(),
            stages: Stages::default(),
            undirected: OnceLock::new(),
            output,
            portable: run.portable,
        })
    }

    /// The names of the columns that the command is given.
    pub fn column_names(&self) -> Vec<String> {
        let numbered = |components| (1..=components).map(|component| format!("PC{component}")).collect();
        self.components.map_or_else(|| self.input.names(), numbered)
    }

    /// A matrix as the library takes it.
    pub fn rows<'a, F: Real>(&self, matrix: &'a Matrix) -> Result<Rows<'a, F>> {
        self.check(Rows::new(matrix.values(), matrix.columns))
    }

    /// The input as the library takes it.
    pub fn features<F: Real>(&self) -> Result<Features<'_, F>> {
        match self.input.sparse() {
            Some(sparse) => Ok(SparseRows::packed(
                sparse.offsets(),
                sparse.indices(),
                sparse.values.values(),
                sparse.columns,
            )
            .into()),
            None => self.rows(self.input.matrix()).map(Features::Dense),
        }
    }

    /// `rows`, for a method that cannot take sparse ones.
    pub fn dense<'a, F: Real>(&self, rows: Features<'a, F>) -> Result<Rows<'a, F>> {
        self.check(skerry::Input::from(rows).rows())
    }

    /// `rows` as what they stand for: under `--precomputed`, the distances between the samples, or if sparse their graph.
    pub fn samples<'a, F: Real>(&'a self, rows: impl Into<Features<'a, F>>) -> Result<skerry::Input<'a, F>> {
        match (rows.into(), self.input.sparse()) {
            (rows, _) if !self.input.is_precomputed => Ok(rows.into()),
            (_, Some(sparse)) => self.graph(sparse).map(Into::into),
            (rows, None) => self.check(Distances::square(self.dense(rows)?)).map(Into::into),
        }
    }

    /// The graph whose weights are `given`. One that is not symmetric is made so.
    fn graph<'a, F: Real>(&'a self, given: &'a Sparse) -> Result<Graph<'a, F>> {
        let graph =
            |sparse: &'a Sparse| Graph::packed(sparse.offsets(), sparse.indices(), sparse.values.values());
        if self.undirected.get().is_none() {
            let mean = graph(given)
                .check_symmetry()
                .is_err()
                .then(|| self.check(graph(given).check()).and_then(|()| given.symmetrized()))
                .transpose()?;
            if self.undirected.get_or_init(|| mean).is_some() {
                self.console
                    .warn("The graph is not symmetric: each edge got the mean weight of its two directions.");
            }
        }
        Ok(graph(self.undirected.get().and_then(Option::as_ref).unwrap_or(given)))
    }

    /// Runs any algorithm on all the threads, in huge pages, behind a progress bar.
    pub fn fit<'a, F: Real, A: Algorithm<F>>(
        &self,
        options: A,
        input: impl Into<skerry::Input<'a, F>>,
    ) -> Result<A::Fit<Buffer>> {
        let input = input.into();
        // A bad option is named before it can ask for absurd buffers.
        self.check(input.check_shape().and_then(|()| options.begin(&input)))?;
        let result = Buffer::new::<u64>(options.result_words(input.shape()))?;
        let workers = rayon::current_num_threads();
        let scratch =
            Buffer::new::<u64>(options.scratch_words(input.shape(), workers)).map_err(|failure| {
                options
                    .scratch_refusal(input.shape(), workers)
                    .map_or(failure, |error| translate(error, &self.input))
            })?;
        self.call(|exec| Run::new_in(options, input, result, scratch, exec)?.finish())
    }

    /// Makes any other call to the library, such as `transform_in`, on all the threads behind a progress bar.
    pub fn call<T>(&self, work: impl FnOnce(Exec<'_>) -> skerry::Result<T>) -> Result<T> {
        let bar = self.console.bar();
        let observer = |Progress { stage, done, total, .. }| {
            bar.iter().for_each(|bar| bar.show(stage, done, total));
            ControlFlow::Continue(())
        };
        self.check(work(self.exec().observed_by(&observer)))
    }

    /// How the library is to run: on all the threads, and with the arithmetic that `--portable` asks for.
    pub fn exec(&self) -> Exec<'static> {
        if self.portable { Exec::rayon().portable() } else { Exec::rayon() }
    }

    /// Puts a library error in the user's terms: lines, column names and options.
    pub fn check<T>(&self, outcome: skerry::Result<T>) -> Result<T> {
        outcome.map_err(|error| translate(error, &self.input))
    }

    /// Whether only the first block of a result will be written, so that the others need not be computed.
    pub fn is_bare(&self) -> bool {
        self.format() == Some(Format::Npy)
    }

    /// The format of the result.
    pub fn format(&self) -> Option<Format> {
        Format::of_results(&self.output.output).ok()
    }

    /// Writes results that have a row for each row computed on. A `.npy` file gets the first block alone.
    pub fn write(&self, blocks: &[Block]) -> Result<()> {
        write::results(&self.output.output, blocks, Some(&self.input))
    }

    /// Writes results whose rows are not the table's, such as merges or scores.
    pub fn write_aggregate(&self, blocks: &[Block]) -> Result<()> {
        write::results(&self.output.output, blocks, None)
    }

    /// Writes a result that is one line of text, such as a tree.
    pub fn write_text(&self, text: impl Display) -> Result<()> {
        write::packed(&self.output.output, |out| out.write_all(format!("{text}\n").as_bytes()))
    }

    /// If `--plot` asks for it, draws what `panels` gives under the method's main `options`. Call it before `write`,
    /// which a closed pipe cuts short.
    pub fn plot(&self, options: &str, panels: impl FnOnce() -> Result<Vec<Panel>>) -> Result<()> {
        self.output
            .plot
            .as_ref()
            .map_or(Ok(()), |path| plot::save(path, &self.heading.join(options), &panels()?))
    }

    /// If `--summary` asks for it, writes what `summary` gives, after the facts of every run. Call it before `write` too.
    pub fn summarize(&self, summary: impl FnOnce() -> Result<Summary>) -> Result<()> {
        let Some(path) = self.output.results.summary() else { return Ok(()) };
        let (mut summary, matrix) = (summary()?, self.input.matrix());
        let columns = (!self.input.is_precomputed)
            .then(|| self.input.sparse().map_or(matrix.columns, |sparse| sparse.columns));
        let usual = [
            ("rows", matrix.rows.into()),
            ("columns", columns.into()),
            ("seed", i128::from(self.seed).into()),
        ];
        summary.facts.splice(..0, usual);
        write::summary(path, &summary)
    }

    /// The clusters that `labels` sort `rows` into.
    pub fn clustering<'a, F: 'a>(
        &'a self,
        rows: impl Into<Features<'a, F>>,
        labels: &'a [i32],
    ) -> Clustering<'a, F> {
        Clustering { input: &self.input, rows: rows.into(), labels, metric: self.metric }
    }

    /// A summary of those, with any `more` tables.
    pub fn clusters<'a, F: Real>(
        &'a self,
        rows: impl Into<Features<'a, F>>,
        labels: &'a [i32],
        more: impl IntoIterator<Item = Listing>,
    ) -> Summary {
        Summary::default()
            .tables(self.clustering(rows, labels).tables(|label| Cell::Whole(label.into())))
            .tables(more)
    }

    /// Whether `--summary` was given without a file.
    pub fn has_bare_summary(&self) -> bool {
        self.output.results.summary == Some(None)
    }

    /// Whether `--plot` asks for a picture.
    pub fn is_plotting(&self) -> bool {
        self.output.plot.is_some()
    }

    /// Whether `--save` asks for the model.
    pub fn is_saving(&self) -> bool {
        self.output.save.is_some()
    }

    /// If `--save` asks for it, saves the bytes that `model` gives, behind the columns' names and the stages.
    pub fn save<F: Real>(&self, model: impl FnOnce() -> skerry::Result<Vec<u8>>) -> Result<()> {
        let Some(path) = &self.output.save else { return Ok(()) };
        let bytes = self.check(model().and_then(|model| self.stages.saved::<F>(&self.input, &model)))?;
        file::write(path, |out| out.write_all(&bytes))
    }
}
