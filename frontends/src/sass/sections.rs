//! Finds where each kernel starts and ends, and what the headers around it declare.

use std::collections::{BTreeSet, HashMap};

use warpwave_ir::{BlockShape, Declared, Parameter};

use super::line::Line;
use crate::document::Row;
use crate::instruction_set::Vendor;
use crate::read_error::ReadError;
use crate::section::{Absent, Found, Section};
use crate::text::split_word;

const OLDEST_TARGET: u32 = 50;

pub(crate) fn find_kernels<'d>(rows: impl Iterator<Item = Row<'d>>) -> Result<Found, ReadError> {
    let mut scan = Scan::default();
    for row in rows {
        if !row.text.is_empty()
            && !row.text.starts_with(';')
            && scan.header(&row).is_none()
            && !is_other_directive(row.text)
        {
            scan.code(&row);
        }
    }
    scan.close_module();
    if let Some(empty) = scan.sections.last().filter(|last| !last.has_code())
        && scan.absent.iter().all(|known| !known.name.starts_with(&empty.name))
    {
        scan.absent.push(Absent { name: empty.name.clone(), target: empty.target.clone() });
    }
    scan.sections.retain(Section::has_code);
    let is_too_old =
        |section: &&Section| section.target.as_deref().and_then(sm_number).is_some_and(|sm| sm < OLDEST_TARGET);
    if let Some(old) = scan.sections.first().filter(|_| scan.sections.iter().all(|section| is_too_old(&section))) {
        return Err(ReadError::at(old.line, "Kepler and older are not supported; compile with -arch=sm_50 or later"));
    }
    scan.sections.retain(|section| !is_too_old(&section));
    Ok(Found { sections: scan.sections, absent: scan.absent })
}

fn is_other_directive(text: &str) -> bool {
    matches!(text.as_bytes(), [b'.', b'a'..=b'z', ..]) && !text.contains(':')
}

/// What the next numbers in an nvdisasm data section mean.
#[derive(Clone, Copy, Default, PartialEq)]
enum Attribute {
    #[default]
    Other,
    Registers,
    FrameSize,
    MaxThreads,
    /// Along this axis.
    RequiredThreads(usize),
    Barriers,
    SharedSize,
    /// With the latest half word, which is its offset by the time that its size comes.
    Parameter(u32),
}

#[derive(Default)]
struct Scan<'d> {
    sections: Vec<Section>,
    target: Option<String>,
    /// Headers come before and after the code, so they are gathered by name for each module of a fat binary.
    declared: HashMap<&'d str, Declared>,
    /// The functions that this module's headers list.
    listed: BTreeSet<&'d str>,
    absent: Vec<Absent>,
    module_start: usize,
    /// The kernel that headers now speak of.
    subject: &'d str,
    attribute: Attribute,
    /// The sections of a whole ELF dump show all static shared memory, so none means zero.
    shows_sections: bool,
    /// The dump has marked the end of the kernel; PTX may follow.
    is_closed: bool,
    /// Labels and control words before the first instruction of a bare paste.
    lead_in: Option<Row<'d>>,
}

