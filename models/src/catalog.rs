//! Finds targets and devices by name. A model is parsed only when it is asked for.

use std::collections::BTreeMap;
use std::hash::Hasher;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_yaml::{Mapping, Value};

use crate::consistency;
use crate::device::{self, Device, DeviceEntry};
use crate::error::{Fault, ModelError, VERSION};
use crate::launch;
use crate::layers::{Fact, Layers};
use crate::migration;
use crate::model::Model;
use crate::yaml::check_yaml;

static TARGETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/data/targets");
const SOURCES: &str = include_str!("../data/sources.yaml");
const RELATIVES: &str = include_str!("../data/relatives.yaml");
const LIKELIEST: &str = include_str!("../data/likeliest.yaml");

/// A model file, split into its devices and its target's layer.
struct ModelFile {
    devices: Vec<DeviceEntry>,
    /// Empty where the file holds only devices.
    layer: Mapping,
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
    /// A hash of the numbers that a loop's estimate depends on, the same on every machine: baselines store it.
    pub fingerprint: u64,
    /// The user's model files that it is made from.
    pub files: Vec<String>,
}

impl Machine {
    /// What a stream gets of DRAM's bandwidth on one SIMD, when all stream at once.
    pub fn dram_bytes_per_simd_cycle(&self) -> f64 {
        self.device.dram_bytes_per_core_cycle() * self.model.memory.dram_efficiency / self.simds_per_core()
    }

    pub fn l2_bytes_per_simd_cycle(&self) -> f64 {
        self.model.caches.l2_rate / self.simds_per_core()
    }

    fn simds_per_core(&self) -> f64 {
        self.model.residency.simds_per_core.unwrap_or(self.model.residency.simds).get().into()
    }
}

impl Model {
    /// A whole device's TFLOPS at boost clock, for a rate in FLOPs per SIMD per cycle.
    pub fn tflops(&self, device: &Device, flops_per_cycle: f64) -> f64 {
        let simds_per_core = self.residency.simds_per_core.unwrap_or(self.residency.simds).get();
        flops_per_cycle * f64::from(device.cores) * f64::from(simds_per_core) * device.boost_mhz / 1e6
    }
}

/// The built-in models and devices, and those that the user has added.
#[derive(Clone, Debug)]
pub struct Catalog {
    added: BTreeMap<String, Layers>,
    devices: Vec<Device>,
}

impl Default for Catalog {
    fn default() -> Self {
        Self { added: BTreeMap::new(), devices: device::BUILT_IN.clone() }
    }
}

impl Catalog {
    /// Adds a model file and returns its target, unless it holds only devices. It may take the place of a built-in
    /// model, even its own parent.
    pub fn add(&mut self, origin: &str, text: &str) -> Result<Option<String>, ModelError> {
        check_yaml(text).map_err(|fault| Fault::from(fault).at(origin))?;
        let ModelFile { devices, layer } = parse(text).map_err(|fault| fault.at(origin))?;
        // A faulty file leaves the catalog as it was.
        let mut next = self.clone();
        let model = (!layer.is_empty()).then(|| next.add_model(origin, layer)).transpose()?;
        for entry in devices {
            next.add_device(origin, entry, model.as_ref()).map_err(|fault| fault.at(origin))?;
        }
        model.as_ref().map(|model| next.device(&model.device)).transpose()?;
        *self = next;
        Ok(model.map(|model| model.target))
    }

    fn add_model(&mut self, origin: &str, mut layer: Mapping) -> Result<Model, ModelError> {
        if let Some(target) = Self::most_like(&layer).filter(|_| !layer.contains_key("parent")) {
            migration::complete(&mut layer, &Self::default().layers(&target)?);
        }
        let chooses_device = layer.contains_key("device");
        let mut layers = self.stack(origin, layer)?;
        layers.files.push(origin.into());
        layers.is_device_chosen |= chooses_device;
        let model = build(&layers).map_err(|fault| fault.at(origin))?;
        self.added.insert(model.target.clone(), layers);
        Ok(model)
    }

    /// The built-in target of a file's name, or else of its instruction set.
    fn most_like(layer: &Mapping) -> Option<String> {
        let text = |key: &str| layer.get(key)?.as_str();
        Self::default().resolve(text("target")?).ok().or_else(|| Self::likeliest_target(text("instruction_set")?))
    }

