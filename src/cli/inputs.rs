//! Turns the shared arguments and a list of paths into reports.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::findings::KernelReport;
use crate::{Analyzer, Code, Error, MemoryLevel, Options, Selection};
use anyhow::Result;
use rayon::prelude::*;
use warpwave_analysis::Needs;
use warpwave_frontends::is_whole_compiler_output;
use warpwave_gate::{Problem, first_few};
use warpwave_models::Catalog;

use super::arguments::{Memory, Shared};
use super::paths::{self, Input, Omissions, Origin};
use super::progress::Bar;
use super::{Status, binaries, complain, files};
use crate::analyzer::{Outcome, Request};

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
    (settings.trips, settings.wave_size, settings.registers) = (shared.trips, shared.wave_size, shared.registers);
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
            analyzer.check_models_applied(&batch.kernels)?;
        }
        Ok(batch)
    }

    pub fn read_with(paths: &[PathBuf], analyzer: &Analyzer, needs: Needs) -> Self {
        let mut omissions = Omissions::default();
        let inputs = paths::listings(paths, &mut omissions);
        Self::of_inputs(&inputs, omissions, analyzer, needs)
    }

    pub fn of_inputs(inputs: &[Input], omissions: Omissions, analyzer: &Analyzer, needs: Needs) -> Self {
        let needs = Needs { code_hash: inputs.iter().any(|input| input.origin == Origin::FoundAsBinary), ..needs };
        let bar = Bar::new(inputs.iter().map(|input| input.path.as_path()));
        let mut results: Vec<_> = inputs.par_iter().map(|input| analyze(input, analyzer, needs, &bar)).collect();
        let without_code = inputs.iter().zip(&results).filter(|(_, result)| result.is_without_code);
        let skipped = without_code.map(|(input, _)| &*input.path).collect();
        let notes = [
            naming(omissions.hidden.iter().map(PathBuf::as_path).collect(), "skipped, as hidden"),
            naming(skipped, "skipped, with no GPU code"),
            keep_asked_target(inputs, &mut results, needs.for_gate),
            prefer_listings(inputs, &mut results),
        ];
        let mut batch =
            Self { kernels: Vec::new(), faults: omissions.faults, notes: notes.into_iter().flatten().collect() };
        for result in results {
            batch.kernels.extend(result.kernels);
            batch.faults.extend(result.faults);
        }
        batch
    }

    /// Prints the notes and faults, and returns the status that they call for.
    pub fn report_faults(&self) -> Status {
        self.notes.iter().for_each(|note| files::tell(&format!("note: {note}")));
        self.faults.iter().map(complain).max().unwrap_or(Status::Fine)
    }
}

#[derive(Default)]
struct FileResult {
    kernels: Vec<KernelReport>,
    faults: Vec<Problem>,
    /// Through no fault.
    is_without_code: bool,
    /// It is a binary, and its disassembler is not installed.
    lacks_tool: bool,
}

