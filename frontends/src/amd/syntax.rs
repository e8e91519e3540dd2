//! Takes AMD instructions apart into operations, and writes pairs, waits and no-ops.

use warpwave_ir::{
    Algebra, Class, Effect, Element, Factor, Flow, Input, Instruction, Layout, Nature, Operand, Product, Role, Syntax,
    Wait,
};

use super::mnemonic::{Family, Mnemonic};
use super::operand::{self, EXEC, FLAT_SCRATCH, Field, M0, VCC, lane_mask};
use super::operation::{Operation, split_pair};
use super::{comparable, counters, expression};
use crate::document::Document;
use crate::instruction_set::InstructionSet::{self, *};
use crate::instruction_set::Vendor;
use crate::operations;
use crate::section::Section;
use crate::text::{split_commas, split_word};

/// Every chip takes this many turns in one `s_nop`.
const LONGEST_NOP: u32 = 8;

#[derive(Debug)]
pub(super) struct Amd(pub InstructionSet);

impl Syntax for Amd {
    fn nature(&self, instruction: &Instruction) -> Nature {
        use Class::*;
        let text = instruction.text.to_ascii_lowercase();
        let (word, operands) = split_word(&text);
        let stem = Mnemonic::new(word).map_or("", |mnemonic| mnemonic.stem);
        let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
        let sets_mode =
            has(&["setreg", "_mode", "setvskip", "set_vgpr_msb", "gpr_idx", "tensor_", "ds_gws", "subvector"]);
        let is_volatile = has(&[
            " glc",
            " sc0",
            " sc1",
            "scope:",
            " gds",
            "time",
            "sendmsg",
            "ds_append",
            "ds_consume",
            "_direct",
            "_param",
        ]) || instruction.access.is_some_and(|access| access.layout == Layout::Atomic);
        let is_counter_wait = !has(&["depctr", "wait_alu", "wait_event", "xcnt", "asynccnt", "tensorcnt"]);
        match instruction.class {
            Unknown => Nature::Opaque,
            _ if sets_mode || matches!(instruction.flow, Flow::Call(_) | Flow::Return) => Nature::Opaque,
            class if instruction.effect == Effect::Fence && class != Nop => Nature::Opaque,
            Wait if is_counter_wait => Nature::Filler,
            Hint => Nature::Filler,
            Nop if matches!(stem, "nop" | "setprio") => Nature::Filler,
            Branch | Barrier | Wait | Nop | AsyncCopy | SpecialRead => Nature::Ordered,
            _ if is_volatile || instruction.operands().next().is_none() => Nature::Ordered,
            _ if matches!(stem, "nop" | "getpc" | "get_pc" | "mfma_ld_scale") || word.starts_with("exp") => {
                Nature::Ordered
            }
            Shuffle | Lane | Matrix => Nature::AcrossLanes,
            // CDNA1 moves accumulators through its matrix unit.
            Move if self.0 == Cdna1 && word.contains("accvgpr") => Nature::AcrossLanes,
            _ if has(&["dpp", "permlane", "quad_perm", "row_", "wave_", "_tr_", "image_sample", "interp"]) => {
                Nature::AcrossLanes
            }
            // Later chips leave it to the code to keep scalar results apart from their vector readers.
            Scalar if self.0 >= Rdna1 || has(&["m0", "exec"]) => Nature::Delicate,
            Scalar => Nature::Plain,
            class if class.is_memory() && !has(&["image_", "addtid", "lds_"]) => Nature::Plain,
            _ if instruction.writes().any(|it| !it.file.is_per_lane()) => Nature::Delicate,
            Fp32Packed if !operands.contains("op_sel:") => Nature::Plain,
            _ if has(&["sdwa", "_sel", "mix"]) => Nature::Delicate,
            Fp32 | Fp16 | Integer | Shift | Multiply | Move | MinMax | WideInteger => Nature::Plain,
            _ => Nature::Delicate,
        }
    }

