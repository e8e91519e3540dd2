//! Reads the kernels of launches, and makes each ready to be timed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use warpwave_analysis::{LaunchError, LaunchSettings, Needs, Plan};
use warpwave_findings::{CacheState, LaunchReport, demangled};
use warpwave_gate::{Launches, ListedLaunch, Problem, first_few};
use warpwave_ir::printable;

use crate::analyzer::{Analyzer, Decoded, Request};
use crate::error::{Error, OptionsError, SessionError};
use crate::inputs::{self, Omissions, triton};
use crate::options::Options;
use crate::session::Session;
use crate::{binaries, files};

/// For the launches of a file that do not give their own.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LaunchDefaults {
    pub clock_mhz: Option<f64>,
    pub cache: CacheState,
}

pub(crate) struct Planned {
    pub file: String,
    pub decoded: Decoded,
    pub plan: Plan,
}

impl Planned {
    pub fn report(&self) -> LaunchReport {
        self.plan.report(&self.file, &self.decoded.target.machine, self.decoded.settings.detail)
    }
}

/// Which values of `n` the launches of a file are planned for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sweep {
    OwnSize,
    AllSizes,
}

impl Session {
    pub(crate) fn check_models<'p>(
        &self,
        options: &Options,
        planned: impl IntoIterator<Item = &'p Planned>,
    ) -> Result<(), SessionError> {
        if options.models.is_empty() && options.model_files.is_empty() {
            return Ok(());
        }
        let analyzer = self.analyzer(Options { devices: Vec::new(), ..options.clone() })?;
        let targets = planned.into_iter().map(|it| it.decoded.target.machine.model.target.as_str());
        analyzer.targets().unused_model(targets).map_or(Ok(()), |fault| Err(fault.into()))
    }

    pub(crate) fn plan_launches(
        &self,
        file: &Path,
        options: &Options,
        defaults: LaunchDefaults,
        sweep: Sweep,
    ) -> Result<Vec<(ListedLaunch, Vec<Planned>)>, SessionError> {
        let name = files::name_of(file);
        let list =
            Launches::parse(&name, &self.read_text(file)?).map_err(|fault| SessionError::Unreadable(vec![fault]))?;
        let plan = |(index, listed): (usize, ListedLaunch)| {
            let mut options = options.clone();
            options.kernels = listed.kernel.clone().map_or(options.kernels, |kernel| vec![kernel]);
            options.devices = listed.device.clone().map_or(options.devices, |device| vec![device]);
            options.target = listed.target.clone().or(options.target);
            options.settings.block_size = listed.block_size.or(options.settings.block_size);
            options.settings.shared_bytes = listed.shared_bytes.or(options.settings.shared_bytes);
            let path = file.parent().unwrap_or(Path::new("")).join(&listed.listing);
            let swept = listed.sizes.filter(|_| sweep == Sweep::AllSizes).map(|sizes| sizes.all().map(Some).collect());
            let at_size = |size: Option<u64>| {
                let planned = launch_of(&listed, size, defaults).and_then(|launch| {
                    self.plan(std::slice::from_ref(&path), &options, &launch).map_err(|fault| fault.to_string())
                });
                let aside = size.filter(|_| size != listed.n).map(|size| format!(" at n = {size}")).unwrap_or_default();
                planned.map_err(|fault| {
                    Problem::new(Some(name.clone()), None, format!("launch {}{aside}: {fault}", index + 1))
                })
            };
            let planned: Vec<_> = swept.unwrap_or_else(|| vec![listed.n]).into_par_iter().map(at_size).collect();
            Ok((listed, planned.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect()))
        };
        let results: Vec<Result<_, Problem>> = list.launches.into_par_iter().enumerate().map(plan).collect();
        let faults = Vec::from_iter(results.iter().filter_map(|result| result.as_ref().err().cloned()));
        if faults.is_empty() {
            Ok(results.into_iter().flatten().collect())
        } else {
            Err(SessionError::Unreadable(faults))
        }
    }

    pub(crate) fn plan(
        &self,
        paths: &[PathBuf],
        options: &Options,
        launch: &LaunchSettings,
    ) -> Result<Vec<Planned>, SessionError> {
        let mut omissions = Omissions::default();
        let inputs = inputs::listings(paths, &mut omissions);
        if !omissions.faults.is_empty() {
            return Err(SessionError::Unreadable(omissions.faults));
        }
        let (mut texts, mut chosen, mut is_used) = (Vec::new(), Vec::new(), vec![false; inputs.len()]);
        let each = options.devices.iter().map(|device| vec![device.clone()]);
        for devices in each.chain(options.devices.is_empty().then(Vec::new)) {
            let analyzer = self.analyzer(Options { devices, ..options.clone() })?;
            // Standard input can be read only once.
            if texts.is_empty() {
                texts = inputs.iter().map(|input| self.texts_of(&input.path, &analyzer)).collect::<Result<_, _>>()?;
            }
            let mut kernels = Vec::new();
            for (index, (input, texts)) in inputs.iter().zip(&texts).enumerate() {
                kernels
                    .extend(self.kernels_of(&input.path, texts, &analyzer)?.into_iter().map(|kernel| (index, kernel)));
            }
            if kernels.is_empty() {
                return Err(OptionsError::NoMatch { patterns: options.kernels.clone() }.into());
            }
            let used = Vec::from_iter(
                kernels.iter().map(|(_, it)| &it.target.machine).map(|it| (&*it.model.target, &*it.device.id)),
            );
            analyzer.targets().unused(&used).map_or(Ok(()), Err)?;
            kernels.retain(|(_, it)| analyzer.targets().is_on_asked_device(&it.target));
            kernels.iter().for_each(|(index, _)| is_used[*index] = true);
            chosen.extend(kernels.into_iter().map(|(index, kernel)| (files::name_of(&inputs[index].path), kernel)));
        }
        if let Some((input, _)) =
            inputs.iter().zip(is_used).find(|(input, is_used)| !is_used && paths.contains(&input.path))
        {
            let message = "it has no selected kernel for any of the devices".into();
            return Err(Error::Listing { file: files::name_of(&input.path), line: None, message }.into());
        }
        let plan = |(file, decoded): (String, Decoded)| match Plan::new(
            &decoded.kernel,
            &decoded.target.machine,
            &decoded.settings,
            launch,
        ) {
            Ok(plan) => Ok(Planned { file, decoded, plan }),
            Err(LaunchError { line, message, cannot_start: true }) => {
                Err(Error::CannotLaunch { file, line, message }.into())
            }
            Err(LaunchError { line, message, .. }) => Err(Error::Listing { file, line: Some(line), message }.into()),
        };
        // The first fault is the same on every run.
        chosen.into_par_iter().map(plan).collect::<Vec<_>>().into_iter().collect()
    }

    /// A binary is disassembled, in parts.
    fn texts_of(&self, path: &Path, analyzer: &Analyzer) -> Result<Vec<String>, SessionError> {
        self.in_use.add(path);
        let unreadable = |error| Error::Listing {
            file: files::name_of(path),
            line: None,
            message: format!("cannot be read: {error}"),
        };
        Ok(match binaries::parts(path, analyzer).map_err(unreadable)? {
            Some(parts) => parts.into_iter().map(|part| part()).collect::<Result<_, _>>().map_err(unreadable)?,
            None => vec![files::read_text(path)?],
        })
    }

    fn kernels_of(&self, path: &Path, texts: &[String], analyzer: &Analyzer) -> Result<Vec<Decoded>, SessionError> {
        let (file, metadata) = (files::name_of(path), triton::metadata_beside(path));
        metadata.iter().for_each(|path| self.in_use.add(path));
        let config = metadata.as_deref().and_then(triton::config_in);
        let request = Request {
            file: &file,
            config: config.as_ref(),
            needs: Needs::NONE,
            progress: &|_| (),
            included: &|path| self.in_use.add(path),
        };
        let parts = texts.iter().map(|text| analyzer.decode(&request, text)).collect::<Result<Vec<_>, _>>()?;
        let kernels = Vec::from_iter(parts.into_iter().flatten());
        let names =
            Vec::from_iter(BTreeSet::from_iter(kernels.iter().map(|it| printable(&demangled(&it.kernel.name)))));
        match first_few(&names, 8, String::clone).filter(|_| names.len() > 1 && analyzer.wants_all()) {
            Some(names) => Err(OptionsError::SeveralKernels { file, names }.into()),
            None => Ok(kernels),
        }
    }
}

fn launch_of(listed: &ListedLaunch, size: Option<u64>, defaults: LaunchDefaults) -> Result<LaunchSettings, String> {
    let mut launch = LaunchSettings::new(listed.grid.at(size)?, listed.args.at(size)?);
    (launch.label, launch.size) = (listed.label.clone(), size);
    launch.measured_microseconds = listed.measured_microseconds.filter(|_| size == listed.n);
    (launch.clock_mhz, launch.cache) =
        (listed.clock_mhz.or(defaults.clock_mhz), listed.cache.unwrap_or(defaults.cache));
    Ok(launch)
}
