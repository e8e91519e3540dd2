//! The command line, with the files that it names and the terminal.

mod arguments;
mod binaries;
mod check;
mod diff;
mod files;
mod inputs;
mod manual;
mod order;
mod paths;
mod plot;
mod precious;
mod progress;
mod show;
mod triton;
mod values;

use std::process::ExitCode;

use arguments::{Cli, Command};
use clap::Parser;

/// The exit status. Where there are several, the highest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    GateFailed = 1,
    CannotTell = 2,
}

pub fn run() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Analyze(arguments) => show::analyze(&arguments),
        Command::Compare(arguments) => show::compare(&arguments),
        Command::Annotate(arguments) => show::annotate(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Plot(arguments) => plot::plot(&arguments),
        Command::Report(arguments) => plot::report(&arguments),
        Command::Waves(arguments) => show::waves(&arguments),
        Command::Models(arguments) => show::models(&arguments),
        Command::Schema { name } => show::schema(&name),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { output } => manual::man(output.as_deref()),
    };
    ExitCode::from(result.unwrap_or_else(|error| complain(format!("{error:#}"))) as u8)
}

fn complain(error: impl std::fmt::Display) -> Status {
    files::tell(&format!("error: {error}"));
    Status::CannotTell
}