    fn operations(&self, instruction: &Instruction) -> Vec<warpwave_ir::Operation> {
        let text = instruction.text.to_ascii_lowercase();
        let (first, second) = split_pair(&text);
        let masks = Vec::from_iter(instruction.sources.iter().copied().filter(|it| it.first() == EXEC));
        let halves = [first].into_iter().chain(second).map(|half| with_algebra(&Operation::parse(half).ok()?, &masks));
        let symbols = operations::symbols(&instruction.text);
        halves.collect::<Option<_>>().filter(|_| symbols.is_empty() && !text.contains("lds_direct")).unwrap_or_else(
            || {
                let mut whole = operations::whole(instruction, name(&text) + &symbols);
                self.add_implicit_inputs(&mut whole, instruction, &text);
                vec![whole]
            },
        )
    }

    fn add_products(&self, instruction: &Instruction, products: &mut Vec<Product>) {
        let Some((work, whole)) = instruction.work.zip(operations::product(instruction, Factor::Literal)) else {
            return;
        };
        if instruction.class == Class::Dot {
            let lanes = 32 * instruction.sources.last().map_or(1, |mask| mask.count());
            products
                .push(Product { shape: [1, 1, work.flops / (2 * lanes * instruction.results.len() as u32)], ..whole });
        } else if work.is_packed || instruction.results.len() > 1 || instruction.text.contains("_mix") {
            for operation in self.operations(instruction) {
                products.extend(elementwise(&operation, if work.is_packed { 2 } else { 1 }));
            }
        } else {
            products.push(whole);
        }
    }

    fn with_swapped_factors(&self, instruction: &Instruction) -> Option<Instruction> {
        let text = instruction.text.to_ascii_lowercase();
        let operation = Operation::parse(&text).ok()?;
        let is_bare = |field: &Field| operand::registers(field.text).is_some_and(|(rest, _)| rest.is_empty());
        let is_product = matches!(operation.mnemonic.name, "fma_f32" | "fmac_f32" | "fma_f64" | "fmac_f64");
        (is_product && operation.operands.fields.iter().all(is_bare)).then_some(())?;
        operations::swap_factors(instruction, operations::with_swapped_fields(&instruction.text)?)
    }

    fn paired(&self, first: &Instruction, second: &Instruction) -> Option<Instruction> {
        let parity = |it: &Instruction| Some(it.results.first()?.first().index % 2);
        let is_wave32 = first.sources.last().is_some_and(|mask| mask.count() == 1);
        (self.0 >= Rdna3 && is_wave32 && parity(first)? != parity(second)?).then_some(())?;
        let [x, y] = [first, second].map(|own| {
            let forms = [Some(own.clone()), self.with_swapped_factors(own)];
            Vec::from_iter(forms.into_iter().flatten().filter_map(|form| as_half(&form.text.to_ascii_lowercase())))
        });
        let texts = x.iter().flat_map(|x| y.iter().flat_map(move |y| [format!("{x} :: {y}"), format!("{y} :: {x}")]));
        texts.filter_map(|text| self.read(&text)).next().map(|pair| Instruction { line: first.line, ..pair })
    }

    fn waiting(&self, waits: &[Wait]) -> Vec<Instruction> {
        counters::wait_texts(self.0, waits).iter().filter_map(|text| self.read(text)).collect()
    }

    fn can_hint(&self, wait: Wait) -> bool {
        counters::can_hint(wait)
    }

    fn idling(&self, turns: u32) -> Vec<Instruction> {
        let lengths = (0..turns).step_by(LONGEST_NOP as usize).map(|done| (turns - done).min(LONGEST_NOP));
        lengths.filter_map(|length| self.read(&format!("s_nop {}", length - 1))).collect()
    }
}

impl Amd {
    /// Those that matter to no wait and no count of registers, and so are not among the sources.
    fn add_implicit_inputs(&self, whole: &mut warpwave_ir::Operation, instruction: &Instruction, text: &str) {
        let Some(mnemonic) = Mnemonic::new(split_word(text).0) else { return };
        let is_ordered =
            self.nature(instruction) == Nature::Ordered && !matches!(instruction.class, Class::Branch | Class::Wait);
        if is_ordered && (instruction.class != Class::Barrier || self.0 == Rdna4) || text.contains("interp") {
            whole.inputs.push(Operand::single(M0, Role::Source).into());
        }
        if matches!(mnemonic.family, Family::Flat | Family::Scratch) {
            whole.inputs.push(lane_mask(FLAT_SCRATCH, 64, Role::Source).into());
        }
        let fills_words = mnemonic.stem.starts_with("pk_")
            || ["24", "32", "64"].iter().any(|bits| mnemonic.first_type().ends_with(bits));
        let skips_some =
            ["sdwa", "dst_sel", "dpp", "row_", "quad_perm", "wave_", "permlane"].iter().any(|it| text.contains(it));
        let is_matrix_of_words = instruction
            .work
            .and_then(|it| it.matrix)
            .is_some_and(|_| !text.contains("wmma_f16") && !text.contains("wmma_bf16"));
        if mnemonic.family == Family::Vector && !is_matrix_of_words && (!fills_words || skips_some) {
            operations::keep_results(whole);
        }
    }

