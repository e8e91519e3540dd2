//! Matches an instruction's operands with the forms of its mnemonic.

use std::borrow::Cow;

use super::arguments::{Argument, Arguments, Value};
use super::chip::Chip;
use super::forms::{Form, Kinds, Slot};
use super::{combinations, fields};
use crate::amd::dialect::Dialect;
use crate::amd::mnemonic::Family;
use crate::amd::operation::Operation;
use crate::instruction_set::InstructionSet::{Cdna1, Gcn5, Rdna1};

/// The slots of the first form that the operands fit. `None` where there is no telling.
pub(super) fn fitting_form(
    chip: Chip,
    dialect: Dialect,
    operation: &Operation,
    arguments: &Arguments,
    forms: impl Iterator<Item = &'static Form> + Clone,
) -> Result<Option<&'static [Slot]>, String> {
    let is_vector = operation.mnemonic.family == Family::Vector;

    // These two flags change the data operand, and a label may look like a register.
    let is_unusual = || {
        arguments.flags().any(|flag| matches!(flag, "lds" | "tfe"))
            || matches!(operation.mnemonic.stem, "branch" | "call")
            || operation.mnemonic.text.starts_with("s_cbranch")
    };
    if !arguments.is_one_for_each_slot || !is_vector && is_unusual() {
        return Ok(None);
    }
    let asked = if is_vector { asked_encoding(arguments) } else { "" };
    let is_possible =
        |form: &&Form| if asked.is_empty() { !form.ending.ends_with("_dpp") } else { form.ending.ends_with(asked) };
    let can_narrow = forms.clone().any(|form| is_possible(&form));
    let forms = forms.filter(|form| !can_narrow || is_possible(form));
    if forms.clone().any(|form| form.slots.is_none()) {
        return Ok(None);
    }
    let mut operands = without_free_parts(operation, arguments)?;
    let may_be_old = dialect != Dialect::Llvm && matches!(chip.set, Gcn5 | Cdna1 | Rdna1);
    if may_be_old && operation.mnemonic.family == Family::Global {
        narrow_offset(operation, operands.to_mut());
    }
    let slots = best_fit(operation.mnemonic.text, &operands, forms.filter_map(|form| form.slots.as_deref()))?;
    if slots.is_some() {
        combinations::check(chip, operation, arguments)?;
    }
    Ok(slots)
}

/// The ending that the modifiers call for, if any.
fn asked_encoding(arguments: &Arguments) -> &'static str {
    let asks = |word: &str| match word.split(':').next().unwrap_or_default() {
        "dst_sel" | "dst_unused" | "src0_sel" | "src1_sel" => Some("_sdwa"),
        "quad_perm" | "dpp8" => Some("_dpp"),
        name => (name.starts_with("row_") || name.starts_with("wave_")).then_some("_dpp"),
    };
    arguments.flags().find_map(asks).or_else(|| arguments.output_modifier().map(|_| "_e64")).unwrap_or_default()
}

/// The table has buffer accesses with no address, and does not know how far a scalar access reaches.
fn without_free_parts<'o, 'a>(
    operation: &Operation,
    arguments: &'o Arguments<'a>,
) -> Result<Cow<'o, [Argument<'a>]>, String> {
    let mut operands = Cow::from(&arguments.all);
    if operation.mnemonic.family == Family::Buffer && operands.len() == 4 {
        let (address, wanted) =
            (operands[1], arguments.flags().filter(|flag| matches!(*flag, "offen" | "idxen")).count());
        let is_vgpr = address.needs == Kinds::VGPR || address.needs == Kinds::HIGH_VGPR;
        let (fits, rule) = match wanted {
            0 => (address.needs == Kinds::OFF, "without `offen` or `idxen` it is `off`"),
            1 => (is_vgpr && address.width() == Some(1), "with one of `offen` and `idxen` it is one VGPR"),
            _ => (is_vgpr && address.width() == Some(2), "with `offen` and `idxen` it is two VGPRs"),
        };
        if !fits && address.value != Value::Unknown {
            return Err(format!("{} cannot be the address of `{}`: {rule}", address.quoted(), operation.mnemonic.text));
        }
        operands.to_mut()[1] = Argument { value: Value::Nothing, needs: Kinds::OFF, ..address };
    } else if fields::is_scalar_access(operation) && operands.get(2).is_some_and(Argument::is_literal) {
        operands.to_mut()[2].needs = Kinds::INLINE_INTEGER;
    }
    Ok(operands)
}

/// Beside a scalar base, early assemblers wanted a pair of VGPRs, of which only the first is read.
fn narrow_offset(operation: &Operation, operands: &mut [Argument]) {
    let has_base = operands.last().is_some_and(|base| base.width() == Some(2));
    let place = usize::from(operands.len() == 4 || operation.mnemonic.name.starts_with("load"));
    if let Some(offset) = operands.get_mut(place).filter(|offset| has_base && offset.width() == Some(2)) {
        offset.value = Value::Unknown;
    }
}

