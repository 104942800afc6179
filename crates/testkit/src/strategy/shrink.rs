//! Shrinking a table itself, where fewer rows from the same seed would lose the ones that matter.

use alloc::vec::Vec;

use proptest::{
    strategy::{NewTree, Strategy, ValueTree},
    test_runner::TestRunner,
};

use crate::data::Table;

/// A table, and where it is to be put.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub table: Table<f64>,
    pub offset: f64,
    pub scale: f64,
    /// The fewest rows and columns that the caller takes.
    pub least: [usize; 2],
}

/// One way to make a recipe simpler. None raises the rank of whole numbers, or parts equal rows.
#[derive(Clone, Copy, Debug)]
enum Step {
    /// Leaves out `count` rows (axis 0) or columns (axis 1), from `first` on.
    Omit {
        axis: usize,
        first: usize,
        count: usize,
    },
    NoOffset,
    NoScale,
    Zeros,
    /// Rounds to multiples of one over this.
    Round(f64),
}

impl Recipe {
    fn sizes(&self) -> [usize; 2] {
        [self.table.rows().len(), self.table.rows().columns()]
    }

    /// The steps to try, boldest first: halves, then quarters and so on, as in delta debugging.
    fn steps(&self) -> impl Iterator<Item = Step> + use<> {
        let (sizes, least) = (self.sizes(), self.least);
        let omissions = (0..usize::BITS).flat_map(move |halvings| [(0, halvings), (1, halvings)]).flat_map(
            move |(axis, halvings)| {
                let count = (sizes[axis] - least[axis]) >> halvings;
                let firsts = if count == 0 { 0..0 } else { 0..sizes[axis].div_ceil(count) };
                firsts.map(move |block| Step::Omit { axis, first: block * count, count })
            },
        );
        [Step::NoOffset, Step::NoScale].into_iter().chain(omissions).chain([
            Step::Zeros,
            Step::Round(1.0),
            Step::Round(16.0),
        ])
    }

    fn after(&self, step: Step) -> Self {
        let mut next = self.clone();
        match step {
            Step::Omit { axis, first, count } => {
                let mut kept = self.sizes().map(|size| Vec::from_iter(0..size));
                kept[axis].retain(|index| !(first..first + count).contains(index));
                next.table = self.table.select(&kept[0], &kept[1]);
            }
            Step::NoOffset => next.offset = 0.0,
            Step::NoScale => next.scale = 1.0,
            Step::Zeros => next.table = self.table.map(|_, _, _| 0.0),
            Step::Round(parts) => {
                next.table = self.table.map(|_, _, value| (value * parts + 0.5).floor() / parts);
            }
        }
        next
    }
}

/// The recipes of another strategy, shrunk by [`Step`]s.
#[derive(Debug)]
pub struct Shrinking<S>(pub S);

impl<S: Strategy<Value = Recipe>> Strategy for Shrinking<S> {
    type Tree = Search;
    type Value = Recipe;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(Search { failing: self.0.new_tree(runner)?.current(), trial: None, tried: 0 })
    }
}

/// The search for a recipe that still fails, and that no step simplifies.
#[derive(Debug)]
pub struct Search {
    failing: Recipe,
    trial: Option<Recipe>,
    /// The steps from `failing` that have been tried.
    tried: usize,
}

impl ValueTree for Search {
    type Value = Recipe;

    fn current(&self) -> Recipe {
        self.trial.as_ref().unwrap_or(&self.failing).clone()
    }

    /// Called when the current recipe fails too.
    fn simplify(&mut self) -> bool {
        if let Some(trial) = self.trial.take() {
            (self.failing, self.tried) = (trial, 0);
        }
        self.trial = self.failing.steps().skip(self.tried).find_map(|step| {
            self.tried += 1;
            Some(self.failing.after(step)).filter(|next| *next != self.failing)
        });
        self.trial.is_some()
    }

    /// Called when it passes. Going back to the failing one lets proptest go on with a test's other inputs.
    fn complicate(&mut self) -> bool {
        self.trial.take().is_some()
    }
}
