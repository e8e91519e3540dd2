//! Keeps instructions that share a register as far apart as the hardware may need.
//!
//! The hazard checks know only some of its rules. So a pair must be as far apart as the model calls safe for any, or
//! as a pair of its kind is somewhere in code that is taken to be right.

use rustc_hash::FxHashMap;
use warpwave_ir::{Class, Effect, Instruction, InstructionId, Nature, Operand, Register, RegisterFile, Role};
use warpwave_models::Spacing;

use super::code::Code;
use crate::passes::code::hash;
use crate::passes::hazards;

/// No walk back from an instruction takes more steps, on all paths together.
const MOST_STEPS: usize = 256;
/// Accesses in a row may be replayed together, so none may overwrite another's address unless something parts them.
const PARTED: u32 = 2;

/// What the later instruction has to do with the earlier.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tie {
    /// `place` tells apart the sources of an instruction that reads them at different times.
    Reads {
        file: RegisterFile,
        place: usize,
        is_whole: bool,
    },
    OverwritesResult(RegisterFile),
    OverwritesSource(RegisterFile, Role),
    OverwritesAddress,
    WaitsFor,
    Follows,
}

type Kind = (u64, Tie, u64);

pub(super) struct Pair {
    pub earlier: InstructionId,
    kind: Kind,
    /// In turns.
    pub distance: u32,
    safe: u32,
    /// The latest instruction on the way after which turns can be added.
    pub site: Option<InstructionId>,
}

/// The least distance of each kind of pair that is closer than is safe for any.
pub(super) struct Precedents(FxHashMap<Kind, u32>);

impl Precedents {
    pub fn of(code: &Code) -> Self {
        let (mut least, ruler) = (FxHashMap::default(), Ruler::new(code));
        for pair in
            code.graph.order.iter().flat_map(|&block| code.graph[block].ids()).flat_map(|id| ruler.close_pairs(id))
        {
            least.entry(pair.kind).and_modify(|own: &mut u32| *own = pair.distance.min(*own)).or_insert(pair.distance);
        }
        Self(least)
    }

    /// The turns that a pair lacks.
    pub fn shortfall(&self, pair: &Pair) -> u32 {
        self.0.get(&pair.kind).map_or(pair.safe, |&seen| seen.min(pair.safe)).saturating_sub(pair.distance)
    }
}

pub(super) struct Ruler<'a> {
    code: &'a Code<'a>,
    horizon: u32,
    /// Turns that are to be added after each instruction. `None` where none can be.
    pub padding: Vec<Option<u32>>,
}

/// A way back from the later instruction of a pair.
#[derive(Clone)]
struct Path {
    at: InstructionId,
    distance: u32,
    site: Option<InstructionId>,
    /// What lies between the two.
    overwritten: Vec<Register>,
    has_work: bool,
    has_other_than_accesses: bool,
}

