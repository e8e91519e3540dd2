//! Declares the results of warpwave. These types are its JSON format, so fields are added but never renamed or removed.

/// Declares a result type.
#[doc(hidden)]
#[macro_export]
macro_rules! findings {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)] $item)* };
}

/// Declares a set of words.
#[doc(hidden)]
#[macro_export]
macro_rules! words {
    ($($item:item)*) => { $(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        $item
    )* };
}

mod advice;
mod arguments;
mod calibration;
mod detail;
#[doc(hidden)]
pub mod evidence;
mod figures;
mod formula;
mod gemm;
#[doc(hidden)]
pub mod job;
mod kernel;
mod launch;
mod names;
mod region;
mod roles;
mod timing;
mod tuning;
#[doc(hidden)]
pub mod units;
mod waves;

pub use advice::*;
pub use arguments::{Argument, Arguments, Tensor, fits};
pub use calibration::*;
pub use detail::*;
pub use figures::{BlockSize, Grid, Percent};
#[doc(hidden)]
pub use formula::Formula;
pub use gemm::*;
pub use kernel::*;
pub use launch::*;
pub use names::{demangled, parameter_types};
pub use region::*;
pub use roles::*;
pub use timing::*;
pub use tuning::*;
pub use waves::*;

/// Estimates are rounded, so that the output does not claim more digits than it has.
#[doc(hidden)]
pub fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale
}
