//! Says what a command needs beside the findings that the settings ask for.

use warpwave_findings::KernelReport;

#[derive(Clone, Copy)]
pub struct Needs<'a> {
    pub for_gate: bool,
    /// With `for_gate`: what identifies the code, which takes about as long as reading it.
    pub for_baseline: bool,
    /// With `for_gate`: the opcodes outside the hot region too.
    pub all_opcodes: bool,
    pub for_diff: bool,
    /// A report on each launch that the options or a policy give.
    pub launches: bool,
    /// What tells a binary's kernel to be that of a listing.
    pub code_hash: bool,
    /// With `for_gate`: whether the verdict on a kernel could depend on the facts that are open.
    pub guesses: &'a (dyn Fn(&KernelReport) -> bool + Sync),
    /// With `for_gate`: whether all of a kernel is to be timed in made-up launches.
    pub job: &'a (dyn Fn(&KernelReport) -> bool + Sync),
    /// Advice takes several more simulations, so this is shown the rest of the report first.
    pub advice: &'a (dyn Fn(&KernelReport) -> bool + Sync),
}

impl Needs<'_> {
    pub const NONE: Self = Self {
        for_gate: false,
        for_baseline: false,
        all_opcodes: false,
        for_diff: false,
        launches: false,
        code_hash: false,
        guesses: &|_| false,
        job: &|_| false,
        advice: &|_| false,
    };
}
