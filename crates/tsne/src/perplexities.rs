//! The perplexities that were asked for.

use skerry_core::scratch::min;

use crate::options::MOST_PERPLEXITIES;

/// A short list, or none for the default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Perplexities {
    pub values: [f64; MOST_PERPLEXITIES],
    /// How many were given, which may be more than `values` holds: the fit then refuses them.
    pub given: Option<usize>,
}

impl Perplexities {
    pub const DEFAULT: Self = Self { values: [0.0; _], given: None };

    pub const fn new(given: &[f64]) -> Self {
        let (mut values, kept) = (Self::DEFAULT.values, min(given.len(), MOST_PERPLEXITIES));
        values.split_at_mut(kept).0.copy_from_slice(given.split_at(kept).0);
        Self { values, given: Some(given.len()) }
    }
}

/// To serde they are an optional list.
#[cfg(feature = "serde")]
mod serialization {
    use core::fmt;

    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    use super::Perplexities;

    impl Serialize for Perplexities {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let list =
                |given| self.values.get(..given).ok_or_else(|| ser::Error::custom("too many perplexities"));
            self.given.map(list).transpose()?.serialize(serializer)
        }
    }

    impl<'de> Deserialize<'de> for Perplexities {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            Ok(Option::<List>::deserialize(deserializer)?.map_or(Self::DEFAULT, |list| list.0))
        }
    }

    struct List(Perplexities);

    impl<'de> Deserialize<'de> for List {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_seq(Self(Perplexities::DEFAULT))
        }
    }

    impl<'de> de::Visitor<'de> for List {
        type Value = Self;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "a list of up to {} perplexities", self.0.values.len())
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
            let (mut values, mut given) = (self.0.values, 0);
            while let Some(value) = list.next_element()? {
                *values.get_mut(given).ok_or_else(|| de::Error::invalid_length(given + 1, &self))? = value;
                given += 1;
            }
            Ok(Self(Perplexities { values, given: Some(given) }))
        }
    }
}
