//! Keeps outputs away from the files of this run, and from sources, listings, binaries, policies, baselines and models.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use warpwave_frontends::{Listing, Surroundings};
use warpwave_models::Catalog;

use crate::binaries;
use crate::files::{self, FileError, LISTING_EXTENSIONS};

const POLICY_KEYS: [&str; 8] =
    ["inputs", "baseline", "launch", "rules", "waivers", "devices", "models", "max_utilization_drop"];
const SOURCE_EXTENSIONS: [&str; 12] = ["cu", "cuh", "hip", "cl", "c", "cc", "cpp", "h", "hpp", "py", "ptx", "ll"];
const MODEL_KEYS: [&str; 2] = ["parent", "instruction_set"];
const LISTING: &str = "a listing";
const LAUNCHES_KEY: &str = "launches";

/// The files that a run has read or written, or is to read.
#[derive(Default)]
pub struct FilesInUse(Mutex<Vec<PathBuf>>);

impl FilesInUse {
    pub fn add(&self, path: &Path) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(path.into());
    }

    /// Fails where an output would take the place of something that is no earlier output.
    pub fn ensure_replaceable(&self, output: &Path) -> Result<(), FileError> {
        let Some(own) = output.canonicalize().ok().filter(|own| own.is_file()) else { return Ok(()) };
        let file = files::name_of(output);
        let in_use = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if in_use.iter().any(|other| other.canonicalize().is_ok_and(|other| other == own)) {
            return Err(FileError::InUse { file });
        }
        let bytes = files::read(&own).map_err(|cause| FileError::Unrecognized { file: file.clone(), cause })?;
        kind(&own, &bytes, &files::decoded(&bytes)).map_or(Ok(()), |kind| Err(FileError::Protected { file, kind }))
    }

    /// `force` lets a model file take the place of another, or of an earlier output, but of none that this run uses.
    pub fn ensure_free_for_model(&self, output: &Path, force: bool) -> Result<(), FileError> {
        let is_model = || files::read_text(output).is_ok_and(|text| Catalog::default().add("", &text).is_ok());
        match self.ensure_replaceable(output) {
            Err(FileError::Protected { .. }) if is_model() => Ok(()),
            other => other,
        }?;
        if output.is_file() && !force { Err(FileError::Exists { file: files::name_of(output) }) } else { Ok(()) }
    }
}

/// `force` lets a listing take the place of another, or of an earlier output.
pub fn ensure_free_for_listing(output: &Path, force: bool) -> Result<(), FileError> {
    match FilesInUse::default().ensure_replaceable(output) {
        Err(FileError::Protected { kind: LISTING, .. }) => Ok(()),
        other => other,
    }?;
    if output.is_file() && !force { Err(FileError::Exists { file: files::name_of(output) }) } else { Ok(()) }
}

/// What the file is, in words. `None` for anything else, such as an earlier report or chart.
fn kind(path: &Path, bytes: &[u8], text: &str) -> Option<&'static str> {
    let has_extension = |any: &[&str]| any.iter().any(|extension| files::has_extension(path, extension));
    let has_key = |any: &[&str]| {
        let is_entry =
            |line: &str, key: &str| line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(':'));
        text.lines().any(|line| any.iter().any(|key| is_entry(line.trim_start_matches('{'), key)))
    };
    Some(match () {
        _ if text.trim().is_empty() => return None,
        // These quote code, which would read as a listing.
        _ if text.starts_with("<!DOCTYPE html>") || text.starts_with("<svg") || bytes.starts_with(b"\x89PNG") => {
            return None;
        }
        _ if binaries::is_binary(bytes) => "a binary",
        _ if has_extension(&LISTING_EXTENSIONS) || has_extension(&["inc"]) => LISTING,
        _ if has_extension(&SOURCE_EXTENSIONS) => "source code",
        _ if is_baseline(text) => "a baseline",
        _ if has_key(&[LAUNCHES_KEY]) || has_json_key(text, &[LAUNCHES_KEY]) => "a list of launches",
        _ if has_extension(&["yaml", "yml"])
            || has_key(&POLICY_KEYS)
            || has_key(&MODEL_KEYS)
            || has_json_key(text, &[&POLICY_KEYS[..], &MODEL_KEYS].concat()) =>
        {
            "a policy or a model file"
        }
        _ if is_listing(text) => LISTING,
        _ => return None,
    })
}

/// One that a merge has damaged counts too. A baseline with no entries has no other keys than these two.
fn is_baseline(text: &str) -> bool {
    text.contains("\"made_with\"") || text.replace(char::is_whitespace, "") == r#"{"schema_version":1,"kernels":[]}"#
}

/// JSON is YAML too. Our own output has a `schema_version`.
fn has_json_key(text: &str, any: &[&str]) -> bool {
    let object: serde_json::Map<_, _> = serde_json::from_str(text).unwrap_or_default();
    !object.contains_key("schema_version") && any.iter().any(|key| object.contains_key(*key))
}

/// A fault at a line shows that the text was taken for code.
fn is_listing(text: &str) -> bool {
    let surroundings = Surroundings { symbols: &[], target: None, include: &|_| Err(String::new()) };
    let is_one_line_of_data = text.lines().any(|line| line.len() > warpwave_frontends::LONGEST_LINE);
    !is_one_line_of_data && Listing::read(text, &surroundings).map_or_else(|fault| fault.line.is_some(), |_| true)
}
