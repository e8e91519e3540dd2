//! A progress bar for long runs. It shows only on a terminal, and is gone before the results come.

use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::analyzer::Progress;

const QUIET_FOR: Duration = Duration::from_millis(500);

pub struct Bar {
    bar: ProgressBar,
    reveal: Once,
}

impl Bar {
    pub fn new() -> Self {
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
        Self { bar: bar.with_finish(ProgressFinish::AndClear), reveal: Once::new() }
    }

    pub fn show(&self, progress: Progress) {
        match progress {
            Progress::Found { kernels } => self.bar.inc_length(kernels as u64),
            Progress::DoneOne => self.bar.inc(1),
        }
        if !self.reveal.is_completed() && self.bar.elapsed() > QUIET_FOR {
            self.reveal.call_once(|| {
                let style = ProgressStyle::with_template("{bar:40} {pos} of {len} kernels found so far");
                self.bar.set_style(style.expect("the template is well formed").progress_chars("#>-"));
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            });
        }
    }
}
