//! Turns labels and addresses into instruction numbers, once a whole kernel has been read.

use std::collections::HashMap;

use warpwave_ir::{Class, Code, Diagnostic, Effect, Flow, InstructionId, Kernel, Term};

use crate::builder::excerpt;

pub(crate) struct Link {
    pub from: InstructionId,
    pub kind: LinkKind,
    pub to: Destination,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LinkKind {
    Jump,
    Call,
    /// One of the places that an indirect jump goes to.
    Case,
    /// Names the place that a later [`Destination::Pushed`] of the same stack goes to.
    Push(u8),
}

pub(crate) enum Destination {
    Label(String),
    Address(u64),
    /// Bytes from the end of the branch.
    Offset(i64),
    Pushed(u8),
}

pub(crate) fn resolve(kernel: &mut Kernel, links: &[Link], addresses: &[Option<u64>]) {
    let places = Places::new(kernel, addresses);
    let mut pushed: HashMap<u8, Vec<InstructionId>> = HashMap::new();
    let mut flows = Vec::new();
    let mut cases = Vec::new();
    let mut unresolved = Vec::new();
    for link in links {
        let target = match &link.to {
            Destination::Label(name) => places.label(name, link.from),
            Destination::Address(address) => places.address(*address),
            Destination::Offset(offset) => places.after(link.from, *offset),
            Destination::Pushed(stack) => innermost(pushed.entry(*stack).or_default(), link.from),
        };
        let target = target.filter(|target| target.index() < kernel.instructions.len());
        match (link.kind, target) {
            (LinkKind::Push(stack), _) => pushed.entry(stack).or_default().extend(target),
            (LinkKind::Case, _) => cases.extend(target.map(|target| (link.from, target))),
            (LinkKind::Call, _) => flows.push((link.from, Flow::Call(target))),
            // Compilers close a kernel with a branch to itself.
            (LinkKind::Jump, Some(target)) if target == link.from && kernel[target].guard.is_none() => {
                flows.push((link.from, Flow::Exit));
            }
            (LinkKind::Jump, Some(target)) => flows.push((link.from, Flow::Jump(target))),
            (LinkKind::Jump, None) => {
                flows.push((link.from, Flow::Exit));
                unresolved.push(link.from);
            }
        }
    }
    kernel.cases = cases;
    for (from, flow) in flows {
        kernel.instructions[from.index()].flow = flow;
    }
    if let Some(&first) = unresolved.first() {
        let others =
            if unresolved.len() > 1 { format!(", nor do {} more", unresolved.len() - 1) } else { String::new() };
        let text = excerpt(kernel.text_of(&kernel[first]));
        let message = format!("`{text}` has no target in this kernel{others}; a loop may have been missed");
        kernel.diagnostics.push(Diagnostic::new(Code::UnresolvedBranch, kernel[first].line, message));
    }
    turn_calls_that_never_return_into_jumps(kernel);
    mark_return_addresses(kernel, addresses);
    mark_alignment(kernel, addresses);
    drop_padding(kernel);
    kernel.truncated = kernel.instructions.last().is_some_and(|last| last.falls_through());
}

/// The latest pushed place that is still ahead, or else the latest of all.
fn innermost(stack: &mut Vec<InstructionId>, from: InstructionId) -> Option<InstructionId> {
    while stack.len() > 1 && stack.last().is_some_and(|&place| place <= from) {
        stack.pop();
    }
    stack.last().copied()
}

struct Places<'k> {
    kernel: &'k Kernel,
    labels: HashMap<&'k str, Vec<InstructionId>>,
    addresses: Vec<u64>,
}

impl<'k> Places<'k> {
    fn new(kernel: &'k Kernel, given: &[Option<u64>]) -> Self {
        let mut labels: HashMap<_, Vec<_>> = HashMap::new();
        for label in &kernel.labels {
            labels.entry(label.name.as_str()).or_default().push(label.target);
        }
        // Sizes are only estimates where a listing has no addresses, and a wrong target is worse than none.
        let mut last = given.iter().flatten().next().copied();
        let addresses = given.iter().map_while(|given| {
            last = given.or(last);
            last
        });
        Self { kernel, labels, addresses: addresses.collect() }
    }

    fn label(&self, name: &str, from: InstructionId) -> Option<InstructionId> {
        let local = |direction| name.strip_suffix(direction).filter(|number| number.parse::<u32>().is_ok());
        let places = self.labels.get(local('b').or(local('f')).unwrap_or(name))?;
        let before = places.partition_point(|&place| place <= from);
        match (local('b'), local('f')) {
            (Some(_), _) => places[..before].last(),
            (_, Some(_)) => places.get(before),
            // A label that is defined twice is no target: either choice could be wrong.
            _ => places.first().filter(|&first| places.last() == Some(first)),
        }
        .copied()
    }

