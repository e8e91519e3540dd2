//! Says what counts on each generation's wait counters, and reads waits and the scheduling hints of RDNA3 and later.

use warpwave_ir::{Class, Counter, CounterInfo, Signal, Wait};

use super::expression;
use super::operand::Operands;
use super::operation::Operation;
use crate::builder::{Builder, Fault};
use crate::instruction_set::InstructionSet::{self, *};

pub(super) const LOADS: Counter = Counter(0);
pub(super) const SHARED: Counter = Counter(1);
pub(super) const EXPORTS: Counter = Counter(2);
const STORES: Counter = Counter(3);
const SCALAR_LOADS: Counter = Counter(4);
const SAMPLES: Counter = Counter(5);
const RAY_TESTS: Counter = Counter(6);
const VECTOR_RESULTS: Counter = Counter(7);
const TRANSCENDENTAL_RESULTS: Counter = Counter(8);
const SCALAR_RESULTS: Counter = Counter(9);

/// Describes each of the counters above, in the order of their numbers.
pub(super) fn of(set: InstructionSet) -> &'static [CounterInfo] {
    const GFX8: [CounterInfo; 10] = table(counter("vmcnt", 15), counter("lgkmcnt", 15), "vscnt");
    const GFX9: [CounterInfo; 10] = table(counter("vmcnt", 63), counter("lgkmcnt", 15), "vscnt");
    const GFX10: [CounterInfo; 10] = table(counter("vmcnt", 63), counter("lgkmcnt", 63), "vscnt");
    const GFX12: [CounterInfo; 10] = table(counter("loadcnt", 63), counter("dscnt", 63), "storecnt");
    match set {
        Gcn3 => &GFX8,
        Rdna1 | Rdna2 | Rdna3 => &GFX10,
        Rdna4 => &GFX12,
        _ => &GFX9,
    }
}

const fn counter(name: &'static str, capacity: u8) -> CounterInfo {
    CounterInfo { name, capacity: Some(capacity), is_hint: false }
}

const fn table(loads: CounterInfo, shared: CounterInfo, stores: &'static str) -> [CounterInfo; 10] {
    const fn hint(name: &'static str) -> CounterInfo {
        CounterInfo { name, capacity: None, is_hint: true }
    }
    [
        loads,
        shared,
        counter("expcnt", 7),
        counter(stores, 63),
        counter("kmcnt", 31),
        counter("samplecnt", 63),
        counter("bvhcnt", 7),
        hint("VALU_DEP"),
        hint("TRANS32_DEP"),
        hint("SALU_CYCLE"),
    ]
}

/// The ways by which vector memory returns data.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Path {
    Load,
    Sample,
    RayTest,
    Store,
}

pub(super) fn vector_signal(set: InstructionSet, path: Path) -> Signal {
    let counter = match path {
        Path::Store if set >= Rdna1 => STORES,
        Path::Sample if set == Rdna4 => SAMPLES,
        Path::RayTest if set == Rdna4 => RAY_TESTS,
        _ => LOADS,
    };
    let write_order = match set {
        Rdna4 => None,
        Rdna1 | Rdna2 | Rdna3 => Some(path as u8),
        _ => Some(0),
    };
    Signal { write_order, ..Signal::finished(counter) }
}

/// A flat access counts as a shared one too. Before RDNA the two ways overtake each other. Compilers disregard all
/// that for a pointer that they know to be global, so it raises alarms only where pointers may lead to LDS.
pub(super) fn flat_signals(set: InstructionSet, path: Path, may_reach_shared: bool) -> [Signal; 2] {
    let (vector, keeps_order) = (vector_signal(set, path), set >= Rdna1);
    let shared = Signal { in_order: keeps_order, is_certain: may_reach_shared, ..Signal::unordered(SHARED) };
    match may_reach_shared {
        true => [Signal { in_order: keeps_order, ..vector }, shared],
        false => [vector, shared],
    }
}

/// For `buffer_inv` and the like, by the word after the family.
pub(super) fn cache_signals(set: InstructionSet, verb: &str) -> Vec<Signal> {
    let perhaps = |counter| Signal { is_certain: false, ..Signal::unordered(counter) };
    match verb {
        // The guides do not say which counter these take.
        "gl0" | "gl1" => vec![perhaps(LOADS), perhaps(STORES)],
        "wb" | "wbinv" => vec![vector_signal(set, Path::Store)],
        _ => vec![vector_signal(set, Path::Load)],
    }
}

/// Scalar loads and messages return in any order, and count twice when they return more than one dword.
pub(super) fn scalar_signal(set: InstructionSet, bytes: u32) -> Signal {
    let counter = if set == Rdna4 { SCALAR_LOADS } else { SHARED };
    Signal { amount: if bytes > 4 { 2 } else { 1 }, ..Signal::unordered(counter) }
}

