//! Finds listings in folders and by glob.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use walkdir::WalkDir;
use warpwave_gate::Problem;

use crate::binaries;
use crate::files::{self, LISTING_EXTENSIONS, has_extension};

const TEXT_EXTENSION: &str = "txt";
/// A file so named that has no GPU code is a fault of the build.
const CODE_OBJECT_EXTENSIONS: [&str; 4] = ["co", "hsaco", "cubin", "fatbin"];

pub struct Input {
    pub path: PathBuf,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Named,
    /// In a folder, under a listing's name.
    Found,
    /// In a folder, under a name that any text can have.
    FoundAsText,
    /// In a folder, and a binary with GPU code, of which a listing may be at hand too.
    FoundAsBinary,
}

/// What a search came across and did not read.
#[derive(Default)]
pub struct Omissions {
    pub faults: Vec<Problem>,
    pub hidden: Vec<PathBuf>,
}

/// The files themselves, and the listings and binaries in each folder.
pub fn listings(paths: &[PathBuf], omissions: &mut Omissions) -> Vec<Input> {
    let mut inputs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            inputs.push(Input { path: path.clone(), origin: Origin::Named });
            continue;
        }
        let before = inputs.len();
        let found = walk(path, usize::MAX, omissions).into_iter();
        inputs.extend(found.filter_map(|path| Some(Input { origin: origin_of(&path)?, path })));
        if inputs.len() == before {
            let extensions = LISTING_EXTENSIONS.join(", .");
            let message = format!("this folder holds no listing (.{extensions}, .{TEXT_EXTENSION}) and no GPU binary");
            omissions.faults.push(Problem::new(Some(files::name_of(path)), None, message));
        }
    }
    let mut seen = HashSet::new();
    inputs.retain(|input| seen.insert(input.real_path()));
    inputs
}

impl Input {
    pub fn real_path(&self) -> PathBuf {
        self.path.canonicalize().unwrap_or_else(|_| self.path.clone())
    }
}

/// `None` for a file that is no input.
fn origin_of(path: &Path) -> Option<Origin> {
    let is_code_object = CODE_OBJECT_EXTENSIONS.iter().any(|it| has_extension(path, it));
    match has_extension(path, TEXT_EXTENSION) {
        true if !is_listing(&path.with_extension("")) => Some(Origin::FoundAsText),
        is_text if is_text || is_listing(path) => Some(Origin::Found),
        _ => (is_code_object || binaries::holds_gpu_code(path).unwrap_or(false)).then_some(Origin::FoundAsBinary),
    }
}

fn is_listing(path: &Path) -> bool {
    LISTING_EXTENSIONS.iter().any(|it| has_extension(path, it))
}

#[derive(Debug, thiserror::Error)]
pub enum GlobError {
    #[error("is no file, and no glob: {0}")]
    Malformed(globset::ErrorKind),
    #[error("matches no file; has the build run?")]
    NoMatch,
}

/// What a path or a glob names below `base`. `*` stays within a folder and `**` does not.
pub fn matching(base: &Path, pattern: &str, omissions: &mut Omissions) -> Result<Vec<PathBuf>, GlobError> {
    if base.join(pattern).exists() {
        return Ok(vec![base.join(pattern)]);
    }
    let fixed =
        pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())].rfind('/').map_or(0, |slash| slash + 1);
    let (folder, rest) = (base.join(&pattern[..fixed]), &pattern[fixed..]);
    let start = Path::new(".").join(&folder);
    let glob = GlobBuilder::new(rest).literal_separator(true).build();
    let matcher = glob.map_err(|error| GlobError::Malformed(error.kind().clone()))?.compile_matcher();
    let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
    let below = if start.is_dir() { walk(&start, depth, omissions) } else { Vec::new() };
    let relative = below.iter().filter_map(|path| path.strip_prefix(&start).ok());
    let found: Vec<_> = relative.filter(|it| matcher.is_match(it)).map(|it| folder.join(it)).collect();
    if found.is_empty() { Err(GlobError::NoMatch) } else { Ok(found) }
}

/// In name order, through links, and without what is hidden.
fn walk(folder: &Path, depth: usize, Omissions { faults, hidden }: &mut Omissions) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    // Links could lead to one folder by exponentially many ways.
    let mut seen = HashSet::new();
    let visible = entries.filter_entry(|entry| {
        let is_folder = entry.file_type().is_dir();
        if entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".") {
            let may_hold_code = is_folder && entry.file_name() != ".git" || is_listing(entry.path());
            hidden.extend(may_hold_code.then(|| entry.path().to_owned()));
            return false;
        }
        !is_folder || entry.path().canonicalize().is_ok_and(|real| seen.insert(real))
    });
    let mut found = Vec::new();
    for entry in visible {
        match entry {
            Ok(entry) => found.extend(entry.file_type().is_file().then(|| entry.into_path())),
            Err(error) if error.loop_ancestor().is_some() || error.path().is_some_and(is_dead_link_to_no_input) => {}
            Err(error) => faults.push(Problem::new(None, None, error.to_string())),
        }
    }
    found
}

/// One with no extension may have led to a folder.
fn is_dead_link_to_no_input(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    path.is_symlink() && !path.exists() && (is_hidden || path.extension().is_some() && origin_of(path).is_none())
}
