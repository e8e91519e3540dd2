//! Turns the shared arguments and a list of paths into reports.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use warpwave::findings::KernelReport;
use warpwave::{Analyzer, MemoryLevel, Options, Selection};

use super::arguments::{Memory, Shared};
use super::{Status, complain, files};

pub fn model_files(paths: &[PathBuf]) -> Result<Vec<(String, String)>> {
    paths.iter().map(|path| Ok((files::name_of(path), files::read_text(path)?))).collect()
}

pub fn options(shared: &Shared) -> Result<Options> {
    let shared = shared.clone();
    let mut options = Options::default();
    options.models = model_files(&shared.model)?;
    (options.target, options.devices, options.kernels) = (shared.target, shared.device, shared.kernel);
    let settings = &mut options.settings;
    (settings.block_size, settings.shared_bytes, settings.waves) =
        (shared.block_size, shared.shared_bytes, shared.waves);
    settings.trips = shared.trips;
    settings.selection =
        shared.chosen_loop.map(Selection::Loop).or(shared.lines.map(Selection::Lines)).unwrap_or_default();
    settings.memory = match shared.memory {
        Some(Memory::L1) => MemoryLevel::L1,
        Some(Memory::Dram) => MemoryLevel::Dram,
        Some(Memory::L2) | None => MemoryLevel::L2,
    };
    Ok(options)
}

/// One bad file does not hide the results of the others.
pub struct Batch {
    pub kernels: Vec<KernelReport>,
    pub faults: Vec<anyhow::Error>,
}

impl Batch {
    pub fn read(paths: &[PathBuf], options: Options) -> Result<Self> {
        let analyzer = Analyzer::new(options)?;
        let analyze =
            |path: &PathBuf| files::with_text(path, |text| Ok(analyzer.analyze(&files::name_of(path), text)?));
        let mut batch = Self { kernels: Vec::new(), faults: Vec::new() };
        for result in paths.par_iter().map(analyze).collect::<Vec<_>>() {
            match result {
                Ok(kernels) => batch.kernels.extend(kernels),
                Err(fault) => batch.faults.push(fault),
            }
        }
        if batch.faults.is_empty() {
            analyzer.check_options_applied(&batch.kernels)?;
        }
        Ok(batch)
    }

    /// Prints the faults, and returns the status that they call for.
    pub fn report_faults(&self) -> Status {
        self.faults.iter().map(complain).max().unwrap_or(Status::Fine)
    }
}
