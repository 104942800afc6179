//! What a program knows about its runs when it is compiled, so that it links only the code that they reach.
//!
//! A [`Scope`] travels in the type of an [`Exec`](crate::Exec). Code that only some options or shapes need is a
//! *branch*: its options declare it in their `branches`, and its call is guarded by
//! [`Exec::reaches`](crate::Exec::reaches).

use crate::{Kind, Shape};

/// Names a branch. [`branch`] makes one.
pub type Branch = u32;

/// The branch of this `name`. Were two names to collide, each would only keep the other's code.
pub const fn branch(name: &str) -> Branch {
    // FNV-1a.
    let (mut hash, mut rest) = (0x811c_9dc5u32, name.as_bytes());
    while let [byte, tail @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u32).wrapping_mul(0x0100_0193), tail);
    }
    hash
}

/// An input of rows.
pub const ROWS: Branch = branch("rows");
/// An input of sparse rows.
pub const SPARSE: Branch = branch("sparse rows");
/// An input of distances.
pub const DISTANCES: Branch = branch("distances");
/// An input of neighbours.
pub const NEIGHBORS: Branch = branch("neighbours");
/// An input that is a graph.
pub const GRAPH: Branch = branch("graph");
/// Sample weights.
pub const WEIGHTS: Branch = branch("weights");
/// More than one worker.
pub const THREADS: Branch = branch("threads");
/// Tables of another width than the input reach [`Exec::known_columns`](crate::Exec::known_columns).
pub const OTHER_WIDTHS: Branch = branch("other widths");

/// A set of branches.
///
/// ```
/// use skerry_core::scope::{Branch, Branches, branch};
///
/// const TREE: Branch = branch("tree");
/// const fn branches(rows: usize) -> Branches {
///     Branches::NONE.with(TREE, rows > 256)
/// }
/// assert!(branches(1000).has(TREE) && !branches(100).has(TREE));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Branches {
    members: [Branch; 64],
    len: usize,
}

impl Branches {
    /// The empty set.
    pub const NONE: Self = Self { members: [0; _], len: 0 };

    /// Adds `branch`, if it `is_reached`.
    pub const fn with(mut self, branch: Branch, is_reached: bool) -> Self {
        if is_reached && !self.has(branch) {
            self.members[self.len] = branch;
            self.len += 1;
        }
        self
    }

    /// Adds the `others`, if they `are_reached`.
    pub const fn with_all(mut self, mut others: Self, are_reached: bool) -> Self {
        while others.len > 0 {
            others.len -= 1;
            self = self.with(others.members[others.len], are_reached);
        }
        self
    }

    /// Whether `branch` is in the set.
    pub const fn has(&self, branch: Branch) -> bool {
        let mut at = 0;
        while at < self.len && self.members[at] != branch {
            at += 1;
        }
        at < self.len
    }
}

/// What holds for every run of one kind.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// The columns of the input, if they are known.
    pub columns: Option<usize>,
    /// The only branches that can be reached, if they are known.
    pub branches: Option<Branches>,
}

impl Scope {
    /// The scope of options with these `branches`, on inputs within `limits`.
    pub const fn new(limits: Limits, branches: Branches) -> Self {
        let form = match limits.shape.kind {
            Kind::Rows => ROWS,
            Kind::Distances => DISTANCES,
            Kind::Neighbors(_) => NEIGHBORS,
            Kind::Graph(_) => GRAPH,
            Kind::Sparse(_) => SPARSE,
        };
        let has_one_width = form == ROWS && !branches.has(OTHER_WIDTHS);
        let branches =
            branches.with(form, true).with(WEIGHTS, limits.weighted).with(THREADS, limits.workers > 1);
        Self {
            columns: if has_one_width { Some(limits.shape.columns) } else { None },
            branches: Some(branches),
        }
    }

    /// Whether nothing is known.
    pub const fn is_open(&self) -> bool {
        self.columns.is_none() && self.branches.is_none()
    }

    /// Whether a run may reach `branch`.
    #[inline(never)]
    pub const fn reaches(&self, branch: Branch) -> bool {
        match &self.branches {
            Some(branches) => branches.has(branch),
            None => true,
        }
    }
}

/// The inputs and the workers that a [`fixed!`](crate::fixed) fit takes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Limits {
    /// The form and the columns of every input, and the most rows.
    pub shape: Shape,
    /// Whether an input may have weights.
    pub weighted: bool,
    /// The most workers.
    pub workers: usize,
}

impl Limits {
    /// Inputs of `shape` without weights, on one worker.
    pub const fn new(shape: Shape) -> Self {
        Self { shape, weighted: false, workers: 1 }
    }

    /// Allows weights.
    pub const fn weighted(self) -> Self {
        Self { weighted: true, ..self }
    }

    /// Allows so many `workers`. In a constant, 0 does not compile.
    pub const fn workers(self, workers: usize) -> Self {
        assert!(workers > 0, "a fit needs one worker at least");
        Self { workers, ..self }
    }
}

/// A type that stands for a [`Scope`].
pub trait Known: Copy + Send + Sync + 'static {
    /// What is known.
    const SCOPE: Scope;
}

/// Nothing is known: options, shapes and workers are chosen as the program runs.
#[derive(Clone, Copy, Debug)]
pub struct Unknown;

impl Known for Unknown {
    const SCOPE: Scope = Scope { columns: None, branches: None };
}

/// Only the number of columns is known. See [`Exec::columns`](crate::Exec::columns).
#[derive(Clone, Copy, Debug)]
pub struct Columns<const N: usize>;

impl<const N: usize> Known for Columns<N> {
    const SCOPE: Scope = Scope { columns: Some(N), branches: None };
}

/// Inside the `impl` of a `Copy` enum, gives its variants their branches, as `pattern => BRANCH`.
///
/// `value.branch()` is what options declare. `value.known(exec)` is the value itself, which the compiler then knows
/// to be one of the variants that were declared, so that it drops the code of the others from what follows.
#[macro_export]
macro_rules! narrow {
    ($($variants:pat => $branch:ident),+ $(,)?) => {
        #[doc(hidden)]
        pub const fn branch(self) -> $crate::scope::Branch {
            match self {
                $($variants => $branch,)+
            }
        }

        #[doc(hidden)]
        #[inline(always)]
        pub fn known(self, exec: $crate::Exec<'_, impl $crate::Known>) -> Self {
            match self {
                $($variants => if exec.reaches::<$branch>() { self } else { $crate::scope::pruned() },)+
            }
        }
    };
}

/// Ends a `match` whose other arms are guarded by [`Exec::reaches`](crate::Exec::reaches).
#[cold]
#[inline(never)]
pub fn pruned() -> ! {
    unreachable!("a run reached a branch that its options do not declare")
}
