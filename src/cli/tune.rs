//! Runs `tune`.

use std::path::Path;

use anyhow::Result;

use super::arguments::Tune;
use super::terminal::{self, Status};
use crate::Session;
use crate::render::{self, Format};

pub fn run(session: &mut Session, Tune { path, output, force, format, shared }: Tune) -> Result<Status> {
    let file = output.as_deref().filter(|&output| output != Path::new("-"));
    file.iter().try_for_each(|file| session.ensure_free_for_listing(file, force))?;
    let tuning = session.tune(&path, shared.into())?;
    let summary = render::tuning(&tuning, format);
    match (file, output.is_some()) {
        (Some(file), _) => {
            session.write_listing(file, &tuning.listing, force)?;
            terminal::print(summary)?;
        }
        (None, false) if format == Format::Json => terminal::print(summary)?,
        (None, wants_listing) => {
            terminal::print(if wants_listing { &tuning.listing } else { tuning.patch.as_bytes() })?;
            terminal::tell(summary.trim_end());
        }
    }
    Ok(Status::Fine)
}
