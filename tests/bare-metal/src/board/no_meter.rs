//! Targets on which nothing is measured.

/// Runs work without measuring it.
pub struct Meter;

impl Meter {
    pub fn new() -> Self {
        Self
    }

    pub fn instructions(&mut self, work: impl FnOnce()) -> Option<u64> {
        work();
        None
    }

    pub fn stack(&mut self, work: &mut dyn FnMut()) -> Option<usize> {
        work();
        None
    }
}
