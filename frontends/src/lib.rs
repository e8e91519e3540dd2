//! Text to IR. All that warpwave knows about how vendors spell things is in this crate.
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
mod link;
mod meaning;
mod sass;
mod text;
mod umr;
mod wrappers;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use calls::{Call, Callee};
use document::{Document, Place};
pub use hunks::{Patch, read_patch};
pub use instruction_set::{InstructionSet, Vendor};
pub use umr::read_waves;
use warpwave_ir::{Code, Declared, Diagnostic, Kernel};

/// Far above any real instruction or mangled name.
pub const LONGEST_LINE: usize = 1 << 20;

/// An AMD kernel starts at a multiple of this many bytes.
const KERNEL_ALIGNMENT: u64 = 256;

/// A fault that makes the whole input unreadable.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ReadError {
    pub line: Option<u32>,
    pub message: String,
}

impl ReadError {
    fn at(line: u32, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }
}

/// A kernel that has been found but not decoded.
#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub line: u32,
    pub vendor: Vendor,
    /// The target as the listing spells it, if it names one.
    pub target: Option<String>,
    /// The catalog's name of the target whose rules the code must keep.
    analysed_as: Option<String>,
    declared: Declared,
    setup: amd::Setup,
    source_files: Arc<amd::SourceFiles>,
    document: usize,
    rows: Range<Place>,
    /// One side of a hunk, which is only compared and never timed.
    is_for_diff: bool,
    /// What an AMD kernel's header says of its syntax.
    dialect: amd::Dialect,
    /// Which of several files that were joined it is from.
    module: usize,
    address: Option<u64>,
}

impl Section {
    /// What a kernel is called when the listing does not say.
    const UNNAMED: &str = "kernel";

    fn new(vendor: Vendor, name: &str, row: &document::Row) -> Self {
        Self {
            name: name.into(),
            line: row.line,
            vendor,
            target: None,
            analysed_as: None,
            declared: Declared::default(),
            setup: amd::Setup::default(),
            source_files: Arc::default(),
            document: 0,
            rows: row.before()..row.before(),
            is_for_diff: false,
            dialect: amd::Dialect::Llvm,
            module: 0,
            address: None,
        }
    }

    /// For a kernel whose listing does not say, on a chip that has two sizes.
    pub fn with_wave_size(mut self, lanes: Option<u32>) -> Self {
        self.declared.wave_size = self.declared.wave_size.or(lanes.filter(|lanes| matches!(lanes, 32 | 64)));
        self
    }

    /// Has the code checked for instructions that are illegal on the target, which is named as the catalog does.
    pub fn for_target(self, name: &str) -> Self {
        Self { analysed_as: Some(name.into()), ..self }
    }

    fn has_code(&self) -> bool {
        !self.rows.is_empty()
    }
}

/// A kernel that the listing's headers name, and whose code it lacks.
#[derive(Debug)]
pub struct Absent {
    pub name: String,
    pub target: Option<String>,
}

#[derive(Default)]
struct Found {
    sections: Vec<Section>,
    absent: Vec<Absent>,
}

/// What an assembler would be given beside the source.
pub struct Surroundings<'a> {
    pub symbols: &'a [(String, i64)],
    /// For a source that does not name its own.
    pub target: Option<&'a str>,
    /// The text of the file that `.include` names, or why it cannot be had.
    pub include: &'a dyn Fn(&str) -> Result<String, String>,
}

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
        let lines = unnamed.flat_map(|section| self.documents[section.document].rows_of(section)).map(|row| row.text);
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

fn find_kernels(document: &Document) -> Result<Found, ReadError> {
    let mut found = amd::find_kernels(document);
    let Found { sections, absent } = sass::find_kernels(document.rows_outside(&found.sections))?;
    found.sections.extend(sections);
    found.absent.extend(absent);
    found.sections.sort_by_key(|section| section.rows.start);
    Ok(found)
}

fn guess<'a>(vendor: Vendor, lines: impl Iterator<Item = &'a str>) -> InstructionSet {
    match vendor {
        Vendor::Nvidia => sass::guess(lines),
        Vendor::Amd => amd::guess(lines),
    }
}

fn decode(document: &Document, section: &Section, set: InstructionSet) -> (Kernel, Vec<Call>) {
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
