//! The `check` command.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::{Analyzer, Code, Options};
use anyhow::{Result, bail, ensure};
use warpwave_analysis::Needs;
use warpwave_gate::{Baseline, Gate, Inputs, Limits, Outcome, Policy, Problem, Verdict};
use warpwave_ir::printable;
use warpwave_models::Catalog;
use warpwave_reports::{gate as reports, without_commands};

use super::arguments::{Check, CheckFormat};
use super::inputs::{self, Batch};
use super::paths::{Input, Omissions};
use super::{Status, complain, files, paths};

const DEFAULT_POLICIES: [&str; 2] = ["warpwave.yaml", "warpwave.yml"];

pub fn run(arguments: &Check) -> Result<Status> {
    // The run may stop before it reads them.
    arguments.paths.iter().chain(&arguments.baseline).chain(&arguments.shared.model).for_each(|it| files::protect(it));
    // A fault in the set-up is a verdict too, so that CI never shows a stale or missing report.
    let verdict = judge(arguments).unwrap_or_else(|error| {
        Verdict::of_problem(error.downcast().unwrap_or_else(|other| Problem::new(None, None, format!("{other:#}"))))
    });
    files::print_as_is(render(&verdict, arguments.format).as_bytes())?;
    let mut status = verdict.problems.iter().map(complain).max().unwrap_or(Status::Fine);
    for (format, path) in &arguments.output {
        if let Err(error) = files::write(path, render(&verdict, *format).as_bytes()) {
            status = complain(format!("{error:#}"));
        }
    }
    Ok(match verdict.outcome {
        _ if status == Status::CannotTell => status,
        Outcome::Pass | Outcome::Unchecked => Status::Fine,
        Outcome::Fail => Status::GateFailed,
        Outcome::CannotTell => complain("cannot tell whether every kernel passes; the results say why"),
    })
}

fn render(verdict: &Verdict, format: CheckFormat) -> String {
    let text = match format {
        CheckFormat::Table => reports::text(verdict),
        CheckFormat::Markdown => reports::markdown(verdict),
        CheckFormat::Csv => reports::csv(verdict),
        CheckFormat::Json => reports::json(verdict),
        CheckFormat::Github => return reports::annotations(verdict),
        CheckFormat::Sarif => reports::sarif(verdict),
        CheckFormat::Junit => reports::junit(verdict),
    };
    without_commands(&text).into()
}

fn judge(arguments: &Check) -> Result<Verdict> {
    let policy_path =
        arguments.policy.clone().or_else(|| DEFAULT_POLICIES.map(PathBuf::from).into_iter().find(|it| it.exists()));
    let policy = match &policy_path {
        Some(path) => Policy::parse(&files::name_of(path), &files::read_text(path)?)?,
        None => Policy::default(),
    };
    let base = policy_path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
    let baseline_path = arguments.baseline.clone().or(policy.baseline.as_ref().map(|path| base.join(path)));
    ensure!(
        baseline_path.is_some() || !arguments.update_baseline,
        "--update-baseline needs --baseline FILE, or a `baseline` in the policy"
    );
    ensure!(baseline_path.as_deref() != Some(Path::new("-")), "the baseline must be a file");
    let baseline = baseline_path.as_deref().map(|path| read_baseline(path, arguments.update_baseline)).transpose()?;
    let limits = Limits {
        policy: &policy,
        floor: arguments.min_fma_utilization,
        baseline: baseline.as_ref().map(|(name, baseline)| (name.as_str(), baseline)),
        updates_baseline: arguments.update_baseline,
    };

    let shared = &arguments.shared;
    let mut omissions = Omissions::default();
    let (listings, are_all_inputs) = listings(arguments, &policy, base, &mut omissions)?;
    let is_for_some_kernels = !shared.kernel.is_empty() || !are_all_inputs;
    let mut options = options(arguments, &policy, base)?;
    let has_own_choices = !shared.device.is_empty() || !shared.model.is_empty();
    options.is_for_some_kernels = (is_for_some_kernels || shared.target.is_some()) && !has_own_choices;
    let analyzer = Analyzer::new(options)?;
    let needs = Needs {
        for_gate: true,
        for_baseline: baseline.is_some(),
        guesses: &|kernel| limits.needs_guesses(kernel),
        advice: &|kernel| limits.may_fail_on_speed(kernel),
        ..Needs::NONE
    };
    let batch = Batch::of_inputs(&listings, omissions, &analyzer, needs);
    let mut problems = batch.faults;
    if problems.is_empty() {
        let applied = analyzer.check_options_applied(&batch.kernels).and(analyzer.check_models_applied(&batch.kernels));
        problems.extend(applied.err().map(|error| Problem::new(None, None, error.to_string())));
    }

    let is_overridden =
        batch.kernels.iter().flat_map(|kernel| &kernel.diagnostics).any(|it| it.code == Code::TargetOverridden);
    let target = shared.target.as_ref().or(policy.target.as_ref()).filter(|_| !is_overridden);
    let only_target = target.and_then(|target| Catalog::default().resolve(target).ok());
    // `--target` picks one target from a fat binary, and the baseline may hold the others.
    let read_targets: HashSet<_> = batch.kernels.iter().map(|kernel| kernel.target.as_str()).collect();
    let selects = |name: &str, target: &str| {
        are_all_inputs
            && analyzer.wants(name)
            && (only_target.as_ref().is_none_or(|only| only == target) || read_targets.contains(target))
    };
    let gate = Gate {
        limits,
        inputs: Inputs {
            selects: &selects,
            selection: analyzer.selection().condition(),
            is_for_some_kernels,
            is_for_one_target: shared.target.is_some(),
        },
        mnemonics: &|target| analyzer.targets().mnemonics(target),
        command_with: &command_with,
    };
    let (mut verdict, update) = gate.judge(&batch.kernels, problems);
    verdict.notes.splice(..0, batch.notes);
    verdict.assumptions = reports::assumptions(&batch.kernels);
    if let Some((path, update)) = baseline_path.zip(update) {
        files::update(&path, |text| {
            let current =
                if text.is_empty() { Baseline::default() } else { Baseline::parse(&files::name_of(&path), text)? };
            Ok(current.updated(&update).to_json())
        })?;
    }
    Ok(verdict)
}

