//! Does the work of `predict` and `calibrate`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use warpwave_analysis::{LaunchSettings, Needs, Plan, Timed, fit, fitted_numbers};
use warpwave_findings::{CacheState, Calibration, DeviceFit, LaunchReport, demangled};
use warpwave_gate::{Launches, ListedLaunch, Problem, first_few};
use warpwave_ir::printable;

use crate::analyzer::{Analyzer, Decoded, Request};
use crate::error::{Error, OptionsError, SessionError};
use crate::inputs::{self, Omissions, triton};
use crate::options::Options;
use crate::session::Session;
use crate::targets::Target;
use crate::{binaries, files};

/// A fit with a larger mean error would make a model that misleads.
const WORST_FIT: f64 = 0.5;

/// For the launches of a file that do not give their own.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LaunchDefaults {
    pub clock_mhz: Option<f64>,
    pub cache: CacheState,
}

struct Planned {
    file: String,
    target: Arc<Target>,
    plan: Plan,
}

impl Session {
    /// One report for each kernel on each of the options' devices, of which a target may have several. With
    /// [`Settings::detail`](crate::Settings::detail), a report has all of its kernel's lines.
    pub fn predict(
        &mut self,
        paths: &[PathBuf],
        options: Options,
        launch: &LaunchSettings,
    ) -> Result<Vec<LaunchReport>, SessionError> {
        let planned = self.plan(paths, &options, launch)?;
        self.check_models(&options, &planned)?;
        Ok(reports(&planned, &options))
    }

    /// The same for a launches file. What an entry
    /// gives takes the place of the options.
    pub fn predict_launches(
        &mut self,
        file: &Path,
        options: Options,
        defaults: LaunchDefaults,
    ) -> Result<Vec<LaunchReport>, SessionError> {
        let planned =
            Vec::from_iter(self.plan_launches(file, &options, defaults)?.into_iter().flat_map(|(_, own)| own));
        self.check_models(&options, &planned)?;
        Ok(reports(&planned, &options))
    }

    /// Fits each device's model to the `measured_microseconds` in a launches file. `kept` are numbers to leave as
    /// they are, such as `launch.light_clock` or, on one device, `h100:launch.light_clock`.
    pub fn calibrate(
        &mut self,
        file: &Path,
        options: Options,
        defaults: LaunchDefaults,
        kept: &[String],
    ) -> Result<Calibration, SessionError> {
        let launches = self.plan_launches(file, &options, defaults)?;
        self.check_models(&options, launches.iter().flat_map(|(_, own)| own))?;
        let mut by_device = IndexMap::<&str, (&Target, Vec<Timed>)>::new();
        for ((launch, planned), number) in launches.iter().zip(1..) {
            let fault = |problem| Error::Listing {
                file: files::name_of(file),
                line: None,
                message: format!("launch {number} {problem}"),
            };
            let [Planned { target, plan, .. }] = &planned[..] else {
                return Err(fault("is for several kernels or devices, and a timing is of one").into());
            };
            let microseconds = launch.measured_microseconds.ok_or_else(|| fault("has no `measured_microseconds`"))?;
            if launch.device.is_none() && options.devices.is_empty() {
                return Err(fault("does not say where it was timed: give its `device`, or --device").into());
            }
            by_device
                .entry(&target.machine.device.id)
                .or_insert((target, Vec::new()))
                .1
                .push(Timed { plan, microseconds });
        }
        let names = |device: &str, number: &str| [number.to_owned(), format!("{device}:{number}")];
        let is_known =
            |name: &&String| by_device.keys().any(|it| fitted_numbers().any(|own| names(it, own).contains(name)));
        if let Some(name) = kept.iter().find(|name| !is_known(name)) {
            let numbers = Vec::from_iter(fitted_numbers()).join(", ");
            return Err(OptionsError::UnknownNumber { name: printable(name), numbers }.into());
        }
        let fit = |(device, (target, timed)): (&&str, &(&Target, Vec<Timed>))| {
            fit(&target.machine, timed, |number| names(device, number).iter().any(|name| kept.contains(name)))
        };
        let devices: Vec<DeviceFit> = by_device.iter().map(fit).collect();
        if let Some(device) = devices.iter().find(|device| device.fitted_error > WORST_FIT) {
            let message = format!(
                "no model of the {} comes near these timings, which stay {:.0}% off; are they in microseconds, and of these launches? `warpwave predict --launches` shows each",
                device.name,
                100.0 * device.fitted_error
            );
            return Err(Error::Listing { file: files::name_of(file), line: None, message }.into());
        }
        Ok(Calibration { devices })
    }

