//! Finds where each kernel starts and ends, and what the headers around it declare.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use warpwave_ir::Declared;

use super::line::{Body, Comments, Line};
use super::metadata::{self, Metadata};
use super::sources::{self, SourceFiles};
use super::{expression, operand};
use crate::document::{Document, Row};
use crate::text::{is_symbol_char, split_word};
use crate::{Section, Vendor};

/// Kernels start at such addresses.
const KERNEL_ALIGNMENT: u64 = 256;
/// How the row ends with which llvm-objdump starts each file.
const DISASSEMBLY_HEAD: &str = "elf64-amdgpu";

pub(crate) fn find_kernels(document: &Document) -> Vec<Section> {
    let mut scan = Scan { has_ended: true, ..Scan::default() };
    let mut comments = Comments::default();
    for row in document.rows().filter(|row| !crate::sass::is_dump_row(row.text)) {
        let (code, comment) = comments.split(row.text);
        scan.line(&row, code.trim_ascii(), comment);
    }
    scan.into_sections()
}

/// A label and the code up to the next one. Whether it starts a kernel is known only at the end of the file.
struct Piece {
    section: Section,
    address: Option<u64>,
    /// No wave can run into it from above.
    follows_end: bool,
    /// It holds something that only AMD assembly has.
    is_unmistakable: bool,
    /// A place inside it is named, so a label that follows is not the kernel's name.
    has_inner_label: bool,
    module: usize,
}

#[derive(Default)]
enum Block {
    #[default]
    None,
    Header(String),
    Metadata(Metadata),
}

