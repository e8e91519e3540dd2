//! Names the faults of model files, and of the names that are looked up in them.

use crate::consistency::Inconsistency;
use crate::yaml::YamlError;

/// Of the model format.
pub(crate) const VERSION: u32 = 1;
/// Keeps sums and products of model numbers far from overflow.
pub(crate) const LARGEST_NUMBER: f64 = 1_000_000.0;

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("no model for target `{name}`; `warpwave models` lists the targets, and --model adds one")]
    UnknownTarget { name: String },
    #[error(
        "no device `{name}`{}; `warpwave models` lists them",
        nearest.as_ref().map(|id| format!(" (nearest: `{id}`)")).unwrap_or_default()
    )]
    UnknownDevice { name: String, nearest: Option<String> },
    #[error("{origin}: {fault}")]
    Invalid { origin: String, fault: Box<Fault> },
}

/// What is wrong inside one model file.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Limits(#[from] YamlError),
    #[error(transparent)]
    Syntax(#[from] serde_yaml::Error),
    #[error(transparent)]
    Shape(#[from] serde_path_to_error::Error<serde_yaml::Error>),
    #[error("this warpwave reads only version {VERSION} of the model format")]
    Version,
    #[error("a model file needs a `target`, unless it holds only `devices`; see docs/models.md")]
    NoTarget,
    #[error("`{key}` is not a section")]
    NotASection { key: String },
    #[error("{path} needs a `source`; write `assumed` if it has none")]
    NoSource { path: String },
    #[error("{path}: numbers in a model are at most {LARGEST_NUMBER}")]
    TooLarge { path: String },
    #[error(transparent)]
    Inconsistent(#[from] Inconsistency),
    #[error("devices: {id:?} is no usable `id`; use letters, digits, `-`, `_` and `.`")]
    DeviceId { id: String },
    #[error("device `{id}` is new, so it needs `{field}`")]
    DeviceLacks { id: String, field: &'static str },
    #[error("device `{id}`: `{field}` must be positive, from 1 to {LARGEST_NUMBER}")]
    DeviceNumber { id: String, field: &'static str },
    #[error("device `{id}` is a {target}; give a device of another target an `id` of its own")]
    DeviceTarget { id: String, target: String },
    #[error("device `{id}`: {cause}")]
    DeviceModel { id: String, cause: ModelError },
}

impl Fault {
    pub(crate) fn at(self, origin: &str) -> ModelError {
        ModelError::Invalid { origin: origin.into(), fault: Box::new(self) }
    }
}
