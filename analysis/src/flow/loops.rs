//! The loop forest. On structured code these are the natural loops; a loop with a second entry is found too, and marked.

use std::ops::Index;

use super::{BlockId, Graph};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LoopId(pub usize);

pub(crate) struct Loop {
    pub header: BlockId,
    /// The blocks that jump back to the header.
    pub latches: Vec<BlockId>,
    /// Those of inner loops included, in the graph's order.
    pub blocks: Vec<BlockId>,
    pub parent: Option<LoopId>,
    pub children: Vec<LoopId>,
    pub has_second_entry: bool,
}

pub(crate) struct Forest {
    /// Inner loops come before the loops around them.
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
}

impl Forest {
    pub fn new(graph: &Graph) -> Self {
        let mut forest = Self { loops: Vec::new(), innermost: vec![None; graph.blocks.len()] };
        let mut outermost = forest.innermost.clone();
        for &header in graph.order.iter().rev() {
            let closes_loop = |block: &BlockId| graph.descends_from(*block, header);
            let latches: Vec<_> = graph[header].predecessors.iter().copied().filter(closes_loop).collect();
            if latches.is_empty() {
                continue;
            }
            let id = LoopId(forest.loops.len());
            let mut pending = latches.clone();
            let mut found = Loop {
                header,
                latches,
                blocks: vec![header],
                parent: None,
                children: Vec::new(),
                has_second_entry: false,
            };
            (forest.innermost[header.index()], outermost[header.index()]) = (Some(id), Some(id));
            while let Some(block) = pending.pop() {
                if !closes_loop(&block) {
                    found.has_second_entry = true;
                    continue;
                }
                match outermost[block.index()].replace(id) {
                    Some(owner) if owner == id => continue,
                    Some(inner) if forest.loops[inner.0].parent.replace(id).is_none() => found.children.push(inner),
                    Some(_) => {}
                    None => forest.innermost[block.index()] = Some(id),
                }
                found.blocks.push(block);
                pending.extend(&graph[block].predecessors);
            }
            found.blocks.sort_by_key(|&block| graph.rank(block));
            forest.loops.push(found);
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

impl Loop {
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
