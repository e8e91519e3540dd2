//! Holds what a chart or a page shows of one kernel.

use std::collections::BTreeMap;

use warpwave_findings::{KernelReport, LaunchReport};
use warpwave_ir::{Diagnostic, Severity, Source};

/// A kernel with its detail, and perhaps a launch of it with all its lines.
#[derive(Clone, Debug)]
pub struct Subject {
    pub kernel: KernelReport,
    pub launch: Option<LaunchReport>,
    pub label: Option<String>,
    /// The text of each source that is at hand, by the name that the listing has for it.
    pub sources: BTreeMap<String, String>,
}

impl Subject {
    pub fn new(kernel: KernelReport, launch: Option<LaunchReport>) -> Self {
        let label = launch.as_ref().and_then(|it| it.launch.label.clone());
        Self { kernel, launch, label, sources: BTreeMap::new() }
    }

    /// The kernel's, and then the launch's other ones.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let is_new =
            |own: &&Diagnostic| self.kernel.diagnostics.iter().all(|it| (it.code, it.line) != (own.code, own.line));
        self.kernel.diagnostics.iter().chain(self.launch.iter().flat_map(|it| &it.diagnostics).filter(is_new))
    }

    pub fn named_sources(&self) -> impl Iterator<Item = &Source> {
        let details = || self.kernel.detail.iter();
        let others = details().flat_map(|it| &it.other_lines).flat_map(|line| &line.source);
        details().flat_map(|it| &it.lines).flat_map(|line| &line.source).chain(others)
    }

    pub(crate) fn is_wrong(&self) -> bool {
        self.kernel.faults().next().is_some()
    }

    pub(crate) fn is_in_doubt(&self) -> bool {
        self.diagnostics().any(|it| it.severity == Severity::Doubt)
    }
}
