//! Turns arguments into the library's options.

use super::arguments::{Cache, Captions, Conditions, Exhibits, Launch, Memory, Shared, ThemeName};
use crate::charts::{ChartOptions, Theme};
use crate::{CacheState, LaunchDefaults, LaunchSettings, MemoryLevel, Options, PlotInputs, Selection};

impl From<Shared> for Options {
    fn from(shared: Shared) -> Self {
        let mut options = Self {
            model_files: shared.model,
            target: shared.target,
            devices: shared.device,
            kernels: shared.kernel,
            symbols: shared.define,
            include_folders: Some(shared.include),
            ..Self::default()
        };
        let settings = &mut options.settings;
        (settings.block_size, settings.shared_bytes, settings.waves) =
            (shared.block_size, shared.shared_bytes, shared.waves);
        (settings.trips, settings.wave_size, settings.registers) = (shared.trips, shared.wave_size, shared.registers);
        settings.selection =
            shared.chosen_loop.map(Selection::Loop).or(shared.lines.map(Selection::Lines)).unwrap_or_default();
        settings.memory = match shared.memory {
            Some(Memory::L1) => MemoryLevel::L1,
            Some(Memory::L2) => MemoryLevel::L2,
            Some(Memory::Dram) => MemoryLevel::Dram,
            None => MemoryLevel::default(),
        };
        options
    }
}

impl From<Captions> for ChartOptions {
    fn from(captions: Captions) -> Self {
        let mut style = Self::default();
        (style.title, style.labels, style.top) = (captions.title, captions.label, captions.top.map(|top| top as usize));
        (style.sort, style.is_reversed) = (captions.sorting.sort, captions.sorting.reverse);
        style
    }
}

impl From<ThemeName> for Theme {
    fn from(name: ThemeName) -> Self {
        match name {
            ThemeName::Light => Self::Light,
            ThemeName::Dark => Self::Dark,
        }
    }
}

impl From<Conditions> for LaunchDefaults {
    fn from(Conditions { clock, cache }: Conditions) -> Self {
        let cache = match cache {
            Some(Cache::Warm) => CacheState::Warm,
            Some(Cache::Cold) | None => CacheState::Cold,
        };
        Self { clock_mhz: clock, cache }
    }
}

impl Launch {
    /// `None` with no grid.
    pub fn settings(&self) -> Option<LaunchSettings> {
        let mut settings = LaunchSettings::new(self.grid?, self.args.clone().unwrap_or_default());
        LaunchDefaults { clock_mhz: settings.clock_mhz, cache: settings.cache } = self.conditions.into();
        Some(settings)
    }
}

impl Exhibits {
    pub fn with(self, launch: Launch) -> anyhow::Result<PlotInputs> {
        let Self { paths, launches, policy } = self;
        let has_conditions = launch.conditions.clock.is_some() || launch.conditions.cache.is_some();
        anyhow::ensure!(
            !has_conditions || launch.grid.is_some() || launches.is_some(),
            "--clock and --cache need --grid or --launches"
        );
        Ok(PlotInputs { paths, launches, policy, defaults: launch.conditions.into(), launch: launch.settings() })
    }
}