    /// `None` where it is not legal. What is written here is legal on all chips of a set, or on none.
    fn read(&self, text: &str) -> Option<Instruction> {
        let document = Document::whole(text);
        let row = document.rows().next()?;
        let section = Section { rows: row.before()..row.after(), ..Section::new(Vendor::Amd, Section::UNNAMED, &row) };
        let section = section.with_wave_size(Some(32)).for_target(if self.0 == Rdna4 { "gfx1200" } else { "gfx1100" });
        let (mut kernel, _) = super::decode(&document, &section, self.0);
        let is_legal = kernel.diagnostics.iter().all(|it| it.code != warpwave_ir::Code::IllegalInstruction);
        kernel.code.pop().filter(|it| is_legal && it.class != Class::Unknown).map(|it| Instruction { line: 0, ..it })
    }
}

/// As half of a VOPD pair, where it has such a form.
fn as_half(text: &str) -> Option<String> {
    let Operation { mnemonic, operands } = Operation::parse(text).ok()?;
    let fields = Vec::from_iter(split_commas(operands.text));
    match (mnemonic.name, &fields[..]) {
        _ if mnemonic.family != Family::Vector || text.contains("::") => None,
        ("fma_f32", [result, a, b, addend]) if result == addend => Some(format!("v_dual_fmac_f32 {result}, {a}, {b}")),
        ("fmac_f32" | "fmaak_f32" | "fmamk_f32" | "mul_f32" | "add_f32" | "sub_f32" | "mov_b32" | "add_nc_u32", _) => {
            Some(format!("v_dual_{} {}", mnemonic.name, operands.text))
        }
        _ => None,
    }
}

fn name(text: &str) -> String {
    let (mnemonic, operands) = split_word(text);
    // The comparable form keeps only 32 bits of a number.
    let wide = split_commas(operands).filter(|_| mnemonic.contains("64")).filter_map(expression::constant);
    wide.fold(comparable::text(text, true), |name, number| format!("{name} {number}"))
}

