//! Finds the loop forest. On structured code these are the natural loops; a loop with a second entry is found too, and marked.

use std::ops::Index;

use warpwave_ir::Kernel;

use super::graph::{BlockId, Graph};
use super::{remainder, retries};
use crate::index::LoopId;

/// A loop with more levels of loops inside it is only listed. That keeps every pass linear in the depth of a nest.
pub(crate) const MOST_LEVELS: u32 = 16;

pub(crate) struct Loop {
    pub header: BlockId,
    /// The blocks that jump back to the header.
    pub latches: Vec<BlockId>,
    /// In the graph's order. Those of inner loops are included, unless the loop is too deep.
    pub blocks: Vec<BlockId>,
    pub parent: Option<LoopId>,
    pub children: Vec<LoopId>,
    pub has_second_entry: bool,
    /// It only tries one thing again.
    pub is_retry: bool,
    /// 1 for an innermost loop.
    levels: u32,
}

pub(crate) struct Forest {
    /// Inner loops come before the loops around them.
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
}

impl Forest {
    pub fn new(kernel: &Kernel, graph: &Graph) -> Self {
        let mut forest = Self { loops: Vec::new(), innermost: vec![None; graph.blocks.len()] };
        // For each block, the header of a loop around it. Following these leads to the outermost one found so far.
        let mut leaders: Vec<_> = graph.ids().collect();
        // For each loop, the blocks outside it that lead into it.
        let mut entries: Vec<Vec<BlockId>> = Vec::new();
        for &header in graph.order.iter().rev() {
            let closes_loop = |block: &BlockId| graph.descends_from(*block, header);
            let (mut latches, mut outside): (Vec<_>, Vec<_>) =
                graph[header].predecessors.iter().copied().partition(closes_loop);
            if latches.is_empty() {
                continue;
            }
            let late = remainder::latches(kernel, graph, header, &latches);
            latches.retain(|latch| !late.contains(latch));
            outside.extend(late);
            let (id, entries_at_header) = (LoopId(forest.loops.len()), outside.len());
            let mut pending = latches.clone();
            let (blocks, children) = (vec![header], Vec::new());
            let mut found = Loop {
                header,
                latches,
                blocks,
                parent: None,
                children,
                has_second_entry: false,
                is_retry: false,
                levels: 1,
            };
            forest.innermost[header.index()] = Some(id);
            while let Some(block) = pending.pop() {
                if !closes_loop(&block) {
                    found.has_second_entry = true;
                    outside.push(block);
                    continue;
                }
                let leader = outermost(&mut leaders, block);
                if leader == header {
                    continue;
                }
                leaders[leader.index()] = header;
                if let Some(inner) = forest.innermost[leader.index()] {
                    forest.loops[inner.0].parent = Some(id);
                    found.levels = found.levels.max(forest[inner].levels + 1);
                    found.children.push(inner);
                    pending.extend(std::mem::take(&mut entries[inner.0]));
                } else {
                    forest.innermost[leader.index()] = Some(id);
                    found.blocks.push(leader);
                    pending.extend(&graph[leader].predecessors);
                }
            }
            if found.is_too_deep() {
                // Handing second entries on through every level of a tangle would take quadratic time.
                found.has_second_entry |= found.children.iter().any(|&inner| forest[inner].has_second_entry);
                outside.truncate(entries_at_header);
                outside.shrink_to_fit();
            } else {
                found.blocks.extend(found.children.iter().flat_map(|&inner| &forest[inner].blocks));
            }
            found.blocks.sort_by_key(|&block| graph.rank(block));
            found.is_retry = retries::is_retry(kernel, graph, &found);
            forest.loops.push(found);
            entries.push(outside);
        }
        forest
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        (0..self.loops.len()).map(LoopId)
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self[id].header == block)
    }
}

fn outermost(leaders: &mut [BlockId], mut block: BlockId) -> BlockId {
    while leaders[block.index()] != block {
        leaders[block.index()] = leaders[leaders[block.index()].index()];
        block = leaders[block.index()];
    }
    block
}

impl Loop {
    pub fn is_too_deep(&self) -> bool {
        self.levels > MOST_LEVELS
    }

    pub fn contains(&self, graph: &Graph, block: BlockId) -> bool {
        self.blocks.binary_search_by_key(&graph.rank(block), |&own| graph.rank(own)).is_ok()
    }
}

impl Index<LoopId> for Forest {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.0]
    }
}
