//! Numbers that text formats cannot hold are written there as words.

use core::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, Unexpected, Visitor},
};

/// An `f64` that may be `"inf"`, `"-inf"` or `"NaN"`, for which JSON would write `null`.
struct Real(f64);

impl Serialize for Real {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            value if value.is_finite() || !serializer.is_human_readable() => serializer.serialize_f64(value),
            f64::INFINITY => serializer.serialize_str("inf"),
            f64::NEG_INFINITY => serializer.serialize_str("-inf"),
            _ => serializer.serialize_str("NaN"),
        }
    }
}

impl<'de> Deserialize<'de> for Real {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_any(RealVisitor).map(Self),
            false => f64::deserialize(deserializer).map(Self),
        }
    }
}

struct RealVisitor;

impl Visitor<'_> for RealVisitor {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, or \"inf\"")
    }

    fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<f64, E> {
        match word {
            "inf" => Ok(f64::INFINITY),
            "-inf" => Ok(f64::NEG_INFINITY),
            "NaN" => Ok(f64::NAN),
            _ => Err(E::invalid_value(Unexpected::Str(word), &self)),
        }
    }
}

/// For `#[serde(with)]` on an `f64` that may be infinite.
pub mod float {
    use super::*;

    /// Writes it.
    pub fn serialize<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        Real(*value).serialize(serializer)
    }

    /// Reads it.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        Real::deserialize(deserializer).map(|real| real.0)
    }
}

/// For `#[serde(with)]` on an `Option<f64>`, so that a value that is not finite does not come back as `None`.
pub mod optional_float {
    use super::*;

    /// Writes it.
    pub fn serialize<S: Serializer>(value: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
        value.map(Real).serialize(serializer)
    }

    /// Reads it.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
        Ok(Option::<Real>::deserialize(deserializer)?.map(|real| real.0))
    }
}

/// For `#[serde(with)]` on a `usize` whose maximum means no limit. That is `"inf"` in text, and `u64::MAX` otherwise,
/// so that it passes between targets of 32 and 64 bits, and through JavaScript's numbers.
pub mod count {
    use super::*;

    /// Writes it.
    pub fn serialize<S: Serializer>(count: &usize, serializer: S) -> Result<S::Ok, S::Error> {
        match *count {
            usize::MAX if serializer.is_human_readable() => serializer.serialize_str("inf"),
            usize::MAX => serializer.serialize_u64(u64::MAX),
            count => serializer.serialize_u64(count as u64),
        }
    }

    /// Reads it.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
        let count = match deserializer.is_human_readable() {
            true => deserializer.deserialize_any(CountVisitor)?,
            false => u64::deserialize(deserializer)?,
        };
        Ok(usize::try_from(count).unwrap_or(usize::MAX))
    }

    struct CountVisitor;

    impl Visitor<'_> for CountVisitor {
        type Value = u64;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a count, or \"inf\"")
        }

        fn visit_u64<E>(self, count: u64) -> Result<u64, E> {
            Ok(count)
        }

        fn visit_i64<E: Error>(self, count: i64) -> Result<u64, E> {
            count.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(count), &self))
        }

        fn visit_str<E: Error>(self, word: &str) -> Result<u64, E> {
            if word == "inf" { Ok(u64::MAX) } else { Err(E::invalid_value(Unexpected::Str(word), &self)) }
        }
    }
}
