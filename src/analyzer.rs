//! Takes a listing's text to reports, across all cores.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use warpwave_analysis::{LaunchSettings, Needs, Plan, Selection, Settings, add_guesses, timing};
use warpwave_findings::KernelReport;
use warpwave_findings::evidence::Timing;
use warpwave_frontends::{Listing, Surroundings};
use warpwave_gate::{Entries, Launch, Pattern, Spellings, first_few};
use warpwave_ir::{Code, Diagnostic, Kernel, Severity, printable};

use crate::error::{Error, OptionsError};
use crate::includes;
use crate::inputs::triton::Config;
use crate::options::Options;
use crate::targets::{Assignment, Job, Target, Targets};

/// What to do with one listing.
pub(crate) struct Request<'a> {
    pub file: &'a str,
    /// For what the options leave open.
    pub config: Option<&'a Config>,
    pub needs: Needs<'a>,
    pub progress: &'a (dyn Fn(Progress) + Sync),
    /// Is told each file that the listing includes.
    pub included: &'a (dyn Fn(&Path) + Sync),
}

pub(crate) struct Analyzed {
    pub reports: Vec<KernelReport>,
    /// Kernels that are absent, or for a target that is not known: a line and a message.
    pub left_out: Vec<(u32, String)>,
}

pub(crate) struct Decoded {
    pub kernel: Kernel,
    pub target: Arc<Target>,
    pub settings: Settings,
}

pub(crate) enum Progress {
    Found { kernels: usize },
    DoneOne,
}

/// Holds the options and the models that have been loaded, so that many listings can share them.
pub struct Analyzer {
    targets: Targets,
    patterns: Vec<Pattern>,
    settings: Settings,
    launches: Entries<Launch>,
    timed: Option<LaunchSettings>,
    symbols: Vec<(String, i64)>,
    include_folders: Option<Vec<PathBuf>>,
}

impl Analyzer {
    /// Fails on an unknown target or device, or a faulty model file.
    pub fn new(options: Options) -> Result<Self, Error> {
        let targets = Targets::new(&options)?;
        let patterns = options.kernels.into_iter().map(Pattern::from).collect();
        Ok(Self {
            targets,
            patterns,
            settings: options.settings,
            launches: options.launches,
            timed: options.timed,
            symbols: options.symbols,
            include_folders: options.include_folders,
        })
    }

    /// The reports on the selected kernels, in file order. `file` names the text, and is where `.include` looks first.
    ///
    /// Kernels for a target that is not known are left out, and named in a doubt of the first report.
    pub fn analyze(&self, file: &str, text: &str) -> Result<Vec<KernelReport>, Error> {
        let needs = Needs { advice: &|_| self.settings.advice, ..Needs::NONE };
        let request = Request { file, config: None, needs, progress: &|_| (), included: &|_| () };
        let Analyzed { mut reports, left_out } = self.run(&request, text)?;
        for (line, message) in left_out {
            match reports.first_mut() {
                Some(first) => first.diagnostics.push(Diagnostic::new(Code::UnknownTarget, line, message)),
                None => return Err(Error::Listing { file: file.into(), line: Some(line), message }),
            }
        }
        Ok(reports)
    }

