//! Does the work of `models`.

use std::path::PathBuf;

use warpwave_models::Catalog;
use warpwave_reports::models::Overview;

use crate::error::{OptionsError, SessionError};
use crate::files;
use crate::render::{self, Format};
use crate::session::Session;

impl Session {
    /// The output of `models`: the numbers of one target or device, or else all targets with their devices.
    pub fn models(&self, name: Option<&str>, model_files: &[PathBuf], format: Format) -> Result<String, SessionError> {
        Ok(overview(name, model_files, format)?)
    }
}

fn overview(name: Option<&str>, model_files: &[PathBuf], format: Format) -> Result<String, OptionsError> {
    let mut catalog = Catalog::default();
    for (origin, text) in files::read_all(model_files)? {
        catalog.add(&origin, &text)?;
    }
    let machines = match name.map(|name| (name, catalog.device(name))) {
        Some((_, Ok(device))) => vec![catalog.machine(&device.target, Some(&device))?],
        Some((name, Err(_))) => vec![catalog.machine(name, None)?],
        None => catalog.targets().iter().map(|name| catalog.machine(name, None)).collect::<Result<_, _>>()?,
    };
    Ok(render::choose(&Overview::new(&catalog, &machines), format, Overview::render, Overview::csv, Overview::json))
}
