//! Names the faults that stop an analysis or a session.

use warpwave_analysis::Place;
use warpwave_frontends::UnknownInstructionSet;
use warpwave_gate::Problem;
use warpwave_models::ModelError;
use warpwave_reports::charts::ChartError;

use crate::files::FileError;

/// Faults in single lines are not errors, but among the diagnostics of their kernel.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A listing cannot be read.
    #[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    #[non_exhaustive]
    Listing { file: String, line: Option<u32>, message: String },
    /// A block needs more than its device has, or is not one that its kernel was compiled for.
    #[error("{file}:{line}: {message}")]
    #[non_exhaustive]
    CannotLaunch { file: String, line: u32, message: String },
    /// The options are wrong, or fit none of the kernels.
    #[error("{0}")]
    Options(String),
}

/// Why a [`Session`](crate::Session) has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    #[error(transparent)]
    Analysis(#[from] Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Chart(#[from] ChartError),
    /// These inputs cannot be read, and a result that lacked their kernels would mislead.
    #[error("{}", Vec::from_iter(.0.iter().map(Problem::to_string)).join("\n"))]
    Unreadable(Vec<Problem>),
    #[error("--label is given {labels} times for {kernels} kernels; give one for each, or choose with --kernel")]
    Labels { labels: usize, kernels: usize },
}

/// The faults that [`Error::Options`] puts into words.
#[derive(Debug, thiserror::Error)]
pub(crate) enum OptionsError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    InstructionSet(#[from] UnknownInstructionSet),
    #[error("more than one --device is a {target}; give one for each target")]
    TwoDevices { target: String },
    #[error("this code is not from the vendor of {target}")]
    OtherVendor { target: String },
    #[error("no kernel was read")]
    NoKernel,
    #[error(
        "no kernel matches `{}`; `NAME*` takes all of a template, and `warpwave analyze` without --kernel lists them",
        patterns.join("` or `")
    )]
    NoMatch { patterns: Vec<String> },
    #[error("{file} has several kernels, and a launch is for one; choose with --kernel: {names}")]
    SeveralKernels { file: String, names: String },
    #[error("--keep: `{name}` is not fitted; expected one of {numbers}, perhaps after a device's id and a colon")]
    UnknownNumber { name: String, numbers: String },
    #[error("--loop: no selected kernel has a loop at `{0}`; --format json lists the loops")]
    NoLoop(Place),
    #[error("--lines: no selected kernel has code in lines {first}-{last}")]
    NoLines { first: u32, last: u32 },
    #[error("--trips: no kernel has a loop at `{place}`")]
    UnusedTrips { place: String },
    #[error("--kernel `{pattern}` selects nothing")]
    UnusedPattern { pattern: String },
    #[error("--wave-size {lanes} fits none of the kernels: their listings or their chips have another")]
    UnusedWaveSize { lanes: u32 },
    #[error("--target {target} fits none of the kernels: they are from the other vendor")]
    UnusedTarget { target: String },
    #[error(
        "--device {id} is a {target}, and no kernel is; add --target {target} to analyze the code as it is for that target"
    )]
    UnusedDevice { id: String, target: String },
    #[error("{file} has no effect, since a later model file for {target} does not have it as its `parent`")]
    ReplacedModel { file: String, target: String },
    #[error("{file} is a model of {target}, and the kernels are for {}", used.join(", "))]
    UnusedModel { file: String, target: String, used: Vec<String> },
    #[error("{file} has no device for {}, which the kernels are for", used.join(" or "))]
    UnusedDevices { file: String, used: Vec<String> },
}

impl From<OptionsError> for Error {
    fn from(error: OptionsError) -> Self {
        Self::Options(error.to_string())
    }
}

impl From<OptionsError> for SessionError {
    fn from(error: OptionsError) -> Self {
        Self::Analysis(error.into())
    }
}
