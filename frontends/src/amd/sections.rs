//! Finds the kernels of a listing, and what the headers around them declare.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use warpwave_ir::Declared;

use super::boundaries::{Piece, Pieces};
use super::dialect::Dialect;
use super::line::{Body, Comments, Line};
use super::metadata::{self, Metadata, Reserves};
use super::{clrx, expression, sources};
use crate::document::{Document, Row};
use crate::instruction_set::Vendor;
use crate::sass::line::is_dump_row;
use crate::section::{Absent, Found, Section, SourceFiles};
use crate::text::is_symbol_char;

/// How the row ends with which llvm-objdump starts each file.
const DISASSEMBLY_HEAD: &str = "elf64-amdgpu";

pub(crate) fn find_kernels(document: &Document) -> Found {
    let mut scan = Scan::default();
    let mut comments = Comments::default();
    for row in document.rows() {
        let (code, comment) = comments.split(row.text);
        scan.line(&row, code.trim_ascii(), comment);
    }
    scan.finish()
}

#[derive(Default)]
enum Block {
    #[default]
    None,
    Header(String, Reserves),
    Metadata(Metadata),
}

#[derive(Default)]
struct Scan {
    pieces: Pieces,
    target: Option<String>,
    /// One for each of several files that were joined.
    finished_modules: Vec<(HashMap<String, metadata::Headers>, Arc<SourceFiles>)>,
    /// By kernel name.
    declared: HashMap<String, metadata::Headers>,
    source_files: SourceFiles,
    block: Block,
    /// The target needs no registers to replay an access after a page fault.
    lacks_replay: bool,
    /// The kernel that CLRX's settings now speak of.
    clrx_kernel: Option<String>,
}

impl Scan {
    fn line(&mut self, row: &Row, code: &str, comment: &str) {
        if let Block::Metadata(metadata) = &mut self.block {
            if code.starts_with(".end_") {
                metadata.finish(&mut self.declared);
                self.block = Block::None;
            } else if let Some(target) = code.strip_prefix("amdhsa.target:").and_then(target_in) {
                self.open_module().for_each(|piece| _ = piece.section.target.get_or_insert_with(|| target.clone()));
            } else {
                metadata.line(code, &mut self.declared);
            }
            return;
        }
        if code.ends_with(DISASSEMBLY_HEAD) && self.open_module().any(|piece| piece.section.has_code()) {
            self.close_module();
            self.target = None;
        }
        let line = Line::parse(code, comment);
        // CLRX puts an address before each instruction too.
        if !matches!(line.body, Body::Instruction(_)) && is_dump_row(row.text) {
            return;
        }
        for name in line.labels() {
            if self.pieces.may_start_kernel(name) {
                self.start(name, row, line.address);
            }
            self.pieces.label(name);
        }
        match (line.body, &mut self.block) {
            (Body::Directive(key, value) | Body::Assignment(key, value), Block::Header(name, reserves))
                if !key.starts_with(".end_") =>
            {
                metadata::header_field(self.declared.entry(name.clone()).or_default(), reserves, key, value);
            }
            (Body::Directive(name, arguments), _) => self.directive(row, name, arguments),
            (Body::Instruction(text), _) => {
                if self.pieces.all.is_empty() {
                    self.start(Section::UNNAMED, row, None);
                }
                self.pieces.instruction(row, text, &line);
            }
            (Body::Unreadable(_), _) => self.pieces.add_unreadable(row),
            (Body::Nothing, _) => _ = self.driver_header(row, code),
            _ => {}
        }
    }

    fn start(&mut self, name: &str, row: &Row, address: Option<u64>) {
        let section = Section { target: self.target.clone(), ..Section::new(Vendor::Amd, name, row) };
        self.pieces.start(section, self.finished_modules.len(), address);
    }