/// Lets later hints refer to this instruction's result.
pub(super) fn count_result(builder: &mut Builder, set: InstructionSet) {
    let counter = match builder.current().class {
        _ if set < Rdna3 => return,
        Class::Scalar => SCALAR_RESULTS,
        Class::Transcendental => TRANSCENDENTAL_RESULTS,
        _ => VECTOR_RESULTS,
    };
    builder.signal(Signal::finished(counter));
}

/// Adds the waits of an instruction whose name starts with `wait`.
pub(super) fn add_waits(builder: &mut Builder, set: InstructionSet, operation: &Operation) -> Result<(), Fault> {
    let operands = &operation.operands;
    let last_number = || {
        let field = operands.fields.last().ok_or_else(Fault::missing_operand)?;
        field.constant().map(|value| value as u16).ok_or_else(|| Fault::operand(field.text))
    };
    let name = operation.mnemonic.name;
    let limits = match name.trim_start_matches("waitcnt").trim_start_matches("wait").trim_start_matches('_') {
        // RDNA4 takes the old wait for `s_wait_idle`, whatever its operand.
        kind if kind == "idle" || kind.is_empty() && set == Rdna4 => {
            (0..VECTOR_RESULTS.0).map(|index| (Counter(index), 0)).collect()
        }
        "" if operands.text.starts_with(|c: char| c.is_ascii_alphabetic()) => named_limits(operands)?,
        "" => packed_limits(set, last_number()?),
        // These guard no register.
        "event" | "xcnt" | "asynccnt" | "tensorcnt" => Vec::new(),
        "alu" | "depctr" => {
            let named = calls(operands.text)
                .find(|(name, _)| *name == "depctr_va_vdst")
                .and_then(|it| expression::constant(it.1));
            let limit = named.map(|it| it as u16).or(last_number().ok().map(|bits| bits >> 12));
            limit.filter(|&it| it < 15).map(|limit| (VECTOR_RESULTS, limit)).into_iter().collect()
        }
        names => match names.split_once('_') {
            Some((high, "dscnt")) => {
                let bits = last_number()?;
                vec![(by_name(high).ok_or(Fault::UnknownOpcode)?, bits >> 8 & 63), (SHARED, bits & 63)]
            }
            _ => vec![(by_name(names).ok_or(Fault::UnknownOpcode)?, last_number()?)],
        },
    };
    for (counter, limit) in limits {
        // A field of all ones does not wait.
        if of(set)[usize::from(counter.0)].capacity.is_none_or(|capacity| limit < capacity.into()) {
            builder.wait(Wait { counter, at_most: limit as u8 });
        }
    }
    Ok(())
}

pub(super) fn can_hint(Wait { counter, at_most }: Wait) -> bool {
    matches!((counter, at_most), (VECTOR_RESULTS, 0..=3) | (TRANSCENDENTAL_RESULTS, 0..=2) | (SCALAR_RESULTS, 0))
}

/// The instructions that wait so. Hints come last, since they are about the very next one.
pub(super) fn wait_texts(set: InstructionSet, waits: &[Wait]) -> Vec<String> {
    let (mut texts, mut named, mut hints) = (Vec::new(), Vec::new(), Vec::new());
    for &Wait { counter, at_most } in waits {
        let CounterInfo { name, is_hint, .. } = of(set)[counter.index()];
        match counter {
            _ if is_hint => hints.push(format!("instid{}({name}_{})", hints.len(), at_most + 1)),
            _ if set == Rdna4 => texts.push(format!("s_wait_{name} {at_most:#x}")),
            STORES => texts.push(format!("s_waitcnt_vscnt null, {at_most:#x}")),
            _ => named.push(format!("{name}({at_most})")),
        }
    }
    texts.splice(..0, (!named.is_empty()).then(|| format!("s_waitcnt {}", named.join(" "))));
    texts.extend((!hints.is_empty()).then(|| format!("s_delay_alu {}", hints.join(" | "))));
    texts
}

fn by_name(name: &str) -> Option<Counter> {
    Some(match name.trim_end_matches("_sat") {
        "vmcnt" | "loadcnt" => LOADS,
        "lgkmcnt" | "dscnt" => SHARED,
        "expcnt" => EXPORTS,
        "vscnt" | "storecnt" => STORES,
        "kmcnt" => SCALAR_LOADS,
        "samplecnt" => SAMPLES,
        "bvhcnt" => RAY_TESTS,
        _ => return None,
    })
}

/// The parts of `name(argument) & name(argument)`. An argument that never closes is empty.
fn calls(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let start = text.trim_start_matches([' ', '\t', '&', '|', ',']);
        let (name, rest) = start.split_once('(').unwrap_or((start, ""));
        let mut depth = 1;
        let closes = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        };
        let (argument, rest) = rest.split_once(closes).unwrap_or_default();
        text = rest;
        (!start.is_empty()).then_some((name.trim_ascii(), argument.trim_ascii()))
    })
}

