//! Turns text into IR. All that warpwave knows about how vendors spell things is in this crate.
//!
//! Reading has two steps, so that the caller can pick targets and work in parallel in between:
//! [`Listing::read`] finds the kernels, and [`Listing::decode`] turns one of them into IR.

mod amd;
mod builder;
mod calls;
mod document;
mod gaps;
mod hunks;
mod instruction_set;
mod limits;
mod link;
mod meaning;
mod operations;
mod read_error;
mod rewrite;
mod sass;
mod section;
mod surroundings;
mod text;
mod umr;
mod vendors;
mod wrappers;

use std::collections::HashMap;

use calls::Callee;
use document::Document;
pub use hunks::{Patch, read_patch};
pub use instruction_set::{InstructionSet, UnknownInstructionSet, Vendor};
pub use limits::LONGEST_LINE;
pub use read_error::ReadError;
pub use rewrite::Rewriter;
pub use section::{Absent, Section};
pub use surroundings::Surroundings;
pub use umr::read_waves;
pub use vendors::mnemonics;
use vendors::{decode, find_kernels, guess};
use warpwave_ir::{Code, Diagnostic, Kernel};
pub use wrappers::patch::with_breaks_restored;

#[derive(Debug, Default)]
pub struct Listing<'t> {
    documents: Vec<Document<'t>>,
    sections: Vec<Section>,
    absent: Vec<Absent>,
    /// An index into `sections`, by document and module.
    functions: HashMap<(usize, usize, Callee), usize>,
}

impl<'t> Listing<'t> {
    /// Finds the kernels in a file's text. There is at least one.
    pub fn read(text: &'t str, surroundings: &Surroundings) -> Result<Self, ReadError> {
        let mut listing = Self::default();
        for (index, document) in wrappers::peel(text)?.into_iter().enumerate() {
            let document = amd::expand(sass::resolve_names(document)?, surroundings)?;
            let found = find_kernels(&document)?;
            listing.absent.extend(found.absent.into_iter().filter(|_| !document.is_fragment));
            listing.sections.extend(found.sections.into_iter().map(|section| Section { document: index, ..section }));
            listing.documents.push(document);
        }
        if listing.sections.is_empty() {
            return Err(ReadError { line: None, message: why_no_kernel(text).into() });
        }
        for (index, section) in listing.sections.iter().enumerate() {
            let names = [Callee::Named(section.name.clone())].into_iter().chain(section.address.map(Callee::At));
            listing.functions.extend(names.map(|callee| ((section.document, section.module, callee), index)));
        }
        Ok(listing)
    }

    pub fn absent(&self) -> &[Absent] {
        &self.absent
    }

    /// In file order.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// The likeliest instruction set, from the opcodes and encodings of the kernels that name no target.
    pub fn guess_instruction_set(&self, vendor: Vendor) -> InstructionSet {
        let unnamed = self.sections.iter().filter(|section| section.vendor == vendor && section.target.is_none());
        let lines =
            unnamed.flat_map(|section| self.documents[section.document].rows_in(&section.rows)).map(|row| row.text);
        guess(vendor, lines)
    }

    /// Faults in single lines become the kernel's diagnostics. `set` must be of the section's vendor.
    pub fn decode(&self, section: &Section, set: InstructionSet) -> Kernel {
        let document = &self.documents[section.document];
        let (mut kernel, calls) = decode(document, section, set);
        let wave_size = Some(kernel.wave_size);
        calls::join_callees(&mut kernel, calls, |callee| {
            let function = &self.sections[*self.functions.get(&(section.document, section.module, callee.clone()))?];
            let function = Section { analysed_as: section.analysed_as.clone(), ..function.clone() };
            Some(decode(document, &function.with_wave_size(wave_size), set))
        });
        if document.is_fragment || document.starts_anywhere {
            kernel.entry = None;
        }
        if document.is_fragment {
            let message = "only part of this kernel is shown, as in a hunk of a patch or a FileCheck pattern; analyze the whole listing";
            kernel.diagnostics.push(Diagnostic::new(Code::Fragment, section.line, message));
        }
        kernel
    }
}

/// Whether a compiler finished this assembly. If it has no kernel, then nothing has gone wrong: it is a host's code.
pub fn is_whole_compiler_output(text: &str) -> bool {
    Document::whole(text).rows_with(".ident").any(|row| row.starts_with(".ident"))
}

fn why_no_kernel(text: &str) -> &'static str {
    if text.trim().is_empty() {
        "the file is empty"
    } else if text.contains('\0') {
        "this is a binary file; disassemble it first, with `cuobjdump -sass -res-usage` or `llvm-objdump -d`"
    } else if text.contains(".address_size") && text.contains(".entry") {
        "this is PTX, which is not machine code; run `ptxas -arch=sm_XX` and then `cuobjdump -sass -res-usage`"
    } else {
        "no SASS or AMD GPU instructions found; give the output of `cuobjdump -sass`, `nvdisasm -hex`, \
         `maxas -e`, `clang -S` or `llvm-objdump -d`"
    }
}
