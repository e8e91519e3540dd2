//! The `plot` and `report` commands.

use std::path::PathBuf;

use crate::findings::KernelReport;
use anyhow::{Result, anyhow, bail, ensure};
use warpwave_analysis::Needs;
use warpwave_reports::charts::{self, Chart, ChartOptions, Theme};
use warpwave_reports::html;

use super::arguments::{Captions, Plot, Report, Shared, ThemeName};
use super::inputs::{self, Batch};
use super::{Status, files};

pub fn plot(arguments: &Plot) -> Result<Status> {
    let is_png = match arguments.output.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
        Some("png") => true,
        Some("svg") => false,
        _ => bail!("the output's name must end in .svg or .png"),
    };
    let Some(kernels) = read(&arguments.paths, &arguments.shared, arguments.chart == Chart::Timeline, false)? else {
        return Ok(Status::CannotTell);
    };
    let options = ChartOptions {
        width: arguments.size.map(|(width, _)| width),
        height: arguments.size.and_then(|(_, height)| height),
        theme: if matches!(arguments.theme, ThemeName::Dark) { Theme::Dark } else { Theme::Light },
        ..chart_options(&arguments.captions, &kernels)?
    };
    let drawing = arguments.chart.draw(&kernels, &options).map_err(|message| anyhow!(message))?;
    let picture =
        if is_png { charts::png(&drawing.svg).map_err(|message| anyhow!(message))? } else { drawing.svg.into_bytes() };
    arguments.data.as_deref().map(files::ensure_replaceable).transpose()?;
    files::write(&arguments.output, &picture)?;
    if let Some(path) = &arguments.data {
        files::write(path, drawing.csv.as_bytes())?;
    }
    Ok(Status::Fine)
}

pub fn report(arguments: &Report) -> Result<Status> {
    let Some(kernels) = read(&arguments.paths, &arguments.shared, true, true)? else { return Ok(Status::CannotTell) };
    files::write(&arguments.output, html::page(&kernels, &chart_options(&arguments.captions, &kernels)?).as_bytes())?;
    Ok(Status::Fine)
}

/// `None` after a fault: a picture that silently lacks a kernel would mislead.
fn read(
    paths: &[PathBuf],
    shared: &Shared,
    needs_timeline: bool,
    needs_advice: bool,
) -> Result<Option<Vec<KernelReport>>> {
    let mut options = inputs::options(shared)?;
    (options.settings.detail, options.settings.timeline) = (true, needs_timeline);
    let batch = Batch::read(paths, options, Needs { advice: &|_| needs_advice, ..Needs::NONE })?;
    for (kernel, doubt) in batch.kernels.iter().flat_map(|kernel| kernel.doubts().map(move |doubt| (kernel, doubt))) {
        files::tell(&format!("warning: {}:{}: {}", kernel.file, doubt.line, doubt.message));
    }
    Ok((batch.report_faults() == Status::Fine).then_some(batch.kernels))
}

fn chart_options(captions: &Captions, kernels: &[KernelReport]) -> Result<ChartOptions> {
    let labels = captions.label.len();
    ensure!(
        labels == 0 || labels == kernels.len(),
        "--label is given {labels} times for {} kernels; give one for each, or choose with --kernel",
        kernels.len()
    );
    Ok(ChartOptions {
        title: captions.title.clone(),
        labels: captions.label.clone(),
        top: captions.top.map(|top| top as usize),
        ..ChartOptions::default()
    })
}