fn analyze(input: &Input, analyzer: &Analyzer, needs: Needs, bar: &Bar) -> FileResult {
    let name = files::name_of(&input.path);
    let problem = |line, message| Problem::new(Some(name.clone()), line, message);
    let failure = |fault| FileResult { faults: vec![fault], ..FileResult::default() };
    let unreadable = |error: anyhow::Error| FileResult {
        lacks_tool: error.is::<binaries::MissingTool>(),
        ..failure(problem(None, format!("cannot be read: {}", error.root_cause())))
    };
    let of_text = |text: &str, parts: usize, is_disassembly: bool| {
        let progress = &bar.for_part(&input.path, parts);
        let request = Request { file: &name, launch: input.launch, needs, progress, included: &files::protect };
        let may_lack_code = || match input.origin {
            Origin::Named => false,
            Origin::Found => is_whole_compiler_output(text),
            Origin::FoundAsText => true,
            Origin::FoundAsBinary => is_disassembly,
        };
        match analyzer.run(&request, text) {
            Ok(Outcome { reports, left_out }) => {
                let faults = left_out.into_iter().map(|(line, message)| problem(Some(line), message)).collect();
                FileResult { kernels: reports, faults, ..FileResult::default() }
            }
            Err(Error::Listing { line: None, .. }) if may_lack_code() => {
                FileResult { is_without_code: true, ..FileResult::default() }
            }
            Err(Error::Listing { line, message, .. }) => failure(problem(line, message)),
            Err(other) => failure(Problem::new(None, None, other.to_string())),
        }
    };
    files::protect(&input.path);
    let parts = match binaries::parts(&input.path, analyzer) {
        Ok(Some(parts)) => parts,
        Ok(None) => return files::with_text(&input.path, |text| of_text(text, 1, false)).unwrap_or_else(unreadable),
        Err(error) => return unreadable(error),
    };
    let count = parts.len();
    let results = parts
        .into_par_iter()
        .with_max_len(1)
        .map(|part| part().map_or_else(unreadable, |text| of_text(&text, count, true)));
    results.reduce(FileResult::default, |mut all, part| {
        all.kernels.extend(part.kernels);
        all.faults.extend(part.faults);
        all.is_without_code |= part.is_without_code;
        all.lacks_tool |= part.lacks_tool;
        // A missing tool stops every part.
        all.faults.dedup_by(|a, b| a.message == b.message);
        all
    })
}

/// `--target` picks from the files of a folder, or of a gate, as it does from a fat binary. Returns a note.
fn keep_asked_target(inputs: &[Input], results: &mut [FileResult], is_for_gate: bool) -> Option<String> {
    let is_foreign = |kernel: &KernelReport| kernel.diagnostics.iter().any(|it| it.code == Code::TargetOverridden);
    let kernels = results.iter().flat_map(|result| &result.kernels);
    let at_hand: HashSet<_> = kernels.filter(|it| !is_foreign(it)).map(|it| it.target.clone()).collect();
    let mut left_out = Vec::new();
    for (input, result) in inputs.iter().zip(results).filter(|(it, _)| is_for_gate || it.origin != Origin::Named) {
        let kernels = &mut result.kernels;
        let before = kernels.len();
        kernels.retain(|it| !(is_foreign(it) && at_hand.contains(&it.target)));
        left_out.extend((kernels.len() < before).then_some(&*input.path));
    }
    naming(left_out, "left out, as compiled for another target")
}

/// A build leaves a kernel in an object, a library and a listing. Of a folder's binaries, this keeps only the kernels
/// whose code nothing else has. Returns a note.
fn prefer_listings(inputs: &[Input], results: &mut [FileResult]) -> Option<String> {
    let (binaries, listings): (Vec<_>, Vec<_>) =
        inputs.iter().zip(results).partition(|(input, _)| input.origin == Origin::FoundAsBinary);
    let key = |kernel: &KernelReport| (kernel.name.clone(), kernel.target.clone(), kernel.evidence.code_hash);
    let mut seen: HashSet<_> = listings.iter().flat_map(|(_, result)| &result.kernels).map(key).collect();
    let stem = |path: &Path| {
        path.with_file_name(
            path.file_name().unwrap_or_default().to_string_lossy().split('.').next().unwrap_or_default(),
        )
    };
    let stems: HashSet<_> =
        listings.iter().filter(|(_, it)| !it.kernels.is_empty()).map(|(input, _)| stem(&input.path)).collect();
    let mut left_out = Vec::new();
    for (input, result) in binaries {
        let before = result.kernels.len() + result.faults.len();
        if result.lacks_tool && stems.contains(&stem(&input.path)) {
            result.faults.clear();
        }
        result.kernels.retain(|it| !seen.contains(&key(it)));
        seen.extend(result.kernels.iter().map(key));
        left_out.extend((result.kernels.len() + result.faults.len() < before).then_some(&*input.path));
    }
    naming(left_out, "left out, as another file stands for their kernels")
}

fn naming(paths: Vec<&Path>, what: &str) -> Option<String> {
    const MOST_NAMED: usize = 8;
    Some(format!("{what}: {}", first_few(&paths, MOST_NAMED, |path| files::name_of(path))?))
}
