//! Turns labels and addresses into instruction numbers, once a whole kernel has been read.

use std::collections::{HashMap, HashSet};

use crate::text::excerpt;
use warpwave_ir::{Class, Code, Diagnostic, Effect, Flow, InstructionId, Kernel, Term};

pub(crate) struct Link {
    pub from: InstructionId,
    pub kind: LinkKind,
    pub to: Destination,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LinkKind {
    Jump,
    /// A jump that may also be a return, or a call of another function with no return.
    JumpOrLeave,
    Call,
    /// One of the places that an indirect jump goes to.
    Case,
    /// Names the place that a later [`Destination::Pushed`] of the same stack goes to.
    Push(u8),
}

pub(crate) enum Destination {
    Label(String),
    /// A disassembler prints only one of the labels at an address, and a branch may name another.
    LabelOr(String, Box<Destination>),
    Address(u64),
    /// Bytes from the end of an instruction.
    Offset(InstructionId, i64),
    Pushed(u8),
    Unknown,
}

pub(crate) fn resolve(kernel: &mut Kernel, links: &[Link], addresses: &[Option<u64>], offsets: &[u64]) {
    let places = Places::new(kernel, addresses, offsets);
    let has_exit = kernel.code.iter().any(|it| it.flow == Flow::Exit);
    let has_calls =
        links.iter().any(|it| it.kind == LinkKind::Call) || kernel.code.iter().any(|it| it.flow == Flow::Call(None));
    let mut pushed: HashMap<u8, Vec<InstructionId>> = HashMap::new();
    let mut flows = Vec::new();
    let mut cases = Vec::new();
    let mut unresolved = Vec::new();
    for link in links {
        let target = match &link.to {
            Destination::Pushed(stack) => innermost(pushed.entry(*stack).or_default(), link.from),
            other => places.of(other, link.from),
        };
        let target = target.filter(|target| target.index() < kernel.code.len());
        match (link.kind, target) {
            (LinkKind::Push(stack), _) => pushed.entry(stack).or_default().extend(target),
            (LinkKind::Case, _) => cases.extend(target.map(|target| (link.from, target))),
            (LinkKind::Call, _) => flows.push((link.from, Flow::Call(target))),
            // Compilers close a kernel with a branch to itself.
            (LinkKind::Jump, Some(target)) if target == link.from && kernel[target].guard.is_none() => {
                flows.push((link.from, Flow::Exit));
            }
            // Only a function leaves in this way, or code that the kernel calls.
            (LinkKind::JumpOrLeave, None) if !has_exit || has_calls && matches!(link.to, Destination::Unknown) => {}
            (LinkKind::Jump | LinkKind::JumpOrLeave, Some(target)) => flows.push((link.from, Flow::Jump(target))),
            (LinkKind::Jump | LinkKind::JumpOrLeave, None) => {
                flows.push((link.from, Flow::Exit));
                unresolved.push(link.from);
            }
        }
    }
    kernel.cases = cases;
    for (from, flow) in flows {
        kernel[from].flow = flow;
    }
    if let Some(&first) = unresolved.first() {
        let others =
            if unresolved.len() > 1 { format!(", nor do {} more", unresolved.len() - 1) } else { String::new() };
        let text = excerpt(&kernel[first].text);
        let message = format!("`{text}` has no target in this kernel{others}; a loop may have been missed");
        kernel.diagnostics.push(Diagnostic::new(Code::UnresolvedBranch, kernel[first].line, message));
    }
    turn_calls_that_never_return_into_jumps(kernel, links);
    mark_return_addresses(kernel, addresses);
    mark_alignment(kernel, links, addresses);
    drop_padding(kernel, links);
    let is_cut_off = kernel.code.last().is_some_and(|last| last.falls_through());
    kernel.truncated = is_cut_off;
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
    /// Empty where the listing has none.
    addresses: Vec<u64>,
    offsets: &'k [u64],
}

impl<'k> Places<'k> {
    fn new(kernel: &'k Kernel, given: &[Option<u64>], offsets: &'k [u64]) -> Self {
        let mut labels: HashMap<_, Vec<_>> = HashMap::new();
        for label in &kernel.labels {
            labels.entry(label.name.as_str()).or_default().push(label.target);
        }
        let mut last = given.iter().flatten().next().copied();
        let addresses = given.iter().map_while(|given| {
            last = given.or(last);
            last
        });
        Self { kernel, labels, addresses: addresses.collect(), offsets }
    }

