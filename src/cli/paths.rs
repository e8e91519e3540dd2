//! Finds listings in folders and by glob.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use walkdir::WalkDir;
use warpwave_analysis::gate::Problem;

use super::{files, triton};
use crate::BlockSize;

const LISTING_EXTENSIONS: [&str; 7] = ["s", "sass", "amdgcn", "asm", "isa", "cuasm", "dis"];
const TEXT_EXTENSION: &str = "txt";

pub struct Input {
    pub path: PathBuf,
    pub origin: Origin,
    pub launch: Option<(BlockSize, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Named,
    /// In a folder, under a listing's name.
    Found,
    /// In a folder, under a name that any text can have.
    FoundAsText,
}

/// The files themselves, and the listings in each folder.
pub fn listings(paths: &[PathBuf]) -> (Vec<Input>, Vec<Problem>) {
    let (mut inputs, mut faults) = (Vec::new(), Vec::new());
    for path in paths {
        if !path.is_dir() {
            inputs.push(Input { path: path.clone(), origin: Origin::Named, launch: triton::launch_beside(path) });
            continue;
        }
        let has_extension =
            |path: &Path, wanted: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
        let before = inputs.len();
        for path in walk(path, usize::MAX, &mut faults) {
            let is_listing = |path: &Path| LISTING_EXTENSIONS.iter().any(|it| has_extension(path, it));
            let launch = triton::launch_beside(&path);
            if has_extension(&path, TEXT_EXTENSION) || is_listing(&path) {
                let is_text = !is_listing(&path) && !is_listing(&path.with_extension(""));
                inputs.push(Input { path, origin: if is_text { Origin::FoundAsText } else { Origin::Found }, launch });
            } else if launch.is_some() && !LISTING_EXTENSIONS.iter().any(|it| path.with_extension(it).exists()) {
                // For NVIDIA, Triton's cache holds only the binary.
                inputs.push(Input { path, origin: Origin::Found, launch });
            }
        }
        if inputs.len() == before {
            let message =
                format!("this folder holds no listing (.{}, .{TEXT_EXTENSION})", LISTING_EXTENSIONS.join(", ."));
            faults.push(Problem::new(Some(files::name_of(path)), None, message));
        }
    }
    let mut seen = std::collections::HashSet::new();
    inputs.retain(|input| seen.insert(input.path.canonicalize().unwrap_or_else(|_| input.path.clone())));
    (inputs, faults)
}

/// What a path or a glob names below `base`. `*` stays within a folder and `**` does not.
pub fn matching(base: &Path, pattern: &str, faults: &mut Vec<Problem>) -> Result<Vec<PathBuf>, String> {
    if base.join(pattern).exists() {
        return Ok(vec![base.join(pattern)]);
    }
    let fixed =
        pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())].rfind('/').map_or(0, |slash| slash + 1);
    let (folder, rest) = (base.join(&pattern[..fixed]), &pattern[fixed..]);
    let start = Path::new(".").join(&folder);
    let glob = GlobBuilder::new(rest).literal_separator(true).build();
    let matcher = glob.map_err(|error| format!("is no file, and no glob: {}", error.kind()))?.compile_matcher();
    let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
    let below = if start.is_dir() { walk(&start, depth, faults) } else { Vec::new() };
    let relative = below.iter().filter_map(|path| path.strip_prefix(&start).ok());
    let found: Vec<_> = relative.filter(|it| matcher.is_match(it)).map(|it| folder.join(it)).collect();
    if found.is_empty() { Err("matches no file; has the build run?".into()) } else { Ok(found) }
}

/// In name order, without hidden folders.
fn walk(folder: &Path, depth: usize, faults: &mut Vec<Problem>) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter();
    let visible =
        entries.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let readable = visible
        .filter_map(|entry| entry.map_err(|error| faults.push(Problem::new(None, None, error.to_string()))).ok());
    readable.map(walkdir::DirEntry::into_path).filter(|path| path.is_file()).collect()
}
