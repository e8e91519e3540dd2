//! Takes SASS instructions apart into operations, and writes their factors and reuse flags anew.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use warpwave_ir::{
    Algebra, Class, Element, Factor, Flow, Input, Instruction, Layout, Nature, Operand, Operation, Product, Role,
    Syntax,
};

use super::comparable;
use super::control::ControlCode;
use super::line::split_guard;
use super::opcodes::Mnemonic;
use super::operand::{self, CARRY, Field, ZERO_FLAG, register_of};
use crate::operations;
use crate::text::{split_commas, split_word};

const KEEP: &str = ".reuse";

#[derive(Debug)]
pub(super) struct Sass {
    pub is_maxwell: bool,
}

impl Syntax for Sass {
    fn nature(&self, instruction: &Instruction) -> Nature {
        use Class::*;
        let text = instruction.text.to_ascii_uppercase();
        let (mnemonic, operands) = parts(&text);
        let is_volatile = mnemonic.has_any(&["CV", "VOLATILE", "MMIO"])
            || !self.is_maxwell && mnemonic.has("STRONG") && !mnemonic.has("CTA")
            || ["SR_CLOCK", "SR_GLOBALTIMER", "SR_PM"].iter().any(|name| operands.contains(name))
            || instruction.access.is_some_and(|access| access.layout == Layout::Atomic);
        let has_unnamed_operands =
            ["UTC", "UTMA", "UBLK", "LDT", "STT", "USET", "SET"].iter().any(|start| mnemonic.base.starts_with(start));
        let writes_only_lanes = instruction.writes().all(|register| register.file.is_per_lane());
        match instruction.class {
            Unknown => Nature::Opaque,
            _ if has_unnamed_operands || matches!(instruction.flow, Flow::Call(_) | Flow::Return) => Nature::Opaque,
            Nop if mnemonic.base == "NOP" => Nature::Filler,
            Branch | Barrier | Wait | Nop | AsyncCopy | MatrixAsync => Nature::Ordered,
            _ if is_volatile || loads_descriptor(&text) || instruction.subclass == Some(Handshake) => Nature::Ordered,
            SpecialRead if !matches!(mnemonic.base, "S2R" | "S2UR") => Nature::Ordered,
            Shuffle | Lane | Matrix | SharedMatrixLoad => Nature::AcrossLanes,
            _ if matches!(mnemonic.base, "STSM" | "FSWZADD") => Nature::AcrossLanes,
            _ if !writes_only_lanes || matches!(mnemonic.base, "CS2R" | "LEPC") => Nature::Delicate,
            Fp32 | Integer | Shift | Multiply | Move | MinMax | Compare => Nature::Plain,
            class if class.is_memory() => Nature::Plain,
            _ => Nature::Delicate,
        }
    }

    fn operations(&self, instruction: &Instruction) -> Vec<Operation> {
        let text = instruction.text.to_ascii_lowercase().replace(KEEP, "").to_ascii_uppercase();
        // A label is one dialect's way to give an address, and the flow says where it leads.
        let is_local = instruction.class == Class::Branch && instruction.flow != Flow::Call(None);
        let symbols = if is_local { String::new() } else { operations::symbols(split_guard(&instruction.text).1) };
        vec![with_algebra(instruction, &text).filter(|_| symbols.is_empty()).unwrap_or_else(|| {
            let mut whole = operations::whole(instruction, name(instruction, &text) + &symbols);
            let (mnemonic, operands) = parts(&text);
            if split_commas(operands).any(|field| field.starts_with("CC")) {
                whole.inputs.extend([CARRY, ZERO_FLAG].map(|flag| Input::from(Operand::single(flag, Role::Source))));
            }
            let has_lane_mask = mnemonic.base.starts_with("MOV") && split_commas(operands).count() > 2;
            if has_lane_mask
                || text.contains("MRG_")
                || split_commas(operands).next().is_some_and(|it| it.contains(".H"))
            {
                operations::keep_results(&mut whole);
            }
            whole
        })]
    }

