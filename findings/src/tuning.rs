//! Says whether an edit changes a kernel's results, and what the edits of `tune` gain.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Estimate;

findings! {
    /// Why two kernels are not shown to be equivalent.
    pub struct Difference {
        pub kind: DifferenceKind,
        pub message: String,
        pub old_line: Option<u32>,
        pub new_line: Option<u32>,
    }

    pub struct Tuning {
        pub file: String,
        pub kernels: Vec<TunedKernel>,
        /// From the listing that was given to the tuned one, as a unified diff.
        pub patch: String,
        /// The tuned one.
        #[serde(skip)]
        pub listing: Vec<u8>,
    }

    pub struct TunedKernel {
        pub name: String,
        pub target: String,
        /// Of the hot loop, in the listing that was given.
        pub first_line: u32,
        pub last_line: u32,
        pub before: Estimate,
        pub after: Estimate,
        /// In the order in which they were made. Empty where the kernel is left as it is.
        pub edits: Vec<Gain>,
        /// Why no edit could be tried.
        pub refusal: Option<String>,
    }

    /// What one kind of edit gained, on top of those before it.
    #[derive(Copy)]
    pub struct Gain {
        pub kind: TuningKind,
        /// For each iteration.
        pub cycles_saved: f64,
        /// Of register banks, for one wave that runs undisturbed. Negative where the edit brings more.
        pub conflicts_removed: i64,
    }
}

words! {
    #[non_exhaustive]
    pub enum DifferenceKind {
        /// A value that is stored or branched on is made of something else.
        Value,
        /// Nothing differs but the order of the terms of sums, and so their rounding.
        Rounding,
        /// An access is on the other side of a barrier.
        Order,
        /// The new kernel has a fault, such as a missing wait, that the old one lacks.
        Hazard,
        /// It could not be shown either way.
        Unproven,
    }

    #[non_exhaustive]
    pub enum TuningKind {
        Waits,
        ReuseFlags,
        FmaOrder,
        DualIssue,
        Placement,
    }
}

impl std::fmt::Display for TuningKind {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::Waits => "work out waits, stalls and no-ops afresh",
            Self::ReuseFlags => "set reuse flags",
            Self::FmaOrder => "reorder FMAs and their factors",
            Self::DualIssue => "pair instructions for dual issue",
            Self::Placement => "move loads and stores",
        })
    }
}
