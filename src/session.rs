//! Holds the state of one run over files, and reads its inputs for the commands.

use std::path::{Path, PathBuf};

use warpwave_analysis::Needs;
use warpwave_gate::Problem;

use crate::analyzer::Analyzer;
use crate::error::{Error, SessionError};
use crate::files::{self, FileError};
use crate::inputs::{self, Batch, Input, Omissions, Reader};
use crate::options::Options;
use crate::protected::FilesInUse;

/// Does the commands' work on paths, each a listing, a folder or a binary; `-` is standard input. It prints nothing.
///
/// Make one for each run: it remembers the files that it has used, and lets no output replace them.
#[derive(Default)]
pub struct Session {
    /// What was left out through no fault. A verdict has its own.
    pub notes: Vec<String>,
    /// The doubts about kernels in a chart or a page, which has no diagnostics to return.
    pub warnings: Vec<Problem>,
    pub(crate) in_use: FilesInUse,
    progress: Option<Box<dyn Fn(f64) + Send + Sync>>,
}

impl Session {
    pub fn new() -> Self {
        Self::default()
    }

    /// The listener is told, from any thread, what share of the inputs has been analysed. It gets 1 at the end.
    pub fn with_progress(listener: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Box::new(listener)), ..Self::default() }
    }

    /// The reports behind `analyze`, `compare` and `annotate`. Fails where the options fit nothing that was read.
    pub fn analyze(&mut self, paths: &[PathBuf], options: Options) -> Result<Batch, SessionError> {
        let wants_advice = options.settings.advice;
        self.analyze_for(paths, options, Needs { advice: &|_| wants_advice, ..Needs::NONE })
    }

    /// Writes an output whole or not at all. It may replace an earlier output, but no file that this session has
    /// used, and no source, listing, binary, policy, baseline or model file.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), FileError> {
        self.ensure_replaceable(path)?;
        self.in_use.add(path);
        files::write(path, bytes)
    }

    /// Fails where [`Self::write`] would refuse the path, so that a run can write all of its outputs or none.
    pub fn ensure_replaceable(&self, path: &Path) -> Result<(), FileError> {
        self.in_use.ensure_replaceable(path)
    }

    pub(crate) fn analyze_for(
        &mut self,
        paths: &[PathBuf],
        options: Options,
        needs: Needs,
    ) -> Result<Batch, SessionError> {
        let mut omissions = Omissions::default();
        self.analyze_inputs(&inputs::listings(paths, &mut omissions), omissions, options, needs)
    }

    pub(crate) fn analyze_inputs(
        &mut self,
        inputs: &[Input],
        omissions: Omissions,
        options: Options,
        needs: Needs,
    ) -> Result<Batch, SessionError> {
        let analyzer = self.analyzer(options)?;
        let (batch, notes) = self.read_inputs(inputs, omissions, &analyzer, needs);
        self.notes.extend(notes);
        if batch.faults.is_empty() {
            analyzer.check_options_applied(&batch.kernels)?;
            analyzer.check_models_applied(&batch.kernels)?;
        }
        Ok(batch)
    }

    pub(crate) fn analyzer(&self, options: Options) -> Result<Analyzer, Error> {
        options.model_files.iter().for_each(|path| self.in_use.add(path));
        Analyzer::new(options)
    }

    pub(crate) fn tell_progress(&self, done: f64) {
        self.progress.iter().for_each(|listener| listener(done));
    }

    pub(crate) fn read_text(&self, path: &Path) -> Result<String, FileError> {
        self.in_use.add(path);
        files::read_text(path)
    }

    pub(crate) fn read_paths(&mut self, paths: &[PathBuf], analyzer: &Analyzer, needs: Needs) -> Batch {
        let mut omissions = Omissions::default();
        let inputs = inputs::listings(paths, &mut omissions);
        let (batch, notes) = self.read_inputs(&inputs, omissions, analyzer, needs);
        self.notes.extend(notes);
        batch
    }

    pub(crate) fn read_inputs(
        &self,
        inputs: &[Input],
        omissions: Omissions,
        analyzer: &Analyzer,
        needs: Needs,
    ) -> (Batch, Vec<String>) {
        let progress = &|done| self.tell_progress(done);
        Reader { analyzer, needs, in_use: &self.in_use, progress }.read(inputs, omissions)
    }
}
