//! Does the work of `check`: reads the policy, the baseline and the inputs, and puts them before the gate.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use warpwave_analysis::{LaunchSettings, Needs};
use warpwave_findings::Percent;
use warpwave_gate::{Baseline, Gate, Inputs, Limits, Policy, Problem, Verdict};
use warpwave_ir::Code;
use warpwave_models::Catalog;

use crate::error::Error;
use crate::files::{self, FileError};
use crate::inputs::{self, Input, Omissions};
use crate::options::Options;
use crate::policies::inputs_of;
use crate::session::Session;

const DEFAULT_POLICIES: [&str; 2] = ["warpwave.yaml", "warpwave.yml"];

/// What the gate holds kernels to. Start from `CheckOptions::default()` and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The least FMA utilization for every kernel.
    pub min_fma_utilization: Option<Percent>,
    /// With `None`, the current folder's `warpwave.yaml`, if there is one.
    pub policy: Option<PathBuf>,
    /// In place of the policy's.
    pub baseline: Option<PathBuf>,
    /// Whether to write this run's results to the baseline.
    pub update_baseline: bool,
    /// A launch of each kernel, in place of the policy's. Its time is what the baseline compares.
    pub launch: Option<LaunchSettings>,
    /// Words, for remedies, the command that repeats this run with one more option, such as `--update-baseline`.
    pub command_with: Option<fn(&str) -> String>,
}

impl CheckOptions {
    fn command_with(&self, option: &str) -> String {
        self.command_with.map_or_else(|| format!("warpwave check ... {option}"), |command| command(option))
    }
}

/// What keeps the gate from judging anything.
#[derive(Debug, thiserror::Error)]
enum CheckError {
    /// In the policy or the baseline.
    #[error(transparent)]
    Invalid(#[from] Problem),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Options(#[from] Error),
    #[error("--update-baseline needs --baseline FILE, or a `baseline` in the policy")]
    NothingToUpdate,
    #[error("the baseline must be a file")]
    BaselineIsNoFile,
    #[error("there is no baseline at {file}; to make it, run: {command}")]
    NoBaseline { file: String, command: String },
    #[error("no listings; give paths, or `inputs` in a policy (warpwave.yaml)")]
    NoListings,
}

impl Session {
    /// The gate's verdict on the paths or, with none, on the policy's inputs. The options win over the policy.
    ///
    /// A fault in the set-up is a verdict too, of "cannot tell", so that CI never shows a stale or missing report.
    pub fn check(&mut self, paths: &[PathBuf], options: Options, check: &CheckOptions) -> Verdict {
        // The run may stop before it reads them.
        paths.iter().chain(&check.baseline).chain(&options.model_files).for_each(|path| self.in_use.add(path));
        self.judge(paths, options, check).unwrap_or_else(|error| match error {
            CheckError::Invalid(problem) => Verdict::of_problem(problem),
            other => Verdict::of_problem(Problem::new(None, None, other.to_string())),
        })
    }