    /// `model` is that of the same file.
    fn add_device(&mut self, origin: &str, mut entry: DeviceEntry, model: Option<&Model>) -> Result<(), Fault> {
        let id = entry.id.clone();
        let unusable = |cause| Fault::DeviceModel { id: id.clone(), cause };
        let known = self.devices.iter().position(|device| device.is_called(&id));
        let target = entry.target.as_ref().or(model.filter(|_| known.is_none()).map(|model| &model.target));
        entry.target = target.map(|target| self.resolve(target)).transpose().map_err(unusable)?;
        let mut device = entry.over(known.map(|index| &self.devices[index]))?;
        device.files.push(origin.into());
        self.machine(&device.target, Some(&device)).map_err(unusable)?;
        match known {
            Some(index) => self.devices[index] = device,
            None => self.devices.push(device),
        }
        Ok(())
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
            None => self.device(layers.text("device").unwrap_or_default())?,
        };
        device.differences.iter().try_for_each(|layer| layers.lay(layer)).map_err(|fault| fault.at(&device.id))?;
        let model = build(&layers).map_err(|fault| fault.at(&target))?;
        let fingerprint = fingerprint(&layers.facts, &device);
        Ok(Machine { model, device, facts: layers.facts, fingerprint, files: layers.files })
    }

    /// The target on the other devices that a gate must consider. Of each kind of device, which is those with the same
    /// differences, these are one, and those with the least and the most bandwidth. Empty where a model file chooses.
    pub fn other_machines(&self, default: &Machine) -> Result<Vec<Machine>, ModelError> {
        let target = &default.model.target;
        if self.layers(target)?.is_device_chosen {
            return Ok(Vec::new());
        }
        let mut kinds = vec![vec![&default.device]];
        for device in self.devices.iter().filter(|device| device.target == default.device.target) {
            match kinds.iter_mut().find(|kind| kind[0].loop_differences() == device.loop_differences()) {
                Some(kind) => kind.push(device),
                None => kinds.push(vec![device]),
            }
        }
        let mut chosen: Vec<&Device> = Vec::new();
        for kind in kinds {
            // Of equals the first is taken, which saves a simulation where that is the default.
            let extreme = |sign: f64| {
                let bandwidth = |device: &Device| sign * device.dram_bytes_per_core_cycle();
                kind.iter().copied().min_by(|a, b| bandwidth(a).total_cmp(&bandwidth(b)))
            };
            for device in [kind[0]].into_iter().chain(extreme(1.0)).chain(extreme(-1.0)) {
                if chosen.iter().all(|other| other.id != device.id) {
                    chosen.push(device);
                }
            }
        }
        chosen[1..].iter().map(|device| self.machine(target, Some(device))).collect()
    }

    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// By its id or its name, however they are spelt.
    pub fn device(&self, name: &str) -> Result<Device, ModelError> {
        let ids = self.devices.iter().map(|device| device.id.as_str());
        self.devices.iter().find(|device| device.is_called(name)).cloned().ok_or_else(|| ModelError::UnknownDevice {
            name: name.into(),
            nearest: nearest(&name.to_lowercase(), ids).map(str::to_owned),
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
            (None, Some(text)) => Self::default().stack(target, parse(text).map_err(|fault| fault.at(target))?.layer),
            (None, None) => self.borrowed_layers(target),
        }
    }

    fn borrowed_layers(&self, target: &str) -> Result<Layers, ModelError> {
        let Borrowers { relative, mut differences, .. } =
            borrowers_with(target).ok_or_else(|| ModelError::UnknownTarget { name: target.into() })?;
        let mut layers = self.layers(&relative)?;
        layers.remove("checked_against");
        differences.extend([("target".into(), target.into()), ("borrowed_from".into(), relative.into())]);
        layers.lay(&differences).map_err(|fault| fault.at(target))?;
        Ok(layers)
    }

    fn stack(&self, origin: &str, mut layer: Mapping) -> Result<Layers, ModelError> {
        if let Some(Value::String(target)) = layer.get_mut("target") {
            *target = canonical(target);
        }
        let mut layers = match layer.shift_remove("parent") {
            Some(parent) => self.layers(&self.resolve(parent.as_str().unwrap_or_default())?)?,
            None => Layers::default(),
        };
        layers.remove("checked_against");
        layers.remove("borrowed_from");
        layers.lay(&layer).map_err(|fault| fault.at(origin))?;
        Ok(layers)
    }
}

/// The candidate that a misspelt word most likely means.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|candidate| (strsim::jaro_winkler(word, candidate), candidate));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

fn parse(text: &str) -> Result<ModelFile, Fault> {
    let Value::Mapping(mut layer) = serde_yaml::from_str(text)? else { return Err(Fault::NoTarget) };
    if layer.shift_remove("version").is_some_and(|version| version != VERSION) {
        return Err(Fault::Version);
    }
    let devices = layer.shift_remove("devices");
    if !(layer.contains_key("target") || layer.is_empty() && devices.is_some()) {
        return Err(Fault::NoTarget);
    }
    // Under its key, so that a fault's path starts with `devices`.
    let keyed = Value::Mapping(devices.map(|list| ("devices".into(), list)).into_iter().collect());
    let lists: BTreeMap<String, Vec<DeviceEntry>> = serde_path_to_error::deserialize(keyed)?;
    Ok(ModelFile { devices: lists.into_values().flatten().collect(), layer })
}

/// A stock device's numbers are left out, since baselines store its id.
fn fingerprint(facts: &[Fact], device: &Device) -> u64 {
    let is_for_loops = |fact: &&Fact| launch::SECTIONS.iter().chain(&["spacing"]).all(|it| !fact.path.starts_with(it));
    let mut numbers: Vec<_> =
        facts.iter().filter(is_for_loops).map(|fact| format!("{}={}", fact.path, fact.value)).collect();
    if !device.is_stock() {
        numbers.extend(device.numbers().map(|(field, number)| format!("device.{field}={number}")));
    }
    numbers.sort();
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(numbers.join("\n").as_bytes());
    hasher.finish()
}

fn borrowers() -> Vec<Borrowers> {
    serde_yaml::from_str(RELATIVES).expect("the built-in tables are checked by a test")
}

fn borrowers_with(target: &str) -> Option<Borrowers> {
    borrowers().into_iter().find(|group| group.targets.iter().any(|own| own == target))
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

fn build(layers: &Layers) -> Result<Model, Fault> {
    let model: Model = layers.build()?;
    consistency::check(&model)?;
    Ok(model)
}