fn read_baseline(path: &Path, is_to_be_written: bool) -> Result<(String, Baseline)> {
    // An empty one is not read.
    files::protect(path);
    let name = files::name_of(path);
    let baseline = match path.metadata().map(|metadata| metadata.len()) {
        Err(_) | Ok(0) if is_to_be_written => Baseline::default(),
        Err(_) => bail!("there is no baseline at {name}; to make it, run: {}", command_with("--update-baseline")),
        Ok(_) => Baseline::parse(&name, &files::read_text(path)?)?,
    };
    Ok((name, baseline))
}

/// The command line wins over the policy.
fn options(arguments: &Check, policy: &Policy, base: &Path) -> Result<Options> {
    let mut options = inputs::options(&arguments.shared)?;
    options.launches = policy.launch.clone();
    options.target = options.target.or(policy.target.clone());
    if options.devices.is_empty() {
        options.devices = policy.devices.clone();
    }
    if arguments.shared.memory.is_none() {
        options.settings.memory = policy.memory.unwrap_or_default();
    }
    let models: Vec<_> = policy.models.iter().map(|path| base.join(path)).collect();
    options.models.splice(..0, inputs::model_files(&models)?);
    Ok(options)
}

/// The files to read, and whether all of the policy's inputs are among them.
fn listings(arguments: &Check, policy: &Policy, base: &Path, omissions: &mut Omissions) -> Result<(Vec<Input>, bool)> {
    if arguments.paths.is_empty() {
        ensure!(!policy.inputs.is_empty(), "no listings; give paths, or `inputs` in a policy (warpwave.yaml)");
        return Ok((inputs_of(policy, base, omissions), true));
    }
    let (given, mut unbuilt) = (paths::listings(&arguments.paths, omissions), Omissions::default());
    let read: HashSet<_> = given.iter().map(Input::real_path).collect();
    let has_all = inputs_of(policy, base, &mut unbuilt).iter().all(|input| read.contains(&input.real_path()));
    // The kernels of an input that is not there are lost to a check, but no update drops them for that.
    Ok((given, has_all && (unbuilt.faults.is_empty() || !arguments.update_baseline)))
}

fn inputs_of(policy: &Policy, base: &Path, omissions: &mut Omissions) -> Vec<Input> {
    let mut named = Vec::new();
    for (index, pattern) in policy.inputs.iter().enumerate() {
        match paths::matching(base, pattern, omissions) {
            Ok(found) => named.extend(found),
            Err(fault) => omissions.faults.push(policy.problem("inputs", index, format!("`{pattern}` {fault}"))),
        }
    }
    named.sort();
    named.dedup();
    paths::listings(&named, omissions)
}

/// This run's command line, with `option` in place of any earlier value and without the outputs meant for CI.
fn command_with(option: &str) -> String {
    let dropped = ["--format", "--output", "-o", option.split('=').next().unwrap_or_default()];
    let mut words = std::env::args_os().skip(1).map(|word| printable(&word.to_string_lossy()));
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
