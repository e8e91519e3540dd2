//! Describes the products that have a target's chip, and how a model file adds or amends one.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_yaml::{Mapping, Value};
use warpwave_ir::printable;

use crate::error::{Fault, LARGEST_NUMBER};
use crate::launch;

pub(crate) static BUILT_IN: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let entries: Vec<DeviceEntry> =
        serde_yaml::from_str(include_str!("../data/devices.yaml")).expect("a test checks the device table");
    entries.into_iter().map(|entry| entry.over(None).expect("a test checks the device table")).collect()
});

/// A product: a target with a size and a clock.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Device {
    pub id: String,
    pub name: String,
    pub target: String,
    /// SMs or CUs.
    pub cores: u32,
    pub boost_mhz: f64,
    pub memory_gb_per_s: f64,
    pub source: String,
    /// The user's model files that add or amend it.
    #[serde(skip)]
    pub files: Vec<String>,
    /// Laid over the target's model, in order.
    #[serde(skip)]
    pub(crate) differences: Vec<Mapping>,
}

impl Device {
    /// DRAM's bandwidth as one SM or CU sees it, when all stream at once.
    pub fn dram_bytes_per_core_cycle(&self) -> f64 {
        1000.0 * self.memory_gb_per_s / (f64::from(self.cores) * self.boost_mhz)
    }

    /// The sections of its differences that a loop's estimate can depend on.
    pub(crate) fn loop_differences(&self) -> Vec<(&Value, &Value)> {
        let is_for_loops = |name: &Value| launch::SECTIONS.iter().all(|section| name != section);
        self.differences.iter().flatten().filter(|(name, _)| is_for_loops(name)).collect()
    }

    /// Case, spaces and hyphens do not matter: `RTX 4090` is `rtx-4090`.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        let bare = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        [&self.id, &self.name].iter().any(|own| bare(own) == bare(name))
    }

    pub(crate) fn numbers(&self) -> [(&'static str, f64); 3] {
        [("cores", self.cores.into()), ("boost_mhz", self.boost_mhz), ("memory_gb_per_s", self.memory_gb_per_s)]
    }

    /// Whether its numbers are those of the built-in device of its name.
    pub(crate) fn is_stock(&self) -> bool {
        BUILT_IN.iter().any(|own| own.id == self.id && own.numbers() == self.numbers())
    }
}

/// A new device, which needs a target and all three numbers, or the fields that change in a known one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DeviceEntry {
    /// What `--device` takes.
    #[schemars(regex(pattern = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"))]
    pub id: String,
    /// What reports show; the `id` if not given.
    name: Option<String>,
    /// For a new device, the file's own if not given.
    pub target: Option<String>,
    /// SMs or CUs.
    #[schemars(range(min = 1, max = LARGEST_NUMBER))]
    cores: Option<u32>,
    #[schemars(range(min = 1, max = LARGEST_NUMBER))]
    boost_mhz: Option<f64>,
    #[schemars(range(min = 1, max = LARGEST_NUMBER))]
    memory_gb_per_s: Option<f64>,
    /// Where the numbers come from; `assumed` if from nowhere.
    source: String,
    #[schemars(skip)]
    differences: Option<Mapping>,
}

impl DeviceEntry {
    /// The device that results from laying this over the known one of its name, if there is one.
    pub fn over(self, known: Option<&Device>) -> Result<Device, Fault> {
        // The gate prints it into lines for a policy.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if !self.id.starts_with(|c: char| c.is_ascii_alphanumeric()) || !self.id.chars().all(is_plain) {
            return Err(Fault::DeviceId { id: self.id });
        }
        let id = known.map_or(self.id, |it| it.id.clone());
        if let Some(known) = known.filter(|known| self.target.as_ref().is_some_and(|own| *own != known.target)) {
            return Err(Fault::DeviceTarget { id, target: known.target.clone() });
        }
        let mut sections = self.differences.iter().flatten();
        if let Some((key, _)) = sections.find(|(_, value)| !value.is_mapping() && !value.is_null()) {
            return Err(Fault::NotASection { key: key.as_str().unwrap_or_default().into() });
        }
        let lacks = |field| Fault::DeviceLacks { id: id.clone(), field };
        let device = Device {
            id: id.clone(),
            name: printable(self.name.as_ref().or(known.map(|it| &it.name)).unwrap_or(&id)),
            target: self.target.or(known.map(|it| it.target.clone())).ok_or_else(|| lacks("target"))?,
            cores: self.cores.or(known.map(|it| it.cores)).ok_or_else(|| lacks("cores"))?,
            boost_mhz: self.boost_mhz.or(known.map(|it| it.boost_mhz)).ok_or_else(|| lacks("boost_mhz"))?,
            memory_gb_per_s: (self.memory_gb_per_s.or(known.map(|it| it.memory_gb_per_s)))
                .ok_or_else(|| lacks("memory_gb_per_s"))?,
            source: printable(&self.source) + &known.map(|it| format!("; otherwise {}", it.source)).unwrap_or_default(),
            files: known.map(|it| it.files.clone()).unwrap_or_default(),
            differences: known.into_iter().flat_map(|it| it.differences.clone()).chain(self.differences).collect(),
        };
        match device.numbers().into_iter().find(|(_, number)| !(1.0..=LARGEST_NUMBER).contains(number)) {
            Some((field, _)) => Err(Fault::DeviceNumber { id, field }),
            None => Ok(device),
        }
    }
}
