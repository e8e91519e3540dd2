//! Finds the assumed path through a loop or a kernel: of those that the code's own constants allow, the one with the most
//! FLOPs, then the fewest calls, then the most instructions.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Add;

use warpwave_ir::{Flow, Guard, InstructionId, Kernel, Register};

use crate::execution::interpreter::{Interpreter, Outcome};
use crate::execution::launch::Launch;
use crate::execution::value::Value;
use crate::index::LoopId;
use crate::passes::{BlockId, Forest, Graph};

/// Ways into a block that are kept apart because they set different constants.
const MOST_ARRIVALS: usize = 24;

/// Ordered by how much a path is preferred.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Counts {
    pub flops: u64,
    pub fma_instructions: u64,
    /// Compilers put slow paths, such as that of a division, behind a call. A retry loop counts as one too.
    calls: Reverse<u64>,
    pub instructions: u64,
}

impl Counts {
    pub fn of(kernel: &Kernel, ids: impl IntoIterator<Item = InstructionId>) -> Self {
        let may_call_slow_path = |id: InstructionId| match kernel[id].flow {
            Flow::Call(callee) => callee.is_none_or(|callee| callee.index() < kernel.own_code().len()),
            _ => false,
        };
        let one = |id: InstructionId| Self {
            flops: kernel[id].flops(),
            fma_instructions: kernel[id].work.is_some().into(),
            calls: Reverse(may_call_slow_path(id).into()),
            instructions: 1,
        };
        ids.into_iter().map(one).fold(Self::default(), Add::add)
    }

    fn plus(self, other: Self, times: u32) -> Self {
        let sum = |own: u64, more: u64| own.saturating_add(more.saturating_mul(times.into()));
        Self {
            flops: sum(self.flops, other.flops),
            fma_instructions: sum(self.fma_instructions, other.fma_instructions),
            calls: Reverse(sum(self.calls.0, other.calls.0)),
            instructions: sum(self.instructions, other.instructions),
        }
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.plus(other, 1)
    }
}

/// One pass from a loop's header to its back edge. A loop that is too deep has no path, and all its code counts.
pub(crate) struct Pass {
    pub blocks: Vec<BlockId>,
    /// With each inner loop once.
    pub counts: Counts,
}

/// How an inner loop runs.
#[derive(PartialEq)]
pub(crate) struct Trips {
    /// How often its header does.
    pub count: u32,
    /// Where the counter decides branches: the path of each trip, with how often in a row it is taken.
    pub paths: Vec<(Vec<BlockId>, u32)>,
}

pub(crate) type KnownTrips = BTreeMap<LoopId, Trips>;

/// A stretch of a path.
#[derive(Clone, Copy)]
enum Piece {
    Block(BlockId),
    Passes(LoopId, u32),
    /// All trips of a loop, each by its own path.
    Trips(LoopId),
}

type Constants = BTreeMap<Register, u32>;

/// One way to have come to the end of a block.
struct Arrival {
    /// First of all, as few branches as can be go against what is known.
    score: (Reverse<u32>, Counts),
    constants: Constants,
    /// Whether the block's branch is known or, for timing, assumed to be taken.
    is_taken: Option<bool>,
    block: BlockId,
    from: Option<usize>,
}

impl Arrival {
    /// Takes it from the start of its block to the end.
    fn run(&mut self, interpreter: &mut Interpreter, graph: &Graph) {
        let (mut state, block) = (interpreter.blank_state(), &graph[self.block]);
        self.constants.iter().for_each(|(&register, &value)| state.registers.set(register, Value::constant(value)));
        let outcome = block.ids().map(|id| interpreter.execute(&mut state, id, None).outcome).last();
        self.constants = state.registers.flags().filter(|(register, _)| !interpreter.is_mask(*register)).collect();
        let assumed = interpreter.kernel[block.last()].guard.and_then(Guard::with_all_lanes_active);
        self.is_taken = assumed
            .or(outcome.filter(|it| matches!(it, Outcome::Holds | Outcome::Fails)).map(|it| it == Outcome::Holds));
    }
}

pub(crate) struct Paths {
    of_blocks: Vec<Counts>,
    passes: Vec<Pass>,
}

