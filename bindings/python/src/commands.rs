//! Does each command's work, and gathers what Python makes a result of.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use warpwave::charts::Chart;
use warpwave::render::{self, CheckFormat, Format};
use warpwave::{Session, SessionError};

use crate::keywords::{Keywords, parsed};

#[derive(Default, Serialize)]
pub struct Output {
    /// The command's JSON, or a chart's CSV.
    data: String,
    /// What the command prints by default, or the SVG or HTML that it writes.
    text: String,
    /// The tuned one.
    listing: String,
    warnings: Vec<String>,
}

impl Output {
    fn of<T: ?Sized>(result: &T, render: fn(&T, Format) -> String) -> Self {
        Self { data: render(result, Format::Json), text: render(result, Format::Table), ..Self::default() }
    }
}

pub fn run(command: &str, paths: Vec<PathBuf>, keywords: Keywords) -> Result<Output> {
    let (mut session, options, style) = (Session::new(), keywords.options()?, keywords.style()?);
    ensure!(paths.is_empty() || keywords.launches.is_none(), "give a listing or launches, not both");
    let mut output = match command {
        "analyze" | "compare" => {
            let mut batch = session.analyze(&paths, options)?;
            batch.faults.is_empty().then_some(()).ok_or(SessionError::Unreadable(batch.faults))?;
            style.sort.sort(&mut batch.kernels, style.is_reversed);
            Output::of(&batch.kernels[..], if command == "compare" { render::compare } else { render::analysis })
        }
        "predict" => {
            let launches = match (keywords.launch()?, &keywords.launches) {
                (_, Some(file)) => session.predict_launches(file, options, keywords.defaults())?,
                (launch, None) => session.predict(&paths, options, &launch.context("give a grid, or launches")?)?,
            };
            Output::of(&launches[..], render::launches)
        }
        "check" => {
            let verdict = session.check(&paths, options, &keywords.check()?);
            (!verdict.kernels.is_empty() || verdict.problems.is_empty())
                .then_some(())
                .ok_or(SessionError::Unreadable(verdict.problems.clone()))?;
            let [data, table] = [CheckFormat::Json, CheckFormat::Table].map(|format| render::verdict(&verdict, format));
            let problems = verdict.problems.iter().map(|problem| format!("error: {problem}\n"));
            Output { data, text: table + &String::from_iter(problems), ..Output::default() }
        }
        "tune" => {
            let [path] = &paths[..] else { bail!("tune takes one listing") };
            keywords.output.iter().try_for_each(|file| session.ensure_free_for_listing(file, keywords.force))?;
            let tuning = session.tune(path, options)?;
            keywords.output.iter().try_for_each(|file| session.write_listing(file, &tuning.listing, keywords.force))?;
            Output { listing: String::from_utf8_lossy(&tuning.listing).into(), ..Output::of(&tuning, render::tuning) }
        }
        "plot" => {
            let chart = parsed("chart", &keywords.chart)?.unwrap_or(Chart::Cycles);
            let drawing = session.plot(&keywords.plot_inputs(&paths)?, options, chart, &style)?;
            Output { data: drawing.csv, text: drawing.svg, ..Output::default() }
        }
        "report" => {
            Output { text: session.report(&keywords.plot_inputs(&paths)?, options, &style)?, ..Output::default() }
        }
        "models" => Output { data: session.models(None, &keywords.model, Format::Json)?, ..Output::default() },
        _ => bail!("no command `{command}`"),
    };
    output.warnings = session.warnings.iter().map(ToString::to_string).chain(session.notes).collect();
    Ok(output)
}
