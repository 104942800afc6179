//! What a command works with: its input, the library, and the places that results go to.

use std::fmt::Display;
use std::ops::ControlFlow;
use std::path::Path;

use skerry::decomposition::Pca;
use skerry::{Algorithm, Exec, Float, Progress, Rows, Run};

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::input::{Bytes, Input, InputOptions, Latitude, Matrix};
use crate::memory::Buffer;
use crate::options::{OutputOptions, RunOptions};
use crate::output::{self, Block, Element, Format, file};
use crate::plot::{self, Coloring, Map, Panel};
use crate::prepare::{describe, project};
use crate::save::{self, Stages};
use crate::translate::translate;

/// `f32` or `f64`.
pub trait Real: Float + Element + Into<f64> {}

impl<F: Float + Element + Into<f64>> Real for F {}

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
    /// What was done to the rows before the algorithm, for `--save`.
    pub stages: Stages,
    output: OutputOptions,
    portable: bool,
}

impl Session {
    /// Starts the threads, checks that no output replaces one of the `inputs`, and reads what `load` gives.
    pub fn open(
        inputs: &[&Path],
        load: impl FnOnce() -> Result<Bytes>,
        (input, latitude): (&InputOptions, Latitude),
        output: OutputOptions,
        run: RunOptions,
    ) -> Result<Self> {
        // This thread joins the pool, so that handing out work never waits for a wake-up.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(run.threads.map_or(0, |n| n.get().into()));
        let started = pool.use_current_thread().build_global();
        started.map_err(|error| Failure::Data(format!("cannot start the threads: {error}")))?;
        file::check_destinations(
            inputs,
            [&*output.output].into_iter().chain(output.plot.as_deref()).chain(output.save.as_deref()),
        )?;
        output.save.as_deref().map(save::check_destination).transpose()?;
        Format::of(&output.output)?;

        let (input, console) = (Input::read(load()?, input, latitude)?, Console { quiet: run.quiet });
        let color = output.color.as_ref().map(|name| input.table.find(name, "--color")).transpose()?;
        if console.quiet {
            input.notes.changes().for_each(|line| console.warn(line));
        } else {
            input.account().into_iter().for_each(|line| console.say(line));
        }
        Ok(Self {
            input,
            console,
            seed: run.seed,
            color: color.map(|columns| columns[0]),
            components: None,
            stages: Stages::default(),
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
        output::is_bare(&self.output.output)
    }

    /// Writes results that have a row for each row computed on. A `.npy` file gets the first block alone.
    pub fn write(&self, blocks: &[Block]) -> Result<()> {
        output::write(&self.output.output, blocks, Some(&self.input))
    }

    /// Writes results whose rows are not the table's, such as merges or scores.
    pub fn write_summary(&self, blocks: &[Block]) -> Result<()> {
        output::write(&self.output.output, blocks, None)
    }

    /// Writes a result that is one line of text, such as a tree.
    pub fn write_text(&self, text: impl Display) -> Result<()> {
        file::write(&self.output.output, |out| out.write_all(format!("{text}\n").as_bytes()))
    }

    /// Draws what `panels` gives, if `--plot` asks for it. Call it before `write`, which a closed pipe cuts short.
    pub fn plot(&self, panels: impl FnOnce() -> Result<Vec<Panel>>) -> Result<()> {
        self.output.plot.as_ref().map_or(Ok(()), |path| plot::save(path, &panels()?))
    }

    /// Whether `--save` asks for the model.
    pub fn is_saving(&self) -> bool {
        self.output.save.is_some()
    }

    /// If `--save` asks for it, saves the bytes that `model` gives, behind the columns' names and the stages.
    pub fn save<F: Real>(&self, model: impl FnOnce() -> skerry::Result<Vec<u8>>) -> Result<()> {
        let Some(path) = &self.output.save else { return Ok(()) };
        let bytes = self.check(model().and_then(|model| self.stages.pipeline::<F>(&self.input, &model)))?;
        file::write(path, |out| out.write_all(&bytes))
    }

    /// A map of rows of any width, on their principal axes if need be, coloured as [`Session::map`] does.
    pub fn overview<F: Real>(&self, rows: Rows<'_, F>, labels: Option<&[i32]>) -> Result<Panel> {
        if rows.columns() <= 2 || rows.len() < 2 {
            let names = self.column_names();
            return Ok(self.map(&names[..names.len().min(2)].join(" and "), rows, labels));
        }
        let (fit, projected) = project(self, Pca::new(2), rows)?;
        Ok(self.map(&describe(&fit), self.rows::<F>(&projected)?, labels))
    }

    /// A map of the first two `coordinates` of each row, coloured as `--color` says, or else by any `labels`.
    pub fn map<F: Real>(&self, title: &str, coordinates: Rows<'_, F>, labels: Option<&[i32]>) -> Panel {
        let coloring = match (self.color, labels) {
            (Some(column), _) => Coloring::column(&self.input, column, 0..coordinates.len()),
            (None, Some(labels)) => Coloring::labels("cluster", labels),
            (None, None) => Coloring::Plain,
        };
        Panel::Map(Map::new(title, coordinates, coloring))
    }
}
