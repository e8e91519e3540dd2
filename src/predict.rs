//! Does the work of `predict` and `calibrate`.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rayon::prelude::*;
use warpwave_analysis::{LaunchSettings, Timed, fit, fitted_numbers};
use warpwave_findings::{Calibration, DeviceFit, LaunchReport};
use warpwave_ir::printable;

use crate::analyzer::Decoded;
use crate::error::{Error, OptionsError, SessionError};
use crate::files;
use crate::options::Options;
use crate::planning::{LaunchDefaults, Planned, Sweep};
use crate::session::Session;
use crate::targets::Target;

/// A fit with a larger mean error would make a model that misleads.
const WORST_FIT: f64 = 0.5;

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
        Ok(planned.par_iter().map(Planned::report).collect())
    }

    /// The same for a launches file. What an entry gives takes the place of the options.
    pub fn predict_launches(
        &mut self,
        file: &Path,
        options: Options,
        defaults: LaunchDefaults,
    ) -> Result<Vec<LaunchReport>, SessionError> {
        let planned = Vec::from_iter(
            self.plan_launches(file, &options, defaults, Sweep::OwnSize)?.into_iter().flat_map(|(_, own)| own),
        );
        self.check_models(&options, &planned)?;
        Ok(planned.par_iter().map(Planned::report).collect())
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
        let launches = self.plan_launches(file, &options, defaults, Sweep::OwnSize)?;
        self.check_models(&options, launches.iter().flat_map(|(_, own)| own))?;
        let mut by_device = IndexMap::<&str, (&Target, Vec<Timed>)>::new();
        for ((launch, planned), number) in launches.iter().zip(1..) {
            let fault = |problem| Error::Listing {
                file: files::name_of(file),
                line: None,
                message: format!("launch {number} {problem}"),
            };
            let [Planned { decoded: Decoded { target, .. }, plan, .. }] = &planned[..] else {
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
}
