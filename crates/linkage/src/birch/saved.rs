//! A summary as a saved model: its header, and the checks of a tree that was loaded.

use skerry_core::{
    Float, Shape, layout,
    model::{Fields, Header, ModelKind},
};

use super::{
    Birch,
    summary::Leaves,
    tree::{Counters, NONE, Nodes, NodesRef, Plan},
};

layout! {
    pub(super) struct Payload / PayloadRef<F>(plan: Plan) {
        nodes: [u64; Nodes::<F>::len(plan)],
        first_row: [F; plan.columns],
    }
}

/// All of a summary that is not in its storage.
#[derive(Clone, Copy, Debug)]
pub(super) struct SummaryHeader<F> {
    pub plan: Plan,
    pub growth: Counters<F>,
    /// The most that a value has differed from the first row's, followed until it is safe to square.
    pub spread: Option<F>,
}

impl<F: Float> Header<F> for SummaryHeader<F> {
    const KIND: ModelKind = ModelKind::BirchSummary;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        let Self { plan, growth, spread } = *self;
        let counts = [
            plan.columns,
            plan.leaves,
            plan.branching,
            growth.leaves,
            growth.nodes,
            growth.root,
            growth.height,
        ];
        let floats = [growth.limit, spread.unwrap_or(-F::ONE)].map(|value| value.as_f64().to_bits());
        let halves = floats.map(|bits| [bits as u32, (bits >> 32) as u32]);
        let mut fields = [0; 11];
        fields[..7].copy_from_slice(&counts.map(|count| count as u32));
        fields[7..].copy_from_slice(halves.as_flattened());
        fields
    }

    fn from_fields(fields: &Fields) -> Option<Self> {
        let [columns, most, branching, leaves, nodes, root, height, ..] = fields.map(|field| field as usize);
        let [limit, spread] =
            [7, 9].map(|at| F::of(f64::from_bits(u64::from(fields[at + 1]) << 32 | u64::from(fields[at]))));
        let plan = Plan { leaves: most, branching, columns };
        let is_valid = (1..=Shape::MAX_COLUMNS).contains(&columns)
            && (leaves.max(1)..=Birch::MAX_LEAVES).contains(&most)
            && (3..=Birch::MAX_BRANCHING).contains(&branching)
            && nodes <= plan.nodes()
            && (F::ZERO..F::INFINITY).contains(&limit)
            && spread.is_finite();
        let growth = Counters { limit, leaves, nodes, root, height };
        is_valid.then_some(Self { plan, growth, spread: (spread >= F::ZERO).then_some(spread) })
    }

    fn payload_len(&self) -> usize {
        Payload::<F>::len(self.plan)
    }

    /// Where the leaves wait while the tree is rebuilt.
    fn carries_len(&self) -> usize {
        Leaves::<F>::len(self.plan)
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let PayloadRef { nodes, first_row } = PayloadRef::<F>::carve(payload, self.plan);
        let Counters { leaves, nodes: count, root, height, .. } = self.growth;
        F::all_within(first_row, F::LARGEST_INPUT)
            && match count {
                0 => (leaves, root, height) == (0, 0, 1),
                _ => self.walk(NodesRef::carve(nodes, self.plan)) == Some((count, leaves)),
            }
    }
}

impl<F: Float> SummaryHeader<F> {
    /// Counts the nodes and the leaves under the root, if they make a tree of sound entries with all its leaves at
    /// one depth. A node is entered only from the entry that it names as its parent, so none is entered twice.
    fn walk(&self, nodes: NodesRef<'_, F>) -> Option<(usize, usize)> {
        let (Self { plan, growth, .. }, width) = (*self, self.plan.width::<F>());
        let enter = |node: usize, parent: u32| {
            let is_sound = node < growth.nodes
                && nodes.parents[node] == parent
                && (1..=plan.branching).contains(&(nodes.counts[node] as usize));
            is_sound.then(|| node * width)
        };
        let (mut entry, mut depth, mut found) = (enter(growth.root, NONE)?, 1, (1, 0));
        loop {
            let child = nodes.children[entry];
            if !self.is_sound(nodes, entry) || (child == NONE) != (depth == growth.height) {
                return None;
            } else if child != NONE {
                (entry, depth, found.0) = (enter(child as usize, entry as u32)?, depth + 1, found.0 + 1);
                continue;
            }
            found.1 += 1;
            while entry % width + 1 == nodes.counts[entry / width] as usize {
                match nodes.parents[entry / width] {
                    NONE => return Some(found),
                    parent => (entry, depth) = (parent as usize, depth - 1),
                }
            }
            entry += 1;
        }
    }

    /// Whether an entry's values are such as rows could give, so that no sum or square of them overflows.
    fn is_sound(&self, nodes: NodesRef<'_, F>, entry: usize) -> bool {
        // Rounding can take a mean a little past the largest input.
        let (columns, largest) = (self.plan.columns, F::LARGEST_INPUT * F::of(2.0));
        let panel = &nodes.centers[entry / F::WIDE * F::WIDE * columns..][..F::WIDE * columns];
        let weight = F::of(nodes.weights[entry]);
        panel[entry % F::WIDE..].iter().step_by(F::WIDE).all(|value| value.abs() <= largest)
            && (F::ZERO < weight && weight <= F::LARGEST_INPUT * F::LARGEST_INPUT)
            && (F::ZERO..=largest * largest * F::of_usize(columns)).contains(&nodes.spreads[entry])
    }
}