impl Paths {
    pub fn new(kernel: &Kernel, graph: &Graph, forest: &Forest) -> Self {
        let of_block = |block: BlockId| {
            let (own, is_retry) =
                (Counts::of(kernel, graph[block].ids()), forest.headed_by(block).is_some_and(|it| forest[it].is_retry));
            Counts { calls: Reverse(own.calls.0 + u64::from(is_retry)), ..own }
        };
        let of_blocks = graph.ids().map(of_block).collect();
        let mut paths = Self { of_blocks, passes: Vec::new() };
        for id in forest.ids() {
            if forest[id].is_too_deep() {
                let own = forest[id].blocks.iter().map(|block| paths.of_blocks[block.index()]);
                let inner = forest[id].children.iter().map(|&inner| paths.pass(inner).counts);
                let counts = own.chain(inner).fold(Counts::default(), Add::add);
                paths.passes.push(Pass { blocks: Vec::new(), counts });
                continue;
            }
            let blocks =
                paths.best(kernel, graph, forest, &forest[id].blocks, |block| forest[id].latches.contains(&block));
            let counts =
                paths.total(&pieces(graph, forest, &blocks, &KnownTrips::new()), |inner| [paths.pass(inner).counts; 2]);
            paths.passes.push(Pass { blocks, counts });
        }
        paths
    }

    pub fn pass(&self, id: LoopId) -> &Pass {
        &self.passes[id]
    }

    /// The best path from the first of `blocks`, which are in the graph's order, to one that `is_end` accepts.
    pub fn best(
        &self,
        kernel: &Kernel,
        graph: &Graph,
        forest: &Forest,
        blocks: &[BlockId],
        is_end: impl Fn(BlockId) -> bool,
    ) -> Vec<BlockId> {
        if let [only] = blocks {
            return vec![*only];
        }
        let position = |block: BlockId| blocks.binary_search_by_key(&graph.rank(block), |&own| graph.rank(own)).ok();
        let launch = Launch::default();
        let mut interpreter = Interpreter::new(kernel, &launch, None);
        let mut arrivals: Vec<Arrival> = Vec::new();
        let mut at_block: Vec<std::ops::Range<usize>> = Vec::new();
        for (index, &block) in blocks.iter().enumerate() {
            let inner = forest.headed_by(block).filter(|_| index > 0);
            let own = self.of_blocks[block.index()] + inner.map(|id| self.pass(id).counts).unwrap_or_default();
            let earlier = graph[block].predecessors.iter().filter_map(|&it| position(it)).filter(|&it| it < index);
            let continued = |from: usize| {
                let Arrival { score: (Reverse(against), counts), constants, is_taken, block: previous, .. } =
                    &arrivals[from];
                let is_against = !graph.can_go(kernel, *previous, block, *is_taken);
                // An inner loop may change anything on its other trips.
                let constants = if inner.is_some() { Constants::default() } else { constants.clone() };
                Arrival {
                    score: (Reverse(against + u32::from(is_against)), *counts + own),
                    constants,
                    is_taken: None,
                    block,
                    from: Some(from),
                }
            };
            let mut ways: Vec<_> = earlier.flat_map(|it| at_block[it].clone()).map(continued).collect();
            if index == 0 {
                ways.push(Arrival {
                    score: (Reverse(0), own),
                    constants: Constants::default(),
                    is_taken: None,
                    block,
                    from: None,
                });
            }
            ways.sort_by_key(|way| Reverse(way.score));
            let (start, least_against) = (arrivals.len(), ways.first().map(|way| way.score.0));
            for mut way in ways.into_iter().filter(|way| Some(way.score.0) == least_against) {
                way.run(&mut interpreter, graph);
                if arrivals.len() - start < MOST_ARRIVALS
                    && arrivals[start..]
                        .iter()
                        .all(|known| (&known.constants, known.is_taken) != (&way.constants, way.is_taken))
                {
                    arrivals.push(way);
                }
            }
            at_block.push(start..arrivals.len());
        }
        let end = (0..arrivals.len())
            .filter(|&index| is_end(arrivals[index].block))
            .max_by_key(|&index| arrivals[index].score);
        let mut path: Vec<_> = std::iter::successors(end.or(Some(0)), |&index| arrivals[index].from)
            .map(|it| arrivals[it].block)
            .collect();
        path.reverse();
        path
    }

