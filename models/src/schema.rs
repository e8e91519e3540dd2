//! Derives the JSON Schema of a model file from [`Model`], by allowing what `layers` allows.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use warpwave_ir::Class;

use crate::device::DeviceEntry;
use crate::error::VERSION;
use crate::model::Model;

type Definitions = Map<String, Value>;

pub fn file_schema() -> Schema {
    let mut generator = SchemaSettings::default().into_generator();
    let device = generator.subschema_for::<DeviceEntry>();
    let class = generator.subschema_for::<Class>();
    let mut file = generator.into_root_schema_for::<Model>().to_value();
    let mut definitions = take_object(&mut file["$defs"]);
    let mut sections = Map::new();
    for (key, schema) in take_object(&mut file["properties"]) {
        let body = name_in(&schema).map_or(&schema, |name| &definitions[name]).clone();
        file["properties"][&key] = if is_mapping(&body) {
            let section = section(body, &mut definitions);
            definitions.insert(key.clone(), section);
            sections.insert(key.clone(), json!({"$ref": format!("#/$defs/{key}")}));
            sections[&key].clone()
        } else {
            any_of(&schema, [bare(&schema)])
        };
    }
    // schemars leaves a map's keys open where their enum has comments.
    definitions["classes"]["propertyNames"] = json!({"anyOf": [class, {"const": "source"}]});
    definitions["DeviceEntry"]["properties"]["differences"] = json!({
        "description": "Laid over the target's model on this device.",
        "type": ["object", "null"], "properties": sections, "additionalProperties": false,
    });
    file["description"] = "A file for `--model`: a parent plus the differences, and devices to add or amend.".into();
    file["properties"]["version"] = json!({"description": "Of the format.", "const": VERSION});
    file["properties"]["parent"] = json!({"description": "The target whose model this one amends.", "type": "string"});
    file["properties"]["devices"] = json!({"type": "array", "items": device});
    file["anyOf"] = json!([{"required": ["target"]}, {"required": ["devices"]}]);

    let text = json!([file, definitions]).to_string();
    definitions.retain(|name, _| text.contains(&format!("\"#/$defs/{name}\"")));
    file["$defs"] = definitions.into();
    let mut file = take_object(&mut file);
    file.remove("required");
    file.into()
}

/// Each entry may be left to the parent, and one `source` may stand for all.
fn section(mut body: Value, definitions: &mut Definitions) -> Value {
    let mut section = take_object(&mut body);
    section.retain(|key, _| !["required", "default", "propertyNames"].contains(&key.as_str()));
    for (key, schema) in &mut section {
        match (key.as_str(), schema) {
            ("properties" | "patternProperties", Value::Object(entries)) => {
                entries.values_mut().for_each(|schema| *schema = entry(schema.take(), definitions));
            }
            ("additionalProperties", schema @ Value::Object(_)) => *schema = entry(schema.take(), definitions),
            _ => {}
        }
    }
    let mut section = Value::from(section);
    section["type"] = json!(["object", "null"]);
    allow_source(&mut section);
    section
}

/// An entry is its value, or `{value, source}`. A mapping may have the `source` among its fields.
fn entry(original: Value, definitions: &mut Definitions) -> Value {
    let mut schema = bare(&original);
    let body = name_in(&original).map_or(&mut schema, |name| &mut definitions[name]);
    if is_mapping(body) {
        allow_source(body);
    }
    let mut wrapped = json!({"type": "object", "properties": {"value": schema}, "required": ["value"], "additionalProperties": false});
    allow_source(&mut wrapped);
    any_of(&original, [schema, wrapped])
}

/// Without the type's default, since what is left out is the parent's, and without its description.
fn bare(schema: &Value) -> Value {
    let mut schema = schema.clone();
    schema.as_object_mut().into_iter().for_each(|it| it.retain(|key, _| key != "description" && key != "default"));
    schema
}

/// One of the forms or null, with the description of `original`.
fn any_of(original: &Value, forms: impl IntoIterator<Item = Value>) -> Value {
    let mut schema = json!({"anyOf": Vec::from_iter(forms.into_iter().chain([json!({"type": "null"})]))});
    original.get("description").into_iter().for_each(|text| schema["description"] = text.clone());
    schema
}

fn allow_source(mapping: &mut Value) {
    mapping["properties"]["source"] = json!({"type": "string"});
}

fn is_mapping(schema: &Value) -> bool {
    schema["type"] == "object" || schema["type"][0] == "object"
}

/// The definition that a schema refers to, perhaps as an option.
fn name_in(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str().or(schema["anyOf"][0]["$ref"].as_str())?.strip_prefix("#/$defs/")
}

fn take_object(value: &mut Value) -> Map<String, Value> {
    value.as_object_mut().map(std::mem::take).unwrap_or_default()
}
