//! Does the work of `waves`.

use std::path::Path;

use warpwave_findings::Census;

use crate::error::{Error, SessionError};
use crate::files;
use crate::session::Session;

impl Session {
    /// Where the waves of a umr dump stand.
    pub fn waves(&mut self, path: &Path) -> Result<Census, SessionError> {
        let dump = warpwave_frontends::read_waves(&self.read_text(path)?).map_err(|error| Error::Listing {
            file: files::name_of(path),
            line: error.line,
            message: error.message,
        })?;
        Ok(warpwave_analysis::waves::census(&dump))
    }
}
