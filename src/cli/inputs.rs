//! Turns the shared arguments and a list of paths into reports.

use std::path::PathBuf;

use crate::findings::KernelReport;
use crate::{Analyzer, Error, MemoryLevel, Options, Selection};
use anyhow::Result;
use rayon::prelude::*;
use warpwave_analysis::Needs;
use warpwave_analysis::gate::Problem;

use super::arguments::{Memory, Shared};
use super::paths::{self, Input};
use super::progress::Bar;
use super::{Status, complain, files};
use crate::analyzer::Request;

pub fn model_files(paths: &[PathBuf]) -> Result<Vec<(String, String)>> {
    paths.iter().map(|path| Ok((files::name_of(path), files::read_text(path)?))).collect()
}

pub fn options(shared: &Shared) -> Result<Options> {
    let shared = shared.clone();
    let mut options = Options {
        models: model_files(&shared.model)?,
        target: shared.target,
        devices: shared.device,
        kernels: shared.kernel,
        symbols: shared.define,
        include_folders: Some(shared.include),
        ..Options::default()
    };
    let settings = &mut options.settings;
    (settings.block_size, settings.shared_bytes, settings.waves) =
        (shared.block_size, shared.shared_bytes, shared.waves);
    (settings.trips, settings.wave_size) = (shared.trips, shared.wave_size);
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
    pub faults: Vec<Problem>,
}

impl Batch {
    /// Fails where the options fit nothing that was read.
    pub fn read(paths: &[PathBuf], options: Options, needs: Needs) -> Result<Self> {
        let analyzer = Analyzer::new(options)?;
        let batch = Self::read_with(paths, &analyzer, needs);
        if batch.faults.is_empty() {
            analyzer.check_options_applied(&batch.kernels)?;
        }
        Ok(batch)
    }

    pub fn read_with(paths: &[PathBuf], analyzer: &Analyzer, needs: Needs) -> Self {
        let bar = Bar::new();
        let analyze = |input: &Input| {
            let name = files::name_of(&input.path);
            let request = Request { file: &name, launch: input.launch, needs, progress: &|step| bar.show(step) };
            match files::with_listing(&input.path, |text| analyzer.begin(&request, text)) {
                Ok(Ok(unfinished)) => Ok(analyzer.finish(&request, unfinished)),
                Ok(Err(Error::Listing { line: None, .. })) if input.may_be_other_text => Ok(Vec::new()),
                Ok(Err(Error::Listing { file, line, message, .. })) => Err(Problem::new(Some(file), line, message)),
                Ok(Err(other)) => Err(Problem::new(None, None, other.to_string())),
                Err(error) => Err(Problem::new(Some(name), None, format!("cannot be read: {}", error.root_cause()))),
            }
        };
        let (inputs, faults) = paths::listings(paths);
        let mut batch = Self { kernels: Vec::new(), faults };
        for result in inputs.par_iter().map(analyze).collect::<Vec<_>>() {
            match result {
                Ok(kernels) if batch.kernels.is_empty() => batch.kernels = kernels,
                Ok(kernels) => batch.kernels.extend(kernels),
                Err(fault) => batch.faults.push(fault),
            }
        }
        batch
    }

    /// Prints the faults, and returns the status that they call for.
    pub fn report_faults(&self) -> Status {
        self.faults.iter().map(complain).max().unwrap_or(Status::Fine)
    }
}