    /// Writes a model file, which replaces another file only where `force` says so.
    pub fn write_model(&self, path: &Path, text: &str, force: bool) -> Result<(), files::FileError> {
        self.in_use.ensure_free_for_model(path, force)?;
        self.in_use.add(path);
        files::write(path, text.as_bytes())
    }

    /// Fails where [`Self::write_model`] would refuse the path.
    pub fn ensure_free_for_model(&self, path: &Path, force: bool) -> Result<(), files::FileError> {
        self.in_use.ensure_free_for_model(path, force)
    }

    fn check_models<'p>(
        &self,
        options: &Options,
        planned: impl IntoIterator<Item = &'p Planned>,
    ) -> Result<(), SessionError> {
        if options.models.is_empty() && options.model_files.is_empty() {
            return Ok(());
        }
        let analyzer = self.analyzer(Options { devices: Vec::new(), ..options.clone() })?;
        let targets = planned.into_iter().map(|it| it.target.machine.model.target.as_str());
        analyzer.targets().unused_model(targets).map_or(Ok(()), |fault| Err(fault.into()))
    }

    fn plan_launches(
        &self,
        file: &Path,
        options: &Options,
        defaults: LaunchDefaults,
    ) -> Result<Vec<(ListedLaunch, Vec<Planned>)>, SessionError> {
        let name = files::name_of(file);
        let list =
            Launches::parse(&name, &self.read_text(file)?).map_err(|fault| SessionError::Unreadable(vec![fault]))?;
        let plan = |(index, listed): (usize, ListedLaunch)| {
            let (mut options, mut launch) = (options.clone(), LaunchSettings::new(listed.grid, listed.args.clone()));
            options.kernels = listed.kernel.clone().map_or(options.kernels, |kernel| vec![kernel]);
            options.devices = listed.device.clone().map_or(options.devices, |device| vec![device]);
            options.target = listed.target.clone().or(options.target);
            options.settings.block_size = listed.block_size.or(options.settings.block_size);
            options.settings.shared_bytes = listed.shared_bytes.or(options.settings.shared_bytes);
            (launch.label, launch.measured_microseconds) = (listed.label.clone(), listed.measured_microseconds);
            (launch.clock_mhz, launch.cache) =
                (listed.clock_mhz.or(defaults.clock_mhz), listed.cache.unwrap_or(defaults.cache));
            let path = file.parent().unwrap_or(Path::new("")).join(&listed.listing);
            let planned = self.plan(&[path], &options, &launch);
            Ok((
                listed,
                planned.map_err(|fault| {
                    Problem::new(Some(name.clone()), None, format!("launch {}: {fault}", index + 1))
                })?,
            ))
        };
        let results: Vec<Result<_, Problem>> = list.launches.into_par_iter().enumerate().map(plan).collect();
        let faults = Vec::from_iter(results.iter().filter_map(|result| result.as_ref().err().cloned()));
        if faults.is_empty() {
            Ok(results.into_iter().flatten().collect())
        } else {
            Err(SessionError::Unreadable(faults))
        }
    }

    fn plan(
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
        let plan = |(file, Decoded { kernel, target, settings }): (String, Decoded)| match Plan::new(
            &kernel,
            &target.machine,
            &settings,
            launch,
        ) {
            Ok(plan) => Ok(Planned { file, target, plan }),
            Err(fault) => Err(Error::Listing { file, line: Some(fault.line), message: fault.message }.into()),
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
        let launch = metadata.as_deref().and_then(triton::launch_in);
        let request = Request {
            file: &file,
            launch,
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

fn reports(planned: &[Planned], options: &Options) -> Vec<LaunchReport> {
    planned.par_iter().map(|it| it.plan.report(&it.file, &it.target.machine, options.settings.detail)).collect()
}
