//! Disassembles AMD's code objects with `llvm-objdump`, and adds the metadata that it leaves out.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{Architecture, BinaryFormat, Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind, write};
use serde::Deserialize;
use serde_json::Value;

use super::descriptor;
use super::error::Result;
use super::format::ElfHeader;
use super::part::{Part, batches};
use super::tools::Tool;
use crate::analyzer::Analyzer;

const OBJDUMP: Tool = Tool { name: "llvm-objdump", package: "LLVM (the package `llvm`, or ROCm's `rocm-llvm`)" };
/// More code than this is disassembled in parts.
const MOST_BYTES_AT_ONCE: usize = 1 << 20;
const KERNEL_ALIGNMENT: u64 = 256;
const METADATA_NOTE: u32 = 32;

type Elf<'b> = ElfFile64<'b, Endianness>;

struct Function<'b> {
    name: &'b str,
    code: &'b [u8],
    /// With their offsets into the code.
    labels: Vec<(u64, &'b str)>,
}

pub fn parts(bytes: &[u8], analyzer: &Analyzer) -> Result<Vec<Part>> {
    OBJDUMP.locate()?;
    let file = Elf::parse(bytes)?;
    let (functions, metadata) = (functions(&file)?, Metadata::of(&file)?);
    // A copy of some functions would lose their source lines.
    let has_lines = file.section_by_name(".debug_line").is_some();
    let is_whole = has_lines || functions.iter().map(|it| it.code.len()).sum::<usize>() <= MOST_BYTES_AT_ONCE;
    let wanted = functions.into_iter().filter(|function| analyzer.wants(function.name));
    let part = |functions: Vec<Function>| {
        let object = if is_whole { bytes.to_vec() } else { object_with(&file, &functions)? };
        let headers = metadata.headers_of(&functions);
        Ok(Box::new(move || {
            let listing = OBJDUMP.output_for(&["-d", "--line-numbers", "-"], &object)?;
            Ok(String::from_utf8_lossy(&listing).into_owned() + &headers)
        }) as Part)
    };
    let most = if is_whole { usize::MAX } else { MOST_BYTES_AT_ONCE };
    batches(wanted, most, |function| function.code.len()).into_iter().map(part).collect()
}

/// In the order of their addresses. Assembly often leaves a function's size unset, so it ends where the next starts.
fn functions<'b>(file: &Elf<'b>) -> Result<Vec<Function<'b>>> {
    let mut symbols = Vec::new();
    for symbol in file.symbols().chain(file.dynamic_symbols()) {
        let section = symbol.section_index().map(|index| file.section_by_index(index)).transpose()?;
        if let Some(section) =
            section.filter(|it| it.kind() == object::SectionKind::Text && symbol.kind() != SymbolKind::Section)
        {
            let offset = symbol.address().wrapping_sub(section.address()) as usize;
            let is_label = symbol.kind() != SymbolKind::Text && symbol.is_local();
            symbols.push((section.index().0, offset, is_label, symbol.name()?, section.data()?));
        }
    }
    symbols.sort_by_key(|&(section, offset, is_label, name, _)| (section, offset, is_label, name));
    symbols.dedup_by_key(|&mut (section, offset, is_label, ..)| (section, offset, is_label));
    let (mut functions, mut start) = (Vec::<Function>::new(), None);
    for (section, offset, is_label, name, data) in symbols {
        let open = functions.last_mut().zip(start).filter(|(_, (own, _))| *own == section);
        match open {
            Some((open, (_, start))) if is_label => {
                open.labels.push(((offset - start) as u64, name));
                continue;
            }
            Some((open, (_, start))) => open.code = &open.code[..open.code.len().min(offset - start)],
            None => {}
        }
        functions.push(Function { name, code: data.get(offset..).unwrap_or_default(), labels: Vec::new() });
        start = Some((section, offset));
    }
    functions.retain(|function| !function.code.is_empty());
    Ok(functions)
}

