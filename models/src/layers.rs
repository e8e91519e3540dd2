//! Lays a model file over its parents, and keeps track of where each number comes from.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_yaml::{Mapping, Value};

use crate::error::{Fault, LARGEST_NUMBER};

/// One entry of a model.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Fact {
    /// `section.entry`
    pub path: String,
    pub value: String,
    pub source: String,
}

/// A model under construction. Sections merge entry by entry; an entry is replaced whole, and `null` removes it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layers {
    merged: Mapping,
    pub facts: Vec<Fact>,
    /// The user's files among the layers.
    pub files: Vec<String>,
    /// One of those says which device to take.
    pub is_device_chosen: bool,
}

impl Layers {
    pub fn lay(&mut self, layer: &Mapping) -> Result<(), Fault> {
        for (key, value) in layer {
            match value {
                Value::Mapping(entries) => self.lay_section(key, entries)?,
                Value::Null => {
                    self.merged.remove(key);
                    let prefix = format!("{}.", flow(key));
                    self.facts.retain(|fact| !fact.path.starts_with(&prefix));
                }
                _ => drop(self.merged.insert(key.clone(), value.clone())),
            }
        }
        Ok(())
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.merged.get(key)?.as_str()
    }

    /// As a file would give it.
    pub fn entry_with_source(&self, section: &str, entry: &str) -> Option<Value> {
        let (value, path) = (self.merged.get(section)?.get(entry)?.clone(), format!("{section}.{entry}"));
        let source = self.facts.iter().find(|fact| fact.path == path)?.source.as_str();
        Some(Value::Mapping(Mapping::from_iter([("value".into(), value), ("source".into(), source.into())])))
    }

    pub fn remove(&mut self, key: &str) {
        self.merged.remove(key);
    }

    fn lay_section(&mut self, name: &Value, entries: &Mapping) -> Result<(), Fault> {
        let section = self.merged.entry(name.clone()).or_insert_with(|| Mapping::new().into());
        let section = section.as_mapping_mut().ok_or_else(|| Fault::NotASection { key: flow(name) })?;
        for (key, entry) in entries.iter().filter(|(key, _)| *key != "source") {
            let path = format!("{}.{}", flow(name), flow(key));
            self.facts.retain(|fact| fact.path != path);
            if entry.is_null() {
                section.remove(key);
                continue;
            }
            let source = entry.get("source").or(entries.get("source")).and_then(Value::as_str);
            let source = source.ok_or_else(|| Fault::NoSource { path: path.clone() })?;
            let mut value = entry.get("value").unwrap_or(entry).clone();
            if let Value::Mapping(fields) = &mut value {
                fields.shift_remove("source");
            }
            if largest(&value) > LARGEST_NUMBER {
                return Err(Fault::TooLarge { path });
            }
            self.facts.push(Fact { path, value: flow(&value), source: source.into() });
            section.insert(key.clone(), value);
        }
        Ok(())
    }

    pub fn build<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        Ok(serde_path_to_error::deserialize(Value::Mapping(self.merged.clone()))?)
    }
}

fn largest(value: &Value) -> f64 {
    match value {
        Value::Sequence(items) => items.iter().map(largest).fold(0.0, f64::max),
        Value::Mapping(fields) => fields.values().map(largest).fold(0.0, f64::max),
        _ => value.as_f64().unwrap_or_default(),
    }
}

/// The value on one line.
fn flow(value: &Value) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
        Value::Tagged(tagged) => flow(&tagged.value),
        Value::Sequence(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Mapping(fields) => {
            let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{}: {}", flow(key), flow(value))).collect();
            format!("{{{}}}", fields.join(", "))
        }
    }
}