#[derive(Default)]
struct Scan {
    pieces: Vec<Piece>,
    target: Option<String>,
    functions: HashSet<String>,
    branch_labels: HashSet<String>,
    /// Each with its module.
    branch_addresses: HashSet<(usize, u64)>,
    /// One for each of several files that were joined.
    finished_modules: Vec<(HashMap<String, Declared>, Arc<SourceFiles>)>,
    /// By kernel name.
    declared: HashMap<String, Declared>,
    source_files: SourceFiles,
    block: Block,
    has_ended: bool,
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
        for name in line.labels() {
            if !is_local(name) || self.pieces.is_empty() || self.functions.contains(name) {
                self.start(name, row, line.address);
            } else if let Some(piece) = self.pieces.last_mut() {
                piece.has_inner_label = true;
            }
        }
        match (line.body, &self.block) {
            (Body::Directive(key, value) | Body::Assignment(key, value), Block::Header(name))
                if !key.starts_with(".end_") =>
            {
                metadata::header_field(|| self.declared.entry(name.clone()).or_default(), key, value);
            }
            (Body::Directive(name, arguments), _) => self.directive(name, arguments),
            (Body::Instruction(text), _) => self.instruction(row, text, &line),
            // Code that is not understood belongs to a kernel that has not ended.
            (Body::Puzzle(_), _) if !self.has_ended => {
                self.pieces.last_mut().into_iter().for_each(|piece| piece.section.rows.end = row.after());
            }
            (Body::Nothing, _) => _ = self.driver_header(row, code),
            _ => {}
        }
    }

    fn start(&mut self, name: &str, row: &Row, address: Option<u64>) {
        let section = Section { target: self.target.clone(), ..Section::new(Vendor::Amd, name, row) };
        let module = self.finished_modules.len();
        self.pieces.push(Piece {
            section,
            address,
            follows_end: self.has_ended,
            is_unmistakable: false,
            has_inner_label: false,
            module,
        });
    }

    fn directive(&mut self, name: &str, arguments: &str) {
        let symbol = || arguments.split(',').next().unwrap_or_default().trim_ascii().trim_matches('"').to_owned();
        match name {
            ".amdgcn_target" => self.set_target(target_in(arguments)),
            ".hsa_code_object_isa" => {
                let version: Vec<_> = arguments.split(',').map_while(expression::constant).collect();
                if let [major, minor, stepping] = version[..] {
                    self.set_target(Some(format!("gfx{major}{minor}{stepping:x}")));
                }
            }
            ".file" => self.source_files.extend(sources::file_entry(arguments)),
            ".amdgpu_hsa_kernel" => _ = self.functions.insert(symbol()),
            ".type" if arguments.ends_with("function") => _ = self.functions.insert(symbol()),
            ".amdhsa_kernel" => {
                self.functions.insert(symbol());
                self.block = Block::Header(symbol());
            }
            ".amd_kernel_code_t" => {
                let name = self.pieces.last().map_or(Section::UNNAMED, |piece| &piece.section.name).to_owned();
                self.functions.insert(name.clone());
                self.block = Block::Header(name);
            }
            ".amdgpu_metadata" | ".amd_amdgpu_hsa_metadata" => self.block = Block::Metadata(Metadata::default()),
            _ if name.starts_with(".end_") => self.block = Block::None,
            _ => {}
        }
    }

    /// Its pieces, the last first.
    fn open_module(&mut self) -> impl Iterator<Item = &mut Piece> {
        let module = self.finished_modules.len();
        self.pieces.iter_mut().rev().take_while(move |piece| piece.module == module)
    }

    fn close_module(&mut self) {
        self.finished_modules
            .push((std::mem::take(&mut self.declared), Arc::new(std::mem::take(&mut self.source_files))));
    }

    /// The AMD driver and Radeon GPU Analyzer head a shader with `shader main` and lines such as `vgpr_count(24)`.
    fn driver_header(&mut self, row: &Row, code: &str) -> Option<()> {
        if let Some(name) = code.strip_prefix("shader ").map(str::trim_ascii_start) {
            self.functions.insert(Some(name).filter(|it| !it.is_empty() && it.chars().all(is_symbol_char))?.into());
            self.start(name, row, None);
            return Some(());
        }
        let (key, value) = code.strip_suffix(')')?.split_once('(')?;
        let name = &self.pieces.last().filter(|piece| !piece.section.has_code())?.section.name;
        metadata::driver_field(self.declared.entry(name.clone()).or_default(), key, value)
    }

    fn set_target(&mut self, target: Option<String>) {
        if self.target.is_some() || self.open_module().any(|piece| piece.address.is_some()) {
            self.close_module();
        } else {
            self.pieces
                .iter_mut()
                .filter(|piece| !piece.section.has_code())
                .for_each(|piece| piece.section.target = target.clone());
        }
        self.target = target;
    }

    fn instruction(&mut self, row: &Row, text: &str, line: &Line) {
        if self.pieces.is_empty() {
            self.start(Section::UNNAMED, row, None);
        }
        let piece = self.pieces.last_mut().expect("just started");
        piece.section.rows.end = row.after();
        let (mnemonic, operands) = split_word(text);
        let is = |prefix: &str| mnemonic.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        if is("s_branch") || is("s_cbranch") || is("s_call") {
            let target = operands.rsplit(',').next().unwrap_or_default().trim_ascii();
            match (expression::constant(target), line.address) {
                (Some(words), Some(address)) => {
                    let target = address.wrapping_add_signed(4 + 4 * i64::from(words as i16));
                    self.branch_addresses.insert((piece.module, target));
                }
                _ if is_local(target) => {}
                _ => _ = self.branch_labels.insert(target.into()),
            }
        }
        if !(is("s_nop") || is("s_code_end")) {
            self.has_ended = is("s_endpgm") || is("s_branch") || is("s_setpc");
        }
        piece.is_unmistakable =
            piece.is_unmistakable || is("s_endpgm") || operand::is_plain_register(&operands.to_ascii_lowercase());
    }

    fn into_sections(mut self) -> Vec<Section> {
        if let Block::Metadata(metadata) = &mut self.block {
            metadata.finish(&mut self.declared);
        }
        self.close_module();
        let mut kernels: Vec<Piece> = Vec::new();
        for mut piece in self.pieces {
            let name = &piece.section.name;
            let is_inner = is_local(name)
                || self.branch_labels.contains(name)
                || piece.address.is_some_and(|it| self.branch_addresses.contains(&(piece.module, it)));
            let is_aligned = piece.address.is_some_and(|address| address.is_multiple_of(KERNEL_ALIGNMENT));
            let is_declared = self.functions.contains(name);
            let continues = |open: &Piece| match open.is_unmistakable || self.functions.contains(&open.section.name) {
                _ if is_declared => false,
                true if open.section.has_code() => is_inner || !piece.follows_end && !is_aligned,
                true => true,
                false => is_inner || open.has_inner_label && !open.section.has_code(),
            };
            match kernels.last_mut().filter(|open| continues(open)) {
                Some(open) if piece.section.has_code() => {
                    open.section.rows.end = piece.section.rows.end;
                    open.is_unmistakable |= piece.is_unmistakable;
                }
                Some(open) => open.has_inner_label |= is_inner,
                None => {
                    if is_inner && !is_declared {
                        piece.section.name = Section::UNNAMED.into();
                    }
                    kernels.push(piece);
                }
            }
        }
        let finish = |Piece { section, module, .. }| Section {
            declared: self.finished_modules[module].0.get(&section.name).cloned().unwrap_or_default(),
            source_files: self.finished_modules[module].1.clone(),
            ..section
        };
        kernels.into_iter().filter(|kernel| kernel.is_unmistakable).map(finish).collect()
    }
}

/// Names that tools give to places inside a kernel.
fn is_local(name: &str) -> bool {
    let is_numbered =
        |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    name.starts_with(".L") || name.starts_with("label_") || ["", "BB", "L"].into_iter().any(is_numbered)
}

/// `gfx90a` in `"amdgcn-amd-amdhsa--gfx90a:xnack-"`.
fn target_in(text: &str) -> Option<String> {
    let text = text.to_ascii_lowercase();
    let start = text.find("gfx")?;
    text[start..].split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().map(str::to_owned)
}