    /// A target may be the control word just before an instruction.
    fn address(&self, address: u64) -> Option<InstructionId> {
        let index = self.addresses.partition_point(|&own| own < address);
        let gap = self.addresses.get(index)?.checked_sub(address)?;
        (gap == 0 || gap == 8 && address.is_multiple_of(32)).then_some(InstructionId(index as u32))
    }

    fn after(&self, from: InstructionId, offset: i64) -> Option<InstructionId> {
        self.address(self.addresses.get(from.index())?.checked_add_signed(offset + i64::from(self.kernel[from].size))?)
    }
}

/// ptxas leaves some loops with a call. It is a branch if no return can be reached from its target.
fn turn_calls_that_never_return_into_jumps(kernel: &mut Kernel) {
    let instructions = &mut kernel.instructions;
    if !instructions.iter().any(|instruction| matches!(instruction.flow, Flow::Call(Some(_)))) {
        return;
    }
    let mut jumps_to: HashMap<usize, Vec<usize>> = HashMap::new();
    let mut pending = Vec::new();
    for (index, instruction) in instructions.iter().enumerate() {
        match instruction.flow {
            Flow::Jump(target) => jumps_to.entry(target.index()).or_default().push(index),
            Flow::Return | Flow::Indirect => pending.push(index),
            _ => {}
        }
    }
    let mut can_return = vec![false; instructions.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut can_return[index], true) {
            pending.extend(jumps_to.get(&index).into_iter().flatten());
            pending.extend(index.checked_sub(1).filter(|&previous| instructions[previous].falls_through()));
        }
    }
    for instruction in instructions {
        if let Flow::Call(Some(target)) = instruction.flow
            && !can_return[target.index()]
        {
            instruction.flow = Flow::Jump(target);
        }
    }
}

/// ptxas loads the address after a call as a constant, shortly before the call.
fn mark_return_addresses(kernel: &mut Kernel, addresses: &[Option<u64>]) {
    const REACH: usize = 64;
    for call in 0..kernel.instructions.len() {
        let (Flow::Call(_), Some(Some(after))) = (kernel.instructions[call].flow, addresses.get(call + 1)) else {
            continue;
        };
        let loads_it = |index: &usize| {
            kernel
                .computations_of(&kernel.instructions[*index])
                .iter()
                .any(|it| it.terms.contains(&Term::Constant(*after as u32)))
        };
        if let Some(index) = (call.saturating_sub(REACH)..call).rev().find(loads_it) {
            kernel.instructions[index].holds_address = true;
        }
    }
}

/// An assembler fills the gap before an aligned loop with one-turn no-ops, which only a disassembly shows.
fn mark_alignment(kernel: &mut Kernel, addresses: &[Option<u64>]) {
    const CACHE_LINE: u64 = 64;
    for index in 0..kernel.instructions.len() {
        if let Flow::Jump(target) = kernel.instructions[index].flow
            && target.index() <= index
            && addresses[target.index()].is_some_and(|address| address.is_multiple_of(CACHE_LINE))
        {
            let before = kernel.instructions[..target.index()].iter_mut().rev();
            before.take_while(|it| it.effect == Effect::Idle(1)).for_each(|it| it.is_padding = true);
        }
    }
}

/// Drops the no-ops and the closing self-branch that follow the last instruction a wave can reach.
fn drop_padding(kernel: &mut Kernel) {
    let last_target = kernel.instructions.iter().filter_map(|instruction| match instruction.flow {
        Flow::Jump(target) | Flow::Call(Some(target)) => Some(target.index()),
        _ => None,
    });
    let last_target =
        last_target.chain(kernel.cases.iter().map(|(_, target)| target.index())).max().unwrap_or_default();
    let is_filler = |index: &usize| {
        let instruction = &kernel.instructions[*index];
        instruction.class == Class::Nop || instruction.flow == Flow::Exit
    };
    let tail = (last_target..kernel.instructions.len())
        .rev()
        .take_while(is_filler)
        .last()
        .unwrap_or(kernel.instructions.len());
    let from = tail.saturating_sub(1).max(last_target);
    if let Some(end) = (from..kernel.instructions.len()).find(|&index| !kernel.instructions[index].falls_through()) {
        kernel.instructions.truncate(end + 1);
        kernel.labels.retain(|label| label.target.index() <= end);
    }
}
