//! A dendrogram as Newick text, which tree viewers read.

use core::fmt::{self, Display, Write};

use skerry_core::Float;

use super::{Dendrogram, TreeRef};

impl<F: Float, S: AsRef<[u64]>> Dendrogram<F, S> {
    /// The tree in the Newick format, to print or to write. `name` gives each row's name, which is quoted. The
    /// length of a branch is the difference between the heights at its ends, times `unit`.
    ///
    /// ```
    /// use skerry_linkage::{Linkage, Method};
    ///
    /// let tree = Linkage::new(Method::Single).fit(&[[0.0], [1.0], [4.0]])?;
    /// let names = ["Mull", "Iona", "St Kilda's"];
    /// assert_eq!(tree.newick(1.0, |row| names[row]).to_string(), "('St Kilda''s':3,('Mull':1,'Iona':1):2);");
    /// # Ok::<(), skerry_linkage::Error>(())
    /// ```
    pub fn newick<N: Display>(&self, unit: f64, name: impl Fn(usize) -> N) -> impl Display {
        let TreeRef { heights, sizes, order, joins, .. } = self.tree();
        // The merge that a run of places goes into next, and whether the run is its left cluster.
        let parent = move |first: usize, last: usize| {
            let (before, after) = (first.checked_sub(1).map(|place| joins[place]), joins.get(last).copied());
            let merge = before.into_iter().chain(after).min()?;
            Some((merge as usize, after == Some(merge)))
        };
        fmt::from_fn(move |out| {
            for (place, &row) in order.iter().enumerate() {
                let mut last = place;
                while let Some((merge, true)) = parent(place, last) {
                    out.write_char('(')?;
                    last = place + sizes[merge] as usize - 1;
                }
                out.write_char('\'')?;
                write!(Quoted(&mut *out), "{}", name(row as usize))?;
                out.write_char('\'')?;
                let (mut first, mut height) = (place, F::ZERO);
                while let Some((merge, is_left)) = parent(first, place) {
                    write!(out, ":{}", (heights[merge] - height).as_f64() * unit)?;
                    out.write_char(if is_left { ',' } else { ')' })?;
                    if is_left {
                        break;
                    }
                    (first, height) = (place + 1 - sizes[merge] as usize, heights[merge]);
                }
            }
            out.write_char(';')
        })
    }
}

/// Writes the inside of a quoted name, where quotes are doubled and lines cannot break.
struct Quoted<W>(W);

impl<W: Write> Write for Quoted<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|character| match character {
            '\'' => self.0.write_str("''"),
            _ => self.0.write_char(if character.is_control() { ' ' } else { character }),
        })
    }
}
