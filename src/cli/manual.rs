//! Makes the shell completions and man pages, from the same definition as `--help`.

use std::path::Path;

use anyhow::{Context, Result};
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::arguments::Cli;
use super::terminal::{self, Status};
use crate::{Session, files};

pub fn completions(shell: Shell) -> Result<Status> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "warpwave", &mut script);
    terminal::print(script)?;
    Ok(Status::Fine)
}

pub fn man(session: &Session, folder: Option<&Path>) -> Result<Status> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let Some(folder) = folder else { return terminal::print(page(&program)?.1).map(|()| Status::Fine) };
    std::fs::create_dir_all(folder).with_context(|| format!("cannot write to {}", files::name_of(folder)))?;
    for command in program.get_subcommands().chain([&program]) {
        let (name, text) = page(command)?;
        session.write(&folder.join(name), text.as_bytes())?;
    }
    Ok(Status::Fine)
}

/// The file's name and its text.
fn page(command: &Command) -> Result<(String, String)> {
    let man = Man::new(command.clone()).source(concat!("warpwave ", env!("CARGO_PKG_VERSION")));
    let mut text = Vec::new();
    man.render(&mut text)?;
    // The generator has one heading for all that follows the options.
    let text = String::from_utf8(text)?
        .replace(".SH EXTRA\nExamples:\n", ".SH EXAMPLES\n")
        .replace("\nExit status: ", "\n.SH \"EXIT STATUS\"\n");
    Ok((man.get_filename(), text))
}
