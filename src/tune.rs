//! Does the work of `tune`.

use std::path::Path;

use warpwave_analysis::{Edited, Needs};
use warpwave_findings::{Estimate, KernelReport, TunedKernel, Tuning};
use warpwave_frontends::{ReadError, Rewriter};
use warpwave_ir::Code;

use crate::analyzer::{Analyzer, Decoded, Request};
use crate::error::{Error, SessionError};
use crate::files::{self, FileError};
use crate::inputs::triton;
use crate::options::Options;
use crate::session::Session;

struct Job {
    decoded: Decoded,
    report: KernelReport,
    /// With the reason why there is none.
    edited: Result<Edited, String>,
}

impl Session {
    /// The listing with the hot loop of each selected kernel improved, where an edit gains and is shown to be equivalent.
    /// Fails where none of them can be tuned.
    pub fn tune(&mut self, path: &Path, options: Options) -> Result<Tuning, SessionError> {
        let (file, analyzer) = (files::name_of(path), self.analyzer(options.clone())?);
        self.in_use.add(path);
        let bytes = files::read(path).map_err(|cause| FileError::Read { file: file.clone(), cause })?;
        let (text, metadata) = (files::decoded(&bytes), triton::metadata_beside(path));
        metadata.iter().for_each(|path| self.in_use.add(path));
        let (config, included) = (metadata.as_deref().and_then(triton::config_in), |path: &Path| self.in_use.add(path));
        let request = Request {
            file: &file,
            config: config.as_ref(),
            needs: Needs::NONE,
            progress: &|_| (),
            included: &included,
        };
        let lines = Vec::from_iter(lines_of(text.as_bytes()).map(String::from_utf8_lossy).map(String::from));
        let mut jobs = self.search(analyzer.decode(&request, &text)?, &file);
        let reports = Vec::from_iter(jobs.iter().map(|job| job.report.clone()));
        analyzer.check_options_applied(&reports)?;
        analyzer.check_models_applied(&reports)?;

        // A guess may come out otherwise once the machine words are gone.
        let guessed = reports.iter().find(|it| it.diagnostics.iter().any(|it| it.code == Code::GuessedTarget));
        let rereader =
            self.analyzer(Options { target: guessed.map(|it| it.target.clone()).or(options.target), ..options })?;
        let tuned = loop {
            match rewritten(&lines, &jobs).and_then(|tuned| verified(tuned, &jobs, &rereader, &request)) {
                Ok(tuned) => break tuned,
                Err((index, reason)) => jobs[index].edited = Err(reason),
            }
        };
        if let Some(Job { report, edited: Err(reason), .. }) =
            jobs.first().filter(|_| jobs.iter().all(|it| it.edited.is_err()))
        {
            let message = format!("{} cannot be tuned: {reason}", warpwave_findings::demangled(&report.name));
            return Err(Error::Listing { file, line: None, message }.into());
        }
        if jobs.iter().any(|job| job.edit().is_some()) && lines.iter().any(|line| line.starts_with("@@ ")) {
            self.notes.push(
                "this is a patch, and its hunks' line counts are as they were; `git apply --recount` takes it".into(),
            );
        }
        let patch =
            similar::TextDiff::from_lines(&*text, tuned.concat()).unified_diff().header(&file, &file).to_string();
        Ok(Tuning {
            kernels: jobs.iter().map(Job::describe).collect(),
            patch,
            listing: spliced(&bytes, &lines, &tuned),
            file,
        })
    }

    /// Writes a tuned listing. `force` lets it replace another listing, even the one that was tuned.
    pub fn write_listing(&self, path: &Path, listing: &[u8], force: bool) -> Result<(), FileError> {
        self.ensure_free_for_listing(path, force)?;
        files::write(path, listing)
    }

    /// Fails where [`Self::write_listing`] would refuse the path.
    pub fn ensure_free_for_listing(&self, path: &Path, force: bool) -> Result<(), FileError> {
        crate::protected::ensure_free_for_listing(path, force)
    }

