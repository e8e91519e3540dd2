//! Shows predicted against measured times, and writes the model file that a calibration gives.

use warpwave_findings::{Calibration, DeviceFit, FittedLaunch};

use crate::data::{self, word};
use crate::grid::Markup;
use crate::words::{self, percent, time};

pub fn render(calibration: &Calibration, markup: Markup) -> String {
    let page = |device: &DeviceFit| {
        let launch = |it: &FittedLaunch| {
            let error = |predicted: f64| words::error(predicted, it.measured);
            let held_out = it.held_out.map(error).unwrap_or_default();
            vec![
                it.name.clone(),
                time(it.measured),
                format!("~{}", time(it.fitted)),
                error(it.before),
                error(it.fitted),
                held_out,
            ]
        };
        let launches = [header(&["Launch", "Measured", "Predicted", "Before", "Fitted", "Held out"])];
        let numbers =
            device.parameters.iter().map(|it| vec![it.path.clone(), it.before.to_string(), it.value.to_string()]);
        let held_out = match device.held_out_error {
            Some(error) => format!("{} where each is left out of the fit", percent(error)),
            None => "there are too few to leave any out, so that says little about other launches".into(),
        };
        let (before, fitted) = (percent(device.error_before), percent(device.fitted_error));
        [
            markup.heading(&format!("{}   {}", device.name, launches_in(device))),
            markup.paragraph(&format!("Mean error: {before} before; {fitted} on the fitted launches; {held_out}.")),
            markup.table(launches.into_iter().chain(device.launches.iter().map(launch)).collect(), Some(1)),
            markup.table([header(&["Number", "Before", "Fitted"])].into_iter().chain(numbers).collect(), Some(1)),
        ]
        .join("\n")
    };
    Vec::from_iter(calibration.devices.iter().map(page)).join("\n")
}

fn header(names: &[&str]) -> Vec<String> {
    names.iter().copied().map(str::to_owned).collect()
}

fn launches_in(device: &DeviceFit) -> String {
    format!("{} timed launch{}", device.launches.len(), if device.launches.len() == 1 { "" } else { "es" })
}

pub fn json(calibration: &Calibration) -> String {
    data::json(calibration)
}

pub fn csv(calibration: &Calibration) -> String {
    let rows = calibration.devices.iter().flat_map(|device| {
        let row = |it: &FittedLaunch| {
            vec![
                device.id.clone(),
                it.name.clone(),
                word(it.measured),
                word(it.before),
                word(it.fitted),
                word(it.held_out),
            ]
        };
        device.launches.iter().map(row)
    });
    data::csv([header(&["device", "name", "measured", "before", "fitted", "held_out"])].into_iter().chain(rows))
}

/// A model file that amends each device.
pub fn overlay(calibration: &Calibration) -> String {
    let device = |device: &DeviceFit| {
        let timings = launches_in(device);
        let section = |name: &str| {
            let own = device
                .parameters
                .iter()
                .filter_map(|it| Some((it.path.strip_prefix(name)?.strip_prefix('.')?, it.value)));
            let mut entries = Vec::from_iter(own.map(|(entry, value)| format!("{entry}: {value}")));
            entries.extend((name == "launch").then(|| format!("timed_with: {timings}")));
            let source = format!("source: fitted to {timings}");
            let lines = String::from_iter([source].iter().chain(&entries).map(|entry| format!("        {entry}\n")));
            if entries.is_empty() { String::new() } else { format!("      {name}:\n{lines}") }
        };
        let sections = ["memory", "caches", "launch"].map(section).concat();
        format!("  - id: \"{}\"\n    source: warpwave calibrate\n    differences:\n{sections}", device.id)
    };
    format!(
        "# Written by `warpwave calibrate`, for --model.\nversion: 1\ndevices:\n{}",
        String::from_iter(calibration.devices.iter().map(device))
    )
}
