//! What one instruction reads, writes and does.

mod flow;
mod registers;

use warpwave_ir::{Access, Class, DataType, Layout, Operand, Role, Space, Term, Work};

use crate::InstructionSet;
use crate::builder::{Builder, Fault};
use crate::meaning::Meaning;
use crate::sass::legality::{self, Scope};
use crate::sass::line::split_guard;
use crate::sass::opcodes::{self, Mnemonic, Opcode, Results};
use crate::sass::operand::{Field, Named};
use crate::sass::terms::{self, Sources};
use crate::sass::widths::{self, Widths};
use crate::sass::{WAVE_SIZE, arithmetic, matrix};
use crate::text::{split_commas, split_word};

const PREDICATES: u8 = 7;

struct Parsed<'a> {
    mnemonic: Mnemonic<'a>,
    opcode: Opcode,
    fields: Vec<Field<'a>>,
    is_maxwell: bool,
}

pub(super) fn describe(builder: &mut Builder, original: &str, set: InstructionSet, scope: Scope) -> Result<(), Fault> {
    let text = builder.current().text.to_ascii_uppercase();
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
        builder.current().computations.clear();
        return Ok(());
    }
    parsed.add_operands(builder, results, widths)?;
    let complaint = legality::complaint(scope, set, mnemonic, &parsed.fields, builder.current());
    builder.illegal(complaint);
    builder.current().class = parsed.class(widths);
    builder.current().subclass = match mnemonic.base {
        "FFMA" | "FFMA32I" => Some(Class::Fp32Fused),
        "MUFU" if mnemonic.has("EX2") => Some(Class::Exponential),
        _ if opcode.class == Class::Fp16 && mnemonic.has_any(&["BF16", "BF16_V2"]) => Some(Class::Bf16),
        "S2UR" => Some(Class::ScalarSpecialRead),
        _ => None,
    };
    builder.kernel.trades_registers |= mnemonic.base == "USETMAXREG";
    match opcode.class {
        Class::Branch => parsed.add_flow(builder, original),
        Class::Wait => parsed.add_waits(builder),
        _ => {
            let (results, fields) = parsed.fields.split_at(results);
            arithmetic::describe(&mut builder.meaning(), mnemonic, results, Sources { fields, set });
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
            let offset = self.address_field().map_or(0, Field::offset);
            let is_store = matches!(self.opcode.class, Class::SharedStore | Class::GlobalStore);
            let layout = match self.mnemonic.base {
                "LDSM" | "STSM" => Layout::Rows,
                "ATOMS" | "ATOM" | "ATOMG" => Layout::Atomic,
                _ => Layout::Lanes,
            };
            let address = self.address(&mut Meaning(&mut instruction.computations));
            let stored = self.fields.last().and_then(|field| field.register).filter(|_| self.mnemonic.base == "STS");
            let data = stored.and_then(|named| run_of(named, u32::from(bytes).div_ceil(4), Role::Source)?);
            let is_generic = matches!(self.mnemonic.base, "LD" | "ST" | "ATOM" | "RED");
            instruction.access = Some(Access { space, is_store, bytes, offset, address, data, is_generic, layout });
        }
        let least = match (instruction.work, self.opcode.results) {
            (Some(_), _) => 4 - usize::from(self.opcode.class == Class::MatrixAsync),
            (None, Results::None) => usize::from(self.opcode.space.is_some()),
            (None, _) => 1 + usize::from(self.opcode.space.is_some()),
        };
        if self.fields.len() < least.max(results) { Err(Fault::missing_operand()) } else { Ok((results, widths)) }
    }

    /// A copy names its global address last. A constant has an address only where a register chooses it.
    fn address_field(&self) -> Option<&Field<'_>> {
        let is_indexed = |field: &Field| field.inner_registers().any(|(_, register)| register.index.is_some());
        self.fields.iter().rfind(|field| field.is_address() || field.is_constant_bank() && is_indexed(field))
    }

    /// Surfaces take coordinates, and bulk copies a descriptor.
    fn address(&self, meaning: &mut Meaning) -> Option<[Term; 2]> {
        let field =
            self.address_field().filter(|_| !["SU", "U"].iter().any(|it| self.mnemonic.base.starts_with(it)))?;
        Some(terms::address(meaning, field, self.mnemonic.has("E") && self.opcode.space != Some(Space::Shared)))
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
}
