//! Finds out which function each call goes to, from the instructions that put its address into registers.

use std::collections::HashMap;
use std::ops::Range;

use warpwave_ir::{Flow, InstructionId, Kernel, Operand, Register};

use super::mnemonic::Mnemonic;
use super::{expression, operand};
use crate::calls::{Call, Callee};
use crate::text::{split_commas, split_word};

/// What a pair of scalar registers holds.
#[derive(Clone)]
enum Pointer {
    /// The address of the next instruction, where the listing shows it.
    ProgramCounter(Option<u64>),
    /// The place in the offset table that has this function's address.
    TableEntry(String),
    Function(Callee),
}

/// Follows the code in the order of the listing.
#[derive(Default)]
pub(super) struct CallTracker {
    /// Each pointer with the instructions during which it is held.
    pointers: Vec<(Pointer, Range<u32>)>,
    /// An index into `pointers`, by the low register of its pair.
    held: HashMap<Register, usize>,
    calls: Vec<(InstructionId, usize)>,
}

impl CallTracker {
    /// Takes each instruction, in its own case, with the address of the one after it.
    pub fn follow(&mut self, text: &str, id: InstructionId, next_address: Option<u64>) {
        let (mnemonic, operands) = split_word(text);
        let mnemonic = mnemonic.to_ascii_lowercase();
        let is_relevant = !self.held.is_empty() || mnemonic.starts_with("s_get") || operands.contains('@');
        let Some(Mnemonic { stem, .. }) = Mnemonic::new(&mnemonic).filter(|_| is_relevant) else { return };
        let fields = Vec::from_iter(split_commas(operands));
        let Some(result) = fields.first().and_then(|field| registers(field)).filter(|_| !stem.starts_with("cmp"))
        else {
            return;
        };
        let source = fields.get(1).and_then(|field| self.held.get(&registers(field)?.first())).copied();
        let symbol = |kind: &str| Some(fields.last()?.split_once(kind)?.0.trim_matches('"').to_owned());
        let pointer = match (stem, source.map(|index| &self.pointers[index].0)) {
            ("getpc" | "get_pc", _) => Some(Pointer::ProgramCounter(next_address)),
            ("swappc" | "swap_pc", _) => {
                self.calls.extend(source.map(|index| (id, index)));
                None
            }
            ("add" | "add_co", Some(Pointer::ProgramCounter(origin))) => {
                let distance = fields.last().and_then(|field| expression::constant(field));
                let address =
                    origin.zip(distance).map(|(origin, bytes)| origin.wrapping_add_signed((bytes as i32).into()));
                let callee = symbol("@rel32").map(Callee::Named).or(address.map(Callee::At));
                callee.map(Pointer::Function).or_else(|| symbol("@gotpcrel32").map(Pointer::TableEntry))
            }
            ("load", Some(Pointer::TableEntry(name))) => Some(Pointer::Function(Callee::Named(name.clone()))),
            ("mov", Some(copied)) => Some(copied.clone()),
            ("mov", None) => symbol("@abs32@lo").map(|name| Pointer::Function(Callee::Named(name))),
            _ => None,
        };
        for index in result.registers().filter_map(|register| self.held.remove(&register)) {
            self.pointers[index].1.end = id.0;
        }
        if let Some(pointer) = pointer {
            self.held.insert(result.first(), self.pointers.len());
            self.pointers.push((pointer, id.0..u32::MAX));
        }
    }

    /// Leaves out a call that a jump can reach while its registers hold something else.
    pub fn into_calls(self, kernel: &Kernel) -> Vec<Call> {
        let jump = |from: InstructionId| if let Flow::Jump(to) = kernel[from].flow { Some((from, to)) } else { None };
        let jumps = std::cell::LazyCell::new(|| Vec::from_iter(kernel.ids().filter_map(jump)));
        let resolve = |&(from, index): &(InstructionId, usize)| {
            let (Pointer::Function(callee), held) = &self.pointers[index] else { return None };
            let is_bypassed =
                jumps.iter().any(|(jump, to)| !held.contains(&jump.0) && held.start < to.0 && *to <= from);
            (!is_bypassed).then(|| Call { from, callee: callee.clone() })
        };
        self.calls.iter().take(MOST_CALLS).filter_map(resolve).collect()
    }
}

/// Further calls stay unknown, since each is checked against every jump.
const MOST_CALLS: usize = 1000;

fn registers(field: &str) -> Option<Operand> {
    operand::registers(&field.to_ascii_lowercase())?.1
}
