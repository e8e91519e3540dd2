//! Turns results into the text that the commands print.

use warpwave_findings::{Calibration, Census, KernelReport, LaunchReport, Tuning};
use warpwave_gate::Verdict;
use warpwave_gate::diff::Diff;
use warpwave_reports::{self as reports, Markup, annotate, data, launch, without_commands};

/// The form of kernels' reports and of a diff.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    #[default]
    Table,
    Markdown,
    Csv,
    Json,
}

/// The form of the gate's verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckFormat {
    #[default]
    Table,
    /// For a pull-request comment or a job summary.
    Markdown,
    Csv,
    Json,
    /// Annotations for GitHub Actions.
    Github,
    Sarif,
    Junit,
}

/// More kernels than this get one row each, in place of one screen.
pub(crate) const MOST_SCREENS: usize = 8;

/// The output of `analyze`: screens for a few kernels, and rows for many.
pub fn analysis(kernels: &[KernelReport], format: Format) -> String {
    if kernels.len() > MOST_SCREENS { summary(kernels, format) } else { screens(kernels, format) }
}

/// One screen for each kernel, as `analyze --full` has it.
pub fn screens(kernels: &[KernelReport], format: Format) -> String {
    of_kernels(kernels, format, reports::verdict::render)
}

/// One row for each kernel, as `analyze --summary` has it.
pub fn summary(kernels: &[KernelReport], format: Format) -> String {
    of_kernels(kernels, format, reports::summary::render)
}

/// One column for each kernel, as `compare` has it.
pub fn compare(kernels: &[KernelReport], format: Format) -> String {
    of_kernels(kernels, format, reports::compare::render)
}

/// Each hot region line by line. The reports need [`Settings::detail`](crate::Settings::detail).
pub fn annotate(kernels: &[KernelReport], format: Format) -> String {
    choose(kernels, format, annotate::render, annotate::csv, annotate::json)
}

/// The output of `predict`: a screen for one launch, and a row each for several.
pub fn launches(launches: &[LaunchReport], format: Format) -> String {
    choose(launches, format, launch::render, launch::csv, launch::json)
}

/// Each launch's kernel line by line. The reports need [`Settings::detail`](crate::Settings::detail).
pub fn annotate_launches(launches: &[LaunchReport], format: Format) -> String {
    choose(launches, format, launch::annotate, launch::lines_csv, launch::json)
}

/// The output of `calibrate`.
pub fn calibration(calibration: &Calibration, format: Format) -> String {
    use reports::calibration::{csv, json, render};
    choose(calibration, format, render, csv, json)
}

/// The model file that holds a calibration's numbers.
pub fn model_overlay(calibration: &Calibration) -> String {
    reports::calibration::overlay(calibration)
}

/// The output of `diff`.
pub fn diff(diff: &Diff, format: Format) -> String {
    choose(diff, format, reports::diff::render, reports::diff::csv, reports::diff::json)
}

/// What `tune` did to each kernel.
pub fn tuning(tuning: &Tuning, format: Format) -> String {
    choose(tuning, format, reports::tuning::render, reports::tuning::csv, reports::tuning::json)
}

/// The output of `waves`.
pub fn waves(census: &Census, format: Format) -> String {
    choose(census, format, reports::waves::render, reports::waves::csv, reports::waves::json)
}

/// The output of `check`.
pub fn verdict(verdict: &Verdict, format: CheckFormat) -> String {
    let text = match format {
        CheckFormat::Table => reports::gate::text(verdict),
        CheckFormat::Markdown => reports::gate::markdown(verdict),
        CheckFormat::Csv => reports::gate::csv(verdict),
        CheckFormat::Json => reports::gate::json(verdict),
        CheckFormat::Github => return reports::gate::annotations(verdict),
        CheckFormat::Sarif => reports::gate::sarif(verdict),
        CheckFormat::Junit => reports::gate::junit(verdict),
    };
    without_commands(&text).into()
}

fn of_kernels(kernels: &[KernelReport], format: Format, page: fn(&[KernelReport], Markup) -> String) -> String {
    choose(kernels, format, page, data::kernels_csv, data::kernels_json)
}

/// The result is made safe to print in a CI job, whose runner obeys some lines.
pub(crate) fn choose<T: ?Sized>(
    result: &T,
    format: Format,
    page: fn(&T, Markup) -> String,
    csv: fn(&T) -> String,
    json: fn(&T) -> String,
) -> String {
    let text = match format {
        Format::Table => page(result, Markup::Text),
        Format::Markdown => page(result, Markup::Markdown),
        Format::Csv => csv(result),
        Format::Json => json(result),
    };
    without_commands(&text).into()
}
