//! The commands that print what was found.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::findings::KernelReport;
use anyhow::Result;
use warpwave_analysis::Needs;
use warpwave_gate::Problem;
use warpwave_models::Catalog;
use warpwave_reports::models::Overview;
use warpwave_reports::{Markup, annotate, compare, data, summary, verdict};

use super::arguments::{Analyze, Compare, Format, Models, Show, Waves};
use super::inputs::{self, Batch};
use super::{Status, files};

/// More kernels than this get one row each, in place of one screen.
const MOST_SCREENS: usize = 8;

pub fn analyze(arguments: &Analyze) -> Result<Status> {
    let Analyze { show, summary, full, advice, .. } = arguments;
    let is_summary = |kernels: usize| *summary || !full && kernels > MOST_SCREENS;
    // Which kernels come first varies from run to run, but their advice is only shown where all kernels have some.
    let seen = AtomicUsize::new(0);
    let shows_advice = |_: &KernelReport| match show.format {
        Format::Table | Format::Markdown => !is_summary(seen.fetch_add(1, Ordering::Relaxed) + 1),
        Format::Csv => false,
        Format::Json => *advice,
    };
    let mut batch =
        Batch::read(&show.paths, inputs::options(&show.shared)?, Needs { advice: &shows_advice, ..Needs::NONE })?;
    arguments.sorting.sort.sort(&mut batch.kernels, arguments.sorting.reverse);
    let page = if is_summary(batch.kernels.len()) { summary::render } else { verdict::render };
    print_kernels(batch, show.format, page)
}

pub fn compare(Compare { show, sorting }: &Compare) -> Result<Status> {
    let mut batch = Batch::read(&show.paths, inputs::options(&show.shared)?, Needs::NONE)?;
    sorting.sort.sort(&mut batch.kernels, sorting.reverse);
    print_kernels(batch, show.format, compare::render)
}

fn print_kernels(batch: Batch, format: Format, page: fn(&[KernelReport], Markup) -> String) -> Result<Status> {
    match format {
        _ if batch.kernels.is_empty() => {}
        Format::Table => files::print(page(&batch.kernels, Markup::Text))?,
        Format::Markdown => files::print(page(&batch.kernels, Markup::Markdown))?,
        Format::Csv => files::print(data::kernels_csv(&batch.kernels))?,
        Format::Json => files::print_with(|out| data::write_kernels_json(&batch.kernels, out))?,
    }
    Ok(batch.report_faults())
}

pub fn annotate(arguments: &Show) -> Result<Status> {
    let mut options = inputs::options(&arguments.shared)?;
    options.settings.detail = true;
    let shows_advice = |_: &KernelReport| matches!(arguments.format, Format::Table | Format::Markdown);
    let batch = Batch::read(&arguments.paths, options, Needs { advice: &shows_advice, ..Needs::NONE })?;
    if !batch.kernels.is_empty() {
        files::print(match arguments.format {
            Format::Table => annotate::render(&batch.kernels, Markup::Text),
            Format::Markdown => annotate::render(&batch.kernels, Markup::Markdown),
            Format::Csv => annotate::csv(&batch.kernels),
            Format::Json => annotate::json(&batch.kernels),
        })?;
    }
    Ok(batch.report_faults())
}

pub fn models(arguments: &Models) -> Result<Status> {
    let catalog = inputs::catalog(&arguments.model)?;
    let machines = match arguments.target.as_deref().map(|name| (name, Catalog::device(name))) {
        Some((_, Ok(device))) => vec![catalog.machine(&device.target, Some(&device))?],
        Some((name, Err(_))) => vec![catalog.machine(name, None)?],
        None => catalog.targets().iter().map(|name| catalog.machine(name, None)).collect::<Result<_, _>>()?,
    };
    let overview = Overview::new(&machines);
    files::print(match arguments.format {
        Format::Table => overview.render(Markup::Text),
        Format::Markdown => overview.render(Markup::Markdown),
        Format::Csv => overview.csv(),
        Format::Json => overview.json(),
    })?;
    Ok(Status::Fine)
}

pub fn waves(arguments: &Waves) -> Result<Status> {
    let dump = files::with_text(&arguments.dump, warpwave_frontends::read_waves)?;
    let dump = dump.map_err(|error| Problem::new(Some(files::name_of(&arguments.dump)), error.line, error.message))?;
    let census = warpwave_analysis::waves::census(&dump);
    files::print(match arguments.format {
        Format::Table => warpwave_reports::waves::render(&census, Markup::Text),
        Format::Markdown => warpwave_reports::waves::render(&census, Markup::Markdown),
        Format::Csv => warpwave_reports::waves::csv(&census),
        Format::Json => warpwave_reports::waves::json(&census),
    })?;
    Ok(Status::Fine)
}

pub fn schema(name: &str) -> Result<Status> {
    files::print(warpwave_reports::schemas::render(name).unwrap_or_default())?;
    Ok(Status::Fine)
}
