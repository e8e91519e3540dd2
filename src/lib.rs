//! Reads NVIDIA SASS and AMD GPU listings and reports, with no GPU, how much of the chip's multiply-add peak a
//! kernel's hot loop can use.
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
//! This crate is the interface. The `warpwave-*` crates behind it change without notice.

mod analyzer;
mod cli;
mod includes;
mod targets;

pub use analyzer::{Analyzer, Error, Options};
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use warpwave_analysis::{Place, Selection, Settings};
pub use warpwave_findings as findings;
pub use warpwave_findings::{BlockSize, MemoryLevel};
pub use warpwave_ir::{Category, Code, DataType, Diagnostic, Severity, Source, Unit};