/// For the operations that have several spellings, or whose inputs can swap.
fn with_algebra(operation: &Operation, masks: &[Operand]) -> Option<warpwave_ir::Operation> {
    let Operation { mnemonic, operands } = operation;
    let (result, sources) = operands.fields.split_first()?;
    let is_vector =
        mnemonic.family == Family::Vector && !mnemonic.text.ends_with("dpp") && !mnemonic.text.ends_with("sdwa");
    let (name, algebra, count) = match mnemonic.name {
        "mov_b32" if mnemonic.family == Family::Scalar => ("mov", Algebra::Copy, 1),
        _ if !is_vector => return None,
        "mov_b32" | "accvgpr_read_b32" | "accvgpr_write_b32" | "accvgpr_mov_b32" => ("mov", Algebra::Copy, 1),
        "fma_f32" | "fmac_f32" | "fmaak_f32" | "fmamk_f32" => ("fma_f32", Algebra::Commutative, 3),
        "mad_f32" | "mac_f32" | "madak_f32" | "madmk_f32" => ("mad_f32", Algebra::Commutative, 3),
        "fma_f64" | "fmac_f64" => ("fma_f64", Algebra::Commutative, 3),
        name @ ("pk_fma_f32" | "pk_fma_f16" | "pk_fmac_f16" | "fma_mix_f32" | "mad_mix_f32") => {
            (name, Algebra::Commutative, 3)
        }
        name @ ("add_f32" | "add_f64") => (name, Algebra::Sum, 2),
        name @ ("mul_f32" | "mul_f64" | "pk_mul_f32" | "pk_mul_f16" | "mul_lo_u32" | "add_nc_u32" | "add_u32"
        | "and_b32" | "or_b32" | "xor_b32") => (name, Algebra::Commutative, 2),
        name @ ("sub_f32" | "subrev_f32" | "max_f32" | "min_f32" | "max_num_f32" | "min_num_f32" | "lshlrev_b32") => {
            (name, Algebra::Other, 2)
        }
        "cndmask_b32" => ("cndmask", Algebra::Other, 3),
        _ => return None,
    };
    let mut inputs: Vec<_> = sources.iter().map(|field| input(field, mnemonic.is_64_bit())).collect::<Option<_>>()?;
    match name {
        _ if inputs.len() == count => {}
        "cndmask" => inputs.push(lane_mask(VCC, 32 * masks.first()?.count(), Role::Source).into()),
        _ if mnemonic.stem.ends_with("mac") => inputs.push(result.registers?.into()),
        _ => return None,
    }
    (inputs.len() == count && around_register(result)?.is_empty()).then_some(())?;
    for modifier in split_word(sources.last()?.text).1.split_ascii_whitespace() {
        let (selector, bits) = modifier.strip_suffix(']')?.split_once(":[")?;
        (bits.split(',').count() == count).then_some(())?;
        inputs.iter_mut().zip(bits.split(',')).for_each(|(input, bit)| input.form += &format!(" {selector}:{bit}"));
    }
    if let (3, Algebra::Commutative, Some(addend)) = (count, algebra, inputs.last_mut()) {
        addend.registers = addend.registers.map(|it| it.with_role(Role::Addend));
    }
    inputs.extend(masks.iter().filter(|_| is_vector).map(|&mask| Input::from(mask)));
    let results = vec![result.registers?.with_role(Role::Result)];
    let mut described = warpwave_ir::Operation { name: name.into(), algebra, inputs, results };
    if algebra == Algebra::Commutative && mnemonic.is_float() {
        operations::gather_signs(&mut described);
    }
    Some(described)
}

/// `None` for a value with spaces in it, which cannot be told from the modifiers after it.
fn input(field: &Field, is_wide: bool) -> Option<Input> {
    let (text, _) = split_word(field.text);
    let form = match field.registers {
        Some(_) => around_register(field)?,
        None if text != field.text && !field.text.contains(":[") => return None,
        None => match expression::constant(text) {
            Some(number) if is_wide => number.to_string(),
            Some(number) => (number as u32).to_string(),
            None => text.into(),
        },
    };
    Some(Input { form, registers: field.registers })
}

/// `-||` for `-|v2|`. `None` unless the register is numbered or a mask, and modifiers are lists.
fn around_register(field: &Field) -> Option<String> {
    let (text, modifiers) = split_word(field.text);
    let (after, _) = operand::registers(text)?;
    let is_condition = ["vccz", "execz", "scc"].iter().any(|name| text.contains(name));
    (!is_condition && modifiers.split_ascii_whitespace().all(|it| it.contains(":["))).then_some(())?;
    let before = &text[..text.len() - after.len()];
    Some([&before[..before.rfind(['-', '|', '(']).map_or(0, |at| at + 1)], after].concat())
}

/// The products of a multiply-add on so many values in each lane.
fn elementwise(operation: &warpwave_ir::Operation, values: usize) -> Vec<Product> {
    let ([a, b, addend, ..], [result]) = (&operation.inputs[..], &operation.results[..]) else { return Vec::new() };
    let product = |is_upper: bool| {
        let pick = |input: &Input| {
            let selector = if is_upper { " op_sel_hi:" } else { " op_sel:" };
            let chosen = input.form.split_once(selector).map_or(is_upper, |(_, bit)| bit.starts_with('1'));
            Some(Element::of_two(input.registers?, chosen))
        };
        let factors = [a, b].map(|input| pick(input).map_or(Factor::Literal, Factor::Element));
        Product { factors, addend: pick(addend), result: Element::of_two(*result, is_upper), shape: [1; 3] }
    };
    let is_product = operation.name.contains("ma") && operation.algebra == Algebra::Commutative;
    [false, true].into_iter().take(if is_product { values } else { 0 }).map(product).collect()
}
