//! Declares what a diff finds, which is the JSON of `diff`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_findings::{KernelReport, findings, words};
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
        pub movements: Vec<Movement>,
        pub diagnostics: Vec<Diagnostic>,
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
