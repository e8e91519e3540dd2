//! Runs `check`, and turns its verdict into an exit status.

use std::ffi::OsString;
use std::sync::OnceLock;

use anyhow::Result;
use warpwave_ir::printable;

use super::arguments::Check;
use super::terminal::{self, Status, complain, complain_of_all};
use crate::gate::Outcome;
use crate::{CheckOptions, LaunchSettings, Session, render};

/// The command line, for remedies. Under Python it is not that of the process.
static WORDS: OnceLock<Vec<OsString>> = OnceLock::new();

pub fn run(session: &mut Session, arguments: Check, words: Vec<OsString>) -> Result<Status> {
    WORDS.get_or_init(|| words);
    let Check { paths, min_fma_utilization, policy, baseline, update_baseline, format, output, grid, args, shared } =
        arguments;
    let launch = grid.map(|grid| LaunchSettings::new(grid, args.unwrap_or_default()));
    let check = CheckOptions {
        min_fma_utilization,
        policy,
        baseline,
        update_baseline,
        launch,
        command_with: Some(command_with),
    };
    let verdict = session.check(&paths, shared.into(), &check);
    terminal::print(render::verdict(&verdict, format))?;
    let mut status = complain_of_all(&verdict.problems);
    for (format, path) in output {
        if let Err(error) = session.write(&path, render::verdict(&verdict, format).as_bytes()) {
            status = complain(error);
        }
    }
    Ok(match verdict.outcome {
        _ if status == Status::CannotTell => status,
        Outcome::Pass | Outcome::Unchecked => Status::Fine,
        Outcome::Fail => Status::GateFailed,
        Outcome::CannotTell => complain("cannot tell whether every kernel passes; the results say why"),
    })
}

/// This run's command line, with `option` in place of any earlier value and without the outputs meant for CI.
fn command_with(option: &str) -> String {
    let dropped = ["--format", "--output", "-o", option.split('=').next().unwrap_or_default()];
    let mut words = WORDS.get().into_iter().flatten().skip(1).map(|word| printable(&word.to_string_lossy()));
    let mut kept = vec!["warpwave".to_owned()];
    while let Some(word) = words.next() {
        if word == "--" {
            kept.push(word);
            kept.extend(&mut words);
        } else if dropped.contains(&word.as_str()) {
            words.next();
        } else if !dropped.iter().any(|name| word.starts_with(&format!("{name}="))) && !word.starts_with("-o") {
            kept.push(word);
        }
    }
    let mut quoted: Vec<_> = kept.iter().map(|word| shlex::try_quote(word).unwrap_or_default()).collect();
    quoted.insert(kept.iter().position(|word| word == "--").unwrap_or(kept.len()), option.into());
    quoted.join(" ")
}
