//! Gives the operations and products that follow from an instruction's operands alone, for both vendors.

use warpwave_ir::{Algebra, Element, Factor, Input, Instruction, Operand, Operation, Product, RegisterFile, Role};

/// `name` holds all of its text but the numbers of its registers.
pub(crate) fn whole(instruction: &Instruction, name: String) -> Operation {
    let inputs = instruction.sources.iter().map(|&operand| operand.into()).collect();
    Operation { name, algebra: Algebra::Other, inputs, results: instruction.results.clone() }
}

/// For one that may write only a part of each register.
pub(crate) fn keep_results(operation: &mut Operation) {
    let results = operation.results.iter().filter(|result| result.first().file.is_per_lane());
    operation.inputs.extend(results.map(|&result| Input { form: Input::KEPT.into(), registers: Some(result) }));
}

/// A product of floats is the same whichever factor has the minus.
pub(crate) fn gather_signs(operation: &mut Operation) {
    let mut is_negated = false;
    for factor in operation.inputs.iter_mut().take(2).filter(|it| it.registers.is_some() && it.form.starts_with('-')) {
        factor.form.remove(0);
        is_negated ^= true;
    }
    operation.name.extend(is_negated.then_some('-'));
}

/// The symbols that a linker fills in, which keep their case.
pub(crate) fn symbols(text: &str) -> String {
    text.split([' ', ',']).skip(1).filter(|word| word.contains(['@', '`'])).collect()
}

/// Takes the first two sources that can be factors. `missing` stands for one that is in no register.
pub(crate) fn product(instruction: &Instruction, missing: Factor) -> Option<Product> {
    let holds_data = |it: &&Operand| it.first().file.is_per_lane() || it.first().file == RegisterFile::Scalar;
    let with_role = |role| instruction.sources.iter().filter(holds_data).filter(move |it| it.role == role);
    let mut factors = with_role(Role::Source).map(|&it| Factor::Element(it.into()));
    let work = instruction.work?;
    let shape = work.matrix.map_or([1; 3], |shape| shape.sides.map(u32::from));
    Some(Product {
        factors: [(); 2].map(|()| factors.next().unwrap_or(missing)),
        addend: with_role(Role::Addend).next().map(|&it| Element::from(it)),
        result: (*instruction.results.first()?).into(),
        shape,
    })
}

/// Exchanges the first two sources that go through the operand slots 0 and 1. `None` unless both do.
pub(crate) fn swap_factors(instruction: &Instruction, text: String) -> Option<Instruction> {
    let in_slot = |slot| instruction.sources.iter().position(|it| it.slot == Some(slot));
    let (first, second) = (in_slot(0)?, in_slot(1)?);
    let mut swapped = Instruction { text, ..instruction.clone() };
    swapped.sources.swap(first, second);
    (swapped.sources[first].slot, swapped.sources[second].slot) = (Some(0), Some(1));
    Some(swapped)
}

/// The text with the second and third of its parts between commas exchanged. A fourth must follow, or nothing.
pub(crate) fn with_swapped_fields(text: &str) -> Option<String> {
    let mut fields = Vec::from_iter(text.splitn(4, ',').map(str::trim_ascii));
    fields.get(2)?;
    fields.swap(1, 2);
    Some(fields.join(", "))
}
