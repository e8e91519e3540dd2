//! Turns the shared arguments and a list of paths into reports.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::findings::KernelReport;
use crate::{Analyzer, Code, Error, MemoryLevel, Options, Selection};
use anyhow::Result;
use rayon::prelude::*;
use warpwave_analysis::Needs;
use warpwave_analysis::gate::{Problem, first_few};
use warpwave_frontends::is_whole_compiler_output;
use warpwave_models::Catalog;

use super::arguments::{Memory, Shared};
use super::paths::{self, Input, Origin};
use super::progress::Bar;
use super::{Status, complain, files};
use crate::analyzer::Request;

pub fn model_files(paths: &[PathBuf]) -> Result<Vec<(String, String)>> {
    paths.iter().map(|path| Ok((files::name_of(path), files::read_text(path)?))).collect()
}

pub fn catalog(model_paths: &[PathBuf]) -> Result<Catalog> {
    let mut catalog = Catalog::default();
    for (origin, text) in model_files(model_paths)? {
        catalog.add(&origin, &text)?;
    }
    Ok(catalog)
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
    /// What was left out through no fault.
    pub notes: Vec<String>,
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
        let (inputs, faults) = paths::listings(paths);
        let bar = Bar::new(inputs.iter().map(|input| input.path.as_path()));
        let mut results: Vec<_> = inputs.par_iter().map(|input| analyze(input, analyzer, needs, &bar)).collect();
        let without_code = inputs.iter().zip(&results).filter(|(_, result)| matches!(result, Ok(None)));
        let skipped = without_code.map(|(input, _)| input).collect();
        let mut notes = Vec::from_iter(naming(skipped, "skipped, with no GPU code"));
        notes.extend(keep_asked_target(&inputs, &mut results, needs.for_gate));
        let mut batch = Self { kernels: Vec::new(), faults, notes };
        for result in results {
            match result.map(Option::unwrap_or_default) {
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

/// `None` for a file that is rightly without GPU code.
type FileResult = Result<Option<Vec<KernelReport>>, Problem>;

fn analyze(input: &Input, analyzer: &Analyzer, needs: Needs, bar: &Bar) -> FileResult {
    let name = files::name_of(&input.path);
    let progress = &bar.for_file(&input.path);
    let request = Request { file: &name, launch: input.launch, needs, progress, included: &files::protect };
    let run = |text: &str| match (analyzer.run(&request, text), input.origin) {
        (Err(Error::Listing { line: None, .. }), Origin::FoundAsText) => Ok(None),
        (Err(Error::Listing { line: None, .. }), Origin::Found) if is_whole_compiler_output(text) => Ok(None),
        (result, _) => result.map(Some),
    };
    match files::with_listing(&input.path, run) {
        Ok(Ok(kernels)) => Ok(kernels),
        Ok(Err(Error::Listing { file, line, message, .. })) => Err(Problem::new(Some(file), line, message)),
        Ok(Err(other)) => Err(Problem::new(None, None, other.to_string())),
        Err(error) => Err(Problem::new(Some(name), None, format!("cannot be read: {}", error.root_cause()))),
    }
}

/// `--target` picks from the files of a folder, or of a gate, as it does from a fat binary. Returns a note.
fn keep_asked_target(inputs: &[Input], results: &mut [FileResult], is_for_gate: bool) -> Option<String> {
    let is_foreign = |kernel: &KernelReport| kernel.diagnostics.iter().any(|it| it.code == Code::TargetOverridden);
    let kernels = results.iter().flatten().flatten().flatten();
    let at_hand: HashSet<_> = kernels.filter(|it| !is_foreign(it)).map(|it| it.target.clone()).collect();
    let mut left_out = Vec::new();
    for (input, result) in inputs.iter().zip(results).filter(|(it, _)| is_for_gate || it.origin != Origin::Named) {
        let Ok(Some(kernels)) = result else { continue };
        let before = kernels.len();
        kernels.retain(|it| !(is_foreign(it) && at_hand.contains(&it.target)));
        left_out.extend((kernels.len() < before).then_some(input));
    }
    naming(left_out, "left out, as compiled for another target")
}

fn naming(inputs: Vec<&Input>, what: &str) -> Option<String> {
    const MOST_NAMED: usize = 8;
    Some(format!("{what}: {}", first_few(&inputs, MOST_NAMED, |input| files::name_of(&input.path))?))
}