/// Where no form fits, the complaint is about the one that comes nearest.
pub(super) fn best_fit(
    mnemonic: &str,
    operands: &[Argument],
    forms: impl Iterator<Item = &'static [Slot]> + Clone,
) -> Result<Option<&'static [Slot]>, String> {
    let as_long = forms.clone().filter(|slots| slots.len() == operands.len());
    let misfits = |slots: &'static [Slot]| (0..slots.len()).filter(move |&at| !fits(&operands[at], slots[at]));
    if let Some(slots) = as_long.clone().find(|slots| misfits(slots).next().is_none()) {
        return Ok(Some(slots));
    }
    // Of two that are as near, the roomier one has the limits that count.
    let nearness = |slots: &&'static [Slot]| {
        let room: usize = slots.iter().map(|slot| kind_names(slot.kinds).len()).sum();
        let of_wrong_kind = misfits(slots).filter(|&at| !slots[at].kinds.has(operands[at].needs)).count();
        (std::cmp::Reverse((misfits(slots).count(), of_wrong_kind)), misfits(slots).next(), room)
    };
    match as_long.max_by_key(nearness).and_then(|slots| Some((slots, misfits(slots).next()?))) {
        Some((slots, at)) => Err(misfit(mnemonic, at + 1, &operands[at], slots[at])),
        None if operands.iter().any(|it| it.value == Value::Unknown) => Ok(None),
        None => {
            let mut counts = Vec::from_iter(forms.map(<[Slot]>::len));
            counts.sort_unstable();
            counts.dedup();
            let noun = if counts == [1] { "operand" } else { "operands" };
            let counts = Vec::from_iter(counts.iter().map(usize::to_string)).join(" or ");
            Err(format!("`{mnemonic}` takes {counts} {noun}, not {}", operands.len()))
        }
    }
}

fn fits(operand: &Argument, slot: Slot) -> bool {
    // Where a plain 32-bit literal can stand, `off` is a symbol like any other.
    let takes_symbol = || slot.width == 1 && slot.kinds.has(Kinds::LITERAL) && !slot.kinds.has(Kinds::NEGATED);
    slot.kinds.has(operand.needs) && operand.width().is_none_or(|width| width == slot.width)
        || operand.needs == Kinds::OFF && takes_symbol()
}

fn misfit(mnemonic: &str, place: usize, operand: &Argument, slot: Slot) -> String {
    let rule = match operand.width() {
        Some(width) if slot.kinds.has(operand.needs) => {
            format!("takes {} register{}, not {width}", slot.width, if slot.width == 1 { "" } else { "s" })
        }
        _ if operand.needs.has(Kinds::NEGATED) && !slot.kinds.has(Kinds::NEGATED) => {
            "takes no negation or absolute value".into()
        }
        _ if operand.needs.has(Kinds::HIGH_VGPR) && slot.kinds.has(Kinds::VGPR) && slot.width == 1 => {
            "reaches only v0 to v127 in this encoding".into()
        }
        _ if operand.is_literal() && slot.kinds.has(Kinds::INLINE_INTEGER) && !slot.kinds.has(Kinds::SHORT_LITERAL) => {
            "has no room for a literal, only for an inline constant".into()
        }
        _ => {
            let names = kind_names(slot.kinds);
            let barred = kind_names(operand.needs).first().map_or(String::new(), |name| format!(", not {name}"));
            format!("takes {}{barred}", names.join(" or "))
        }
    };
    format!("{} cannot be operand {place} of `{mnemonic}`, which {rule}", operand.quoted())
}

/// Leaves out each kind that goes without saying beside a wider one.
fn kind_names(kinds: Kinds) -> Vec<&'static str> {
    const GROUPS: [&[(Kinds, &str)]; 5] = [
        &[(Kinds::VGPR, "a VGPR"), (Kinds::HIGH_VGPR, "a VGPR")],
        &[(Kinds::AGPR, "an AGPR")],
        &[
            (Kinds::SGPR, "an SGPR"),
            (Kinds::VCC, "vcc"),
            (Kinds::M0, "m0"),
            (Kinds::EXEC, "exec"),
            (Kinds::NULL, "null"),
        ],
        &[
            (Kinds::LITERAL, "a 32-bit constant"),
            (Kinds::SHORT_LITERAL, "a 16-bit constant"),
            (Kinds::INLINE_INTEGER, "an inline constant"),
            (Kinds::INLINE_FLOAT, "a float"),
            (Kinds::FLOAT_LITERAL, "a float"),
        ],
        &[(Kinds::OFF, "`off`")],
    ];
    GROUPS.iter().filter_map(|group| Some(group.iter().find(|(kind, _)| kinds.has(*kind))?.1)).collect()
}
