//! Says how well predictions match a user's timings, and which numbers make them match better.

use schemars::JsonSchema;
use serde::Serialize;

findings! {
    pub struct Calibration {
        /// In the order of their first launches.
        pub devices: Vec<DeviceFit>,
    }

    /// Each error is the mean of `|predicted / measured - 1|`.
    pub struct DeviceFit {
        pub id: String,
        pub name: String,
        /// With the model as it was.
        pub error_before: f64,
        /// On the launches that were fitted.
        pub fitted_error: f64,
        /// Each launch by a fit that left it out. Null where there are too few.
        pub held_out_error: Option<f64>,
        /// Those that the timings say something about.
        pub parameters: Vec<FittedParameter>,
        pub launches: Vec<FittedLaunch>,
    }

    pub struct FittedParameter {
        /// `section.entry` of a model file.
        pub path: String,
        pub before: f64,
        pub value: f64,
    }

    /// In microseconds.
    pub struct FittedLaunch {
        /// Its label, or else its kernel's name and sizes.
        pub name: String,
        pub measured: f64,
        pub before: f64,
        pub fitted: f64,
        pub held_out: Option<f64>,
    }
}