impl<'d> Scan<'d> {
    /// `None` where the row is no header.
    fn header(&mut self, row: &Row<'d>) -> Option<()> {
        let text = row.text;
        if let Some(comment) = text.strip_prefix('#') {
            let (key, value) = comment.split_once(':')?;
            return self.maxas_header(&key.trim().to_ascii_lowercase(), value.trim(), row);
        }
        if let Some((_, name)) = text.strip_prefix("//").and_then(|comment| comment.split_once("nvinfo : EIATTR_")) {
            self.attribute = match name.trim() {
                "REGCOUNT" => Attribute::Registers,
                "FRAME_SIZE" => Attribute::FrameSize,
                "MAX_THREADS" => Attribute::MaxThreads,
                "REQNTID" => Attribute::RequiredThreads(0),
                "NUM_BARRIERS" => Attribute::Barriers,
                "KPARAM_INFO" => Attribute::Parameter(0),
                _ => Attribute::Other,
            };
            return Some(());
        }
        let unaddressed = text.strip_prefix("/*").and_then(|rest| rest.split_once("*/")).map_or(text, |it| it.1);
        match split_word(unaddressed.trim_ascii_start()) {
            ("Function", rest) if rest.starts_with(':') => self.open(rest[1..].trim(), row),
            ("Function", rest) => {
                let name = rest.strip_suffix(':')?;
                if self.sections.len() > self.module_start {
                    self.close_module();
                }
                self.subject = name;
            }
            (word, rest) if word.starts_with("Function:") => {
                self.open(if rest.is_empty() { &word[9..] } else { rest }, row)
            }
            (word, _) if word.starts_with("REG:") => self.resource_usage(text),
            ("code", rest) => self.set_target(split_word(rest.strip_prefix("for")?.trim()).0)?,
            (".target", rest) => self.set_target(rest.split([' ', ',']).next()?)?,
            (".headerflags", rest) => {
                let number = rest.split(['"', ' ']).find_map(|flag| flag.strip_prefix("EF_CUDA_SM"))?;
                self.set_target(&format!("sm_{number}"))?;
            }
            // CuAssembler's header. From Blackwell on, the number is in the second byte.
            (".__elf_flags", rest) => {
                let flags = u32::from_str_radix(split_word(rest).0.strip_prefix("0x")?, 16).ok()?.to_le_bytes();
                self.set_target(&format!("sm_{}", if flags[0] >= 20 { flags[0] } else { flags[1] }))?;
            }
            (".elftype", _) => {
                self.close_module();
                self.shows_sections = true;
            }
            (".section", rest) => self.section(rest.split(',').next()?.trim(), row),
            (".sectioninfo", rest) => self.facts().vector_registers = Some(number_after(rest, "SHI_REGISTERS=")?),
            (".sectionflags", rest) => self.facts().barriers = Some(number_after(rest, "SHF_BARRIERS=")?),
            (".byte", rest) if matches!(self.attribute, Attribute::Parameter(_)) => self.parameter(rest)?,
            (directive @ (".word" | ".short" | ".byte" | ".zero"), rest) => self.data(directive, rest)?,
            (word, _) => {
                let name = word.strip_prefix(".text.")?.strip_suffix(':')?;
                if self.sections.last().is_none_or(|open| open.name != name) {
                    self.open(name, row);
                }
            }
        }
        Some(())
    }

    fn maxas_header(&mut self, key: &str, value: &'d str, row: &Row) -> Option<()> {
        match key {
            "kernel" => {
                self.close_module();
                self.open(value, row);
            }
            "arch" => self.set_target(value)?,
            "regcnt" => self.facts().vector_registers = value.parse().ok(),
            "sharedsize" => self.facts().shared_bytes = value.parse().ok(),
            "barcnt" => self.facts().barriers = value.parse().ok(),
            _ => {}
        }
        Some(())
    }

    fn resource_usage(&mut self, text: &str) {
        self.listed.insert(self.subject);
        let facts = self.facts();
        facts.vector_registers = number_after(text, "REG:");
        facts.shared_bytes = number_after(text, "SHARED:");
        facts.signature.bytes = number_after(text, "CONSTANT[0]:");
        facts.scratch_bytes =
            number_after(text, "STACK:").map(|stack| stack.saturating_add(number_after(text, "LOCAL:").unwrap_or(0)));
    }

    fn section(&mut self, name: &'d str, row: &Row) {
        self.attribute = Attribute::Other;
        if let Some(kernel) = name.strip_prefix(".text.") {
            self.open(kernel, row);
        } else if let Some(kernel) = name.strip_prefix(".nv.info.") {
            self.subject = kernel;
            self.listed.insert(kernel);
        } else if let Some(kernel) = name.strip_prefix(".nv.shared.") {
            (self.subject, self.attribute) = (kernel, Attribute::SharedSize);
        }
    }

