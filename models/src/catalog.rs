//! Finds targets and devices by name. A model is parsed only when it is asked for.

use std::collections::BTreeMap;
use std::hash::Hasher;

use include_dir::{Dir, include_dir};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_yaml::{Mapping, Value};

use crate::layers::{Fact, Layers};
use crate::model::Model;
use crate::yaml::check_yaml;

/// Of the model format.
const VERSION: u32 = 1;

static TARGETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/data/targets");
const DEVICES: &str = include_str!("../data/devices.yaml");
const SOURCES: &str = include_str!("../data/sources.yaml");
const RELATIVES: &str = include_str!("../data/relatives.yaml");
const LIKELIEST: &str = include_str!("../data/likeliest.yaml");

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("no model for target `{name}`; `warpwave models` lists the targets, and --model adds one")]
    UnknownTarget { name: String },
    #[error("no device `{name}`{hint}; `warpwave models` lists them")]
    UnknownDevice { name: String, hint: String },
    #[error("{origin}: {problem}")]
    Invalid { origin: String, problem: String },
}

/// A product: a target with a size and a clock.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Device {
    pub id: String,
    pub name: String,
    pub target: String,
    /// SMs or CUs.
    pub cores: u32,
    pub boost_mhz: f64,
    pub memory_gb_per_s: f64,
    pub source: String,
    /// Laid over the target's model.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    differences: Mapping,
}

/// Targets that borrow one model.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Borrowers {
    relative: String,
    targets: Vec<String>,
    #[serde(default)]
    differences: Mapping,
}

/// A model as it applies to one device.
#[derive(Clone, Debug)]
pub struct Machine {
    pub model: Model,
    pub device: Device,
    pub facts: Vec<Fact>,
    /// A hash of the numbers, the same on every machine: baselines store it.
    pub fingerprint: u64,
    /// The user's model files that it is made from.
    pub files: Vec<String>,
}

impl Model {
    /// A whole device's TFLOPS at boost clock, for a rate in FLOPs per SIMD per cycle.
    pub fn tflops(&self, device: &Device, flops_per_cycle: f64) -> f64 {
        let simds_per_core = self.residency.simds_per_core.unwrap_or(self.residency.simds).get();
        flops_per_cycle * f64::from(device.cores) * f64::from(simds_per_core) * device.boost_mhz / 1e6
    }
}

/// The built-in models, and those that the user has added.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    added: BTreeMap<String, Layers>,
}

impl Catalog {
    /// Adds a model file and returns its target. It may take the place of a built-in model, even its own parent.
    pub fn add(&mut self, origin: &str, text: &str) -> Result<String, ModelError> {
        check_yaml(text).map_err(|problem| invalid(origin, problem))?;
        let layer = parse(origin, text)?;
        let chooses_device = layer.contains_key("device");
        let mut layers = self.stack(origin, layer)?;
        layers.files.push(origin.into());
        layers.is_device_chosen |= chooses_device;
        let model = build(origin, &layers)?;
        Self::device(&model.device)?;
        self.added.insert(model.target.clone(), layers);
        Ok(model.target)
    }

