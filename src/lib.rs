//! Reads NVIDIA SASS and AMD GPU listings and reports, with no GPU, how much of the chip's multiply-add peak a
//! kernel's hot loop can use, and how long a whole launch takes.
//!
//! ```
//! use warpwave::{Analyzer, Options};
//!
//! let listing = "saxpy:\nloop:\n  v_fmac_f32 v0, v1, v2\n  s_cbranch_scc1 loop\n  s_endpgm\n";
//! let mut options = Options::default();
//! options.target = Some("gfx906".into());
//! let kernels = Analyzer::new(options)?.analyze("saxpy.s", listing)?;
//! assert_eq!(kernels[0].hot_region.flops, 2 * 64);
//! # Ok::<(), warpwave::Error>(())
//! ```
//!
//! An [`Analyzer`] takes text. A [`Session`] takes the paths of listings, folders and binaries, and does the work of
//! the commands; [`render`] turns its results into their output.
//!
//! ```
//! use warpwave::{CheckOptions, Options, Session, gate::Outcome};
//!
//! let mut options = Options::default();
//! options.kernels = vec!["sgemm_8x8".into()];
//! let mut check = CheckOptions::default();
//! check.min_fma_utilization = "10%".parse().ok();
//! let verdict = Session::new().check(&["examples/sgemm.gfx1100.s".into()], options, &check);
//! assert_eq!(verdict.outcome, Outcome::Pass);
//! ```
//!
//! ```
//! use warpwave::{LaunchSettings, Options, Session};
//!
//! let mut options = Options::default();
//! (options.kernels, options.settings.block_size) = (vec!["sgemm_8x8".into()], "256".parse().ok());
//! let launch = LaunchSettings::new("8x8".parse()?, "ptr,ptr,ptr,1024".parse()?);
//! let launches = Session::new().predict(&["examples/sgemm.sm_86.sass".into()], options, &launch)?;
//! assert_eq!(launches[0].flops, 2.0 * 1024f64.powi(3));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This crate is the interface. The `warpwave-*` crates behind it change without notice.

mod analyzer;
mod binaries;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod diff;
mod error;
mod files;
mod includes;
mod inputs;
mod models;
mod options;
mod planning;
mod plot;
mod policies;
mod predict;
mod protected;
pub mod render;
mod session;
mod targets;
mod tune;
mod waves;

pub use analyzer::Analyzer;
pub use binaries::look_for_tools_in;
pub use check::CheckOptions;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use error::{Error, SessionError};
pub use files::FileError;
pub use inputs::Batch;
pub use options::Options;
pub use planning::LaunchDefaults;
pub use plot::PlotInputs;
pub use session::Session;
pub use warpwave_analysis::{LaunchSettings, Place, Selection, Settings};
pub use warpwave_findings as findings;
pub use warpwave_findings::{Arguments, BlockSize, CacheState, Grid, MemoryLevel};
pub use warpwave_ir::{Category, Code, DataType, Diagnostic, Severity, Source, Unit};
pub use warpwave_reports::Order;

/// Has the results of `check` and `diff`, which are their JSON.
pub mod gate {
    pub use warpwave_gate::diff::{Diff, Edit, EditKind, KernelDiff, Movement, PatchDiff, Stretch, Tally};
    pub use warpwave_gate::{Change, Check, Finding, KernelVerdict, Outcome, Problem, Remedy, Verdict};
}

/// Has what [`Session::plot`] and [`Session::report`] take and give.
pub mod charts {
    pub use warpwave_reports::charts::{Chart, ChartError, ChartOptions, Drawing, Theme, calibration, png};
}
