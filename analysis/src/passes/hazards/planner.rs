//! Says what must be waited for, as the instructions of a block come in any order.

use warpwave_ir::{Counter, Instruction, InstructionId, Kernel, Wait};
use warpwave_models::Model;

use super::conditions::Condition;
use super::flight::Flight;
use super::rules::{COUNTERS, Rules};
use super::waits;
use crate::passes::{BlockId, Graph};

#[derive(Clone, Copy)]
pub(crate) struct Levels {
    /// The most that each counter can stand at.
    most: [u8; COUNTERS],
    /// Whether it may count one of the instructions that are watched.
    has_watched: [bool; COUNTERS],
}

impl Levels {
    pub fn counts_watched(self, counter: Counter) -> bool {
        self.has_watched[counter.index()]
    }

    /// The waits that bring these down to `limits`.
    pub fn waits_down_to(self, limits: Self) -> impl Iterator<Item = Wait> {
        let higher = (0..COUNTERS).filter(move |&counter| self.most[counter] > limits.most[counter]);
        higher.map(move |counter| Wait { counter: Counter(counter as u8), at_most: limits.most[counter] })
    }
}

pub(crate) struct Planner<'a> {
    rules: Rules<'a>,
    starts: Vec<Option<Flight>>,
    /// For each instruction.
    watched: Vec<bool>,
    /// As each instruction issues, and after it.
    levels: Vec<[Levels; 2]>,
}

impl<'a> Planner<'a> {
    /// `None` where the paths are too many to follow.
    pub fn new(kernel: &'a Kernel, graph: &Graph, model: &Model, watched: Vec<bool>) -> Option<Self> {
        let mut rules = Rules::new(kernel, model);
        rules.keeps_to_own_scoreboards = kernel.vocabulary.has_control_codes;
        let mut planner = Self { starts: waits::at_block_starts(&rules, graph)?, rules, watched, levels: Vec::new() };
        let mut levels = Vec::with_capacity(kernel.code.len());
        for block in graph.ids() {
            let mut walker = planner.walk(block);
            for id in graph[block].ids() {
                walker.wait(&kernel[id].waits);
                let at_issue = walker.levels();
                walker.issue(id);
                levels.push([at_issue, walker.levels()]);
            }
        }
        planner.levels = levels;
        Some(planner)
    }

    pub fn levels_at(&self, id: InstructionId) -> Levels {
        self.levels[id.index()][0]
    }

    pub fn levels_after(&self, id: InstructionId) -> Levels {
        self.levels[id.index()][1]
    }

    pub fn walk(&self, block: BlockId) -> Walker<'_> {
        Walker {
            rules: &self.rules,
            watched: &self.watched,
            flight: self.starts[block.index()].clone().unwrap_or_default(),
        }
    }
}

pub(crate) struct Walker<'a> {
    rules: &'a Rules<'a>,
    watched: &'a [bool],
    flight: Flight,
}

impl Walker<'_> {
    pub fn levels(&self) -> Levels {
        let watched = self.flight.pending.iter().filter(|pending| self.watched[pending.id.index()]);
        let has_watched =
            std::array::from_fn(|counter| watched.clone().any(|it| it.needs(Counter(counter as u8)).is_some()));
        Levels { most: self.flight.levels, has_watched }
    }

    /// The loosest waits after which an instruction can touch its registers. What no counter covers is left out.
    pub fn needed_by(&self, instruction: &Instruction) -> Vec<Wait> {
        let holds = self.flight.pending.iter().filter(|it| it.collision(self.rules, instruction).is_some());
        waits::remedy(self.rules, &self.flight, holds.filter(|it| it.loosest_wait().is_some()))
    }

    pub fn wait(&mut self, waits: &[Wait]) {
        waits.iter().filter(|wait| wait.counter.index() < COUNTERS).for_each(|&wait| self.flight.wait(wait));
    }

    pub fn issue(&mut self, id: InstructionId) {
        self.flight.issue(self.rules, id, Some(Condition::default()));
    }
}
