//! Does the work of `plot` and `report`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use warpwave_analysis::{LaunchSettings, Needs};
use warpwave_findings::KernelReport;
use warpwave_gate::{Policy, Problem};
use warpwave_ir::Severity;
use warpwave_reports::charts::{Chart, ChartOptions, Drawing};
use warpwave_reports::{Subject, html};

use crate::analyzer::Decoded;
use crate::error::SessionError;
use crate::inputs::{self, Omissions};
use crate::options::Options;
use crate::planning::{LaunchDefaults, Planned, Sweep};
use crate::policies::inputs_of;
use crate::session::Session;
use crate::{files, includes};

/// What a chart or a page shows. Start from `PlotInputs::default()` and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlotInputs {
    /// With none, the policy's inputs.
    pub paths: Vec<PathBuf>,
    /// A launches file, in place of both.
    pub launches: Option<PathBuf>,
    pub defaults: LaunchDefaults,
    /// For the devices, the models and each kernel's launches, where the options leave them open.
    pub policy: Option<PathBuf>,
    /// A launch of each kernel, in place of the policy's.
    pub launch: Option<LaunchSettings>,
}

impl PlotInputs {
    pub fn of_paths(paths: &[PathBuf]) -> Self {
        Self { paths: paths.into(), ..Self::default() }
    }
}

impl Session {
    /// A chart as SVG, with its data. [`charts::png`](crate::charts::png) makes a PNG of it.
    pub fn plot(
        &mut self,
        inputs: &PlotInputs,
        mut options: Options,
        chart: Chart,
        style: &ChartOptions,
    ) -> Result<Drawing, SessionError> {
        (options.settings.timeline, options.settings.advice) = (chart == Chart::Timeline, false);
        let sweep = if chart == Chart::Sizes { Sweep::AllSizes } else { Sweep::OwnSize };
        Ok(chart.draw(&self.subjects(inputs, options, style, sweep)?, style)?)
    }

    /// One HTML page that works offline. It quotes the sources that the listings name, where they lie in the listings'
    /// folders, the current one or the options' include folders.
    pub fn report(
        &mut self,
        inputs: &PlotInputs,
        mut options: Options,
        style: &ChartOptions,
    ) -> Result<String, SessionError> {
        (options.settings.timeline, options.settings.advice) = (true, true);
        let folders = options.include_folders.clone();
        let mut subjects = self.subjects(inputs, options, style, Sweep::OwnSize)?;
        for subject in &mut subjects {
            for name in BTreeSet::from_iter(subject.named_sources().map(|source| source.file.clone())) {
                if let Some((path, text)) =
                    includes::read_source(&name, Path::new(&subject.kernel.file), folders.as_deref())
                {
                    self.in_use.add(&path);
                    subject.sources.insert(name, text);
                }
            }
        }
        Ok(html::page(&subjects, style))
    }

    /// Fails after any fault: a picture that silently lacks a kernel would mislead.
    fn subjects(
        &mut self,
        inputs: &PlotInputs,
        mut options: Options,
        style: &ChartOptions,
        sweep: Sweep,
    ) -> Result<Vec<Subject>, SessionError> {
        options.settings.detail = true;
        let mut omissions = Omissions::default();
        let mut listings = inputs::listings(&inputs.paths, &mut omissions);
        if let Some(path) = &inputs.policy {
            let policy = Policy::parse(&files::name_of(path), &self.read_text(path)?)
                .map_err(|fault| SessionError::Unreadable(vec![fault]))?;
            let base = path.parent().unwrap_or(Path::new(""));
            options.is_for_some_kernels = options.devices.is_empty() && options.model_files.is_empty();
            self.apply_policy(&mut options, &policy, base)?;
            if inputs.paths.is_empty() && inputs.launches.is_none() {
                listings = inputs_of(&policy, base, &mut omissions);
            }
        }
        let analyzer = self.analyzer(Options { devices: Vec::new(), ..options.clone() })?;
        let mut subjects = match &inputs.launches {
            Some(file) => self.of_launches(file, &options, inputs.defaults, sweep)?,
            None => {
                let (wants_advice, timed) = (options.settings.advice, inputs.launch.clone());
                let needs = Needs { launches: true, advice: &|_| wants_advice, ..Needs::NONE };
                let batch = self.analyze_inputs(&listings, omissions, Options { timed, ..options }, needs)?;
                batch.faults.is_empty().then_some(()).ok_or(SessionError::Unreadable(batch.faults))?;
                with_their_launches(batch.kernels)?
            }
        };
        label(&mut subjects, &style.labels)?;
        // A disassembler may list a file's kernels in any order.
        for of_file in
            subjects.chunk_by_mut(|a, b| a.kernel.file == b.kernel.file).filter(|_| inputs.launches.is_none())
        {
            of_file.sort_by_cached_key(|subject| analyzer.rank(&subject.kernel.name));
        }
        style.sort.sort_subjects(&mut subjects, style.is_reversed);
        self.warn_of_doubts(&subjects);
        Ok(subjects)
    }

    fn of_launches(
        &self,
        file: &Path,
        options: &Options,
        defaults: LaunchDefaults,
        sweep: Sweep,
    ) -> Result<Vec<Subject>, SessionError> {
        let entries = self.plan_launches(file, options, defaults, sweep)?;
        self.check_models(options, entries.iter().flat_map(|(_, planned)| planned))?;
        let needs = Needs { advice: &|_| options.settings.advice, ..Needs::NONE };
        let subject = |planned: &Planned| {
            let Decoded { kernel, target, settings } = &planned.decoded;
            let report = warpwave_analysis::analyze(kernel, &planned.file, &target.machine, settings, needs)?;
            Some(Subject::new(report, Some(planned.report())))
        };
        Ok(entries.par_iter().flat_map(|(_, planned)| planned).filter_map(subject).collect())
    }

    fn warn_of_doubts(&mut self, subjects: &[Subject]) {
        for subject in subjects {
            for doubt in subject.diagnostics().filter(|it| it.severity == Severity::Doubt) {
                let warning = Problem::new(Some(subject.kernel.file.clone()), Some(doubt.line), doubt.message.clone());
                self.warnings.extend((!self.warnings.contains(&warning)).then_some(warning));
            }
        }
    }
}

/// A kernel comes once for each of its launches.
fn with_their_launches(kernels: Vec<KernelReport>) -> Result<Vec<Subject>, SessionError> {
    let (mut subjects, mut faults) = (Vec::new(), Vec::new());
    for mut kernel in kernels {
        let launches = std::mem::take(&mut kernel.evidence.launches);
        subjects.extend(launches.is_empty().then(|| Subject::new(kernel.clone(), None)));
        for launch in launches {
            match launch {
                Ok(launch) => subjects.push(Subject::new(kernel.clone(), Some(launch))),
                Err((line, message)) => faults.push(Problem::new(Some(kernel.file.clone()), Some(line), message)),
            }
        }
    }
    if faults.is_empty() { Ok(subjects) } else { Err(SessionError::Unreadable(faults)) }
}

fn label(subjects: &mut [Subject], labels: &[String]) -> Result<(), SessionError> {
    if !labels.is_empty() && labels.len() != subjects.len() {
        return Err(SessionError::Labels { labels: labels.len(), kernels: subjects.len() });
    }
    subjects.iter_mut().zip(labels).for_each(|(subject, label)| subject.label = Some(warpwave_ir::printable(label)));
    Ok(())
}
