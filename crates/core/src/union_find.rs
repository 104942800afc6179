//! Disjoint sets.

/// Disjoint sets of the numbers from 0, in a borrowed slice of parents: union-find with path halving.
///
/// A set's root is its least member, so roots do not depend on the order of the joins.
///
/// ```
/// let mut parents = [0; 4];
/// let mut forest = skerry_core::__private::UnionFind::new(&mut parents);
/// assert!(forest.join(3, 1) && !forest.join(1, 3));
/// assert_eq!([forest.root(3), forest.root(2)], [1, 2]);
/// ```
#[derive(Debug)]
pub struct UnionFind<'a> {
    parents: &'a mut [u32],
}

impl<'a> UnionFind<'a> {
    /// Each number in a set of its own.
    pub fn new(parents: &'a mut [u32]) -> Self {
        parents.iter_mut().zip(0..).for_each(|(parent, member)| *parent = member);
        Self { parents }
    }

    /// The sets that an earlier forest left in `parents`.
    #[inline(always)]
    pub fn resume(parents: &'a mut [u32]) -> Self {
        Self { parents }
    }

    /// Each member's parent: itself if it is a root, and otherwise a lesser member of its set.
    #[inline(always)]
    pub fn parents(&self) -> &[u32] {
        self.parents
    }

    /// The least member of the set of `member`.
    #[inline(always)]
    pub fn root(&mut self, mut member: u32) -> u32 {
        loop {
            let parent = self.parents[member as usize];
            let grandparent = self.parents[parent as usize];
            if parent == grandparent {
                return parent;
            }
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
    }

    /// Merges the sets of `a` and `b`, and says whether they were apart.
    #[inline(always)]
    pub fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.join_roots(a, b);
        a != b
    }

    /// Merges the sets of two roots, and returns the one that remains a root.
    #[inline(always)]
    pub fn join_roots(&mut self, a: u32, b: u32) -> u32 {
        self.parents[a.max(b) as usize] = a.min(b);
        a.min(b)
    }
}
