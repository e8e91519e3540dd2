//! Holds an instruction that has been taken apart, and works out its class, its work and its memory access.

use warpwave_ir::{Access, Class, DataType, Layout, Operand, Role, Space, Term, Work};

use crate::builder::{Builder, Fault};
use crate::instruction_set::InstructionSet;
use crate::meaning::Meaning;
use crate::sass::opcodes::{Mnemonic, Opcode, Results};
use crate::sass::operand::{Field, Named};
use crate::sass::warp::WAVE_SIZE;
use crate::sass::widths::{self, Widths};
use crate::sass::{matrix, terms};

pub(super) struct Parsed<'a> {
    pub mnemonic: Mnemonic<'a>,
    pub opcode: Opcode,
    pub fields: Vec<Field<'a>>,
    pub set: InstructionSet,
    pub is_maxwell: bool,
}

impl Parsed<'_> {
    /// Sets the work and the memory access, and returns how many operands are results and how wide all are.
    pub fn shape(&self, builder: &mut Builder) -> Result<(usize, Widths), Fault> {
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
                "ATOMS" | "ATOM" | "ATOMG" | "RED" | "REDG" | "UTMAREDG" | "UBLKRED" => Layout::Atomic,
                _ => Layout::Lanes,
            };
            let address = self.address(&mut Meaning(&mut instruction.computations));
            let stored = self
                .fields
                .last()
                .and_then(|field| field.register)
                .filter(|_| matches!(self.mnemonic.base, "STS" | "STL"));
            let data = stored.and_then(|named| run_of(named, u32::from(bytes).div_ceil(4), Role::Source)?);
            let stores_zero = stored.is_some_and(|named| named.index.is_none());
            let is_generic = matches!(self.mnemonic.base, "LD" | "ST" | "ATOM" | "RED");
            instruction.access = Some(Access {
                offset,
                address,
                data,
                stores_zero,
                is_generic,
                layout,
                ..Access::new(space, is_store, bytes)
            });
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
        Some(terms::address(
            meaning,
            field,
            self.mnemonic.has("E") && self.opcode.space != Some(Space::Shared),
            self.set,
        ))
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
    pub fn class(&self, widths: Widths) -> Class {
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

/// The outer `None` is a register that does not exist; the inner one is a constant register.
pub(super) fn run_of(register: Named, count: u32, role: Role) -> Option<Option<Operand>> {
    register.index.map_or(Some(None), |index| Operand::new(register.file, index, count, role).map(Some))
}
