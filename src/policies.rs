//! Takes from a policy the inputs, and what the options leave open.

use std::path::Path;

use warpwave_findings::MemoryLevel;
use warpwave_gate::Policy;

use crate::files::{self, FileError};
use crate::inputs::{self, Input, Omissions};
use crate::options::Options;
use crate::session::Session;

impl Session {
    /// `base` is the policy's folder.
    pub(crate) fn apply_policy(&self, options: &mut Options, policy: &Policy, base: &Path) -> Result<(), FileError> {
        options.launches = policy.launch.clone();
        options.target = options.target.take().or(policy.target.clone());
        if options.devices.is_empty() {
            options.devices = policy.devices.clone();
        }
        if options.settings.memory == MemoryLevel::default() {
            options.settings.memory = policy.memory.unwrap_or_default();
        }
        let models = Vec::from_iter(policy.models.iter().map(|path| base.join(path)));
        models.iter().for_each(|path| self.in_use.add(path));
        options.models.splice(..0, files::read_all(&models)?);
        Ok(())
    }
}

pub(crate) fn inputs_of(policy: &Policy, base: &Path, omissions: &mut Omissions) -> Vec<Input> {
    let mut named = Vec::new();
    for (index, pattern) in policy.inputs.iter().enumerate() {
        match inputs::matching(base, pattern, omissions) {
            Ok(found) => named.extend(found),
            Err(fault) => omissions.faults.push(policy.problem("inputs", index, format!("`{pattern}` {fault}"))),
        }
    }
    named.sort();
    named.dedup();
    inputs::listings(&named, omissions)
}
