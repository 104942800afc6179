//! Targets on which nothing is measured.

/// Runs the work whose instructions would be counted, and measures nothing.
pub struct Meter;

impl Meter {
    pub fn new() -> Self {
        Self
    }

    pub fn instructions(&mut self, work: impl FnOnce()) -> Option<u64> {
        work();
        None
    }

    pub fn stack(&mut self, _: &mut dyn FnMut()) -> Option<usize> {
        None
    }
}
