//! Shows a progress bar for long runs. It shows only on a terminal, and is gone before the results come.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const QUIET_FOR: Duration = Duration::from_millis(500);
const STEPS: u64 = 1000;

/// A listener for [`crate::Session::with_progress`].
pub fn bar() -> impl Fn(f64) + Send + Sync {
    let (start, shown) = (Instant::now(), Mutex::new(None));
    move |done| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        if done >= 1.0 {
            *shown = None;
        } else if start.elapsed() > QUIET_FOR {
            shown.get_or_insert_with(new_bar).set_position((done * STEPS as f64) as u64);
        }
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {percent}%").expect("the template is well formed");
    ProgressBar::new(STEPS).with_style(style.progress_chars("#>-")).with_finish(ProgressFinish::AndClear)
}
