//! What one instruction reads, writes and does.

use warpwave_ir::{
    Access, Address, Class, Counter, DataType, Effect, Flow, Layout, Operand, Register, RegisterFile, Role, Signal,
    Space, Wait, Work,
};

use super::line::split_guard;
use super::opcodes::{self, Mnemonic, Opcode, Results};
use super::operand::{self, Field, Named};
use super::widths::{self, Widths};
use super::{CARRY, MATRIX_GROUPS, WAVE_SIZE, integer, matrix};
use crate::InstructionSet;
use crate::builder::{Builder, Fault};
use crate::link::{Destination, LinkKind};
use crate::text::{split_commas, split_word};

const PREDICATES: u8 = 7;

struct Parsed<'a> {
    mnemonic: Mnemonic<'a>,
    opcode: Opcode,
    fields: Vec<Field<'a>>,
    is_maxwell: bool,
}

pub(super) fn describe(builder: &mut Builder, original: &str, set: InstructionSet) -> Result<(), Fault> {
    let text = original.to_ascii_uppercase();
    let (guard, body) = split_guard(&text);
    let (mnemonic, operands) = split_word(body);
    let mnemonic = Mnemonic::new(mnemonic);
    let opcode = opcodes::lookup(mnemonic.base).ok_or(Fault::UnknownOpcode)?;
    let fields: Vec<_> = split_commas(operands).map(Field::parse).collect();
    if fields.iter().any(|field| field.text.is_empty()) {
        return Err(Fault::missing_operand());
    }
    let parsed = Parsed { mnemonic, opcode, fields, is_maxwell: set == InstructionSet::Maxwell };
    let never_runs = guard.map(|guard| add_guard(builder, Field::parse(guard))).transpose()?.unwrap_or(false);
    builder.current().class = opcode.class;
    let (results, widths) = parsed.shape(builder)?;
    if never_runs {
        (builder.current().class, builder.current().work, builder.current().access) = (Class::Nop, None, None);
        return Ok(());
    }
    parsed.add_operands(builder, results, widths)?;
    builder.current().class = parsed.class(widths);
    match opcode.class {
        Class::Branch => parsed.add_flow(builder, original),
        Class::Wait => parsed.add_waits(builder),
        _ => {
            integer::describe(builder, mnemonic, &parsed.fields, results, set);
            Ok(())
        }
    }
}

/// Returns whether the guard is `!PT`, which ptxas uses for padding.
fn add_guard(builder: &mut Builder, field: Field) -> Result<bool, Fault> {
    let predicate = field.register.filter(Named::is_predicate).ok_or_else(|| Fault::operand(field.text))?;
    let negated = field.text.starts_with('!');
    match run_of(predicate, 1, Role::Source).ok_or_else(|| Fault::operand(field.text))? {
        Some(operand) => builder.guard(operand.first(), negated),
        None => return Ok(negated),
    }
    Ok(false)
}

/// The outer `None` is a register that does not exist; the inner one is a constant register.
fn run_of(register: Named, count: u32, role: Role) -> Option<Option<Operand>> {
    register.index.map_or(Some(None), |index| Operand::new(register.file, index, count, role).map(Some))
}

