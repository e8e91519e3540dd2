//! Holds what the user knows and the listing does not.

use std::convert::Infallible;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use warpwave_findings::evidence::LAUNCH_CONDITIONS;
use warpwave_findings::{BlockSize, DeviceFacts, MemoryLevel};
use warpwave_ir::{BlockShape, Kernel};
use warpwave_models::{Machine, Residency};

/// What the user knows and the listing does not.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    pub block_size: Option<BlockSize>,
    /// Dynamic shared memory per workgroup, on top of what the listing declares.
    pub shared_bytes: Option<u32>,
    /// Waves per SIMD to simulate, in place of the occupancy.
    pub waves: Option<u32>,
    /// Lanes per wave, where the chip has two sizes and the listing does not say.
    pub wave_size: Option<u32>,
    /// Vector registers per lane, where the listing does not declare them.
    pub registers: Option<u32>,
    pub memory: MemoryLevel,
    pub selection: Selection,
    /// Trip counts that the code does not show.
    pub trips: Vec<(Place, u32)>,
    /// Its blocks come in clusters that share one program's work, so a launch cannot be timed.
    pub has_clusters: bool,
    /// Only passed on to the report.
    pub variant: Option<String>,
    /// Whether to fill in [`warpwave_findings::KernelReport::detail`].
    pub detail: bool,
    /// Whether the detail is to have a timeline, which takes one more simulation.
    pub timeline: bool,
    /// Whether to fill in [`warpwave_findings::KernelReport::advice`], which takes several more.
    pub advice: bool,
}

impl Settings {
    pub(crate) fn block_shape(&self, kernel: &Kernel) -> Option<BlockShape> {
        self.block_size.map(|size| size.shape()).or(kernel.declared.block_shape)
    }

    pub(crate) fn waves_to_simulate(&self, resident: f64) -> f64 {
        let asked = self.waves.map(|waves| f64::from(waves.clamp(1, Residency::MOST_WAVES)));
        asked.unwrap_or(if resident == 0.0 { 1.0 } else { resident })
    }

    /// What an estimate depends on apart from the code, by the names that baselines store. Defaults are left out.
    pub(crate) fn conditions(&self, machine: &Machine, shows_scheduling: bool) -> Vec<(&'static str, String)> {
        let trips: Vec<_> = self.trips.iter().map(|(place, count)| format!("{place}={count}")).collect();
        let number = |value: Option<u32>| value.map(|value| value.to_string());
        let [block_size, shared_bytes] = LAUNCH_CONDITIONS;
        let conditions = [
            ("model", Some(model_hash(machine))),
            ("control_codes", (!shows_scheduling).then(|| "missing".into())),
            ("device", Some(machine.device.id.clone())),
            ("memory", (self.memory != MemoryLevel::default()).then(|| format!("{:?}", self.memory).to_lowercase())),
            (block_size, self.block_size.map(|size| size.to_string())),
            (shared_bytes, number(self.shared_bytes)),
            ("wave_size", number(self.wave_size)),
            ("registers", number(self.registers)),
            ("waves", number(self.waves)),
            ("trips", (!trips.is_empty()).then(|| trips.join(" "))),
        ];
        conditions
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .chain(self.selection.condition())
            .collect()
    }
}

pub(crate) fn device_facts(Machine { model, device, .. }: &Machine) -> DeviceFacts {
    let (id, name, chip) = (device.id.clone(), device.name.clone(), model.description.clone());
    DeviceFacts { id, name, chip, memory_gb_per_s: device.memory_gb_per_s }
}

/// As baselines store it.
pub(crate) fn model_hash(machine: &Machine) -> String {
    format!("{:08x}", machine.fingerprint as u32)
}

/// Which code to treat as the hot region.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Selection {
    #[default]
    Hottest,
    Loop(Place),
    Lines(RangeInclusive<u32>),
}

impl Selection {
    /// The option's name and value.
    #[doc(hidden)]
    pub fn condition(&self) -> Option<(&'static str, String)> {
        match self {
            Self::Hottest => None,
            Self::Loop(place) => Some(("loop", place.to_string())),
            Self::Lines(lines) => Some(("lines", format!("{}-{}", lines.start(), lines.end()))),
        }
    }
}

/// Names a loop.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    Label(String),
    /// The innermost loop around this line of the file.
    Line(u32),
}

impl FromStr for Place {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.parse().map_or_else(|_| Self::Label(text.trim_end_matches(':').into()), Self::Line))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Label(label) => label.fmt(out),
            Self::Line(line) => line.fmt(out),
        }
    }
}
