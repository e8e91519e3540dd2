//! Runs `predict`, `calibrate`, and `annotate` with a launch.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::arguments::{Annotate, Calibrate, Launch, Predict, Shared};
use super::terminal::{self, Status};
use super::{plot, show};
use crate::findings::LaunchReport;
use crate::{Options, Session, charts, render};

pub fn predict(session: &mut Session, Predict { paths, launches, format, launch, shared }: Predict) -> Result<Status> {
    let reports = match launches {
        Some(file) => session.predict_launches(&file, options(shared)?, launch.conditions.into())?,
        None => of_one_launch(session, &paths, options(shared)?, launch)?,
    };
    terminal::print(render::launches(&reports, format))?;
    Ok(Status::Fine)
}

pub fn annotate(session: &mut Session, Annotate { show, launch }: Annotate) -> Result<Status> {
    if launch.grid.is_none() {
        ensure!(
            launch.conditions.clock.is_none() && launch.conditions.cache.is_none(),
            "--clock and --cache need --grid"
        );
        return show::annotate(session, show);
    }
    let mut options = options(show.shared)?;
    options.settings.detail = true;
    terminal::print(render::annotate_launches(&of_one_launch(session, &show.paths, options, launch)?, show.format))?;
    Ok(Status::Fine)
}

pub fn calibrate(session: &mut Session, arguments: Calibrate) -> Result<Status> {
    let Calibrate { launches, output, force, keep, plot, format, conditions, shared } = arguments;
    let encode = plot.as_deref().map(plot::encoder).transpose()?;
    output.iter().try_for_each(|path| session.ensure_free_for_model(path, force))?;
    ensure!(plot.is_none() || plot != output, "--plot and --output name the same file");
    let calibration = session.calibrate(&launches, options(shared)?, conditions.into(), &keep)?;
    let picture = encode.map(|encode| encode(charts::calibration(&calibration, &Default::default()))).transpose()?;
    plot.iter().try_for_each(|path| session.ensure_replaceable(path))?;
    output.iter().try_for_each(|path| session.write_model(path, &render::model_overlay(&calibration), force))?;
    plot.zip(picture).into_iter().try_for_each(|(path, picture)| session.write(&path, &picture))?;
    terminal::print(render::calibration(&calibration, format))?;
    Ok(Status::Fine)
}

fn of_one_launch(
    session: &mut Session,
    paths: &[PathBuf],
    options: Options,
    launch: Launch,
) -> Result<Vec<LaunchReport>> {
    Ok(session.predict(paths, options, &launch.settings().context("give --grid")?)?)
}

fn options(shared: Shared) -> Result<Options> {
    ensure!(
        shared.chosen_loop.is_none() && shared.lines.is_none() && shared.waves.is_none() && shared.memory.is_none(),
        "--loop, --lines, --waves and --memory are for one loop; a launch works these out for the whole kernel"
    );
    Ok(shared.into())
}