impl Parsed<'_> {
    /// Sets the work and the memory access, and returns how many operands are results and how wide all are.
    fn shape(&self, builder: &mut Builder) -> Result<(usize, Widths), Fault> {
        let (mut results, mut widths) = (self.result_count(), widths::of(self.mnemonic, self.opcode, self.is_maxwell));
        let mut bytes = widths::access_bytes(self.mnemonic);
        let instruction = builder.current();
        instruction.work = self.vector_work();
        if self.opcode.class.is_matrix() {
            let unreadable = || Fault::Unreadable("its matrix shape is not understood".into());
            let product = matrix::product(self.mnemonic, &self.fields).ok_or_else(unreadable)?;
            (instruction.work, instruction.access, widths) = (product.work, product.shared_read, product.widths);
        } else if let Some(texture) = widths::texture(self.mnemonic, &self.fields, self.is_maxwell) {
            let named = self.fields.iter().take(texture.0).zip(texture.1.results).filter(|it| !it.0.is_zero_register());
            bytes = 4 * named.map(|(_, registers)| registers).sum::<u32>();
            (results, widths) = texture;
        } else if self.mnemonic.has("256") && results > 0 {
            results = 2;
        }
        if let Some(space) = self.opcode.space {
            // A bulk copy takes its size from a descriptor.
            let bytes = if self.mnemonic.base.starts_with('U') { 0 } else { bytes as u16 };
            let offset = self.fields.iter().find(|field| field.is_address()).map_or(0, Field::offset);
            let is_store = matches!(self.opcode.class, Class::SharedStore | Class::GlobalStore);
            let layout = match self.mnemonic.base {
                "LDSM" | "STSM" => Layout::Rows,
                "ATOMS" => Layout::Atomic,
                _ => Layout::Lanes,
            };
            instruction.access = Some(Access { space, is_store, bytes, offset, address: self.address(), layout });
        }
        let least = match (instruction.work, self.opcode.results) {
            (Some(_), _) => 4 - usize::from(self.opcode.class == Class::MatrixAsync),
            (None, Results::None) => usize::from(self.opcode.space.is_some()),
            (None, _) => 1 + usize::from(self.opcode.space.is_some()),
        };
        if self.fields.len() < least.max(results) { Err(Fault::missing_operand()) } else { Ok((results, widths)) }
    }

    /// A copy names its global address last. Surfaces take coordinates, and bulk copies a descriptor.
    fn address(&self) -> Address {
        let field = self.fields.iter().rfind(|field| field.is_address());
        let Some(field) =
            field.filter(|_| !self.mnemonic.base.starts_with("SU") && !self.mnemonic.base.starts_with('U'))
        else {
            return Address::Unknown;
        };
        let per_lane = field.inner_registers().find(|(_, register)| register.file == RegisterFile::Vector);
        let Some((register, Some(index))) = per_lane.map(|(_, register)| (register, register.index)) else {
            return Address::Uniform;
        };
        let scale = [("X4", 4), ("X8", 8), ("X16", 16)].into_iter().find(|(suffix, _)| register.has(suffix));
        Address::Register(Register::new(register.file, index as u8), scale.map_or(1, |(_, scale)| scale))
    }

    fn result_count(&self) -> usize {
        let predicates_from = |start: usize| self.fields.iter().skip(start).take_while(|it| it.is_predicate()).count();
        match self.opcode.results {
            Results::None => 0,
            Results::First(count) => count,
            Results::AllButLast => self.fields.len().saturating_sub(1),
            Results::Register => {
                let leading = predicates_from(0);
                if self.fields.get(leading).is_none_or(|field| field.register.is_none()) {
                    return leading.max(usize::from(self.fields.first().is_some_and(|it| it.text.ends_with("PR"))));
                }
                let with_carries = leading + 1 + predicates_from(leading + 1);
                if with_carries < self.fields.len() { with_carries } else { leading + 1 }
            }
        }
    }

    fn vector_work(&self) -> Option<Work> {
        let loads_a_constant =
            || self.fields.get(1..3).is_some_and(|factors| factors.iter().all(Field::is_zero_register));
        let (data_type, per_lane) = match self.mnemonic.base {
            "FFMA" | "FFMA32I" | "FHFMA" => (DataType::Fp32, 1),
            "FFMA2" => (DataType::Fp32, 2),
            "DFMA" => (DataType::Fp64, 1),
            "HFMA2" | "HFMA2_32I" if loads_a_constant() => return None,
            "HFMA2" | "HFMA2_32I" if self.mnemonic.has_any(&["BF16", "BF16_V2"]) => (DataType::Bf16, 2),
            "HFMA2" | "HFMA2_32I" => (DataType::Fp16, 2),
            "IDP" | "IDP4A" => (DataType::Int8, if self.mnemonic.has("2A") { 2 } else { 4 }),
            _ => return None,
        };
        Some(Work::vector(data_type, per_lane, WAVE_SIZE))
    }

    /// The class, where modifiers change it.
    fn class(&self, widths: Widths) -> Class {
        let is_wide = widths.results[0] > 1 || widths.sources[0] > 1;
        match self.opcode.class {
            Class::Multiply if self.is_maxwell && self.mnemonic.base != "XMAD" => Class::WideMultiply,
            Class::Multiply if !self.is_maxwell && self.mnemonic.has_any(&["WIDE", "HI"]) => Class::WideMultiply,
            Class::Integer | Class::MinMax | Class::Move if widths.sources[0] > 1 => Class::WideInteger,
            Class::Convert if self.is_maxwell && self.mnemonic.base == "FCHK" => Class::Compare,
            Class::Convert if is_wide => Class::Convert64,
            Class::Barrier if self.mnemonic.has("ARV") => Class::Nop,
            class => class,
        }
    }

    fn add_operands(&self, builder: &mut Builder, results: usize, widths: Widths) -> Result<(), Fault> {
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
            }
        }
        Ok(())
    }

    /// A fixed-latency instruction that reads its sources through the banks and the reuse cache.
    fn is_alu(&self) -> bool {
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
                "GDESC" => 4,
                "" if self.mnemonic.base.starts_with("SU") => self
                    .mnemonic
                    .modifiers()
                    .find_map(widths::geometry)
                    .map_or(1, |(coordinates, layers)| coordinates + layers),
                "" if register.has("64") || is_far && !register.has("U32") && !register.has("32") => 2,
                _ => 1,
            };
            add_run(builder, *field, register, count, Role::Source, None)?;
        }
        Ok(())
    }

    fn add_flow(&self, builder: &mut Builder, original: &str) -> Result<(), Fault> {
        let destination = || {
            let last = original.rsplit([' ', '\t', ',']).next().filter(|_| !self.fields.is_empty());
            let last = last.ok_or_else(Fault::missing_operand)?;
            Ok(match operand::integer(last) {
                Some(address) => Destination::Address(address as u64),
                None => Destination::Label(last.trim_matches(['`', '(', ')']).into()),
            })
        };
        // Maxwell's SYNC, BRK and CONT go where the matching SSY, PBK or PCNT said.
        let stack = |names: [&str; 3]| names.iter().position(|name| *name == self.mnemonic.base).map(|it| it as u8);
        if let Some(stack) = stack(["SSY", "PBK", "PCNT"]) {
            builder.link(LinkKind::Push(stack), destination()?);
        } else if let Some(stack) = stack(["SYNC", "BRK", "CONT"]) {
            builder.link(LinkKind::Jump, Destination::Pushed(stack));
        }
        match self.mnemonic.base {
            "BRA" | "JMP" => builder.link(LinkKind::Jump, destination()?),
            "CAL" | "JCAL" | "CALL" if self.mnemonic.has("ABS") => builder.current().flow = Flow::Call(None),
            "CAL" | "JCAL" | "CALL" => builder.link(LinkKind::Call, destination()?),
            "BRX" | "BRXU" | "JMX" | "JMXU" => builder.current().flow = Flow::Indirect,
            "RET" => builder.current().flow = Flow::Return,
            "EXIT" | "KIL" | "KILL" => builder.current().flow = Flow::Exit,
            _ => return Ok(()),
        }
        let first = self.fields.first();
        if let Some(condition) = first.filter(|field| field.is_predicate()) {
            add_guard(builder, *condition)?;
        } else if first.is_some_and(|field| field.text.starts_with("CC."))
            || self.mnemonic.has_any(&["DIV", "CONV", "ANY"])
        {
            // These depend on state that has no name of its own.
            builder.guard(CARRY, false);
        }
        Ok(())
    }

    fn add_waits(&self, builder: &mut Builder) -> Result<(), Fault> {
        if self.mnemonic.base == "LDGDEPBAR" {
            builder.current().effect = Effect::Commit;
            if builder.current().control.is_none() {
                builder.signal(Signal::finished(Counter(0)));
            }
        } else if self.mnemonic.base == "DEPBAR" || self.mnemonic.has("DEPBAR") {
            let scoreboard = |digit: &str| digit.trim().parse().ok().filter(|&it| it < MATRIX_GROUPS.0).map(Counter);
            for (index, field) in self.fields.iter().enumerate() {
                let unreadable = || Fault::operand(field.text);
                if let Some(list) = field.text.strip_prefix('{') {
                    for digit in list.trim_end_matches('}').split(',') {
                        builder.wait(Wait { counter: scoreboard(digit).ok_or_else(unreadable)?, at_most: 0 });
                    }
                } else if index == 0 {
                    let counter = if field.text == "GSB0" {
                        Some(MATRIX_GROUPS)
                    } else {
                        field.text.strip_prefix("SB").and_then(scoreboard)
                    };
                    let at_most = self.fields.get(1).and_then(|it| u8::try_from(operand::integer(it.text)?).ok());
                    builder.wait(Wait {
                        counter: counter.ok_or_else(unreadable)?,
                        at_most: at_most.ok_or_else(Fault::missing_operand)?,
                    });
                }
            }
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

/// The register that a field names, unless it is a constant one.
pub(super) fn register_of(field: &Field) -> Option<Register> {
    run_of(field.register?, 1, Role::Source)?.map(Operand::first)
}
