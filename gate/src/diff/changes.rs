//! Declares what a diff finds, which is the JSON of `diff`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_findings::{Difference, KernelReport, findings, words};
use warpwave_ir::{Category, Diagnostic};

findings! {
    pub struct Diff {
        /// Summed over whole kernels, those that only one side has included.
        pub instructions: Tally,
        pub kernels: Vec<KernelDiff>,
        /// Set where the input is a patch, which gives no timing.
        pub patch: Option<PatchDiff>,
    }

    #[derive(Default)]
    pub struct Tally {
        pub added: u64,
        pub removed: u64,
        /// The same instruction with another control code.
        pub rescheduled: u64,
        pub added_by_category: BTreeMap<Category, u64>,
        pub removed_by_category: BTreeMap<Category, u64>,
    }

    /// One of `old` and `new` is null for a kernel that only the other side has.
    pub struct KernelDiff {
        pub old: Option<KernelReport>,
        pub new: Option<KernelReport>,
        /// Whether both store the same bits to the same places, and the new one has no new hazard. Null where that could
        /// not be shown either way.
        pub equivalent: Option<bool>,
        /// Why that is not true, where there are two kernels.
        pub difference: Option<Difference>,
        pub instructions: Tally,
        pub hot_instructions: Tally,
        /// Waits, barriers and loads of the hot region that moved, came or went.
        pub movements: Vec<Movement>,
        /// The two hot regions, aligned. Empty where they are the same.
        pub hot_region: Vec<Edit>,
    }

    pub struct PatchDiff {
        pub file: String,
        pub hunks: u64,
        /// Those with changes.
        pub stretches: Vec<Stretch>,
        pub movements: Vec<Movement>,
        pub diagnostics: Vec<Diagnostic>,
    }

    /// Code of one hunk, up to a jump or an end that is always taken.
    pub struct Stretch {
        /// Counted from 1. A wave cannot fall from one stretch of a hunk into the next, so they are often alternatives.
        pub hunk: u32,
        pub first_line: u32,
        pub last_line: u32,
        pub instructions: Tally,
    }

    pub struct Edit {
        pub kind: EditKind,
        pub old_line: Option<u32>,
        pub new_line: Option<u32>,
        pub text: String,
        /// The control code before and after, where it differs.
        pub schedule: Option<(String, String)>,
    }

    /// It moved if it has both lines.
    pub struct Movement {
        pub category: Category,
        pub mnemonic: String,
        pub text: String,
        pub old_line: Option<u32>,
        pub new_line: Option<u32>,
    }
}

words! {
    pub enum EditKind {
        Same,
        Added,
        Removed,
        Rescheduled,
    }
}
