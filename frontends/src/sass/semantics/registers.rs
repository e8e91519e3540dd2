//! Finds the registers that an instruction reads and writes.

use warpwave_ir::{Class, Operand, Register, RegisterFile, Role, Signal, Space};

use crate::builder::{Builder, Fault};
use crate::sass::operand::{self, CARRY, Field, Named, ZERO_FLAG};
use crate::sass::vocabulary::MATRIX_GROUPS;
use crate::sass::widths::{self, Widths};

use super::parsed::{Parsed, run_of};

const PREDICATES: u8 = 7;

impl Parsed<'_> {
    pub(super) fn add_operands(&self, builder: &mut Builder, results: usize, widths: Widths) -> Result<(), Fault> {
        let (result_fields, source_fields) = self.fields.split_at(results);
        let is_alu = self.is_alu();
        let has_work = builder.current().work.is_some();
        let addend = if self.opcode.class == Class::MatrixAsync && widths.sources[2] == 1 { 1 } else { 2 };
        let mut position = 0;
        for field in source_fields {
            match field.register {
                Some(register) if register.is_predicate() => add_run(builder, *field, register, 1, Role::Source, None)?,
                Some(register) => {
                    let count =
                        if register.has("F32X2") { 2 } else { widths.sources.get(position).copied().unwrap_or(1) };
                    let role = if has_work && position == addend { Role::Addend } else { Role::Source };
                    add_run(builder, *field, register, count, role, self.slot(position).filter(|_| is_alu))?;
                }
                None if is_alu && !field.is_value() => return Err(Fault::operand(field.text)),
                None => self.add_indirect(builder, field, Role::Source)?,
            }
            position += usize::from(!field.is_predicate() && !field.is_address());
        }
        if self.is_maxwell && self.mnemonic.has_any(&["X", "XLO", "XMED", "XHI"]) {
            builder.reads(CARRY);
        }
        let mut counts = widths.results.into_iter();
        for field in result_fields {
            let Some(register) = field.register else {
                self.add_indirect(builder, field, Role::Result)?;
                continue;
            };
            let count = if register.is_predicate() { 1 } else { counts.next().unwrap_or(1) };
            add_run(builder, *field, register, count, Role::Result, None)?;
            if register.has("CC") {
                builder.writes(CARRY);
                builder.writes(ZERO_FLAG);
            }
        }
        Ok(())
    }

    /// A fixed-latency instruction that reads its sources through the banks and the reuse cache.
    pub(super) fn is_alu(&self) -> bool {
        use Class::*;
        matches!(
            self.opcode.class,
            Fp32 | Fp32Packed | Fp16 | Fp64 | Dot | Integer | Shift | Multiply | Move | MinMax | Compare | FastConvert
        ) && !matches!(self.mnemonic.base, "FSWZADD" | "LEPC")
    }

    /// Slots follow the encoding, which is not always the order of the text.
    fn slot(&self, position: usize) -> Option<u8> {
        let last_is_constant = || self.fields.last().is_some_and(Field::is_constant_bank);
        Some(match (self.mnemonic.base, position) {
            ("MOV" | "IABS" | "RRO" | "I2FP", 0) => 1,
            ("FADD" | "DADD", 1) if !self.is_maxwell => 2,
            (_, 1) if self.is_maxwell && last_is_constant() => 2,
            (_, 0..=2) => position as u8,
            _ => return None,
        })
    }

    /// Registers inside brackets, and names that stand for several registers.
    fn add_indirect(&self, builder: &mut Builder, field: &Field, role: Role) -> Result<(), Fault> {
        let file = match field.text {
            "PR" => Some(RegisterFile::Predicate),
            "UPR" => Some(RegisterFile::ScalarPredicate),
            _ => None,
        };
        if let Some(file) = file {
            let mask = self.fields.last().and_then(|last| operand::integer(last.text)).unwrap_or(-1);
            let chosen = (0..PREDICATES).filter(|index| mask >> index & 1 == 1);
            chosen.for_each(|index| builder.operand(Operand::single(Register::new(file, index), role)));
        } else if role == Role::Result || field.text.contains('[') && !field.text.contains(']') {
            return Err(Fault::operand(field.text));
        } else if field.text == "GSB0" && self.opcode.class == Class::MatrixAsync {
            builder.signal(Signal::finished(MATRIX_GROUPS));
        }
        let is_copy_target = self.opcode.class == Class::AsyncCopy && std::ptr::eq(field, &self.fields[0]);
        let is_far = self.mnemonic.has("E") && self.opcode.space != Some(Space::Shared) && !is_copy_target;
        for (word, register) in field.inner_registers() {
            let count = match word {
                "DESC" | "CX" => 2,
                // A warpgroup product has one for both factors.
                "GDESC" if self.mnemonic.base.ends_with("GMMA") => 4,
                "GDESC" => 2,
                "" if self.mnemonic.base.starts_with("SU") => self
                    .mnemonic
                    .modifiers()
                    .find_map(widths::geometry)
                    .map_or(1, |(coordinates, layers)| coordinates + layers),
                "" if register.is_pair(is_far) => 2,
                _ => 1,
            };
            add_run(builder, *field, register, count, Role::Source, None)?;
        }
        Ok(())
    }
}

fn add_run(
    builder: &mut Builder,
    field: Field,
    register: Named,
    count: u32,
    role: Role,
    slot: Option<u8>,
) -> Result<(), Fault> {
    if let Some(mut operand) = run_of(register, count, role).ok_or_else(|| Fault::operand(field.text))? {
        operand.slot = slot.filter(|_| register.file == RegisterFile::Vector);
        operand.keep = register.has("REUSE");
        builder.operand(operand);
    }
    Ok(())
}