    fn judge(&self, paths: &[PathBuf], mut options: Options, check: &CheckOptions) -> Result<Verdict, CheckError> {
        let policy_path =
            check.policy.clone().or_else(|| DEFAULT_POLICIES.map(PathBuf::from).into_iter().find(|it| it.exists()));
        let policy = match &policy_path {
            Some(path) => Policy::parse(&files::name_of(path), &self.read_text(path)?)?,
            None => Policy::default(),
        };
        let base = policy_path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let baseline_path = check.baseline.clone().or(policy.baseline.as_ref().map(|path| base.join(path)));
        let baseline = self.read_baseline(baseline_path.as_deref(), check)?;
        let limits = Limits {
            policy: &policy,
            floor: check.min_fma_utilization,
            baseline: baseline.as_ref().map(|(name, baseline)| (name.as_str(), baseline)),
            updates_baseline: check.update_baseline,
        };

        let mut omissions = Omissions::default();
        let (listings, are_all_inputs) = listings(paths, check, &policy, base, &mut omissions)?;
        let is_for_some_kernels = !options.kernels.is_empty() || !are_all_inputs;
        let is_for_one_target = options.target.is_some();
        let has_own_choices =
            !(options.devices.is_empty() && options.models.is_empty() && options.model_files.is_empty());
        options.is_for_some_kernels = (is_for_some_kernels || is_for_one_target) && !has_own_choices;
        self.apply_policy(&mut options, &policy, base)?;
        options.timed = check.launch.clone();
        let target = options.target.clone();
        let analyzer = self.analyzer(options)?;
        let needs = Needs {
            for_gate: true,
            for_baseline: baseline.is_some(),
            all_opcodes: policy.counts_all_opcodes(),
            guesses: &|kernel| limits.needs_guesses(kernel),
            job: &|kernel| limits.needs_times(kernel),
            advice: &|kernel| limits.may_fail_on_speed(kernel),
            ..Needs::NONE
        };
        let (batch, notes) = self.read_inputs(&listings, omissions, &analyzer, needs);
        let mut problems = batch.faults;
        if problems.is_empty() {
            let applied =
                analyzer.check_options_applied(&batch.kernels).and(analyzer.check_models_applied(&batch.kernels));
            problems.extend(applied.err().map(|error| Problem::new(None, None, error.to_string())));
        }

        let is_overridden =
            batch.kernels.iter().flat_map(|kernel| &kernel.diagnostics).any(|it| it.code == Code::TargetOverridden);
        let only_target = target.filter(|_| !is_overridden).and_then(|target| Catalog::default().resolve(&target).ok());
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
                is_for_one_target,
            },
            mnemonics: &|target| analyzer.targets().mnemonics(target),
            command_with: &|option| check.command_with(option),
        };

        let (mut verdict, update) = gate.judge(&batch.kernels, problems);
        verdict.notes.splice(..0, notes);
        verdict.assumptions = warpwave_reports::gate::assumptions(&batch.kernels);
        if let Some((path, update)) = baseline_path.zip(update) {
            files::update::<CheckError>(&path, |text| {
                let current =
                    if text.is_empty() { Baseline::default() } else { Baseline::parse(&files::name_of(&path), text)? };
                Ok(current.updated(&update).to_json())
            })?;
        }
        Ok(verdict)
    }

    /// Its name and what it holds. One that is to be written need not exist.
    fn read_baseline(
        &self,
        path: Option<&Path>,
        check: &CheckOptions,
    ) -> Result<Option<(String, Baseline)>, CheckError> {
        let path = match path {
            None if check.update_baseline => return Err(CheckError::NothingToUpdate),
            None => return Ok(None),
            Some(path) if path == Path::new("-") => return Err(CheckError::BaselineIsNoFile),
            Some(path) => path,
        };
        // An empty one is not read.
        self.in_use.add(path);
        let file = files::name_of(path);
        let baseline = match path.metadata().map(|metadata| metadata.len()) {
            Err(_) | Ok(0) if check.update_baseline => Baseline::default(),
            Err(_) => return Err(CheckError::NoBaseline { file, command: check.command_with("--update-baseline") }),
            Ok(_) => Baseline::parse(&file, &files::read_text(path)?)?,
        };
        Ok(Some((file, baseline)))
    }
}

/// The files to read, and whether all of the policy's inputs are among them.
fn listings(
    paths: &[PathBuf],
    check: &CheckOptions,
    policy: &Policy,
    base: &Path,
    omissions: &mut Omissions,
) -> Result<(Vec<Input>, bool), CheckError> {
    if paths.is_empty() && policy.inputs.is_empty() {
        return Err(CheckError::NoListings);
    } else if paths.is_empty() {
        return Ok((inputs_of(policy, base, omissions), true));
    }
    let (given, mut unbuilt) = (inputs::listings(paths, omissions), Omissions::default());
    let read: HashSet<_> = given.iter().map(Input::real_path).collect();
    let has_all = inputs_of(policy, base, &mut unbuilt).iter().all(|input| read.contains(&input.real_path()));
    // The kernels of an input that is not there are lost to a check, but no update drops them for that.
    Ok((given, has_all && (unbuilt.faults.is_empty() || !check.update_baseline)))
}
