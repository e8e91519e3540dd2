//! A progress bar for long runs. It shows only on a terminal, and is gone before the results come.

use std::path::Path;
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::analyzer::Progress;

const QUIET_FOR: Duration = Duration::from_millis(500);

pub struct Bar {
    bar: ProgressBar,
    reveal: Once,
}

impl Bar {
    pub fn new<'p>(files: impl Iterator<Item = &'p Path>) -> Self {
        let length = files.map(share_of).fold(0, u64::saturating_add);
        let bar = ProgressBar::with_draw_target(Some(length), ProgressDrawTarget::hidden());
        Self { bar: bar.with_finish(ProgressFinish::AndClear), reveal: Once::new() }
    }

    /// A file's share of the bar is split evenly among its parts, and a part's among its kernels.
    pub fn for_part(&self, path: &Path, parts: usize) -> impl Fn(Progress) + Sync {
        let (share, step) = (share_of(path) / parts.max(1) as u64, AtomicU64::new(0));
        move |progress| match progress {
            Progress::Found { kernels: 0 } => self.advance(share),
            Progress::Found { kernels } => step.store(share / kernels as u64, Ordering::Relaxed),
            Progress::DoneOne => self.advance(step.load(Ordering::Relaxed)),
        }
    }

    fn advance(&self, step: u64) {
        self.bar.inc(step);
        if !self.reveal.is_completed() && self.bar.elapsed() > QUIET_FOR {
            self.reveal.call_once(|| {
                let style = ProgressStyle::with_template("{bar:40} {percent}%");
                self.bar.set_style(style.expect("the template is well formed").progress_chars("#>-"));
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            });
        }
    }
}

/// By size. A pipe has none, and is taken to be large.
fn share_of(path: &Path) -> u64 {
    path.metadata().ok().filter(|metadata| metadata.is_file()).map_or(1 << 24, |metadata| metadata.len())
}