    fn data(&mut self, directive: &str, text: &'d str) -> Option<()> {
        if let Some(name) = text.strip_prefix("index@(") {
            // Other records refer to sections, such as that of the parameters.
            self.subject = name.strip_suffix(')').filter(|name| !name.starts_with(".nv."))?;
            return Some(());
        }
        let value = text.strip_prefix("0x").map_or(text.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?;
        let times = |so_far: Option<u32>| Some(so_far.unwrap_or(1).saturating_mul(value));
        let attribute = self.attribute;
        let facts = self.facts();
        match (attribute, directive) {
            (Attribute::Registers, ".word") => facts.vector_registers = Some(value),
            (Attribute::FrameSize, ".word") => facts.scratch_bytes = Some(value),
            (Attribute::MaxThreads, ".word") => facts.max_block_size = times(facts.max_block_size),
            (Attribute::RequiredThreads(axis), ".word") if axis < 3 && value > 0 => {
                facts.block_shape.get_or_insert(BlockShape([1; 3])).0[axis] = value;
                self.attribute = Attribute::RequiredThreads(axis + 1);
            }
            (Attribute::Parameter(_), ".short") => self.attribute = Attribute::Parameter(value),
            (Attribute::Barriers, ".byte") => facts.barriers = Some(value),
            (Attribute::SharedSize, ".zero") => {
                facts.shared_bytes = Some(facts.shared_bytes.unwrap_or(0).saturating_add(value))
            }
            _ => {}
        }
        Some(())
    }

    /// A record ends with four bytes, of which the top 14 bits are the size.
    fn parameter(&mut self, text: &str) -> Option<()> {
        let Attribute::Parameter(offset) = self.attribute else { return None };
        let bytes = text.split(',').map(|byte| u8::from_str_radix(byte.trim().strip_prefix("0x")?, 16).ok());
        let word = u32::from_le_bytes(bytes.collect::<Option<Vec<_>>>()?.try_into().ok()?);
        self.facts().signature.parameters.push(Parameter { offset, bytes: word >> 18, is_pointer: None });
        Some(())
    }

    fn code(&mut self, row: &Row<'d>) {
        self.is_closed |= row.text.starts_with(".....");
        let line = Line::parse(row.text);
        let has_code = !self.is_closed && self.sections.last().is_some_and(Section::has_code);
        if line.statement.as_ref().is_some_and(|it| it.is_unmistakable || has_code) || has_code && line.word.is_some() {
            if self.sections.is_empty() {
                let start = self.lead_in.unwrap_or(*row);
                self.sections.push(Section {
                    target: self.target.clone(),
                    ..Section::new(Vendor::Nvidia, Section::UNNAMED, &start)
                });
            }
            self.sections.last_mut().expect("just checked").rows.end = row.after();
        } else if line.label.is_some() || line.word.is_some() || line.statement.is_some() || line.source.is_some() {
            self.lead_in.get_or_insert(*row);
        }
    }

    fn open(&mut self, name: &'d str, row: &Row) {
        (self.subject, self.is_closed) = (name, false);
        let name = if name.is_empty() { Section::UNNAMED } else { name };
        self.sections.push(Section { target: self.target.clone(), ..Section::new(Vendor::Nvidia, name, row) });
    }

    fn set_target(&mut self, name: &str) -> Option<()> {
        sm_number(name)?;
        self.target = Some(name.to_ascii_lowercase());
        if let Some(open) = self.sections.last_mut().filter(|open| !open.has_code()) {
            open.target = self.target.clone();
        }
        Some(())
    }

    fn facts(&mut self) -> &mut Declared {
        self.declared.entry(self.subject).or_default()
    }

    fn close_module(&mut self) {
        for section in &mut self.sections[self.module_start..] {
            let name = if section.name == Section::UNNAMED && self.subject.is_empty() { "" } else { &section.name };
            section.declared = self.declared.get(name).cloned().unwrap_or_default();
            section.declared.signature.parameters.sort_by_key(|parameter| parameter.offset);
            // Without its register count the dump has no data sections, or is cut short.
            if self.shows_sections && section.declared.scratch_bytes.is_some() {
                section.declared.shared_bytes.get_or_insert(0);
            }
        }
        let mut lacking = std::mem::take(&mut self.listed);
        for section in self.sections[self.module_start..].iter().filter(|section| section.has_code()) {
            lacking.remove(section.name.as_str());
        }
        let named = lacking.into_iter().filter(|name| !name.is_empty());
        self.absent.extend(named.map(|name| Absent { name: name.into(), target: self.target.clone() }));
        self.declared.clear();
        self.module_start = self.sections.len();
    }
}

fn sm_number(target: &str) -> Option<u32> {
    target.get(..3).filter(|prefix| prefix.eq_ignore_ascii_case("sm_"))?;
    target[3..].trim_end_matches(['a', 'f', 'A', 'F']).parse().ok()
}

fn number_after(text: &str, key: &str) -> Option<u32> {
    text.split_once(key)?.1.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
