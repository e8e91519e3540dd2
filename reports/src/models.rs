//! Shows the targets and devices, or one model's numbers with their sources, for `models`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use warpwave_ir::DataType;
use warpwave_models::{Catalog, Device, Fact, Machine};

use crate::data;
use crate::grid::Markup;
use crate::words::{self, number};

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    targets: Vec<Target>,
    /// What the tags in each `source` stand for.
    sources: BTreeMap<String, String>,
}

#[derive(Serialize, JsonSchema)]
struct Target {
    target: String,
    description: String,
    checked_against: Option<String>,
    /// For a target with no model of its own, the relative whose numbers these are.
    borrowed_from: Option<String>,
    default_device: String,
    devices: Vec<RatedDevice>,
    /// As they apply to the default device.
    facts: Vec<Fact>,
}

#[derive(Serialize, JsonSchema)]
struct RatedDevice {
    #[serde(flatten)]
    device: Device,
    fp32_tflops: Option<f64>,
}

impl Overview {
    pub fn new(catalog: &Catalog, machines: &[Machine]) -> Self {
        let devices = catalog.devices();
        let target = |machine: &Machine| {
            let rate = |device: &Device| {
                let peak = machine.model.vector_peak.get(&DataType::Fp32).map(|peak| peak.get().into());
                RatedDevice { device: device.clone(), fp32_tflops: peak.map(|peak| machine.model.tflops(device, peak)) }
            };
            let is_own = |device: &&Device| device.target == machine.model.target || device.id == machine.device.id;
            Target {
                target: machine.model.target.clone(),
                description: match &machine.model.borrowed_from {
                    Some(relative) => format!("no model of its own; that of {relative} stands in"),
                    None => machine.model.description.clone(),
                },
                checked_against: machine.model.checked_against.clone(),
                borrowed_from: machine.model.borrowed_from.clone(),
                default_device: machine.model.device.clone(),
                devices: devices.iter().filter(is_own).map(rate).collect(),
                facts: machine.facts.clone(),
            }
        };
        let targets: Vec<_> = machines.iter().map(target).collect();
        let cited = targets.iter().flat_map(|it| {
            it.facts.iter().map(|fact| &fact.source).chain(it.devices.iter().map(|it| &it.device.source))
        });
        let tags: std::collections::BTreeSet<_> = cited.flat_map(|source| source.split([' ', ',', ';'])).collect();
        let sources = Catalog::sources().into_iter().filter(|(tag, _)| tags.contains(tag.as_str())).collect();
        Self { targets, sources }
    }

    pub fn json(&self) -> String {
        data::json(self)
    }

    pub fn csv(&self) -> String {
        let facts = self.targets.iter().flat_map(|it| {
            it.facts.iter().map(|fact| [&it.target, &fact.path, &fact.value, &fact.source].map(String::clone).into())
        });
        data::csv([row(["target", "entry", "value", "source"])].into_iter().chain(facts))
    }

    /// One target is shown in full.
    pub fn render(&self, markup: Markup) -> String {
        match &self.targets[..] {
            [target] => self.in_full(target, markup),
            targets => {
                let line = |it: &Target| {
                    let mut devices: Vec<_> = it.devices.iter().map(|rated| rated.device.id.as_str()).collect();
                    devices.sort_by_key(|id| *id != it.default_device);
                    row([
                        &it.target,
                        &it.description,
                        if it.checked_against.is_some() { "in part" } else { "no" },
                        &devices.join(", "),
                    ])
                };
                let header = row(["Target", "Chip", "Timing checked", "Devices (default first)"]);
                let hint = markup.paragraph(&format!(
                    "`warpwave models TARGET` shows a model's numbers with their sources. These are read too, with a relative's timing: {}.",
                    Vec::from_iter(Catalog::relatives().into_iter().map(|(target, _)| target)).join(", ")
                ));
                markup.table([header].into_iter().chain(targets.iter().map(line)).collect(), None) + "\n" + &hint
            }
        }
    }

    fn in_full(&self, target: &Target, markup: Markup) -> String {
        let device = |RatedDevice { device, fp32_tflops }: &RatedDevice| {
            let figures = [device.cores.into(), device.boost_mhz, device.memory_gb_per_s].map(number);
            row([
                &device.id,
                &device.name,
                &figures[0],
                &figures[1],
                &figures[2],
                &fp32_tflops.map_or(words::UNKNOWN.into(), number),
                &device.source,
            ])
        };
        let devices = [row(["Device", "Name", "SMs or CUs", "Boost MHz", "GB/s", "FP32 TFLOPS", "Source"])]
            .into_iter()
            .chain(target.devices.iter().map(device));
        let mut facts: Vec<_> = target
            .facts
            .iter()
            .map(|fact| row([&fact.path, &words::wrapped(&fact.value, "", 56), &fact.source]))
            .collect();
        facts.sort();
        facts.insert(0, row(["Entry", "Value", "Source"]));
        let checked =
            target.checked_against.as_ref().map_or("The timing has not been checked against hardware.".into(), |it| {
                format!("Timing checked against {it}.")
            });
        [
            markup.heading(&format!("{}   {}", target.target, target.description)),
            markup.paragraph(&checked),
            markup.table(devices.collect(), None),
            markup.table(facts, None),
            self.sources.iter().map(|(tag, source)| markup.item(&format!("{tag}: {source}"))).collect(),
        ]
        .join("\n")
    }
}

fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}