    fn read<'t>(&self, Request { file, included, .. }: &Request, text: &'t str) -> Result<Listing<'t>, Error> {
        let include = |name: &str| {
            let (path, text) = includes::read(name, Path::new(file), self.include_folders.as_deref())
                .map_err(|error| error.to_string())?;
            included(&path);
            Ok(text)
        };
        Listing::read(text, &Surroundings { symbols: &self.symbols, target: self.targets.asked(), include: &include })
            .map_err(|error| Error::Listing { file: (*file).into(), line: error.line, message: error.message })
    }

    fn assign<'l>(&self, file: &str, listing: &'l Listing) -> Result<Assignment<'l>, Error> {
        let wanted = listing.sections().iter().filter(|section| self.wants(&section.name));
        let fault = |(line, error): (u32, OptionsError)| Error::Listing {
            file: file.into(),
            line: Some(line),
            message: error.to_string(),
        };
        self.targets.assign(listing, wanted.collect()).map_err(fault)
    }

    /// The selected kernels themselves. Fails on one whose target is not known.
    pub(crate) fn decode(&self, request: &Request, text: &str) -> Result<Vec<Decoded>, Error> {
        let listing = self.read(request, text)?;
        let Assignment { jobs, left_out } = self.assign(request.file, &listing)?;
        if let Some((line, message)) = left_out.into_iter().next() {
            return Err(Error::Listing { file: request.file.into(), line: Some(line), message });
        }
        // Each family has its own way to deliver arguments and indices.
        let is_foreign = |job: &&Job| {
            job.section
                .target
                .as_deref()
                .and_then(|own| self.targets.instruction_set_of(own))
                .is_some_and(|own| own != job.target.instruction_set)
        };
        if let Some(Job { section, target, .. }) = jobs.iter().find(is_foreign) {
            let message = format!(
                "this code is for another family than {}; compile it for that target",
                target.machine.model.target
            );
            return Err(Error::Listing { file: request.file.into(), line: Some(section.line), message });
        }
        let decode = |Job { section, target, caveat }: Job| {
            let settings = self.settings_for(&section.name, &target.machine.model.target, request.config);
            let section = section.clone().for_target(&target.machine.model.target).with_wave_size(settings.wave_size);
            let mut kernel = listing.decode(&section, target.instruction_set);
            kernel.diagnostics.extend(caveat);
            Decoded { kernel, target, settings }
        };
        Ok(jobs.into_iter().map(decode).collect())
    }

    pub(crate) fn run(&self, request: &Request, text: &str) -> Result<Analyzed, Error> {
        let &Request { file, progress, .. } = request;
        let listing = self.read(request, text)?;
        let Assignment { jobs, mut left_out } = self.assign(file, &listing)?;
        progress(Progress::Found { kernels: jobs.len() });
        let analyze = |job: Job| {
            let report = self.report(request, &listing, job);
            progress(Progress::DoneOne);
            report
        };
        let mut reports: Vec<_> = jobs.into_par_iter().with_max_len(4).filter_map(analyze).collect();
        if let Some(message) = self.absent_kernels(&listing) {
            let line = text.lines().count() as u32;
            // A gate may judge some kernels only, so there the fault is the file's.
            match reports.last_mut().filter(|_| !request.needs.for_gate) {
                Some(last) => last
                    .diagnostics
                    .push(Diagnostic::new(Code::Truncated, line, message).with_severity(Severity::Doubt)),
                None => left_out.push((line, message)),
            }
        }
        Ok(Analyzed { reports, left_out })
    }

    fn report(
        &self,
        request: &Request,
        listing: &Listing,
        Job { section, target, caveat }: Job,
    ) -> Option<KernelReport> {
        let (&Request { file, mut needs, .. }, machine) = (request, &target.machine);
        let settings = self.settings_for(&section.name, &machine.model.target, request.config);
        let section = section.clone().for_target(&machine.model.target);
        let decode = |lanes| listing.decode(&section.clone().with_wave_size(lanes), target.instruction_set);
        let mut kernel = decode(settings.wave_size);
        kernel.diagnostics.extend(caveat);
        let machines = Vec::from_iter([machine].into_iter().chain(&target.other_machines));
        let (launches, mut timings) =
            (self.launches_of(&section.name, &machine.model.target, &settings, request.config), Vec::new());
        for (settings, launch) in launches.iter().filter(|_| needs.for_gate) {
            timings.extend(machines.iter().map(|machine| timing(&kernel, file, machine, settings, launch)));
        }
        // A launch that data has no say in tells all that the gate needs.
        let is_settled = |it: &Timing| it.result.as_ref().is_ok_and(|time| time.guessed_ways.is_empty());
        if !timings.is_empty() && timings.iter().all(is_settled) {
            needs.job = &|_| false;
        }
        let mut report = warpwave_analysis::analyze(&kernel, file, machine, &settings, needs)?;
        report.evidence.digest.iter_mut().for_each(|digest| digest.timings = std::mem::take(&mut timings));
        for (settings, launch) in launches.iter().filter(|_| needs.launches) {
            let plan = Plan::new(&kernel, machine, settings, launch).map_err(|fault| (fault.line, fault.message));
            report.evidence.launches.push(plan.map(|plan| plan.report(file, machine, settings.detail)));
        }
        if (needs.guesses)(&report) {
            let is_assumed = kernel.diagnostics.iter().any(|it| it.code == Code::AssumedWaveSize);
            let wider = is_assumed.then(|| decode(Some(2 * kernel.wave_size)));
            add_guesses(&mut report, &Vec::from_iter([&kernel].into_iter().chain(&wider)), &machines, &settings);
        }
        Some(report)
    }

    /// Describes the selected kernels that the listing names and lacks.
    fn absent_kernels(&self, listing: &Listing) -> Option<String> {
        let is_other_target = |target: &str| self.targets.asked().is_some() && !self.targets.is_asked_for(target);
        let wanted = listing
            .absent()
            .iter()
            .filter(|it| self.wants(&it.name) && !it.target.as_deref().is_some_and(is_other_target));
        let names = first_few(&Vec::from_iter(wanted), 5, |absent| printable(&absent.name))?;
        Some(format!("the listing is cut off: its headers name code that it lacks: {names}"))
    }

    /// Fails where there are no reports, or where an option had an effect on none of them: it is probably a typo.
    pub(crate) fn check_options_applied(&self, reports: &[KernelReport]) -> Result<(), OptionsError> {
        let fault = match &self.settings.selection {
            _ if !reports.is_empty() => warpwave_analysis::unused_trips(&self.settings, reports)
                .map(|place| OptionsError::UnusedTrips { place: place.to_string() })
                .or_else(|| self.unused_pattern(reports))
                .or_else(|| {
                    self.targets.unused(&Vec::from_iter(reports.iter().map(|it| (&*it.target, &*it.device.id))))
                })
                .or_else(|| self.unused_wave_size(reports)),
            Selection::Loop(place) => Some(OptionsError::NoLoop(place.clone())),
            Selection::Lines(lines) => Some(OptionsError::NoLines { first: *lines.start(), last: *lines.end() }),
            _ if self.patterns.is_empty() => Some(OptionsError::NoKernel),
            _ => Some(OptionsError::NoMatch { patterns: self.patterns.iter().map(Pattern::to_string).collect() }),
        };
        fault.map_or(Ok(()), Err)
    }

    /// Fails where a model file had an effect on none of the reports.
    pub(crate) fn check_models_applied<'r>(
        &self,
        reports: impl IntoIterator<Item = &'r KernelReport>,
    ) -> Result<(), OptionsError> {
        self.targets.unused_model(reports.into_iter().map(|report| report.target.as_str())).map_or(Ok(()), Err)
    }

    pub(crate) fn selection(&self) -> &Selection {
        &self.settings.selection
    }

    pub(crate) fn targets(&self) -> &Targets {
        &self.targets
    }

    /// The place of the first pattern that selects a kernel of this name.
    pub(crate) fn rank(&self, name: &str) -> Option<usize> {
        self.patterns.iter().position(|pattern| pattern.matches(&Spellings::of(name)))
    }

    pub(crate) fn wants_all(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Whether a kernel of this name is among those selected.
    pub(crate) fn wants(&self, name: &str) -> bool {
        let name = LazyCell::new(|| Spellings::of(name));
        self.wants_all() || self.patterns.iter().any(|pattern| pattern.matches(&name))
    }

    fn unused_pattern(&self, reports: &[KernelReport]) -> Option<OptionsError> {
        let names = LazyCell::new(|| Vec::from_iter(reports.iter().map(|report| Spellings::of(&report.name))));
        let unused = self.patterns.iter().find(|pattern| !names.iter().any(|name| pattern.matches(name)))?;
        Some(OptionsError::UnusedPattern { pattern: unused.to_string() })
    }

    fn unused_wave_size(&self, reports: &[KernelReport]) -> Option<OptionsError> {
        let lanes = self.settings.wave_size.filter(|&lanes| reports.iter().all(|it| it.wave_size != lanes))?;
        Some(OptionsError::UnusedWaveSize { lanes })
    }

    /// Those that the gate times. An entry of the policy may have a block of its own, unless the options give one.
    fn launches_of(
        &self,
        name: &str,
        target: &str,
        common: &Settings,
        config: Option<&Config>,
    ) -> Vec<(Settings, LaunchSettings)> {
        let of_entry = |(_, entry): (usize, &Launch)| {
            let mut settings = common.clone();
            settings.block_size = self.settings.block_size.or(entry.block_size).or(common.block_size);
            settings.shared_bytes = self.settings.shared_bytes.or(entry.shared_bytes).or(common.shared_bytes);
            Some((settings, LaunchSettings::new(entry.grid?, entry.args.clone().unwrap_or_default())))
        };
        match self.timed.as_ref().or(config.and_then(|it| it.launch.as_ref())) {
            Some(launch) => vec![(common.clone(), launch.clone())],
            None => self.launches.covering(name, target).into_iter().filter_map(of_entry).collect(),
        }
    }

    fn settings_for(&self, name: &str, target: &str, config: Option<&Config>) -> Settings {
        let mut settings = self.settings.clone();
        for (_, launch) in self.launches.covering(name, target).into_iter().rev() {
            settings.block_size = settings.block_size.or(launch.block_size);
            settings.shared_bytes = settings.shared_bytes.or(launch.shared_bytes);
            settings.wave_size = settings.wave_size.or(launch.wave_size);
            settings.registers = settings.registers.or(launch.registers);
        }
        if let Some(Config { block_size, shared_bytes, variant, has_clusters, .. }) = config {
            settings.has_clusters = *has_clusters;
            settings.block_size.get_or_insert(*block_size);
            settings.shared_bytes.get_or_insert(*shared_bytes);
            settings.variant.get_or_insert_with(|| variant.clone());
        }
        settings
    }
}
