//! Completes a model file that was written before some entries existed.

use serde_yaml::{Mapping, Value};

use crate::launch;
use crate::layers::Layers;

/// By section. A file with a parent gets them from there.
const LATER_ENTRIES: [(&str, &[&str]); 1] = [("memory", &["spread", "dram_efficiency", "sector_bytes", "lookup"])];

/// Gives a file with no parent those that it does not mention, from the built-in model that is most like it.
pub(crate) fn complete(file: &mut Mapping, built_in: &Layers) {
    let later = LATER_ENTRIES.iter().flat_map(|(section, entries)| entries.iter().map(move |entry| (*section, *entry)));
    let paths = built_in.facts.iter().filter_map(|fact| fact.path.split_once('.'));
    for section in launch::SECTIONS {
        file.entry(section.into()).or_insert_with(|| Mapping::new().into());
    }
    for (section, entry) in later.chain(paths.filter(|(section, _)| launch::SECTIONS.contains(section))) {
        if let (Some(Value::Mapping(own)), Some(value)) =
            (file.get_mut(section), built_in.entry_with_source(section, entry))
        {
            own.entry(entry.into()).or_insert(value);
        }
    }
}
