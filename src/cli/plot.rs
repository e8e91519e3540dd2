//! Runs `plot` and `report`, and writes their files.

use std::path::Path;

use anyhow::{Result, ensure};

use super::arguments::{Plot, Report};
use super::terminal::{self, Status};
use crate::Session;
use crate::charts::{self, ChartOptions};
use crate::files::has_extension;

pub fn plot(session: &mut Session, arguments: Plot) -> Result<Status> {
    let Plot { exhibits, launch, chart, output, data, size, theme, captions, shared } = arguments;
    let encode = encoder(&output)?;
    let mut style = ChartOptions::from(captions);
    (style.width, style.height) = (size.map(|(width, _)| width), size.and_then(|(_, height)| height));
    style.theme = theme.into();
    let drawing = session.plot(&exhibits.with(launch)?, shared.into(), chart, &style)?;
    let picture = encode(drawing.svg)?;
    data.as_deref().map(|path| session.ensure_replaceable(path)).transpose()?;
    session.write(&output, &picture)?;
    data.map(|path| terminal::write(session, &path, drawing.csv.as_bytes())).transpose()?;
    Ok(Status::Fine)
}

/// What turns an SVG into the bytes of a file of this name.
pub fn encoder(output: &Path) -> Result<impl Fn(String) -> Result<Vec<u8>> + use<>> {
    let is_png = has_extension(output, "png");
    ensure!(is_png || has_extension(output, "svg"), "the output's name must end in .svg or .png");
    Ok(move |svg: String| Ok(if is_png { charts::png(&svg)? } else { svg.into_bytes() }))
}

pub fn report(session: &mut Session, Report { exhibits, launch, output, captions, shared }: Report) -> Result<Status> {
    let page = session.report(&exhibits.with(launch)?, shared.into(), &captions.into())?;
    terminal::write(session, &output, page.as_bytes())?;
    Ok(Status::Fine)
}
