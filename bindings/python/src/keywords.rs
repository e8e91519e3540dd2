//! Turns Python's keywords, which are spelt as on the command line, into the facade's options.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use warpwave::charts::{ChartOptions, Theme};
use warpwave::{CacheState, CheckOptions, LaunchDefaults, LaunchSettings, MemoryLevel, Options, PlotInputs, Selection};

/// The package lets through only those that a command takes.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Keywords {
    target: Option<String>,
    device: Vec<String>,
    kernel: Vec<String>,
    r#loop: Option<String>,
    lines: Option<(u32, u32)>,
    trips: BTreeMap<String, u32>,
    block_size: Option<String>,
    shared_bytes: Option<u32>,
    registers: Option<u32>,
    waves: Option<u32>,
    wave_size: Option<u32>,
    include: Vec<PathBuf>,
    define: BTreeMap<String, i64>,
    memory: Option<MemoryLevel>,
    pub model: Vec<PathBuf>,
    pub advice: Option<bool>,
    sort: Option<String>,
    reverse: bool,
    grid: Option<String>,
    args: Option<String>,
    clock: Option<f64>,
    cache: CacheState,
    pub launches: Option<PathBuf>,
    min_fma_utilization: Option<String>,
    policy: Option<PathBuf>,
    baseline: Option<PathBuf>,
    update_baseline: bool,
    pub chart: Option<String>,
    title: Option<String>,
    label: Vec<String>,
    top: Option<usize>,
    size: Option<String>,
    theme: Option<String>,
    pub output: Option<PathBuf>,
    pub force: bool,
}

pub fn parsed<T: FromStr<Err: Display>>(name: &str, text: &Option<String>) -> Result<Option<T>> {
    text.as_ref()
        .map(|text| text.parse().map_err(|error| anyhow!("invalid value `{text}` for {name}: {error}")))
        .transpose()
}

impl Keywords {
    pub fn from_json(text: &str) -> Result<Self> {
        let all: Map<String, Value> = serde_json::from_str(text)?;
        // Each is tried alone, since serde's message would not name it.
        for (name, value) in &all {
            Self::deserialize(json!({ name: value })).map_err(|error| anyhow!("{name}: {error}"))?;
        }
        Ok(Self::deserialize(Value::Object(all))?)
    }

    pub fn options(&self) -> Result<Options> {
        ensure!(self.waves.is_none_or(|waves| (1..=64).contains(&waves)), "waves must be from 1 to 64");
        ensure!(self.wave_size.is_none_or(|lanes| [32, 64].contains(&lanes)), "wave_size must be 32 or 64");
        ensure!(self.trips.values().all(|&count| count > 0), "trips must be above 0");
        let mut options = Options::default();
        (options.target, options.devices, options.kernels) =
            (self.target.clone(), self.device.clone(), self.kernel.clone());
        (options.model_files, options.include_folders) = (self.model.clone(), Some(self.include.clone()));
        options.symbols = self.define.clone().into_iter().collect();
        let settings = &mut options.settings;
        (settings.block_size, settings.shared_bytes) = (parsed("block_size", &self.block_size)?, self.shared_bytes);
        (settings.registers, settings.waves, settings.wave_size) = (self.registers, self.waves, self.wave_size);
        settings.trips = self.trips.iter().filter_map(|(place, &count)| Some((place.parse().ok()?, count))).collect();
        (settings.memory, settings.advice) = (self.memory.unwrap_or_default(), self.advice == Some(true));
        settings.selection = match (parsed("loop", &self.r#loop)?, self.lines) {
            (Some(_), Some(_)) => bail!("give loop or lines, not both"),
            (Some(place), None) => Selection::Loop(place),
            (None, Some((first, last))) => Selection::Lines(first..=last),
            (None, None) => Selection::Hottest,
        };
        Ok(options)
    }

    pub fn defaults(&self) -> LaunchDefaults {
        let mut defaults = LaunchDefaults::default();
        (defaults.clock_mhz, defaults.cache) = (self.clock, self.cache);
        defaults
    }

    pub fn launch(&self) -> Result<Option<LaunchSettings>> {
        ensure!(self.grid.is_some() || self.args.is_none(), "args needs a grid");
        ensure!(self.grid.is_none() || self.launches.is_none(), "give a grid or launches, not both");
        let Some(grid) = parsed("grid", &self.grid)? else { return Ok(None) };
        let mut launch = LaunchSettings::new(grid, parsed("args", &self.args)?.unwrap_or_default());
        (launch.clock_mhz, launch.cache, launch.advice) = (self.clock, self.cache, self.advice != Some(false));
        Ok(Some(launch))
    }

    pub fn check(&self) -> Result<CheckOptions> {
        let mut check = CheckOptions::default();
        (check.min_fma_utilization, check.launch) =
            (parsed("min_fma_utilization", &self.min_fma_utilization)?, self.launch()?);
        (check.policy, check.baseline, check.update_baseline) =
            (self.policy.clone(), self.baseline.clone(), self.update_baseline);
        check.command_with = Some(|option| {
            let (name, value) =
                option.split_once('=').map_or((option, "True".into()), |(name, value)| (name, format!("{value:?}")));
            format!("warpwave.check(..., {}={value})", name.trim_start_matches('-').replace('-', "_"))
        });
        Ok(check)
    }

    pub fn plot_inputs(&self, paths: &[PathBuf]) -> Result<PlotInputs> {
        let mut inputs = PlotInputs::of_paths(paths);
        (inputs.launches, inputs.policy) = (self.launches.clone(), self.policy.clone());
        (inputs.defaults, inputs.launch) = (self.defaults(), self.launch()?);
        Ok(inputs)
    }

    pub fn style(&self) -> Result<ChartOptions> {
        let mut style = ChartOptions::default();
        ensure!(
            self.top.is_none_or(|top| (1..=ChartOptions::MOST).contains(&top)),
            "top must be from 1 to {}",
            ChartOptions::MOST
        );
        (style.title, style.labels, style.top) = (self.title.clone(), self.label.clone(), self.top);
        (style.sort, style.is_reversed) = (parsed("sort", &self.sort)?.unwrap_or_default(), self.reverse);
        let size = self
            .size
            .as_deref()
            .map(ChartOptions::size)
            .transpose()
            .map_err(|error| anyhow!("invalid size: {error}"))?;
        (style.width, style.height) = (size.map(|(width, _)| width), size.and_then(|(_, height)| height));
        let themes = [("light", Theme::Light), ("dark", Theme::Dark)];
        let theme =
            themes.into_iter().find(|(name, _)| self.theme.as_deref().is_none_or(|own| own.eq_ignore_ascii_case(name)));
        style.theme = theme.context("theme must be light or dark")?.1;
        Ok(style)
    }
}