    /// Every target with a model of its own, by vendor and then by age.
    pub fn targets(&self) -> Vec<String> {
        let built_in = TARGETS.files().filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned()));
        let mut names: Vec<_> = built_in.chain(self.added.keys().cloned()).collect();
        names.sort_by_key(|name| (std::cmp::Reverse(name.chars().next()), name.len(), name.clone()));
        names.dedup();
        names
    }

    /// Each target that has no model of its own, with the relative that stands in.
    pub fn relatives() -> Vec<(String, String)> {
        let pairs = |Borrowers { relative, targets, .. }| targets.into_iter().map(move |it| (it, relative.clone()));
        borrowers().into_iter().flat_map(pairs).collect()
    }

    /// The catalog's name for a target as tools and people spell it: `SM_90a`, `gfx90a:xnack-`.
    pub fn resolve(&self, spelling: &str) -> Result<String, ModelError> {
        let name = canonical(spelling);
        let exists =
            |name: &&str| self.added.contains_key(*name) || built_in(name).is_some() || borrowers_with(name).is_some();
        let found = [name.as_str(), name.trim_end_matches(['a', 'f'])].into_iter().find(exists);
        found.map(str::to_owned).ok_or_else(|| ModelError::UnknownTarget { name: spelling.into() })
    }

    /// The target on the given device, or on its default one.
    pub fn machine(&self, target: &str, device: Option<&Device>) -> Result<Machine, ModelError> {
        let target = self.resolve(target)?;
        let mut layers = self.layers(&target)?;
        let device = match device {
            Some(device) => device.clone(),
            None => Self::device(layers.text("device").unwrap_or_default())?,
        };
        layers.lay(&device.differences).map_err(|problem| invalid(&device.id, problem))?;
        let mut numbers: Vec<_> = layers.facts.iter().map(|fact| format!("{}={}", fact.path, fact.value)).collect();
        numbers.sort();
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(numbers.join("\n").as_bytes());
        let model = build(&target, &layers)?;
        Ok(Machine { model, device, facts: layers.facts, fingerprint: hasher.finish(), files: layers.files })
    }

    /// The target on one device of each kind that differs from its default one. Empty where a model file chooses.
    pub fn other_machines(&self, default: &Machine) -> Result<Vec<Machine>, ModelError> {
        let target = &default.model.target;
        if self.layers(target)?.is_device_chosen {
            return Ok(Vec::new());
        }
        let mut kinds = vec![default.device.clone()];
        for device in Self::devices().into_iter().filter(|device| device.target == default.device.target) {
            if kinds.iter().all(|kind| kind.differences != device.differences) {
                kinds.push(device);
            }
        }
        kinds[1..].iter().map(|device| self.machine(target, Some(device))).collect()
    }

    pub fn devices() -> Vec<Device> {
        serde_yaml::from_str(DEVICES).expect("the device table is checked by a test")
    }

    /// Case, spaces and hyphens do not matter: `RTX 4090` is `rtx-4090`.
    pub fn device(name: &str) -> Result<Device, ModelError> {
        let bare = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let devices = Self::devices();
        let found = devices.iter().find(|device| [&device.id, &device.name].iter().any(|own| bare(own) == bare(name)));
        found.cloned().ok_or_else(|| ModelError::UnknownDevice {
            name: name.into(),
            hint: suggestion(nearest(&name.to_lowercase(), devices.iter().map(|device| device.id.as_str()))),
        })
    }

    /// The most common target of an instruction set.
    pub fn likeliest_target(instruction_set: &str) -> Option<String> {
        table(LIKELIEST).remove(instruction_set)
    }

    /// What each tag in a `source` stands for.
    pub fn sources() -> BTreeMap<String, String> {
        table(SOURCES)
    }

    fn layers(&self, target: &str) -> Result<Layers, ModelError> {
        match (self.added.get(target), built_in(target)) {
            (Some(layers), _) => Ok(layers.clone()),
            (None, Some(text)) => Self::default().stack(target, parse(target, text)?),
            (None, None) => self.borrowed_layers(target),
        }
    }

    fn borrowed_layers(&self, target: &str) -> Result<Layers, ModelError> {
        let Borrowers { relative, mut differences, .. } =
            borrowers_with(target).ok_or_else(|| ModelError::UnknownTarget { name: target.into() })?;
        let mut layers = self.layers(&relative)?;
        layers.remove("checked_against");
        differences.extend([("target".into(), target.into()), ("borrowed_from".into(), relative.into())]);
        layers.lay(&differences).map_err(|problem| invalid(target, problem))?;
        Ok(layers)
    }

    fn stack(&self, origin: &str, mut layer: Mapping) -> Result<Layers, ModelError> {
        if layer.shift_remove("version").is_some_and(|version| version != VERSION) {
            return Err(invalid(origin, format!("this warpwave reads only version {VERSION} of the model format")));
        }
        if let Some(Value::String(target)) = layer.get_mut("target") {
            *target = canonical(target);
        }
        let mut layers = match layer.shift_remove("parent") {
            Some(parent) => self.layers(&self.resolve(parent.as_str().unwrap_or_default())?)?,
            None => Layers::default(),
        };
        layers.remove("checked_against");
        layers.remove("borrowed_from");
        layers.lay(&layer).map_err(|problem| invalid(origin, problem))?;
        Ok(layers)
    }
}

/// The candidate that a misspelt word most likely means.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|candidate| (strsim::jaro_winkler(word, candidate), candidate));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

fn parse(origin: &str, text: &str) -> Result<Mapping, ModelError> {
    match serde_yaml::from_str(text).map_err(|error| invalid(origin, error.to_string()))? {
        Value::Mapping(layer) if layer.contains_key("target") => Ok(layer),
        _ => Err(invalid(origin, "a model file needs a `target`; see docs/models.md".into())),
    }
}

fn borrowers() -> Vec<Borrowers> {
    serde_yaml::from_str(RELATIVES).expect("the built-in tables are checked by a test")
}

fn borrowers_with(target: &str) -> Option<Borrowers> {
    borrowers().into_iter().find(|group| group.targets.iter().any(|own| own == target))
}

fn suggestion(nearest: Option<&str>) -> String {
    nearest.map(|name| format!(" (nearest: `{name}`)")).unwrap_or_default()
}

fn canonical(spelling: &str) -> String {
    let name = spelling.split(':').next().unwrap_or_default().trim().to_lowercase();
    match name.strip_prefix("sm") {
        Some(number) => format!("sm_{}", number.trim_start_matches(['_', '-'])),
        None => name,
    }
}

fn built_in(target: &str) -> Option<&'static str> {
    TARGETS.get_file(format!("{target}.yaml"))?.contents_utf8()
}

fn table(text: &str) -> BTreeMap<String, String> {
    serde_yaml::from_str(text).expect("the built-in tables are checked by a test")
}

fn build(origin: &str, layers: &Layers) -> Result<Model, ModelError> {
    let model: Model = layers.build().map_err(|problem| invalid(origin, problem))?;
    model.check().map_err(|problem| invalid(origin, problem))?;
    Ok(model)
}

fn invalid(origin: &str, problem: String) -> ModelError {
    ModelError::Invalid { origin: origin.into(), problem }
}