impl<'a> Ruler<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        let Spacing { matrix, other, .. } = code.model.spacing;
        let has_matrix = code.kernel.code.iter().any(|it| it.class.is_matrix());
        let horizon = other.max(if has_matrix { matrix } else { 0 }).min(Spacing::MOST);
        Self { code, horizon, padding: vec![None; code.kernel.code.len()] }
    }

    /// Those that end at an instruction.
    pub fn close_pairs(&self, later: InstructionId) -> Vec<Pair> {
        let (mut pairs, mut paths) = (Vec::new(), Vec::new());
        let start = Path {
            at: later,
            distance: 0,
            site: None,
            overwritten: Vec::new(),
            has_work: false,
            has_other_than_accesses: false,
        };
        if self.code.nature(later) != Nature::Filler || self.code.kernel[later].control.is_some() {
            self.go_back(start, &mut paths);
        }
        for _ in 0..MOST_STEPS {
            let Some(mut path) = paths.pop() else { break };
            let instruction = &self.code.kernel[path.at];
            let settles = instruction.control.is_none()
                && instruction.class == Class::Wait
                && self.code.nature(path.at) == Nature::Ordered;
            path.site = path.site.or(self.padding[path.at.index()].map(|_| path.at));
            path.distance += self.turns(instruction) + self.padding[path.at.index()].unwrap_or(0);
            if path.distance >= self.horizon || settles {
                continue;
            }
            self.add_pairs(&path, later, &mut pairs);
            path.overwritten.extend(instruction.writes().filter(|_| instruction.guard.is_none()));
            path.has_work |= self.code.nature(path.at) != Nature::Filler;
            path.has_other_than_accesses |= !instruction.class.is_memory() && instruction.class != Class::Hint;
            self.go_back(path, &mut paths);
        }
        pairs
    }

    fn go_back(&self, path: Path, paths: &mut Vec<Path>) {
        let graph = &self.code.graph;
        let block = &graph[graph.block_of(path.at)];
        match path.at == block.first() {
            true => {
                paths.extend(block.predecessors.iter().map(|&from| Path { at: graph[from].last(), ..path.clone() }))
            }
            false => paths.push(Path { at: InstructionId(path.at.0 - 1), ..path }),
        }
    }

    fn turns(&self, instruction: &Instruction) -> u32 {
        let issue = &self.code.model.issue;
        match (instruction.control, instruction.effect) {
            (Some(control), _) => {
                let shorter = issue.stalls_without_yield.iter().find(|it| it.0 == control.stall && !control.yields);
                u32::from(control.stall).min(shorter.map_or(u32::MAX, |it| it.1)).max((!issue.dual_issue).into())
            }
            (None, Effect::Idle(turns)) => turns.into(),
            (None, _) => (instruction.class != Class::Hint).into(),
        }
    }

    fn add_pairs(&self, path: &Path, later: InstructionId, pairs: &mut Vec<Pair>) {
        let (code, ids, spacing) = (self.code, [path.at, later], &self.code.model.spacing);
        let [first, second] = ids.map(|id| &code.kernel[id]);
        let mut add = |tie: Tie, safe: u32| {
            let distance = match tie {
                Tie::OverwritesAddress
                    if path.has_other_than_accesses || self.padding[path.site.unwrap_or(later).index()] > Some(0) =>
                {
                    PARTED
                }
                Tie::OverwritesAddress => 1,
                _ => path.distance,
            };
            if distance < safe {
                let is_for_any = tie == Tie::WaitsFor || tie == Tie::Follows && code.nature(path.at) == Nature::Ordered;
                let kind = (self.kind_of(path.at), tie, if is_for_any { 0 } else { self.kind_of(later) });
                pairs.push(Pair { earlier: path.at, kind, distance, safe, site: path.site });
            }
        };
        match code.nature(path.at) {
            Nature::Opaque => add(Tie::Follows, spacing.other),
            Nature::Ordered if !path.has_work && code.nature(later) != Nature::Filler => {
                add(Tie::Follows, spacing.plain)
            }
            _ => {}
        }
        if first.control.is_some()
            && first.signals.iter().any(|it| second.waits.iter().any(|wait| wait.counter == it.counter))
        {
            add(Tie::WaitsFor, spacing.scoreboard);
        }
        if first.guard.zip(second.guard).is_some_and(|(own, other)| own.excludes(other)) {
            return;
        }
        let shared = |a: &Operand, b: &Operand| {
            a.overlap(*b)?;
            a.registers().find(|it| b.dense().contains(&it.dense()) && !path.overwritten.contains(it)).map(|it| it.file)
        };
        for result in &first.results {
            for (place, operand) in second.operands().enumerate() {
                let Some(file) = shared(result, operand) else { continue };
                let is_guard = second.guard.is_some_and(|guard| guard.register == operand.first());
                let place = if is_guard {
                    usize::MAX
                } else if self.is_plain_arithmetic(later) {
                    0
                } else {
                    place
                };
                let read =
                    Tie::Reads { file, place, is_whole: second.class.is_matrix() && result.dense() == operand.dense() };
                add(
                    if operand.is_read() { read } else { Tie::OverwritesResult(file) },
                    self.after_result(ids, operand),
                );
            }
        }
        for (source, result) in
            first.sources.iter().flat_map(|source| second.results.iter().map(move |it| (source, it)))
        {
            let is_in_place = first.results.iter().any(|own| own.overlap(*source).is_some());
            let Some(file) = shared(source, result).filter(|_| !is_in_place) else { continue };
            match first.control.is_none() && first.class.is_memory() && second.class.is_memory() {
                true => add(Tie::OverwritesAddress, if first.class == Class::SharedStore { 0 } else { PARTED }),
                false => add(Tie::OverwritesSource(file, source.role), self.after_source(ids, file)),
            }
        }
    }

    fn is_plain_arithmetic(&self, id: InstructionId) -> bool {
        self.code.nature(id) == Nature::Plain && !self.code.kernel[id].class.is_memory()
    }

    fn kind_of(&self, id: InstructionId) -> u64 {
        let instruction = &self.code.kernel[id];
        let vocabulary = self.code.kernel.vocabulary;
        match self.is_plain_arithmetic(id) {
            true => instruction.class as u64 + 1,
            // Without control codes, the words after the operands can bring a hazard too.
            false if instruction.control.is_none() && !instruction.class.is_memory() && !instruction.holds_address => {
                hash(&(vocabulary.comparable)(&instruction.text, true))
            }
            false => hash(&self.code.kernel.mnemonic_of(instruction).to_ascii_lowercase()),
        }
    }

    /// The turns that are safe before the later instruction uses a result of the earlier as this operand.
    fn after_result(&self, [earlier, later]: [InstructionId; 2], operand: &Operand) -> u32 {
        let Code { kernel, model, .. } = self.code;
        let (both @ [first, second], spacing) = ([&kernel[earlier], &kernel[later]], &model.spacing);
        let is_counted = first.signals.iter().any(|signal| !kernel.vocabulary.counters[signal.counter.index()].is_hint);
        let known =
            || hazards::least_cycles(kernel, model, both, operand).map(|it| it.div_ceil(model.issue.turn.get()));
        let is_alike = first.class == second.class && first.work == second.work;
        let is_simple = self.is_plain_arithmetic(earlier)
            && (self.code.nature(later) == Nature::Plain
                || self.code.nature(later) == Nature::Delicate && operand.first().file.is_per_lane());
        match first.class {
            class if class.is_memory() || is_counted && class != Class::Matrix => 0,
            Class::Matrix if model.hazards.after_matrix.is_some() => {
                known().unwrap_or(if is_alike { 0 } else { spacing.matrix })
            }
            class if class.is_matrix() => spacing.matrix,
            _ if !is_simple => spacing.other,
            _ if is_alike && !operand.is_read() => 0,
            Class::Fp32 if second.class == Class::Fp32 => known().unwrap_or(spacing.plain),
            _ => spacing.plain,
        }
    }

    /// The same, before it overwrites a source of the earlier.
    fn after_source(&self, [earlier, later]: [InstructionId; 2], file: RegisterFile) -> u32 {
        let ([first, second], spacing) = ([earlier, later].map(|id| &self.code.kernel[id]), &self.code.model.spacing);
        match first.class {
            // A load's result comes long after.
            _ if second.class.is_memory() && file.is_per_lane() => 0,
            class if class.is_matrix() => spacing.matrix,
            class if class.is_memory() => {
                let is_safe = file.is_per_lane() && (first.control.is_some() || !first.results.is_empty());
                if is_safe { 0 } else { spacing.other }
            }
            _ if self.code.nature(earlier) <= Nature::Delicate => 0,
            _ => spacing.other,
        }
    }
}
