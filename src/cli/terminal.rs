//! Writes to standard output and standard error, and names the exit statuses.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;

use anyhow::{Context, Result};
use warpwave_ir::printable;
use warpwave_reports::without_commands;

use crate::Session;

/// Where there are several, the highest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine = 0,
    GateFailed = 1,
    CannotTell = 2,
}

pub fn complain(error: impl Display) -> Status {
    tell(&format!("error: {error}"));
    Status::CannotTell
}

pub fn complain_of_all(errors: &[impl Display]) -> Status {
    errors.iter().map(complain).max().unwrap_or(Status::Fine)
}

/// Tells the session's warnings and notes, each once.
pub fn tell_notes(session: &mut Session) {
    session.warnings.drain(..).for_each(|warning| tell(&format!("warning: {warning}")));
    session.notes.drain(..).for_each(|note| tell(&format!("note: {note}")));
}

/// `-` is standard output.
pub fn write(session: &Session, path: &Path, bytes: &[u8]) -> Result<()> {
    if path == Path::new("-") { print(bytes) } else { Ok(session.write(path, bytes)?) }
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    print_with(|out| out.write_all(bytes.as_ref()))
}

/// A reader that has seen enough, such as `head`, is no fault.
pub fn print_with(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. Messages can quote input, so control characters are taken out.
pub fn tell(message: &str) {
    let lines = message.split('\n').map(printable).collect::<Vec<_>>().join("\n");
    let _ = writeln!(io::stderr(), "{}", without_commands(&lines));
}
