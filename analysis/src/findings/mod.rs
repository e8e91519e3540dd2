//! The results. These types are the JSON format, so fields are added but never renamed or removed.
//! The passes keep their own working types.

mod advice;
mod detail;
mod kernel;
mod region;
mod timing;

pub use advice::*;
pub use detail::*;
pub use kernel::*;
pub use region::*;
pub use timing::*;

/// Declares a result type.
macro_rules! findings {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)] #[non_exhaustive] $item)* };
}

pub(crate) use findings;

/// Declares a set of words.
macro_rules! words {
    ($($item:item)*) => { $(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        $item
    )* };
}

pub(crate) use words;

/// Estimates are rounded, so that the output does not claim more digits than it has.
pub(crate) fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale
}
