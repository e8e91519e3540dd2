//! Holds what a user may choose about an analysis.

use std::path::PathBuf;

use warpwave_analysis::{LaunchSettings, Settings};
use warpwave_gate::{Entries, Launch};

/// Start from `Options::default()` and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// For listings that name no target, or to choose among the targets of a fat binary.
    pub target: Option<String>,
    /// Products, at most one for each target, in place of the targets' default devices.
    pub devices: Vec<String>,
    /// Names or globs. With none, every kernel is analysed.
    pub kernels: Vec<String>,
    /// Model files, each as a name for messages and its text.
    pub models: Vec<(String, String)>,
    /// Model files to read, which are laid over `models`.
    pub model_files: Vec<PathBuf>,
    /// Symbols for AMD assembly, as the assembler's `--defsym`.
    pub symbols: Vec<(String, i64)>,
    /// Where `.include` looks after the listing's own folder. With `None`, it opens no file.
    pub include_folders: Option<Vec<PathBuf>>,
    /// Launch facts, assumptions, and how much to find out.
    pub settings: Settings,
    /// A policy's launch facts, for what `settings` leaves open.
    pub(crate) launches: Entries<Launch>,
    /// The launch that the gate times, in place of the policy's.
    pub(crate) timed: Option<LaunchSettings>,
    /// Some devices and model files may be for kernels that this run leaves out.
    pub(crate) is_for_some_kernels: bool,
}
