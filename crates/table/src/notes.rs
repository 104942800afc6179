//! What the reader tells of its work.

/// What the reader skipped, filled or suspects, in sentences.
#[derive(Clone, Debug, Default)]
pub struct Notes(Vec<(String, bool)>);

impl Notes {
    /// Notes something that leaves the data as it is.
    pub fn push(&mut self, note: String) {
        self.0.push((note, false));
    }

    /// Notes that rows or values are not what the file holds.
    pub fn change(&mut self, note: String) {
        self.0.push((note, true));
    }

    /// All the notes, in order.
    pub fn all(&self) -> Vec<String> {
        self.0.iter().map(|(note, _)| note.clone()).collect()
    }

    /// The notes of changes, which are shown however quiet a run is.
    pub fn changes(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, is_change)| *is_change).map(|(note, _)| note.as_str())
    }
}
