//! Holds this build to what the release in `tests/released` offered and stored.

#[rustfmt::skip]
#[allow(clippy::all)]
#[path = "../released/c537bac/program.rs"]
mod program;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use crate::support::*;

const RELEASE: &str = "tests/released/c537bac";
/// Objects whose keys are data, such as a cause of lost cycles, and come and go with the estimate.
const OPEN: [&str; 5] = [".mix", ".budget", ".lost", ".sources", "_by_category"];

/// Each field's path with its type.
fn add_fields(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| add_fields(item, &format!("{path}[]"), fields));
            "array"
        }
        Value::Object(_) if OPEN.iter().any(|end| path.ends_with(end)) => "object",
        Value::Object(entries) => {
            entries.iter().for_each(|(key, entry)| add_fields(entry, &format!("{path}.{key}"), fields));
            "object"
        }
    };
    fields.insert(format!("{path}: {kind}"));
}

/// What a call of `surface.json` offers now.
fn offered_by(call: &str) -> BTreeSet<String> {
    let words = |text: &str, is_gap: fn(char) -> bool| text.split(is_gap).map(String::from).collect();
    if call == "targets and devices" {
        return words(&run_in(root(), "models --format json").out, |c| c == '"');
    }
    let run = run_in(root(), &call.replace("corpus/", "tests/corpus/").replace("seeds/", "tests/released/seeds/"));
    if call.ends_with("--help") {
        // The examples name options too.
        words(run.out.split("Examples:").next().unwrap(), |c| c.is_whitespace() || ",:[]".contains(c))
    } else if call.ends_with("csv") {
        words(run.out.lines().next().unwrap_or_default(), |c| c == ',')
    } else {
        let mut fields = BTreeSet::from([format!("exit {}", run.status)]);
        add_fields(&run.json(), "", &mut fields);
        fields
    }
}

#[test]
fn no_option_field_column_target_or_device_is_lost() {
    let surface: BTreeMap<String, BTreeSet<String>> =
        serde_json::from_str(&read(format!("{RELEASE}/surface.json"))).unwrap();
    let mut lost = BTreeMap::from_iter(surface.iter().map(|(call, released)| (call, released - &offered_by(call))));
    lost.retain(|_, items| !items.is_empty());
    assert!(lost.is_empty(), "{lost:#?}");
}

/// The release's policy and baseline, with the listings where the policy looks for them.
fn project() -> Scratch {
    let scratch = Scratch::new();
    for name in ["warpwave.yaml", "baseline.json"] {
        scratch.write(&format!("released/c537bac/{name}"), read(Path::new(RELEASE).join(name)));
    }
    for name in ["sgemm.sm_86.cuobjdump.txt", "sgemm.gfx942.s", "probes.gfx906.s"] {
        scratch.write(&format!("corpus/listings/{name}"), read(corpus(name)));
    }
    scratch
}

const CHECK: &str = "check --policy released/c537bac/warpwave.yaml";

#[test]
fn unchanged_code_passes_against_the_old_baseline() {
    let run = project().run(&format!("{CHECK} --format json"));
    assert_says(&run, 0, &[]);
    let verdict = run.json();
    let kernels = verdict["kernels"].as_array().unwrap();
    assert_eq!(kernels.iter().filter(|kernel| kernel["baseline_fma_utilization"].is_number()).count(), 12);
}

#[test]
fn changed_code_cannot_be_told_until_the_baseline_is_updated_from_the_old_code() {
    let (scratch, file) = (project(), "corpus/listings/probes.gfx906.s");
    let old = read(scratch.path(file));
    let new = old.replacen("\tv_fma", "\ts_nop 0\n\tv_fma", 1);
    assert_says(
        &scratch.write(file, &new).run(CHECK),
        2,
        &["1 in doubt", "update the baseline from the old code first"],
    );
    assert_says(&scratch.write(file, &old).run(&format!("{CHECK} --update-baseline")), 0, &[]);
    assert_says(&scratch.write(file, &new).run(CHECK), 0, &[]);
}

#[test]
fn the_values_in_old_model_files_win() {
    for path in std::fs::read_dir(root().join(RELEASE).join("models")).unwrap().map(|entry| entry.unwrap().path()) {
        let file: Value = serde_yaml::from_str(&read(&path)).unwrap();
        let (target, name) = (file["target"].as_str().unwrap(), path.file_name().unwrap().display());
        // A device's differences lie over any model, and this one's leave the file's numbers alone.
        let subject = if target == "gfx803" { "r9-fury-x" } else { target };
        let models = run_in(root(), &format!("models {subject} --model {RELEASE}/models/{name} --format json")).json();
        let facts = models["targets"][0]["facts"].as_array().unwrap();
        for (section, entries) in file.as_object().unwrap() {
            for (key, entry) in entries.as_object().into_iter().flatten().filter(|(key, _)| *key != "source") {
                let mut given = entry.get("value").unwrap_or(entry).clone();
                given.as_object_mut().map(|fields| fields.remove("source"));
                let fact = facts.iter().find(|fact| fact["path"] == format!("{section}.{key}"));
                let used = fact.map(|fact| serde_yaml::from_str(fact["value"].as_str().unwrap()).unwrap());
                assert_eq!(used.unwrap_or(Value::Null), given, "{name}: {section}.{key}");
            }
        }
    }
}

#[test]
fn an_old_overlay_takes_effect() {
    let kernel = "tests/corpus/listings/probes.gfx906.s --kernel fma_parallel --block-size 256";
    let run = run_in(root(), &format!("analyze {kernel} --model {RELEASE}/models/overlay.yaml --format json"));
    let utilization = run.json()["kernels"][0]["hot_region"]["fma_utilization"].as_f64().unwrap();
    assert!((0.4..=0.501).contains(&utilization), "{utilization}");
}

#[test]
fn a_model_with_no_parent_gets_the_later_entries_of_its_target_and_keeps_its_own() {
    let stored = read("tests/released/c537bac/models/gfx803.yaml");
    let memory = |text: &str| {
        let mut catalog = warpwave_models::Catalog::default();
        catalog.add("gfx803.yaml", text).unwrap();
        catalog.machine("gfx803", None).unwrap().model.memory
    };
    assert_eq!((memory(&stored).dram_efficiency, memory(&stored).lookup.lines_per_cycle), (0.8, 1.33));
    assert_eq!(memory(&stored.replace("memory: {l1:", "memory: {dram_efficiency: 0.5, l1:")).dram_efficiency, 0.5);
}