    fn search(&self, kernels: Vec<Decoded>, file: &str) -> Vec<Job> {
        let count = kernels.len() as f64;
        let job = |(decoded, done): (Decoded, u32)| {
            let Decoded { kernel, target, settings } = &decoded;
            let progress = |share| self.tell_progress((f64::from(done) + share) / count);
            let (report, edited) = warpwave_analysis::tune(kernel, file, &target.machine, settings, &progress)?;
            Some(Job { decoded, report, edited })
        };
        let jobs = kernels.into_iter().zip(0..).filter_map(job).collect();
        self.tell_progress(1.0);
        jobs
    }
}

impl Job {
    fn edit(&self) -> Option<&Edited> {
        self.edited.as_ref().ok().filter(|edited| !edited.gains.is_empty())
    }

    fn describe(&self) -> TunedKernel {
        let KernelReport { name, target, hot_region: hot, .. } = &self.report;
        let before = Estimate { cycles: hot.cycles, fma_utilization: hot.fma_utilization };
        TunedKernel {
            name: name.clone(),
            target: target.clone(),
            first_line: hot.first_line,
            last_line: hot.last_line,
            before,
            after: self.edit().map_or(before, |edited| edited.estimate),
            edits: self.edit().map_or(Vec::new(), |edited| edited.gains.clone()),
            refusal: self.edited.as_ref().err().cloned(),
        }
    }
}

/// One entry for each of the file's lines. Fails with a job and the reason why it cannot be written.
fn rewritten(lines: &[String], jobs: &[Job]) -> Result<Vec<String>, (usize, String)> {
    let mut rewriter = Rewriter::new(lines.to_vec());
    for (index, job) in jobs.iter().enumerate() {
        let Ok(edited) = &job.edited else { continue };
        let fault =
            |ReadError { line, message }| (index, line.map(|it| format!("line {it}: ")).unwrap_or_default() + &message);
        rewriter.check(&job.decoded.kernel, edited.stretches.iter().map(|[old, _]| old.clone())).map_err(fault)?;
        if job.edit().is_some() {
            rewriter.replace([&job.decoded.kernel, &edited.kernel], &edited.stretches).map_err(fault)?;
        }
    }
    Ok(rewriter.into_lines())
}

/// Reads the new text afresh, so that the proof is about what is written.
fn verified(
    lines: Vec<String>,
    jobs: &[Job],
    analyzer: &Analyzer,
    request: &Request,
) -> Result<Vec<String>, (usize, String)> {
    let Some(first) = jobs.iter().position(|job| job.edit().is_some()) else { return Ok(lines) };
    let unproven = |index, why: String| (index, format!("the edited text could not be shown to be equivalent: {why}"));
    let kernels = analyzer.decode(request, &lines.concat()).map_err(|error| unproven(first, error.to_string()))?;
    let mut rest = kernels.iter().map(|decoded| &decoded.kernel);
    for (index, job) in jobs.iter().enumerate() {
        let (old, model) = (&job.decoded.kernel, &job.decoded.target.machine.model);
        let new =
            rest.find(|new| new.name == old.name).ok_or_else(|| unproven(first, format!("{} is lost", old.name)))?;
        let difference = job
            .edit()
            .and_then(|_| warpwave_analysis::difference([old, new].map(|it| (it, model, &it.diagnostics[..]))));
        difference.map_or(Ok(()), |difference| Err(unproven(index, difference.message)))?;
    }
    Ok(lines)
}

/// With their endings, which may be lone carriage returns.
fn lines_of(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.chunk_by(|&last, &next| last != b'\n' && (last != b'\r' || matches!(next, b'\n' | b'\r')))
}

/// Lines that are unchanged keep their very bytes. UTF-16 comes out as UTF-8, which assemblers read.
fn spliced(bytes: &[u8], old: &[String], new: &[String]) -> Vec<u8> {
    if encoding_rs::Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8) {
        return new.concat().into();
    }
    let lines = lines_of(bytes).zip(old.iter().zip(new));
    lines.flat_map(|(bytes, (old, new))| if old == new { bytes } else { new.as_bytes() }).copied().collect()
}
