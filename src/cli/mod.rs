//! The command line: the only code that touches files and the terminal.

mod arguments;
mod check;
mod files;
mod inputs;
mod plot;
mod show;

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
        Command::Plot(arguments) => plot::run(&arguments),
        Command::Models(arguments) => show::models(&arguments),
    };
    ExitCode::from(result.unwrap_or_else(|error| complain(&error)) as u8)
}

fn complain(error: &anyhow::Error) -> Status {
    files::tell(&format!("error: {error:#}"));
    Status::CannotTell
}
