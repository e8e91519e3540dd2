//! Finds what no encoding can hold. Each rule gives its complaint, and keeps quiet where it cannot be sure.

use std::ops::RangeInclusive;

use warpwave_ir::{Instruction, RegisterFile};

use super::opcodes::Mnemonic;
use super::operand::{self, Field};
use super::vocabulary::register_name;
use crate::instruction_set::InstructionSet;
use crate::text::excerpt;

/// How much of a kernel's code can be judged.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Nothing,
    /// The assembler has yet to choose the registers.
    AllButRegisters,
    All,
}

/// Whether this is one of NVIDIA's names, and not that of a user's own model.
pub(super) fn knows(target: &str) -> bool {
    let number = target.strip_prefix("sm_").and_then(|number| number.parse().ok());
    matches!(number, Some(50..=121))
}

/// `instruction` has its operands already.
pub(super) fn complaint(
    scope: Scope,
    set: InstructionSet,
    mnemonic: Mnemonic,
    fields: &[Field],
    instruction: &Instruction,
) -> Option<String> {
    if scope == Scope::Nothing {
        return None;
    }
    let misaligned = if scope == Scope::All { misaligned_tuple(mnemonic, instruction) } else { None };
    misaligned
        .or_else(|| missing_uniform_register(set, instruction))
        .or_else(|| second_wide_operand(mnemonic, fields))
        .or_else(|| {
            fields
                .iter()
                .filter(|field| field.register.is_none() && field.text.contains('['))
                .find_map(|field| far_offset(mnemonic, field))
        })
}

/// Before Blackwell, the number after UR62 stands for URZ.
fn missing_uniform_register(set: InstructionSet, instruction: &Instruction) -> Option<String> {
    let mut firsts = instruction.operands().map(|it| it.first()).filter(|_| set != InstructionSet::Blackwell);
    let missing = firsts.find(|it| it.file == RegisterFile::Scalar && it.index > 63)?;
    Some(format!("`{}` does not exist on this target", register_name(missing)))
}

fn misaligned_tuple(mnemonic: Mnemonic, instruction: &Instruction) -> Option<String> {
    let multiple = |count: u32| count.next_power_of_two().min(4);
    let mut operands = instruction.results.iter().chain(&instruction.sources);
    let tuple = operands.find(|it| it.count() > 1 && u32::from(it.first().index) % multiple(it.count()) != 0)?;
    // The widths of their operands are only estimated.
    let is_estimated = ["TEX", "TLD", "TX", "TMML", "SU", "LDT", "STT", "UTC", "SYNCS", "ARRIVES", "I2I", "UI2", "UF2"];
    if is_estimated.iter().any(|start| mnemonic.base.starts_with(start)) {
        return None;
    }
    let (name, count) = (register_name(tuple.first()), tuple.count());
    Some(format!(
        "`{name}` is misaligned: `{}` takes {count} registers from there, so its number must be a multiple of {}",
        mnemonic.base,
        multiple(count)
    ))
}

/// An ALU instruction has one field that is wider than a register's number.
fn second_wide_operand(mnemonic: Mnemonic, fields: &[Field]) -> Option<String> {
    let is_plain = |field: &&Field| field.register.is_some_and(|it| it.file != RegisterFile::Scalar);
    fields.iter().skip(1).filter(|field| !is_plain(field)).nth(1)?;
    let is_uniform = |field: &Field| field.register.is_some_and(|it| it.file == RegisterFile::Scalar);
    let is_number = |field: &Field| field.register.is_none() && field.is_value() && !field.is_constant_bank();
    let is_wide = |field: &&Field| is_uniform(field) || field.is_constant_bank() || is_number(field);
    let mut wide = fields.iter().skip(1).filter(is_wide);
    let (first, mut second) = (wide.next()?, wide.next()?);
    match mnemonic.base {
        "FFMA" | "FADD" | "FMUL" | "FMNMX" | "FSEL" | "FSET" | "FSETP" | "FCMP" | "FFMA32I" | "FADD32I" | "FMUL32I"
        | "DFMA" | "DADD" | "DMUL" | "DMNMX" | "DSET" | "DSETP" | "IMAD" | "IMUL" | "XMAD" | "IADD" | "IADD3"
        | "IADD32I" | "VIADD" | "IMNMX" | "VIMNMX" | "ISET" | "ISETP" | "ICMP" | "IDP" | "SEL" | "PRMT" | "LOP"
        | "LOP32I" | "SHF" | "SHL" | "SHR" | "BFE" | "BFI" => {}
        // The shift or the truth table, which comes last, has a field of its own.
        "LEA" | "ISCADD" | "LOP3" if is_number(second) => second = wide.next().map(|_| second)?,
        // Two halves make one immediate.
        "HFMA2" | "HADD2" | "HMUL2" | "HMNMX2" | "HSET2" | "HSETP2" if is_number(first) && is_number(second) => {
            second = wide.next()?
        }
        "LEA" | "ISCADD" | "LOP3" | "HFMA2" | "HADD2" | "HMUL2" | "HMNMX2" | "HSET2" | "HSETP2" => {}
        _ => return None,
    }
    Some(format!(
        "`{}` and `{}` are one too many: `{}` has room for one constant, immediate or uniform register",
        quote(first),
        quote(second),
        mnemonic.base
    ))
}

fn far_offset(mnemonic: Mnemonic, field: &Field) -> Option<String> {
    let (before, inside) = field.text.rsplit_once('[')?;
    let terms = inside.split(']').next()?.split('+').map(str::trim_ascii);
    let offset = terms.clone().filter_map(operand::integer).reduce(i64::wrapping_add)?;

    let beyond = |what: &str, value: i64, range: RangeInclusive<i64>| {
        let (least, most) = (hex(*range.start()), hex(*range.end()));
        format!("the {what} {} in `{}` is out of range: it goes from {least} to {most}", hex(value), quote(field))
    };
    let fit = |what, value, range: RangeInclusive<i64>| (!range.contains(&value)).then(|| beyond(what, value, range));
    if field.is_constant_bank() {
        let bank = before.split(['[', ']']).nth(1).and_then(operand::integer).unwrap_or(0);
        return fit("bank", bank, 0..=31).or_else(|| fit("offset", offset, -0x8000..=0xffff));
    }
    // Some of these have fewer than 24 bits on some chips. A generic `LD` or `ST` can have 32.
    const NEAR: [&str; 14] =
        ["LDG", "STG", "LDS", "STS", "LDL", "STL", "LDSM", "STSM", "LDGSTS", "ATOM", "ATOMG", "ATOMS", "RED", "REDG"];
    let is_absolute = terms.clone().all(|term| term == "RZ" || operand::integer(term).is_some());
    let most = if is_absolute { 0xff_ffff } else { 0x7f_ffff };
    fit("offset", offset, -0x80_0000..=most).filter(|_| field.is_address() && NEAR.contains(&mnemonic.base))
}

fn hex(value: i64) -> String {
    format!("{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}

/// As the disassembler spells it, though the text is in upper case by now.
fn quote(field: &Field) -> String {
    let text = excerpt(field.text).to_ascii_lowercase();
    let spell = |word: &str| if operand::starts_with_register(word) { word.to_ascii_uppercase() } else { word.into() };
    text.split_inclusive(['[', ']', '+']).map(spell).collect()
}
