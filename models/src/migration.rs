//! Completes a model file that was written before some entries existed.

use serde_yaml::{Mapping, Value};

use crate::layers::Layers;

/// By section. A file with a parent gets them from there.
const LATER_ENTRIES: [(&str, &[&str]); 1] = [("memory", &["spread", "dram_efficiency", "sector_bytes", "lookup"])];

/// Gives a file with no parent those that it does not mention, from the built-in model that is most like it.
pub(crate) fn complete(file: &mut Mapping, built_in: &Layers) {
    for (section, entries) in LATER_ENTRIES {
        let Some(Value::Mapping(own)) = file.get_mut(section) else { continue };
        for &entry in entries {
            if let Some(value) = built_in.entry_with_source(section, entry) {
                own.entry(entry.into()).or_insert(value);
            }
        }
    }
}
