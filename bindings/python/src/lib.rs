//! Hands the facade to Python. Results cross as JSON, which the package gives its types.

mod commands;
mod keywords;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use warpwave::{Session, SessionError};

use crate::keywords::Keywords;

pyo3::create_exception!(warpwave, Error, PyException, "Bad input, with the message that the command would print.");
pyo3::create_exception!(warpwave, CannotLaunch, Error, "A block needs more than the device has.");

/// Works without the GIL. A panic would otherwise arrive as an exception that `except Exception` misses.
fn guarded<T: Send>(python: Python, work: impl FnOnce() -> anyhow::Result<T> + Send) -> PyResult<T> {
    let result = python.detach(|| catch_unwind(AssertUnwindSafe(work)));
    let result = result.map_err(|_| Error::new_err("warpwave has failed on this input, which is a bug"))?;
    result.map_err(|error| match error.downcast_ref() {
        Some(SessionError::Analysis(warpwave::Error::CannotLaunch { .. })) => CannotLaunch::new_err(error.to_string()),
        _ => Error::new_err(error.to_string()),
    })
}

#[pymodule]
mod _native {
    use super::*;
    #[pymodule_export]
    use super::{CannotLaunch, Error};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// `keywords` and the result are JSON.
    #[pyfunction]
    fn run(python: Python, command: &str, paths: Vec<PathBuf>, keywords: &str) -> PyResult<String> {
        guarded(python, || Ok(serde_json::to_string(&commands::run(command, paths, Keywords::from_json(keywords)?)?)?))
    }

    #[pyfunction]
    fn png(python: Python, svg: &str) -> PyResult<Vec<u8>> {
        guarded(python, || Ok(warpwave::charts::png(svg)?))
    }

    /// Replaces nothing but an earlier output.
    #[pyfunction]
    fn write(python: Python, path: PathBuf, content: &[u8]) -> PyResult<()> {
        guarded(python, || Ok(Session::new().write(&path, content)?))
    }

    #[pyfunction]
    fn look_for_tools_in(folders: Vec<PathBuf>) {
        warpwave::look_for_tools_in(folders);
    }

    #[pyfunction]
    fn main(python: Python, words: Vec<OsString>) -> PyResult<u8> {
        guarded(python, || Ok(warpwave::run_command_line(words)))
    }
}
