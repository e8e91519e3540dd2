//! Shell completions and man pages, from the same definition as `--help`.

use std::path::Path;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use super::arguments::Cli;
use super::{Status, files};

pub fn completions(shell: Shell) -> Result<Status> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "warpwave", &mut script);
    files::print(script)?;
    Ok(Status::Fine)
}

pub fn man(folder: Option<&Path>) -> Result<Status> {
    match folder {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
            .with_context(|| format!("cannot write to {}", files::name_of(folder)))?,
        None => {
            files::print_with(|out| clap_mangen::Man::new(Cli::command().disable_help_subcommand(true)).render(out))?
        }
    }
    Ok(Status::Fine)
}