    /// For each loop, the counts of one pass with inner loops counted by their trips.
    pub fn weighted(&self, graph: &Graph, forest: &Forest, trips: &KnownTrips) -> Vec<Counts> {
        self.pass_and_all_trips(graph, forest, trips).into_iter().map(|[pass, _]| pass).collect()
    }

    /// The instructions along a path, with its loops counted by their trips.
    pub fn length(&self, graph: &Graph, forest: &Forest, path: &[BlockId], trips: &KnownTrips) -> u64 {
        let loops = LazyCell::new(|| self.pass_and_all_trips(graph, forest, trips));
        self.total(&pieces(graph, forest, path, trips), |inner| loops[inner]).instructions
    }

    fn pass_and_all_trips(&self, graph: &Graph, forest: &Forest, trips: &KnownTrips) -> Vec<[Counts; 2]> {
        let mut known: Vec<[Counts; 2]> = Vec::new();
        for id in forest.ids() {
            let along = |path: &[BlockId]| self.total(&pieces(graph, forest, path, trips), |inner| known[inner]);
            let own_paths = trips.get(&id).into_iter().flat_map(|trips| &trips.paths);
            let all_trips = own_paths.fold(Counts::default(), |sum, (path, times)| sum.plus(along(path), *times));
            let pass = if forest[id].is_too_deep() { self.pass(id).counts } else { along(&self.pass(id).blocks) };
            known.push([pass, all_trips]);
        }
        known
    }

    /// `of_loop` gives the counts of one pass and of all trips.
    fn total(&self, pieces: &[Piece], of_loop: impl Fn(LoopId) -> [Counts; 2]) -> Counts {
        pieces.iter().fold(Counts::default(), |sum, piece| match *piece {
            Piece::Block(block) => sum + self.of_blocks[block.index()],
            Piece::Passes(inner, times) => sum.plus(of_loop(inner)[0], times),
            Piece::Trips(inner) => sum + of_loop(inner)[1],
        })
    }

    /// The instructions along a path, with the loops inside it written out.
    pub fn unroll_path(
        &self,
        graph: &Graph,
        forest: &Forest,
        path: &[BlockId],
        trips: &KnownTrips,
    ) -> Vec<InstructionId> {
        let mut trace = Vec::new();
        let mut pending: Vec<_> = pieces(graph, forest, path, trips).into_iter().rev().collect();
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Block(block) => trace.extend(graph[block].ids()),
                Piece::Passes(_, 0) => {}
                Piece::Passes(inner, times) => {
                    pending.push(Piece::Passes(inner, times - 1));
                    pending.extend(pieces(graph, forest, &self.pass(inner).blocks, trips).into_iter().rev());
                }
                Piece::Trips(inner) => {
                    let paths = trips[&inner]
                        .paths
                        .iter()
                        .rev()
                        .flat_map(|(path, times)| std::iter::repeat_n(path, *times as usize));
                    pending.extend(paths.flat_map(|path| pieces(graph, forest, path, trips).into_iter().rev()));
                }
            }
        }
        trace
    }
}

/// A path holds the last trip of an inner loop; the others are added at its header. A loop of unknown length counts
/// once, which takes one more pass where the path leaves it before the back edge.
fn pieces(graph: &Graph, forest: &Forest, path: &[BlockId], trips: &KnownTrips) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut at = 0;
    while let Some(&block) = path.get(at) {
        if let Some(inner) = forest.headed_by(block).filter(|_| at > 0) {
            let inside = &path[at..at + path[at..].partition_point(|&it| forest[inner].contains(graph, it))];
            match trips.get(&inner) {
                Some(known) if !known.paths.is_empty() => {
                    pieces.push(Piece::Trips(inner));
                    at += inside.len().max(1);
                    continue;
                }
                Some(known) => pieces.push(Piece::Passes(inner, known.count.saturating_sub(1))),
                None => pieces.push(Piece::Passes(
                    inner,
                    (!inside.iter().rev().any(|it| forest[inner].latches.contains(it))).into(),
                )),
            }
        }
        pieces.push(Piece::Block(block));
        at += 1;
    }
    pieces
}
