//! Runs the commands that only print what was found.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use warpwave_analysis::Needs;
use warpwave_reports::{data, schemas};

use super::arguments::{Analyze, Compare, Diff, Models, Shared, Show, Waves};
use super::terminal::{self, Status};
use crate::findings::KernelReport;
use crate::render::{self, Format, MOST_SCREENS};
use crate::{Batch, Options, Session};

pub fn analyze(session: &mut Session, Analyze { show, summary, full, advice, sorting }: Analyze) -> Result<Status> {
    let is_summary = |kernels: usize| summary || !full && kernels > MOST_SCREENS;
    // Which kernels come first varies from run to run, but their advice is only shown where all kernels have some.
    let seen = AtomicUsize::new(0);
    let shows_advice = |_: &KernelReport| match show.format {
        Format::Table | Format::Markdown => !is_summary(seen.fetch_add(1, Ordering::Relaxed) + 1),
        Format::Csv => false,
        Format::Json => advice,
    };
    let needs = Needs { advice: &shows_advice, ..Needs::NONE };
    let mut batch = session.analyze_for(&show.paths, show.shared.into(), needs)?;
    sorting.sort.sort(&mut batch.kernels, sorting.reverse);
    let page = if is_summary(batch.kernels.len()) { render::summary } else { render::screens };
    print_kernels(session, &batch, show.format, page)
}

pub fn compare(session: &mut Session, Compare { show, sorting }: Compare) -> Result<Status> {
    let mut batch = session.analyze(&show.paths, show.shared.into())?;
    sorting.sort.sort(&mut batch.kernels, sorting.reverse);
    print_kernels(session, &batch, show.format, render::compare)
}

fn print_kernels(
    session: &mut Session,
    batch: &Batch,
    format: Format,
    page: fn(&[KernelReport], Format) -> String,
) -> Result<Status> {
    match format {
        _ if batch.kernels.is_empty() => {}
        Format::Json => terminal::print_with(|out| data::write_kernels_json(&batch.kernels, out))?,
        _ => terminal::print(page(&batch.kernels, format))?,
    }
    terminal::tell_notes(session);
    Ok(terminal::complain_of_all(&batch.faults))
}

pub fn annotate(session: &mut Session, Show { paths, format, shared }: Show) -> Result<Status> {
    let mut options = Options::from(shared);
    (options.settings.detail, options.settings.advice) = (true, matches!(format, Format::Table | Format::Markdown));
    let batch = session.analyze(&paths, options)?;
    if !batch.kernels.is_empty() {
        terminal::print(render::annotate(&batch.kernels, format))?;
    }
    terminal::tell_notes(session);
    Ok(terminal::complain_of_all(&batch.faults))
}

pub fn diff(session: &mut Session, arguments: Diff) -> Result<Status> {
    let Diff { old, new, ignore_registers, print_repaired, format, shared } = arguments;
    ensure!(
        new.is_some() || Shared { target: None, model: Vec::new(), ..shared.clone() } == Shared::default(),
        "a patch shows no whole kernels, so of the options on what to analyze only --target and --model apply"
    );
    if print_repaired {
        terminal::print(session.repaired_patch(&old)?)?;
        return Ok(Status::Fine);
    }
    let diff = match new {
        Some(new) => session.diff(&old, &new, shared.into(), ignore_registers)?,
        None => session.diff_patch(&old, shared.into(), ignore_registers)?,
    };
    terminal::print(render::diff(&diff, format))?;
    Ok(Status::Fine)
}

pub fn models(session: &Session, Models { target, format, model }: Models) -> Result<Status> {
    terminal::print(session.models(target.as_deref(), &model, format)?)?;
    Ok(Status::Fine)
}

pub fn waves(session: &mut Session, Waves { dump, format }: Waves) -> Result<Status> {
    terminal::print(render::waves(&session.waves(&dump)?, format))?;
    Ok(Status::Fine)
}

pub fn schema(name: &str) -> Result<Status> {
    terminal::print(schemas::render(name).unwrap_or_default())?;
    Ok(Status::Fine)
}