fn named_limits(operands: &Operands) -> Result<Vec<(Counter, u16)>, Fault> {
    let limit = |(name, argument)| Some((by_name(name)?, u16::try_from(expression::constant(argument)?).ok()?));
    calls(operands.text).map(limit).collect::<Option<_>>().ok_or_else(|| Fault::operand(operands.text))
}

fn packed_limits(set: InstructionSet, bits: u16) -> Vec<(Counter, u16)> {
    let [loads, exports, shared] = match set {
        Gcn3 => [bits & 15, bits >> 4 & 7, bits >> 8 & 15],
        Rdna1 | Rdna2 => [bits & 15 | bits >> 14 << 4, bits >> 4 & 7, bits >> 8 & 63],
        Rdna3 | Rdna4 => [bits >> 10, bits & 7, bits >> 4 & 63],
        _ => [bits & 15 | bits >> 14 << 4, bits >> 4 & 7, bits >> 8 & 15],
    };
    vec![(LOADS, loads), (EXPORTS, exports), (SHARED, shared)]
}

/// The waits that an `s_delay_alu` has announced, each with the instructions still to skip.
#[derive(Default)]
pub(super) struct Delays {
    pending: Vec<(Wait, u16)>,
}

impl Delays {
    pub fn announce(&mut self, operands: &Operands) -> Result<(), Fault> {
        let bits = match expression::constant(operands.text) {
            Some(bits) => bits as u16,
            None => delay_bits(operands.text).ok_or_else(|| Fault::operand(operands.text))?,
        };
        let wait = |id: u16| match id as u8 {
            id @ 1..=4 => Some(Wait { counter: VECTOR_RESULTS, at_most: id - 1 }),
            id @ 5..=7 => Some(Wait { counter: TRANSCENDENTAL_RESULTS, at_most: id - 5 }),
            9..=11 => Some(Wait { counter: SCALAR_RESULTS, at_most: 0 }),
            _ => None,
        };
        let hints = [(wait(bits & 15), 0), (wait(bits >> 7 & 15), bits >> 4 & 7)];
        self.pending = hints.into_iter().filter_map(|(wait, skip)| Some((wait?, skip))).collect();
        Ok(())
    }

    /// The waits that were meant for the next instruction.
    pub fn due(&mut self, text: &str) -> [Option<Wait>; 2] {
        let mut due = [None; 2];
        if self.pending.is_empty() || text.get(..11).is_some_and(|start| start.eq_ignore_ascii_case("s_delay_alu")) {
            return due;
        }
        self.pending.retain_mut(|(wait, skip)| {
            if *skip == 0 {
                due[usize::from(due[0].is_some())] = Some(*wait);
            }
            skip.checked_sub(1).map(|left| *skip = left).is_some()
        });
        due
    }
}

pub(super) fn delay_bits(text: &str) -> Option<u16> {
    calls(text).try_fold(0, |bits, (field, name)| {
        let numbered =
            |prefix, base: u16| Some(base + name.strip_prefix(prefix)?.parse::<u16>().ok().filter(|&it| it <= 4)?);
        let value = match name {
            "no_dep" | "same" => 0,
            "next" => 1,
            _ => [("valu_dep_", 0), ("trans32_dep_", 4), ("fma_accum_cycle_", 7), ("salu_cycle_", 8), ("skip_", 1)]
                .into_iter()
                .find_map(|(prefix, base)| numbered(prefix, base))?,
        };
        let (_, shift) =
            [("instid0", 0), ("instskip", 4), ("instid1", 7)].into_iter().find(|(own, _)| *own == field)?;
        Some(bits | value << shift)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_waits_match_llvm_mc() {
        for (set, loads_only, shared_only) in
            [(Gcn3, 0x0f70, 0x007f), (Gcn5, 0x0f70, 0xc07f), (Rdna2, 0x3f70, 0xc07f), (Rdna3, 0x03f7, 0xfc07)]
        {
            let capacity = |counter: Counter| u16::from(of(set)[usize::from(counter.0)].capacity.unwrap());
            assert_eq!(packed_limits(set, loads_only), [(LOADS, 0), (EXPORTS, 7), (SHARED, capacity(SHARED))]);
            assert_eq!(packed_limits(set, shared_only), [(LOADS, capacity(LOADS)), (EXPORTS, 7), (SHARED, 0)]);
        }
    }

    #[test]
    fn delay_names_match_llvm_mc() {
        assert_eq!(delay_bits("instid0(valu_dep_1) | instskip(skip_1) | instid1(salu_cycle_1)"), Some(0x04a1));
    }
}
