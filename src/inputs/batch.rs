//! Analyses many files at once, and gathers their reports and their faults.

use std::path::PathBuf;

use rayon::prelude::*;
use warpwave_analysis::Needs;
use warpwave_findings::KernelReport;
use warpwave_frontends::is_whole_compiler_output;
use warpwave_gate::Problem;

use super::duplicates::{FileResult, keep_asked_target, naming, prefer_listings};
use super::paths::{Input, Omissions, Origin};
use super::progress::Meter;
use super::triton;
use crate::analyzer::{Analyzed, Analyzer, Request};
use crate::binaries::{self, BinaryError};
use crate::error::Error;
use crate::files;
use crate::protected::FilesInUse;

/// What some paths gave. One bad file does not hide the results of the others.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    /// In file order.
    pub kernels: Vec<KernelReport>,
    /// The files and kernels that could not be read.
    pub faults: Vec<Problem>,
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub analyzer: &'a Analyzer,
    pub needs: Needs<'a>,
    pub in_use: &'a FilesInUse,
    /// Is told the share of the work that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl Reader<'_> {
    /// Also returns notes on what was left out through no fault.
    pub fn read(mut self, inputs: &[Input], omissions: Omissions) -> (Batch, Vec<String>) {
        self.needs.code_hash = inputs.iter().any(|input| input.origin == Origin::FoundAsBinary);
        let meter = Meter::new(inputs, self.progress);
        let mut results: Vec<_> = inputs.par_iter().map(|input| analyze(input, self, &meter)).collect();
        meter.finish();
        let without_code = inputs.iter().zip(&results).filter(|(_, result)| result.is_without_code);
        let skipped = without_code.map(|(input, _)| &*input.path).collect();
        let notes = [
            naming(omissions.hidden.iter().map(PathBuf::as_path).collect(), "skipped, as hidden"),
            naming(skipped, "skipped, with no GPU code"),
            keep_asked_target(inputs, &mut results, self.needs.for_gate),
            prefer_listings(inputs, &mut results),
        ];
        let mut batch = Batch { kernels: Vec::new(), faults: omissions.faults };
        for result in results {
            batch.kernels.extend(result.kernels);
            batch.faults.extend(result.faults);
        }
        (batch, notes.into_iter().flatten().collect())
    }
}

fn analyze(input: &Input, Reader { analyzer, needs, in_use, .. }: Reader, meter: &Meter) -> FileResult {
    let metadata = triton::metadata_beside(&input.path);
    metadata.iter().chain([&input.path]).for_each(|path| in_use.add(path));
    let config = metadata.as_deref().and_then(triton::config_in);
    let name = files::name_of(&input.path);
    let problem = |line, message| Problem::new(Some(name.clone()), line, message);
    let failure = |fault| FileResult { faults: vec![fault], ..FileResult::default() };
    let unreadable = |error: BinaryError| FileResult {
        lacks_tool: matches!(error, BinaryError::MissingTool { .. }),
        ..failure(problem(None, format!("cannot be read: {error}")))
    };
    let of_text = |text: &str, parts: usize, is_disassembly: bool| {
        let progress = &meter.for_part(&input.path, parts);
        let request =
            Request { file: &name, config: config.as_ref(), needs, progress, included: &|path| in_use.add(path) };
        let may_lack_code = || match input.origin {
            Origin::Named => false,
            Origin::Found => is_whole_compiler_output(text),
            Origin::FoundAsText => true,
            Origin::FoundAsBinary => is_disassembly,
        };
        match analyzer.run(&request, text) {
            Ok(Analyzed { reports, left_out }) => {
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
    let parts = match binaries::parts(&input.path, analyzer) {
        Ok(Some(parts)) => parts,
        Ok(None) => {
            let bytes = files::read(&input.path).map_err(BinaryError::from);
            return bytes.map_or_else(unreadable, |bytes| of_text(&files::decoded(&bytes), 1, false));
        }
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
