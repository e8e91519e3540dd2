//! Generates the JSON Schemas from the types that are read and written.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, schema_for};
use warpwave_gate::diff::Diff;
use warpwave_gate::{Baseline, Launches, Policy, Verdict};

use crate::annotate::Annotations;
use crate::data::{self, Kernels, Versioned};
use crate::launch::Predictions;
use crate::models::Overview;

type Named = (&'static str, fn() -> Schema);

const SCHEMAS: [Named; 13] = [
    ("policy", || schema_for!(Policy)),
    ("baseline", || schema_for!(Baseline)),
    ("model", warpwave_models::file_schema),
    ("launches", || schema_for!(Launches)),
    ("analyze", output::<Kernels>),
    ("predict", output::<Predictions>),
    ("calibrate", output::<warpwave_findings::Calibration>),
    ("annotate", output::<Annotations>),
    ("check", output::<Verdict>),
    ("diff", output::<Diff>),
    ("tune", output::<warpwave_findings::Tuning>),
    ("waves", output::<warpwave_findings::Census>),
    ("models", output::<Overview>),
];

pub fn names() -> [&'static str; SCHEMAS.len()] {
    SCHEMAS.map(|(name, _)| name)
}

pub fn render(name: &str) -> Option<String> {
    let mut schema = SCHEMAS.iter().find(|(own, _)| *own == name)?.1();
    schema.insert("title".into(), format!("warpwave {name}").into());
    Some(data::pretty(&schema))
}

/// Every object is open, since a later release may add fields.
fn output<T: JsonSchema>() -> Schema {
    let open = RecursiveTransform(|schema: &mut Schema| {
        if schema.get("additionalProperties") == Some(&false.into()) {
            schema.remove("additionalProperties");
        }
    });
    SchemaSettings::default()
        .for_serialize()
        .with_transform(open)
        .into_generator()
        .into_root_schema_for::<Versioned<T>>()
}