/// The disassembler takes seconds to load a library's symbols, so it gets an object with only these functions.
fn object_with(file: &Elf, functions: &[Function]) -> Result<Vec<u8>> {
    // The writer does not know AMD GPUs, which differ here only in the header's machine.
    let mut object = write::Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    object.flags = file.flags();
    let text = object.section_id(write::StandardSection::Text);
    for function in functions {
        let start = object.append_section_data(text, function.code, KERNEL_ALIGNMENT);
        let labels = function.labels.iter().map(|&(offset, name)| (offset, name, SymbolKind::Label));
        for (offset, name, kind) in [(0, function.name, SymbolKind::Text)].into_iter().chain(labels) {
            object.add_symbol(write::Symbol {
                name: name.into(),
                value: start + offset,
                size: 0,
                kind,
                scope: object::SymbolScope::Compilation,
                weak: false,
                section: write::SymbolSection::Section(text),
                flags: object::SymbolFlags::None,
            });
        }
    }
    let mut bytes = object.write()?;
    let (header, _) = object::from_bytes_mut::<ElfHeader>(&mut bytes).expect("an ELF file starts with its header");
    header.e_machine.set(object::LittleEndian, object::elf::EM_AMDGPU);
    Ok(bytes)
}

#[derive(Deserialize)]
struct Note {
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<BTreeMap<String, Value>>,
    #[serde(rename = "amdhsa.target")]
    target: Option<String>,
}

#[derive(Default)]
struct Metadata {
    target: Option<String>,
    /// Each kernel's entry in the assembler's form, by name.
    entries: HashMap<String, String>,
    /// The same for its descriptor, which says what the launch really allocates.
    headers: HashMap<String, String>,
}

impl Metadata {
    /// A library that was linked from many objects has a note for each.
    fn of(file: &Elf) -> Result<Self> {
        let (endian, mut metadata) = (file.elf_header().endian()?, Self::default());
        for section in file.elf_section_table().iter() {
            for note in section.notes(endian, file.data())?.into_iter().flatten() {
                let note = note?;
                if note.name() == b"AMDGPU" && note.n_type(endian).0 == METADATA_NOTE {
                    metadata.add(rmp_serde::from_slice(note.desc())?);
                }
            }
        }
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            let (Some(kernel), Some(section)) = (symbol.name()?.strip_suffix(".kd"), symbol.section_index()) else {
                continue;
            };
            if let Some(Ok(bytes)) =
                file.section_by_index(section)?.data_range(symbol.address(), 64)?.map(TryInto::try_into)
            {
                metadata
                    .headers
                    .insert(kernel.into(), descriptor::header(kernel, bytes, file.elf_header().e_flags(endian).0));
            }
        }
        Ok(metadata)
    }

    fn add(&mut self, Note { kernels, target }: Note) {
        self.target = target.or(self.target.take());
        for kernel in kernels {
            let fields = kernel.iter().filter(|(key, _)| *key != ".args");
            let entry = fields.fold(arguments_of(&kernel), |entry, (key, value)| format!("{entry}  {key}: {value}\n"));
            let name = kernel.get(".symbol").and_then(Value::as_str).unwrap_or_default();
            self.entries.insert(name.strip_suffix(".kd").unwrap_or(name).into(), entry);
        }
    }

    /// What a disassembly leaves out, as assembly has it.
    fn headers_of(&self, functions: &[Function]) -> String {
        let mut text = String::from("\n");
        functions.iter().for_each(|function| _ = writeln!(text, ".type {},@function", function.name));
        text.extend(functions.iter().filter_map(|function| self.headers.get(function.name)).map(String::as_str));
        text += ".amdgpu_metadata\n";
        text.extend(functions.iter().filter_map(|function| self.entries.get(function.name)).map(String::as_str));
        text.extend(self.target.iter().map(|target| format!("amdhsa.target: {target}\n")));
        text + ".end_amdgpu_metadata\n"
    }
}

/// Starts a kernel's entry.
fn arguments_of(kernel: &BTreeMap<String, Value>) -> String {
    let arguments = kernel.get(".args").and_then(Value::as_array).into_iter().flatten();
    let entry = |argument: &Value| {
        let kind = argument[".value_kind"].as_str().unwrap_or_default().escape_debug();
        format!("  - .offset: {}\n    .size: {}\n    .value_kind: {kind}\n", argument[".offset"], argument[".size"])
    };
    arguments.map(entry).fold("- .args:\n".into(), |text, entry| text + &entry)
}
