//! Leaves out the kernels that a build has made twice: for another target, or in both a binary and a listing.

use std::collections::HashSet;
use std::path::Path;

use warpwave_findings::KernelReport;
use warpwave_gate::{Problem, first_few};
use warpwave_ir::Code;

use super::paths::{Input, Origin};
use crate::files;

/// What one input gave.
#[derive(Default)]
pub struct FileResult {
    pub kernels: Vec<KernelReport>,
    pub faults: Vec<Problem>,
    /// Through no fault.
    pub is_without_code: bool,
    /// It is a binary, and its disassembler is not installed.
    pub lacks_tool: bool,
}

/// `--target` picks from the files of a folder, or of a gate, as it does from a fat binary. Returns a note.
pub fn keep_asked_target(inputs: &[Input], results: &mut [FileResult], is_for_gate: bool) -> Option<String> {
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
pub fn prefer_listings(inputs: &[Input], results: &mut [FileResult]) -> Option<String> {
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
        let has_listing = stems.contains(&stem(&input.path));
        // Triton assembles the one from the other, which pads the code.
        if has_listing && result.kernels.iter().all(|it| it.variant.is_some()) {
            result.kernels.clear();
        }
        let before = result.kernels.len() + result.faults.len();
        if result.lacks_tool && has_listing {
            result.faults.clear();
        }
        result.kernels.retain(|it| !seen.contains(&key(it)));
        seen.extend(result.kernels.iter().map(key));
        left_out.extend((result.kernels.len() + result.faults.len() < before).then_some(&*input.path));
    }
    naming(left_out, "left out, as another file stands for their kernels")
}

/// A note that names the files, if there are any.
pub fn naming(paths: Vec<&Path>, what: &str) -> Option<String> {
    const MOST_NAMED: usize = 8;
    Some(format!("{what}: {}", first_few(&paths, MOST_NAMED, |path| files::name_of(path))?))
}