    fn of(&self, destination: &Destination, from: InstructionId) -> Option<InstructionId> {
        match destination {
            Destination::Label(name) => self.label(name, from),
            Destination::LabelOr(name, other) => self.label(name, from).or_else(|| self.of(other, from)),
            Destination::Address(address) => self.address(*address),
            Destination::Offset(origin, bytes) => self.after(*origin, *bytes),
            Destination::Pushed(_) | Destination::Unknown => None,
        }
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

    fn after(&self, origin: InstructionId, bytes: i64) -> Option<InstructionId> {
        let places = if self.addresses.is_empty() { self.offsets } else { &self.addresses };
        let target = places[origin.index()].checked_add_signed(bytes.checked_add(self.kernel[origin].size.into())?)?;
        let index = places.partition_point(|&own| own < target);
        (*places.get(index)? == target).then_some(InstructionId(index as u32))
    }
}

/// ptxas leaves some loops with a call. It is a branch if no return can be reached from its target.
fn turn_calls_that_never_return_into_jumps(kernel: &mut Kernel, links: &[Link]) {
    if links.iter().all(|link| link.kind != LinkKind::Call) {
        return;
    }
    let mut jumps_to: HashMap<InstructionId, Vec<InstructionId>> = HashMap::new();
    // Nothing runs on into a function, though a trap before one looks so.
    let (mut functions, mut pending) = (HashSet::new(), Vec::new());
    for id in kernel.ids() {
        match kernel[id].flow {
            Flow::Call(Some(target)) if kernel[id].guard.is_none() => _ = functions.insert(target),
            Flow::Jump(target) => jumps_to.entry(target).or_default().push(id),
            Flow::Return | Flow::Indirect => pending.push(id),
            _ => {}
        }
    }
    let mut can_return = vec![false; kernel.code.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut can_return[id.index()], true) {
            pending.extend(jumps_to.get(&id).into_iter().flatten());
            let previous = id.0.checked_sub(1).map(InstructionId).filter(|_| !functions.contains(&id));
            pending.extend(previous.filter(|&previous| kernel[previous].falls_through()));
        }
    }
    for link in links {
        if let Flow::Call(Some(target)) = kernel[link.from].flow
            && !can_return[target.index()]
        {
            kernel[link.from].flow = Flow::Jump(target);
        }
    }
}

/// ptxas loads the address after a call as a constant, shortly before the call.
fn mark_return_addresses(kernel: &mut Kernel, addresses: &[Option<u64>]) {
    const REACH: u32 = 64;
    for (call, after) in kernel.ids().zip(addresses.iter().skip(1)) {
        let (Flow::Call(_), Some(after)) = (kernel[call].flow, after) else { continue };
        let loads_it = |id: &InstructionId| {
            kernel[*id].computations.iter().any(|it| it.terms.contains(&Term::Constant(*after as u32)))
        };
        if let Some(id) = (call.0.saturating_sub(REACH)..call.0).map(InstructionId).rfind(loads_it) {
            kernel[id].holds_address = true;
        }
    }
}

/// An assembler fills the gap before an aligned loop with one-turn no-ops, which only a disassembly shows.
fn mark_alignment(kernel: &mut Kernel, links: &[Link], addresses: &[Option<u64>]) {
    const CACHE_LINE: u64 = 64;
    for link in links {
        if let Flow::Jump(target) = kernel[link.from].flow
            && target <= link.from
            && addresses.get(target.index()).copied().flatten().is_some_and(|it| it.is_multiple_of(CACHE_LINE))
        {
            let before = kernel.between(InstructionId(0), target).iter().rev();
            let padding = before.take_while(|it| it.effect == Effect::Idle(1) && !it.is_padding).count() as u32;
            (target.0 - padding..target.0).for_each(|id| kernel[InstructionId(id)].is_padding = true);
        }
    }
}

/// Drops the no-ops and the closing self-branch that follow the last instruction a wave can reach.
fn drop_padding(kernel: &mut Kernel, links: &[Link]) {
    let targets = links.iter().filter_map(|link| match kernel[link.from].flow {
        Flow::Jump(target) | Flow::Call(Some(target)) => Some(target.0),
        _ => None,
    });
    let last_target = targets.chain(kernel.cases.iter().map(|(_, target)| target.0)).max().unwrap_or_default();
    let filler = kernel.code.iter().rev().take_while(|it| it.class == Class::Nop || it.flow == Flow::Exit).count();
    let from = ((kernel.code.len() - filler) as u32).saturating_sub(1).max(last_target);
    if let Some(end) = (from..kernel.code.len() as u32).map(InstructionId).find(|&id| !kernel[id].falls_through()) {
        kernel.code.truncate(end.index() + 1);
        kernel.labels.retain(|label| label.target <= end);
    }
}
