//! What a checker says of a broken result.

use core::fmt;

/// A rule that a result breaks, where, and with which values.
///
/// ```
/// let violation = skerry_testkit::check::close(&[1.0, 2.5], &[1.0, 2.0], 1e-6).unwrap_err();
/// assert_eq!((violation.found, violation.expected), (Some(2.5), Some(2.0)));
/// assert_eq!(
///     violation.to_string(),
///     "entry 1 breaks the rule that a value is close to the expected one (found 2.5; expected 2)"
/// );
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// What should hold.
    pub rule: &'static str,
    /// The first part of the result that breaks it.
    pub place: Place,
    /// The value at fault, if one is.
    pub found: Option<f64>,
    /// The value that the rule calls for, or its bound.
    pub expected: Option<f64>,
    /// A second part that shows the fault: the nearer row that was left out, say.
    pub other: Option<Place>,
}

/// A part of a result, numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// No one part: a length or a total, say.
    Whole,
    /// What the result says of a row of the input.
    Row(usize),
    /// A column of the input.
    Column(usize),
    /// A cluster, or a component of a mixture.
    Cluster(usize),
    /// A merge of a dendrogram.
    Merge(usize),
    /// An edge of a spanning tree.
    Edge(usize),
    /// A principal component or an eigenvector.
    Axis(usize),
    /// An entry of any other list.
    Entry(usize),
}

/// What a checker returns.
pub type Checked = Result<(), Violation>;

impl Place {
    #[inline]
    pub(super) fn ensure(self, rule: &'static str, holds: bool) -> Checked {
        if holds {
            Ok(())
        } else {
            Err(Violation { rule, place: self, found: None, expected: None, other: None })
        }
    }

    /// A rule that `found` is `expected`, within `slack`. Only infinity is near infinity.
    #[inline]
    pub(super) fn ensure_near(self, rule: &'static str, found: f64, expected: f64, slack: f64) -> Checked {
        let holds = found == expected || (expected.is_finite() && (found - expected).abs() <= slack);
        self.ensure(rule, holds).found(found).expected(expected)
    }

    /// A rule that `found` is no more than `most`, within `slack`.
    #[inline]
    pub(super) fn ensure_at_most(self, rule: &'static str, found: f64, most: f64, slack: f64) -> Checked {
        self.ensure(rule, found <= most || found - most <= slack && found.is_finite())
            .found(found)
            .expected(most)
    }
}

/// Adds to what a violation says, if there is one.
pub(super) trait Details {
    fn found(self, value: f64) -> Self;
    fn expected(self, value: f64) -> Self;
    fn other(self, place: Place) -> Self;
}

impl Details for Checked {
    #[inline]
    fn found(self, value: f64) -> Self {
        self.map_err(|violation| Violation { found: Some(value), ..violation })
    }

    #[inline]
    fn expected(self, value: f64) -> Self {
        self.map_err(|violation| Violation { expected: Some(value), ..violation })
    }

    #[inline]
    fn other(self, place: Place) -> Self {
        self.map_err(|violation| Violation { other: Some(place), ..violation })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole => f.write_str("the result"),
            Self::Row(row) => write!(f, "row {row}"),
            Self::Column(column) => write!(f, "column {column}"),
            Self::Cluster(cluster) => write!(f, "cluster {cluster}"),
            Self::Merge(merge) => write!(f, "merge {merge}"),
            Self::Edge(edge) => write!(f, "edge {edge}"),
            Self::Axis(axis) => write!(f, "axis {axis}"),
            Self::Entry(entry) => write!(f, "entry {entry}"),
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} breaks the rule that {}", self.place, self.rule)?;
        let mut has_details = false;
        let mut detail = |text: fmt::Arguments<'_>| {
            write!(f, "{}{text}", if core::mem::replace(&mut has_details, true) { "; " } else { " (" })
        };
        for (name, value) in [("found", self.found), ("expected", self.expected)] {
            match value {
                // Counts and labels need no point, and extreme values need an exponent.
                Some(value) if value == f64::from(value as i32) => detail(format_args!("{name} {value}"))?,
                Some(value) => detail(format_args!("{name} {value:?}"))?,
                None => {}
            }
        }
        self.other.map_or(Ok(()), |other| detail(format_args!("see {other}")))?;
        f.write_str(if has_details { ")" } else { "" })
    }
}

impl core::error::Error for Violation {}
