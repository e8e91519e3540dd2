//! Does the work of `plot` and `report`.

use std::path::PathBuf;

use warpwave_findings::KernelReport;
use warpwave_gate::Problem;
use warpwave_reports::charts::{Chart, ChartOptions, Drawing};
use warpwave_reports::html;

use crate::error::SessionError;
use crate::options::Options;
use crate::session::Session;

impl Session {
    /// A chart as SVG, with its data. [`charts::png`](crate::charts::png) makes a PNG of it.
    pub fn plot(
        &mut self,
        paths: &[PathBuf],
        mut options: Options,
        chart: Chart,
        style: &ChartOptions,
    ) -> Result<Drawing, SessionError> {
        (options.settings.timeline, options.settings.advice) = (chart == Chart::Timeline, false);
        Ok(chart.draw(&self.kernels_to_draw(paths, options, style)?, style)?)
    }

    /// One HTML page that works offline.
    pub fn report(
        &mut self,
        paths: &[PathBuf],
        mut options: Options,
        style: &ChartOptions,
    ) -> Result<String, SessionError> {
        (options.settings.timeline, options.settings.advice) = (true, true);
        Ok(html::page(&self.kernels_to_draw(paths, options, style)?, style))
    }

    /// Fails after any fault: a picture that silently lacks a kernel would mislead.
    fn kernels_to_draw(
        &mut self,
        paths: &[PathBuf],
        mut options: Options,
        style: &ChartOptions,
    ) -> Result<Vec<KernelReport>, SessionError> {
        options.settings.detail = true;
        let batch = self.analyze(paths, options)?;
        for kernel in &batch.kernels {
            let doubts =
                kernel.doubts().map(|it| Problem::new(Some(kernel.file.clone()), Some(it.line), it.message.clone()));
            self.warnings.extend(doubts);
        }
        let (labels, kernels) = (style.labels.len(), batch.kernels.len());
        if !batch.faults.is_empty() {
            Err(SessionError::Unreadable(batch.faults))
        } else if labels != 0 && labels != kernels {
            Err(SessionError::Labels { labels, kernels })
        } else {
            Ok(batch.kernels)
        }
    }
}