    fn directive(&mut self, row: &Row, name: &str, arguments: &str) {
        let symbol = || arguments.split(',').next().unwrap_or_default().trim_ascii().trim_matches('"').to_owned();
        match name {
            ".amdgcn_target" => {
                self.set_target(target_in(arguments));
                self.lacks_replay = arguments.contains("xnack-") || arguments.contains("gfx803");
            }
            ".hsa_code_object_isa" => {
                let version: Vec<_> = arguments.split(',').map_while(expression::constant).collect();
                if let [major, minor, stepping] = version[..] {
                    self.set_target(Some(format!("gfx{major}{minor}{stepping:x}")));
                }
            }
            ".file" => self.source_files.extend(sources::file_entry(arguments)),
            ".globl" | ".global" => _ = self.pieces.globals.insert(symbol()),
            ".gpu" => self.set_target(clrx::target(arguments)),
            ".arch" if self.target.is_none() && clrx::generation(arguments).is_some() => {
                self.set_target(clrx::target(arguments))
            }
            ".kernel" => {
                self.pieces.functions.insert(symbol());
                self.clrx_kernel = Some(symbol());
            }
            // A kernel's code follows its settings, with or without a label.
            ".text" => self.clrx_kernel.take().into_iter().for_each(|kernel| self.start(&kernel, row, None)),
            ".amdgpu_hsa_kernel" => _ = self.pieces.functions.insert(symbol()),
            ".type" if arguments.ends_with("function") => _ = self.pieces.functions.insert(symbol()),
            ".amdhsa_kernel" => {
                self.pieces.functions.insert(symbol());
                self.block = Block::Header(symbol(), Reserves::new(!self.lacks_replay));
            }
            ".amd_kernel_code_t" => {
                if let Some(piece) = self.pieces.all.last_mut() {
                    piece.section.dialect = Dialect::OldLlvm;
                }
                let name = self.pieces.all.last().map_or(Section::UNNAMED, |piece| &piece.section.name).to_owned();
                self.pieces.functions.insert(name.clone());
                self.block = Block::Header(name, Reserves::new(!self.lacks_replay));
            }
            ".amdgpu_metadata" | ".amd_amdgpu_hsa_metadata" => self.block = Block::Metadata(Metadata::default()),
            _ if name.starts_with(".end_") => self.block = Block::None,
            _ => {
                if let Some(kernel) = &self.clrx_kernel {
                    clrx::setting(&mut self.declared.entry(kernel.clone()).or_default().declared, name, arguments);
                }
            }
        }
    }

    /// Its pieces, the last first.
    fn open_module(&mut self) -> impl Iterator<Item = &mut Piece> {
        let module = self.finished_modules.len();
        self.pieces.all.iter_mut().rev().take_while(move |piece| piece.module == module)
    }

    fn close_module(&mut self) {
        self.finished_modules
            .push((std::mem::take(&mut self.declared), Arc::new(std::mem::take(&mut self.source_files))));
    }

    /// The AMD driver and Radeon GPU Analyzer head a shader with `shader main` and lines such as `vgpr_count(24)`.
    fn driver_header(&mut self, row: &Row, code: &str) -> Option<()> {
        if let Some(name) = code.strip_prefix("shader ").map(str::trim_ascii_start) {
            self.pieces
                .functions
                .insert(Some(name).filter(|it| !it.is_empty() && it.chars().all(is_symbol_char))?.into());
            self.start(name, row, None);
            self.pieces.all.last_mut()?.section.dialect = Dialect::Other;
            return Some(());
        }
        let (key, value) = code.strip_suffix(')')?.split_once('(')?;
        let name = &self.pieces.all.last().filter(|piece| !piece.section.has_code())?.section.name;
        metadata::driver_field(&mut self.declared.entry(name.clone()).or_default().declared, key, value)
    }

    fn set_target(&mut self, target: Option<String>) {
        if self.target.is_some() || self.open_module().any(|piece| piece.address.is_some()) {
            self.close_module();
        } else {
            self.pieces
                .all
                .iter_mut()
                .filter(|piece| !piece.section.has_code())
                .for_each(|piece| piece.section.target = target.clone());
        }
        self.target = target;
    }

    fn finish(mut self) -> Found {
        if let Block::Metadata(metadata) = &mut self.block {
            metadata.finish(&mut self.declared);
        }
        self.close_module();
        // What has a header or metadata is a kernel.
        self.pieces.functions.extend(self.finished_modules.iter().flat_map(|(declared, _)| declared.keys().cloned()));
        let finish = |Piece { section, module, address, .. }| {
            let (headers, source_files) = &self.finished_modules[module];
            let metadata::Headers { declared, setup } = headers.get(&section.name).cloned().unwrap_or_default();
            Section { module, address, declared, setup, source_files: source_files.clone(), ..section }
        };
        let sections = Vec::from_iter(self.pieces.into_kernels().map(finish));
        let shown = HashSet::<_>::from_iter(sections.iter().map(|section| &section.name));
        let declared = self.finished_modules.iter().flat_map(|(declared, _)| declared);
        let declared = declared.filter(|(_, facts)| facts.declared != Declared::default()).map(|(name, _)| name);
        let lacking = BTreeSet::from_iter(declared.filter(|name| !shown.contains(name) && *name != Section::UNNAMED));
        let absent = lacking.into_iter().map(|name| Absent { name: name.clone(), target: self.target.clone() });
        Found { absent: absent.collect(), sections }
    }
}

/// `gfx90a` in `"amdgcn-amd-amdhsa--gfx90a:xnack-"`.
pub(super) fn target_in(text: &str) -> Option<String> {
    let text = text.to_ascii_lowercase();
    let start = text.find("gfx")?;
    text[start..].split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().map(str::to_owned)
}
