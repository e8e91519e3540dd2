//! Does the work of `diff`.

use std::path::Path;

use warpwave_analysis::Needs;
use warpwave_findings::KernelReport;
use warpwave_gate::diff::{self, Diff};
use warpwave_ir::printable;

use crate::error::{Error, SessionError};
use crate::files;
use crate::options::Options;
use crate::session::Session;

impl Session {
    /// What changed between two listings, folders or binaries, apart from addresses and names, and whether
    /// their kernels are equivalent.
    pub fn diff(
        &mut self,
        old: &Path,
        new: &Path,
        options: Options,
        ignores_registers: bool,
    ) -> Result<Diff, SessionError> {
        let analyzer = self.analyzer(options)?;
        let needs = Needs { for_diff: true, ..Needs::NONE };
        let [old, new] = [old, new].map(|path| self.read_paths(&[path.into()], &analyzer, needs));
        // The kernels of an unreadable file would look lost or new.
        let faults = [old.faults, new.faults].concat();
        if !faults.is_empty() {
            return Err(SessionError::Unreadable(faults));
        }
        // With nothing read on one side, "everything is new" would hide a mistake.
        for side in [&old.kernels, &new.kernels] {
            analyzer.check_options_applied(side)?;
        }
        analyzer.check_models_applied(old.kernels.iter().chain(&new.kernels))?;
        let difference = |reports: [&KernelReport; 2]| {
            let targets =
                reports.map(|report| analyzer.targets().load(&report.target).expect("the report was made with it"));
            let side = |index: usize| {
                let code = reports[index].evidence.code.as_ref().expect("it was asked for");
                (&code.kernel, &targets[index].machine.model, &reports[index].diagnostics[..])
            };
            warpwave_analysis::difference([0, 1].map(side))
        };
        Ok(diff::of_kernels(&old.kernels, &new.kernels, ignores_registers, &difference))
    }

    /// What a unified diff of listings changes. Of the options, only the target and the models count.
    pub fn diff_patch(&mut self, path: &Path, options: Options, ignores_registers: bool) -> Result<Diff, SessionError> {
        let instruction_set = self.analyzer(options)?.targets().asked_instruction_set();
        let file = files::name_of(path);
        let patch = warpwave_frontends::read_patch(&self.read_text(path)?, instruction_set)
            .map_err(|error| Error::Listing { file: file.clone(), line: error.line, message: error.message })?;
        let lines = |side| warpwave_analysis::comparable_lines(side, &[]);
        let hunks = Vec::from_iter(patch.hunks.iter().map(|sides| sides.each_ref().map(lines)));
        Ok(diff::of_patch(&file, &hunks, patch.diagnostics, ignores_registers))
    }

    /// A patch as [`Self::diff_patch`] reads it, with any lost line breaks put back.
    pub fn repaired_patch(&mut self, path: &Path) -> Result<String, SessionError> {
        let text = self.read_text(path)?;
        let repaired = warpwave_frontends::with_breaks_restored(&text).unwrap_or(text);
        Ok(repaired.lines().map(|line| printable(&line.trim_end().replace('\t', " ")) + "\n").collect())
    }
}