    fn add_products(&self, instruction: &Instruction, products: &mut Vec<Product>) {
        let is_plain = instruction.sources.iter().filter(|it| it.slot.is_some()).count() == 3;
        if is_plain && instruction.work.is_some_and(|work| !work.is_packed) {
            return products.extend(operations::product(instruction, Factor::Literal));
        }
        let text = instruction.text.to_ascii_uppercase();
        let (mnemonic, operands) = parts(&text);
        let fields = Vec::from_iter(split_commas(operands).map(Field::parse));
        let constant = fields.iter().take(3).find(|field| field.is_constant_bank());
        let place = constant.map(|field| BuildHasherDefault::<DefaultHasher>::new().hash_one(field.text));
        let Some(mut product) = operations::product(instruction, place.map_or(Factor::Literal, Factor::Constant))
        else {
            return;
        };
        match instruction.class {
            // Volta's later steps finish the product that the first begins.
            Class::Matrix if mnemonic.has_any(&["STEP1", "STEP2", "STEP3"]) => {}
            Class::MatrixAsync => {
                let is_in_registers = |it: &Factor| matches!(it, Factor::Element(it) if it.register.file.is_per_lane());
                let first = Some(product.factors[0]).filter(is_in_registers).unwrap_or(Factor::Shared);
                products.push(Product { factors: [first, Factor::Shared], ..product });
            }
            Class::Dot => {
                product.shape[2] = if mnemonic.has("2A") { 2 } else { 4 };
                products.push(product);
            }
            Class::Fp16 | Class::Fp32Packed => {
                products.extend([false, true].map(|is_upper| packed(instruction, &fields, product, is_upper)))
            }
            _ => products.push(product),
        }
    }

    fn control_code(&self, instruction: &Instruction) -> Option<String> {
        let code = ControlCode::of(instruction)?;
        Some(if self.is_maxwell { code.as_maxas() } else { code.as_cuassembler() })
    }

    fn with_swapped_factors(&self, instruction: &Instruction) -> Option<Instruction> {
        let text = instruction.text.to_ascii_uppercase();
        let (mnemonic, operands) = parts(&text);
        // Some chips take a sign on only one of the factors.
        let are_bare = split_commas(operands).skip(1).take(2).all(is_bare_register);
        (are_bare && matches!(mnemonic.base, "FFMA" | "DFMA")).then_some(())?;
        operations::swap_factors(instruction, operations::with_swapped_fields(&instruction.text)?)
    }

    fn with_keep(&self, instruction: &Instruction, source: usize, keep: bool) -> Option<Instruction> {
        let register = instruction.sources[source].first();
        let earlier = instruction.sources[..source].iter().filter(|it| it.first() == register).count();
        let mut fields = Vec::from_iter(instruction.text.split(',').map(str::to_owned));
        let names_it = |text: &&mut String| register_of(&Field::parse(text.trim_ascii())) == Some(register);
        // The first part holds the mnemonic and the result.
        let field = fields.iter_mut().skip(1).filter(names_it).nth(earlier)?;
        match (keep, field.to_ascii_lowercase().find(KEEP)) {
            (true, None) if is_bare_register(field.trim_start_matches([' ', '-'])) => *field += KEEP,
            (false, Some(at)) => field.replace_range(at..at + KEEP.len(), ""),
            _ => return None,
        }
        let mut changed = Instruction { text: fields.join(","), ..instruction.clone() };
        changed.sources[source].keep = keep;
        Some(changed)
    }
}

fn parts(text: &str) -> (Mnemonic<'_>, &str) {
    let (mnemonic, operands) = split_word(split_guard(text).1);
    (Mnemonic::new(mnemonic), operands)
}

fn is_bare_register(text: &str) -> bool {
    let number = text.to_ascii_lowercase().replace(KEEP, "");
    number.strip_prefix('r').is_some_and(|digits| digits.parse::<u8>().is_ok())
}

fn name(instruction: &Instruction, text: &str) -> String {
    if instruction.flow == Flow::Call(None) || loads_descriptor(text) {
        return text.into();
    }
    // The comparable form keeps only 32 bits of a number, and takes a whole float for an integer.
    let (mnemonic, operands) = parts(text);
    let is_blurred = |field: &&str| match operand::integer(field) {
        Some(_) if mnemonic.base.starts_with(['F', 'D', 'H']) && instruction.class != Class::Wait => true,
        number => number.is_some_and(|it| i32::try_from(it).is_err() && u32::try_from(it).is_err()),
    };
    split_commas(operands).filter(is_blurred).fold(comparable::text(text, true), |name, field| name + " " + field)
}

