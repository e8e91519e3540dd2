//! Finds the changes to a kernel that no estimate of its time settles.

use warpwave_findings::evidence::{Digest, Scatter};
use warpwave_findings::{KernelReport, RaceCheck};
use warpwave_ir::Source;

use super::baseline::Entry;
use super::{Change, Finding, Gate, Outcome};

/// A smaller rise in the share of scattered sectors is left to the estimate.
const NOTABLE_SCATTER: f64 = 0.25;

impl Gate<'_> {
    /// `change` is what the estimates have come to.
    pub(super) fn unpriced_change(
        &self,
        old: &Entry,
        new: &Entry,
        kernel: &KernelReport,
        change: Change,
    ) -> Option<Finding> {
        let has_times = old.job.is_some() || !old.launches.is_empty();
        let digest =
            kernel.evidence.digest.as_ref().filter(|_| has_times && old.code != new.code && change != Change::Hurt)?;
        // With no launch L2 has no limit, so even a gain is not to be trusted.
        let is_open = change == Change::Unchanged || change == Change::Helped && new.launches.is_empty();
        let scattered = || self.new_scatter(old, digest).filter(|_| is_open);
        self.lost_barrier(old, new, kernel).or_else(|| self.new_untimed(old, digest)).or_else(scattered)
    }

    fn lost_barrier(&self, old: &Entry, new: &Entry, kernel: &KernelReport) -> Option<Finding> {
        let is_open = |it: &&RaceCheck| it.races == 0 && it.unchecked_accesses > 0;
        let check = kernel.race_check.as_ref().filter(is_open).filter(|_| new.barriers < old.barriers)?;
        let remedy = if kernel.occupancy.block_size.is_none() { "give --block-size" } else { "review the change" };
        let message = format!(
            "barriers fell from {} to {}, and {} of the shared accesses could not be checked for races; {remedy}",
            old.barriers, new.barriers, check.unchecked_accesses
        );
        Some(self.against_baseline(Outcome::CannotTell, kernel.line, message))
    }

    fn new_untimed(&self, old: &Entry, digest: &Digest) -> Option<Finding> {
        let (name, lines) =
            digest.untimed.iter().find(|(name, lines)| lines.len() > *old.untimed.get(*name).unwrap_or(&0))?;
        let message = format!("there is a new `{name}`, whose time cannot be estimated; measure the kernel");
        Some(self.against_baseline(Outcome::CannotTell, lines[0], message))
    }

    /// The models have no DRAM pages and no TLB, so a scattered access may seem to hide behind other work.
    fn new_scatter(&self, old: &Entry, digest: &Digest) -> Option<Finding> {
        let before = old.scattered.unwrap_or(0.0);
        let Scatter { share, line, source } = digest.scatter().filter(|it| it.share > before + NOTABLE_SCATTER)?;
        let message = format!(
            "scattered accesses{} now touch {:.0}% of all sectors, up from {:.0}%; the estimate hides that behind other \
             work, and hardware often does not; measure the kernel",
            Source::aside(source),
            100.0 * share,
            100.0 * before
        );
        Some(Finding { source: source.clone(), ..self.against_baseline(Outcome::CannotTell, *line, message) })
    }
}
