//! Works out what share of a batch is done, going by the sizes of its files.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use super::paths::Input;
use crate::analyzer::Progress;

pub struct Meter<'a> {
    total: u64,
    done: AtomicU64,
    listener: &'a (dyn Fn(f64) + Sync),
}

impl<'a> Meter<'a> {
    pub fn new(inputs: &[Input], listener: &'a (dyn Fn(f64) + Sync)) -> Self {
        // With one to spare, only `finish` reports the end.
        let total = inputs.iter().map(|input| share_of(&input.path)).fold(1, u64::saturating_add);
        Self { total, done: AtomicU64::new(0), listener }
    }

    /// A file's share is split evenly among its parts, and a part's among its kernels.
    pub fn for_part(&self, path: &Path, parts: usize) -> impl Fn(Progress) + Sync {
        let (share, step) = (share_of(path) / parts.max(1) as u64, AtomicU64::new(0));
        move |progress| match progress {
            Progress::Found { kernels: 0 } => self.advance(share),
            Progress::Found { kernels } => step.store(share / kernels as u64, Ordering::Relaxed),
            Progress::DoneOne => self.advance(step.load(Ordering::Relaxed)),
        }
    }

    pub fn finish(self) {
        (self.listener)(1.0);
    }

    fn advance(&self, step: u64) {
        let done = self.done.fetch_add(step, Ordering::Relaxed).saturating_add(step);
        (self.listener)(done.min(self.total - 1) as f64 / self.total as f64);
    }
}

/// By size. A pipe has none, and is taken to be large.
fn share_of(path: &Path) -> u64 {
    path.metadata().ok().filter(|metadata| metadata.is_file()).map_or(1 << 24, |metadata| metadata.len())
}
