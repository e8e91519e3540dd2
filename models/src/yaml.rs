//! Limits the YAML that users write, since aliases can make a small file stand for gigabytes.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

const LARGEST_FILE: usize = 4 << 20;
/// With all aliases written out.
const MOST_VALUES: usize = 200_000;
/// The parser takes quadratic time in the depth of brackets.
const DEEPEST_BRACKETS: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum YamlError {
    #[error("it is larger than the limit of {} MiB", LARGEST_FILE >> 20)]
    TooLarge,
    #[error("its brackets nest deeper than the limit of {DEEPEST_BRACKETS}")]
    TooDeep,
    #[error("with its aliases written out, it is past the limit of {MOST_VALUES} values or {} MiB", LARGEST_FILE >> 20)]
    TooLargeExpanded,
    #[error("it does not consist of `key: value` entries")]
    NotAMapping,
}

/// Fails, quoting nothing, unless the text is within the limits and holds keys or nothing. Faults of syntax are left
/// to the real parse, which knows their lines.
pub fn check_yaml(text: &str) -> Result<(), YamlError> {
    if text.len() > LARGEST_FILE {
        return Err(YamlError::TooLarge);
    }
    let mut depths = text.bytes().scan(0usize, |depth, byte| {
        *depth = (*depth + usize::from(b"[{".contains(&byte))).saturating_sub(b"]}".contains(&byte).into());
        Some(*depth)
    });
    if depths.any(|depth| depth > DEEPEST_BRACKETS) {
        return Err(YamlError::TooDeep);
    }
    let size = Size::default();
    let holds_keys = (&size).deserialize(serde_yaml::Deserializer::from_str(text));
    if size.is_past_limits() {
        return Err(YamlError::TooLargeExpanded);
    }
    match holds_keys {
        Ok(false) => Err(YamlError::NotAMapping),
        _ => Ok(()),
    }
}

/// Counts what it visits, and says of each value whether it is a mapping or empty.
#[derive(Default)]
struct Size {
    values: Cell<usize>,
    bytes: Cell<usize>,
}

impl Size {
    fn is_past_limits(&self) -> bool {
        self.values.get() > MOST_VALUES || self.bytes.get() > LARGEST_FILE
    }
}

impl<'de> DeserializeSeed<'de> for &Size {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<bool, D::Error> {
        self.values.set(self.values.get() + 1);
        if self.is_past_limits() { Err(de::Error::custom("too large")) } else { input.deserialize_any(self) }
    }
}

macro_rules! scalars {
    ($($method:ident: $kind:ty),*) => { $(fn $method<E>(self, _: $kind) -> Result<bool, E> { Ok(false) })* };
}

impl<'de> Visitor<'de> for &Size {
    type Value = bool;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<bool, E> {
        Ok(true)
    }

    fn visit_none<E>(self) -> Result<bool, E> {
        Ok(true)
    }

    fn visit_str<E>(self, text: &str) -> Result<bool, E> {
        self.bytes.set(self.bytes.get() + text.len());
        Ok(false)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<bool, A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(false)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<bool, A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(true)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<bool, A::Error> {
        tagged.variant_seed(self)?.1.newtype_variant_seed(self)
    }
}
