//! The `check` command.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::findings::KernelReport;
use crate::{Analyzer, Code, Options};
use anyhow::{Result, bail, ensure};
use warpwave_analysis::Needs;
use warpwave_analysis::gate::{Baseline, Gate, Outcome, Policy, Problem, Verdict, may_fail_on_speed};
use warpwave_ir::printable;
use warpwave_models::Catalog;
use warpwave_reports::gate as reports;

use super::arguments::{Check, CheckFormat};
use super::inputs::{self, Batch};
use super::{Status, complain, files, paths};

const DEFAULT_POLICIES: [&str; 2] = ["warpwave.yaml", "warpwave.yml"];

pub fn run(arguments: &Check) -> Result<Status> {
    // The run may stop before it reads them.
    arguments.paths.iter().chain(&arguments.baseline).chain(&arguments.shared.model).for_each(|it| files::protect(it));
    // A fault in the set-up is a verdict too, so that CI never shows a stale or missing report.
    let verdict = judge(arguments).unwrap_or_else(|error| {
        Verdict::of_problem(error.downcast().unwrap_or_else(|other| Problem::new(None, None, format!("{other:#}"))))
    });
    files::print(render(&verdict, arguments.format))?;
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
    match format {
        CheckFormat::Table => reports::text(verdict),
        CheckFormat::Markdown => reports::markdown(verdict),
        CheckFormat::Csv => reports::csv(verdict),
        CheckFormat::Json => reports::json(verdict),
        CheckFormat::Github => reports::annotations(verdict),
        CheckFormat::Sarif => reports::sarif(verdict),
        CheckFormat::Junit => reports::junit(verdict),
    }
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

    let analyzer = Analyzer::new(options(arguments, &policy, base)?)?;
    let (listings, mut problems) = listings(arguments, &policy, base)?;
    let may_fail = |kernel: &KernelReport| {
        may_fail_on_speed(
            kernel,
            &policy,
            arguments.min_fma_utilization,
            baseline.as_ref().map(|(_, baseline)| baseline),
        )
    };
    let needs = Needs { for_gate: true, for_baseline: baseline.is_some(), for_diff: false, advice: &may_fail };
    let batch = Batch::read_with(&listings, &analyzer, needs);
    problems.extend(batch.faults);
    if problems.is_empty() {
        problems.extend(
            analyzer
                .check_options_applied(&batch.kernels)
                .err()
                .map(|error| Problem::new(None, None, error.to_string())),
        );
    }

    let shared = &arguments.shared;
    let is_overridden =
        batch.kernels.iter().flat_map(|kernel| &kernel.diagnostics).any(|it| it.code == Code::TargetOverridden);
    let target = shared.target.as_ref().or(policy.target.as_ref()).filter(|_| !is_overridden);
    let only_target = target.and_then(|target| Catalog::default().resolve(target).ok());
    // `--target` picks one target from a fat binary, and the baseline may hold the others.
    let read_targets: HashSet<_> = batch.kernels.iter().map(|kernel| kernel.target.as_str()).collect();
    let selects = |name: &str, target: &str| {
        analyzer.wants(name)
            && (only_target.as_ref().is_none_or(|only| only == target) || read_targets.contains(target))
    };
    let gate = Gate {
        policy: &policy,
        floor: arguments.min_fma_utilization,
        baseline: baseline.as_ref().map(|(name, baseline)| (name.as_str(), baseline)),
        updates_baseline: arguments.update_baseline,
        selects: &selects,
        selection: analyzer.selection(),
        is_for_some_kernels: !shared.kernel.is_empty(),
        is_for_one_target: shared.target.is_some(),
        command_with: &command_with,
    };
    let (mut verdict, updated) = gate.judge(&batch.kernels, problems);
    verdict.notes.splice(..0, batch.notes);
    verdict.assumptions = reports::assumptions(&batch.kernels);
    if let Some((path, updated)) = baseline_path.zip(updated) {
        files::update(&path, updated.to_json().as_bytes())?;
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

fn listings(arguments: &Check, policy: &Policy, base: &Path) -> Result<(Vec<PathBuf>, Vec<Problem>)> {
    if !arguments.paths.is_empty() {
        return Ok((arguments.paths.clone(), Vec::new()));
    }
    ensure!(!policy.inputs.is_empty(), "no listings; give paths, or `inputs` in a policy (warpwave.yaml)");
    let (mut listings, mut problems) = (Vec::new(), Vec::new());
    for (index, pattern) in policy.inputs.iter().enumerate() {
        match paths::matching(base, pattern, &mut problems) {
            Ok(found) => listings.extend(found),
            Err(fault) => problems.push(policy.problem("inputs", index, format!("`{pattern}` {fault}"))),
        }
    }
    listings.sort();
    listings.dedup();
    Ok((listings, problems))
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