/// On Ampere, global accesses read it from these registers, and their text does not say so.
fn loads_descriptor(text: &str) -> bool {
    text.starts_with("ULDC.64") && text.ends_with("C[0X0][0X118]")
}

fn with_algebra(instruction: &Instruction, text: &str) -> Option<Operation> {
    let (mnemonic, operands) = parts(text);
    let fields = Vec::from_iter(split_commas(operands).map(Field::parse));
    let is_unmodified = mnemonic.modifiers().next().is_none();
    let is_move = mnemonic.has("MOV") && fields.len() == 4 && fields[1..3].iter().all(Field::is_zero_register);
    let (algebra, sources) = match (mnemonic.base, fields.len()) {
        ("MOV" | "MOV32I" | "UMOV", 2) if is_unmodified => (Algebra::Copy, &fields[1..]),
        ("IMAD", _) if is_move => (Algebra::Copy, &fields[3..]),
        ("FADD" | "DADD", 3) => (Algebra::Sum, &fields[1..]),
        ("FFMA" | "DFMA" | "HFMA2", 4) | ("FMUL" | "DMUL" | "HMUL2", 3) => (Algebra::Commutative, &fields[1..]),
        ("IADD", 3) | ("IADD3" | "IMAD", 4) if is_unmodified => (Algebra::Commutative, &fields[1..]),
        ("IMAD", 4) if mnemonic.modifiers().all(|it| matches!(it, "WIDE" | "U32")) => {
            (Algebra::Commutative, &fields[1..])
        }
        _ => return None,
    };
    let mut unclaimed = instruction.sources.iter().skip(instruction.guard.iter().count()).copied();
    let input = |field: &Field| match register_of(field) {
        Some(register) => {
            let registers = unclaimed.next().filter(|operand| operand.first() == register)?;
            Some(Input { form: around_register(field.text), registers: Some(registers) })
        }
        None => field.inner_registers().next().is_none().then(|| Input { form: constant(field), registers: None }),
    };
    let inputs: Vec<_> = sources.iter().map(input).collect::<Option<_>>()?;
    let is_whole =
        unclaimed.next().is_none() && instruction.results.len() == 1 && around_register(fields[0].text).is_empty();
    let name = if algebra == Algebra::Copy { "MOV" } else { split_word(split_guard(text).1).0 }.into();
    let mut operation = Operation { name, algebra, inputs, results: instruction.results.clone() };
    if algebra == Algebra::Commutative && !mnemonic.base.starts_with('I') {
        operations::gather_signs(&mut operation);
    }
    (is_whole && !text.contains("MRG_")).then_some(operation)
}

/// `-|.H1|` for `-|R2.H1|`.
fn around_register(text: &str) -> String {
    let name = text.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    [&text[..text.len() - name.len()], name.trim_start_matches(|c: char| c.is_ascii_alphanumeric())].concat()
}

/// An integer with no `0X` may stand for a float, so it stays as it is.
fn constant(field: &Field) -> String {
    let number = operand::integer(field.text).filter(|_| field.text.contains("0X"));
    number.map_or_else(|| field.text.replace(' ', ""), |number| format!("{:#x}", number as u32))
}

/// One half of a packed multiply-add. `.H0_H0` and `.F32` give one value to both halves.
fn packed(instruction: &Instruction, fields: &[Field], whole: Product, is_upper: bool) -> Product {
    let pick = |index: usize, role: Role| {
        let field = fields.get(index)?;
        let is_own = |it: &&Operand| it.role == role && Some(it.first()) == register_of(field);
        let named = field.register?;
        let is_upper = named.has("H1_H1") || is_upper && !named.has("H0_H0") && !named.has("F32");
        Some(Element::of_two(*instruction.operands().find(is_own)?, is_upper))
    };
    Product {
        factors: [1, 2].map(|index| pick(index, Role::Source).map_or(whole.factors[1], Factor::Element)),
        addend: pick(3, Role::Addend),
        result: pick(0, Role::Result).unwrap_or(whole.result),
        ..whole
    }
}
