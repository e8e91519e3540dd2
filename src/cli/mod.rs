//! Makes a program of the library: reads the arguments, writes to the terminal, and sets the exit status.

mod arguments;
mod check;
mod manual;
mod options;
mod plot;
mod predict;
mod progress;
mod show;
mod terminal;
mod tune;
mod values;

use std::ffi::OsString;

use arguments::{Cli, Command};
use clap::Parser;

use crate::{Session, SessionError};

/// `words` start with the program's name. Returns the exit status.
pub fn run(words: Vec<OsString>) -> u8 {
    let session = &mut Session::with_progress(progress::bar());
    let result = match Cli::parse_from(&words).command {
        Command::Analyze(arguments) => show::analyze(session, arguments),
        Command::Compare(arguments) => show::compare(session, arguments),
        Command::Annotate(arguments) => predict::annotate(session, arguments),
        Command::Predict(arguments) => predict::predict(session, arguments),
        Command::Calibrate(arguments) => predict::calibrate(session, arguments),
        Command::Check(arguments) => check::run(session, arguments, words),
        Command::Diff(arguments) => show::diff(session, arguments),
        Command::Tune(arguments) => tune::run(session, arguments),
        Command::Plot(arguments) => plot::plot(session, arguments),
        Command::Report(arguments) => plot::report(session, arguments),
        Command::Waves(arguments) => show::waves(session, arguments),
        Command::Models(arguments) => show::models(session, arguments),
        Command::Schema { name } => show::schema(&name),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { output } => manual::man(session, output.as_deref()),
    };
    terminal::tell_notes(session);
    let status = result.unwrap_or_else(|error| match error.downcast_ref() {
        Some(SessionError::Unreadable(faults)) => terminal::complain_of_all(faults),
        _ => terminal::complain(format!("{error:#}")),
    });
    status as u8
}
