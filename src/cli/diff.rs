//! The `diff` command.

use std::path::Path;

use crate::Analyzer;
use anyhow::{Result, anyhow, ensure};
use warpwave_analysis::Needs;
use warpwave_gate::Problem;
use warpwave_gate::diff::{self, Diff};
use warpwave_reports::Markup;

use super::arguments::{self, Format, Shared};
use super::inputs::{self, Batch};
use super::{Status, files};

pub fn run(arguments: &arguments::Diff) -> Result<Status> {
    let found = match &arguments.new {
        Some(new) => of_listings(arguments, new)?,
        None => Some(of_patch(arguments)?),
    };
    let Some(found) = found else { return Ok(Status::CannotTell) };
    files::print(match arguments.format {
        Format::Table => warpwave_reports::diff::render(&found, Markup::Text),
        Format::Markdown => warpwave_reports::diff::render(&found, Markup::Markdown),
        Format::Csv => warpwave_reports::diff::csv(&found),
        Format::Json => warpwave_reports::diff::json(&found),
    })?;
    Ok(Status::Fine)
}

/// `None` after a fault: the kernels of an unreadable file would look lost or new.
fn of_listings(arguments: &arguments::Diff, new: &Path) -> Result<Option<Diff>> {
    let analyzer = Analyzer::new(inputs::options(&arguments.shared)?)?;
    let needs = Needs { for_diff: true, ..Needs::NONE };
    let [old, new] = [&arguments.old, new].map(|path| Batch::read_with(&[path.into()], &analyzer, needs));
    if old.report_faults().max(new.report_faults()) != Status::Fine {
        return Ok(None);
    }
    // With nothing read on one side, "everything is new" would hide a mistake.
    for side in [&old, &new] {
        analyzer.check_options_applied(&side.kernels)?;
    }
    analyzer.check_models_applied(old.kernels.iter().chain(&new.kernels))?;
    Ok(Some(diff::of_kernels(&old.kernels, &new.kernels, arguments.ignore_registers)))
}

fn of_patch(arguments: &arguments::Diff) -> Result<Diff> {
    ensure!(
        Shared { target: None, model: Vec::new(), ..arguments.shared.clone() } == Shared::default(),
        "a patch shows no whole kernels, so of the options on what to analyze only --target and --model apply"
    );
    let catalog = inputs::catalog(&arguments.shared.model)?;
    let instruction_set = |target: &String| {
        let model = catalog.machine(target, None)?.model;
        model.instruction_set.parse().map_err(|message: String| anyhow!(message))
    };
    let set = arguments.shared.target.as_ref().map(instruction_set).transpose()?;
    let name = files::name_of(&arguments.old);
    let patch = files::with_text(&arguments.old, |text| warpwave_frontends::read_patch(text, set))?;
    let patch = patch.map_err(|error| Problem::new(Some(name.clone()), error.line, error.message))?;
    let lines = |side| warpwave_analysis::comparable_lines(side, &[]);
    let hunks = Vec::from_iter(patch.hunks.iter().map(|sides| sides.each_ref().map(lines)));
    Ok(diff::of_patch(&name, &hunks, patch.diagnostics, arguments.ignore_registers))
}
