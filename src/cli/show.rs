//! The commands that print what was found.

use crate::findings::KernelReport;
use anyhow::Result;
use warpwave_analysis::gate::Problem;
use warpwave_models::Catalog;
use warpwave_reports::models::Overview;
use warpwave_reports::{Markup, annotate, compare, data, verdict};

use super::arguments::{Format, Models, Show, Waves};
use super::inputs::{self, Batch};
use super::{Status, files};

/// One command's output in each format.
struct View {
    page: fn(&[KernelReport], Markup) -> String,
    csv: fn(&[KernelReport]) -> String,
    json: fn(&[KernelReport]) -> String,
    needs_detail: bool,
    /// Whether the page shows advice.
    advises: bool,
}

const VERDICT: View = View {
    page: verdict::render,
    csv: data::kernels_csv,
    json: data::kernels_json,
    needs_detail: false,
    advises: true,
};

pub fn analyze(arguments: &Show) -> Result<Status> {
    show(arguments, VERDICT)
}

pub fn compare(arguments: &Show) -> Result<Status> {
    show(arguments, View { page: compare::render, advises: false, ..VERDICT })
}

pub fn annotate(arguments: &Show) -> Result<Status> {
    show(
        arguments,
        View { page: annotate::render, csv: annotate::csv, json: annotate::json, needs_detail: true, advises: true },
    )
}

fn show(arguments: &Show, view: View) -> Result<Status> {
    let mut options = inputs::options(&arguments.shared)?;
    options.settings.detail = view.needs_detail;
    options.settings.advice = match arguments.format {
        Format::Table | Format::Markdown => view.advises,
        Format::Csv | Format::Json => arguments.advice,
    };
    let batch = Batch::read(&arguments.paths, options)?;
    if !batch.kernels.is_empty() {
        files::print(match arguments.format {
            Format::Table => (view.page)(&batch.kernels, Markup::Text),
            Format::Markdown => (view.page)(&batch.kernels, Markup::Markdown),
            Format::Csv => (view.csv)(&batch.kernels),
            Format::Json => (view.json)(&batch.kernels),
        })?;
    }
    Ok(batch.report_faults())
}

pub fn models(arguments: &Models) -> Result<Status> {
    let mut catalog = Catalog::default();
    for (origin, text) in inputs::model_files(&arguments.model)? {
        catalog.add(&origin, &text)?;
    }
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
