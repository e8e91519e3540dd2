//! Hands each step of reading to the vendor's own reader.

use warpwave_ir::Kernel;

use crate::calls::Call;
use crate::document::Document;
use crate::instruction_set::{InstructionSet, Vendor};
use crate::read_error::ReadError;
use crate::section::{Found, Section};
use crate::{amd, sass};

pub(crate) fn find_kernels(document: &Document) -> Result<Found, ReadError> {
    let mut found = amd::find_kernels(document);
    let taken = Vec::from_iter(found.sections.iter().map(|section| section.rows.clone()));
    let Found { sections, absent } = sass::find_kernels(document.rows_outside(&taken))?;
    found.sections.extend(sections);
    found.absent.extend(absent);
    found.sections.sort_by_key(|section| section.rows.start);
    Ok(found)
}

pub(crate) fn guess<'a>(vendor: Vendor, lines: impl Iterator<Item = &'a str>) -> InstructionSet {
    match vendor {
        Vendor::Nvidia => sass::guess(lines),
        Vendor::Amd => amd::guess(lines),
    }
}

pub(crate) fn decode(document: &Document, section: &Section, set: InstructionSet) -> (Kernel, Vec<Call>) {
    match section.vendor {
        Vendor::Nvidia => (sass::decode(document, section, set), Vec::new()),
        Vendor::Amd => amd::decode(document, section, set),
    }
}

/// The mnemonics that code for the target can have, sorted and in lower case. In doubt, one is included.
///
/// AMD's come with and without each ending such as `_e32`. SASS opcodes come bare, and with each single modifier.
pub fn mnemonics(set: InstructionSet, target: &str) -> Vec<String> {
    let mut all = match set.vendor() {
        Vendor::Nvidia => sass::mnemonics(set),
        Vendor::Amd => amd::mnemonics(set, target),
    };
    all.sort_unstable();
    all.dedup();
    all
}
