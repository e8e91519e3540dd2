//! The assumed path through a loop or a kernel: most FLOPs, then fewest calls, then most instructions.

use std::cmp::Reverse;
use std::ops::Add;

use warpwave_ir::{Flow, InstructionId, Kernel};

use super::loops::{Forest, LoopId};
use super::{BlockId, Graph};

/// Ordered by how much a path is preferred.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Counts {
    pub flops: u64,
    pub fma_instructions: u64,
    /// Compilers put slow paths, such as that of a division, behind a call.
    calls: Reverse<u64>,
    pub instructions: u64,
}

impl Counts {
    pub fn of(kernel: &Kernel, ids: impl IntoIterator<Item = InstructionId>) -> Self {
        let one = |id: InstructionId| Self {
            flops: kernel[id].flops(),
            fma_instructions: kernel[id].work.is_some().into(),
            calls: Reverse(matches!(kernel[id].flow, Flow::Call(_)).into()),
            instructions: 1,
        };
        ids.into_iter().map(one).fold(Self::default(), Add::add)
    }

    fn plus(self, other: Self, times: u64) -> Self {
        let sum = |own: u64, more: u64| own.saturating_add(more.saturating_mul(times));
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

/// One pass from a loop's header to its back edge.
pub(crate) struct Pass {
    pub blocks: Vec<BlockId>,
    /// With each inner loop once.
    pub counts: Counts,
}

pub(crate) struct Paths {
    of_blocks: Vec<Counts>,
    passes: Vec<Pass>,
}

impl Paths {
    pub fn new(kernel: &Kernel, graph: &Graph, forest: &Forest) -> Self {
        let of_blocks = graph.blocks.iter().map(|block| Counts::of(kernel, block.ids())).collect();
        let mut paths = Self { of_blocks, passes: Vec::new() };
        for id in forest.ids() {
            let blocks = paths.best(graph, forest, &forest[id].blocks, |block| forest[id].latches.contains(&block));
            let counts = paths.total(forest, &blocks, |_| None, |inner| paths.pass(inner).counts);
            paths.passes.push(Pass { blocks, counts });
        }
        paths
    }

    pub fn pass(&self, id: LoopId) -> &Pass {
        &self.passes[id.0]
    }

    /// The best path from the first of `blocks`, which are in the graph's order, to one that `is_end` accepts.
    pub fn best(
        &self,
        graph: &Graph,
        forest: &Forest,
        blocks: &[BlockId],
        is_end: impl Fn(BlockId) -> bool,
    ) -> Vec<BlockId> {
        let position = |block: BlockId| blocks.binary_search_by_key(&graph.rank(block), |&own| graph.rank(own)).ok();
        let mut reached: Vec<(Counts, Option<usize>)> = Vec::with_capacity(blocks.len());
        for (index, &block) in blocks.iter().enumerate() {
            let earlier = graph[block].predecessors.iter().filter_map(|&it| position(it)).filter(|&it| it < index);
            let from = earlier.max_by_key(|&it| reached[it].0);
            let inner = forest.headed_by(block).and_then(|id| self.passes.get(id.0)).map(|pass| pass.counts);
            let before = from.map(|it| reached[it].0).unwrap_or_default();
            reached.push((before + self.of_blocks[block.index()] + inner.unwrap_or_default(), from));
        }
        let end = (0..blocks.len()).filter(|&index| is_end(blocks[index])).max_by_key(|&index| reached[index].0);
        let mut path: Vec<_> =
            std::iter::successors(end.or(Some(0)), |&index| reached[index].1).map(|it| blocks[it]).collect();
        path.reverse();
        path
    }

    /// The counts along a path, with the inner loops' extra passes.
    pub fn total(
        &self,
        forest: &Forest,
        path: &[BlockId],
        trips: impl Fn(LoopId) -> Option<u32>,
        per_pass: impl Fn(LoopId) -> Counts,
    ) -> Counts {
        (0..path.len()).fold(Counts::default(), |sum, at| {
            let sum = sum + self.of_blocks[path[at].index()];
            extra_passes(forest, path, at, &trips).map_or(sum, |(inner, times)| sum.plus(per_pass(inner), times.into()))
        })
    }

    /// The instructions along a path, with the inner loops' extra passes written out.
    pub fn unroll(
        &self,
        graph: &Graph,
        forest: &Forest,
        path: &[BlockId],
        trips: impl Fn(LoopId) -> Option<u32>,
    ) -> Vec<InstructionId> {
        let mut trace = Vec::new();
        // Each frame is a path, a position in it, and the extra passes done at that position.
        let mut frames = vec![(path, 0, 0)];
        while let Some((path, at, done)) = frames.pop() {
            if at == path.len() {
                continue;
            }
            match extra_passes(forest, path, at, &trips) {
                Some((inner, times)) if done < times => {
                    frames.extend([(path, at, done + 1), (&self.pass(inner).blocks[..], 0, 0)])
                }
                _ => {
                    trace.extend(graph[path[at]].ids());
                    frames.push((path, at + 1, 0));
                }
            }
        }
        trace
    }
}

/// A path holds the last trip of an inner loop; the others are added at its header. A loop of unknown length counts
/// once, which takes one more pass where the path leaves it before the back edge.
fn extra_passes(
    forest: &Forest,
    path: &[BlockId],
    at: usize,
    trips: impl Fn(LoopId) -> Option<u32>,
) -> Option<(LoopId, u32)> {
    let inner = forest.headed_by(path[at]).filter(|_| at > 0)?;
    let is_whole =
        || path[at..].iter().take(forest[inner].blocks.len()).any(|block| forest[inner].latches.contains(block));
    Some((inner, trips(inner).map_or_else(|| u32::from(!is_whole()), |trips| trips.saturating_sub(1))))
}
