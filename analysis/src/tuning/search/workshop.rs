//! Makes the drafts that each kind of edit offers.

use warpwave_ir::{Flow, Instruction, InstructionId, Nature};

use super::body::Body;
use super::placement::{Group, Placement};
use super::timing::{Style, Timer};
use super::variant::Item;
use super::{Effort, order, pairing};

/// Each hot block in a new order, and how to time them.
pub(super) type Draft = (Vec<Vec<Item>>, Style);

/// One wait for this many instructions, where each wait takes a turn.
const FORESIGHT: usize = 8;

pub(super) struct Workshop<'a> {
    pub timer: Timer<'a>,
    /// One for each hot block.
    pub bodies: Vec<Body>,
    pub effort: Effort,
}

impl Workshop<'_> {
    pub fn retimings(&self) -> Vec<Draft> {
        let mut drafts = self.in_each_style(self.each_block(|body, _| body.items.clone()), Style::default());
        // With control codes, a no-op has an address that branches by number count on.
        let kernel = self.timer.code.kernel;
        let goes_by_label = |it: &Instruction| match it.flow {
            Flow::Jump(target) | Flow::Call(Some(target)) => !kernel.labels_at(target).is_empty(),
            Flow::Return => it.sources.is_empty(),
            flow => matches!(flow, Flow::Next | Flow::Exit),
        };
        if kernel.vocabulary.has_control_codes && kernel.code.iter().all(goes_by_label) {
            let works = |item: &&Item| item.nature != Nature::Filler || !item.instruction.signals.is_empty();
            let blocks = self.each_block(|body, _| body.items.iter().filter(works).cloned().collect());
            let keeps_blocks = blocks.iter().all(|items| !items.is_empty());
            drafts.extend(self.in_each_style(blocks, Style::default()).into_iter().filter(|_| keeps_blocks));
        }
        drafts
    }

    pub fn reorderings(&self) -> Vec<Draft> {
        let (Some(banks), syntax) = (&self.timer.code.model.banks, self.timer.code.kernel.vocabulary.syntax) else {
            return Vec::new();
        };
        let moves = if self.effort == Effort::Full { 3000 } else { 300 };
        self.in_each_style(
            self.each_block(|body, releases| order::against_conflicts(body, banks, syntax, releases, moves)),
            Style::default(),
        )
    }

    pub fn pairings(&self) -> Vec<Draft> {
        let syntax = self.timer.code.kernel.vocabulary.syntax;
        let blocks = self.each_block(|body, releases| pairing::paired(body, syntax, &releases));
        let has_pairs = blocks.iter().zip(&self.bodies).any(|(items, body)| items.len() < body.items.len());
        match has_pairs || self.timer.code.model.issue.dual_issue {
            true => self.in_each_style(blocks, Style { dual_issues: true, ..Style::default() }),
            false => Vec::new(),
        }
    }

    /// Gaps up to an even spread, each from several starts.
    pub fn placements(&self, group: Group) -> Vec<Draft> {
        let instructions = || self.bodies.iter().flat_map(|body| &body.items).map(|item| &item.instruction);
        let work = instructions().filter(|it| it.work.is_some()).count() as i64;
        let Some(even) = work.checked_div(instructions().filter(|it| group.has(it.class)).count() as i64) else {
            return Vec::new();
        };
        let (gaps, advances) = match self.effort {
            Effort::Full => {
                (vec![0, 1, even / 4, even / 2, 3 * even / 4, even], vec![0, work / 16, work / 8, work / 4, work])
            }
            Effort::Glance => (vec![even / 2], vec![0, work / 4]),
        };
        let placement =
            |gap: i64| advances.iter().map(move |&advance| Placement { group, advance, gap, lead: work / 16 });
        self.placed(&Vec::from_iter(gaps.into_iter().flat_map(placement)))
    }

    /// Without those that change nothing, or that repeat another.
    pub fn placed(&self, placements: &[Placement]) -> Vec<Draft> {
        let mut orders = vec![Vec::from_iter(self.bodies.iter().map(|body| Vec::from_iter(0..body.items.len())))];
        for placement in placements {
            let own = self.bodies.iter().map(|body| placement.order(body)).collect();
            if !orders.contains(&own) {
                orders.push(own);
            }
        }
        let style = Style { dual_issues: true, tightens: true, foresight: 0 };
        let draft = |orders: &Vec<Vec<usize>>| {
            (self.bodies.iter().zip(orders).map(|(body, own)| body.in_order(own)).collect(), style)
        };
        orders[1..].iter().map(draft).collect()
    }

    /// `edit` also gets the releases of the block's items.
    fn each_block(&self, edit: impl Fn(&Body, Vec<usize>) -> Vec<Item>) -> Vec<Vec<Item>> {
        let starts = self.timer.variant.hot.iter().map(|block| InstructionId(block.start as u32));
        self.bodies.iter().zip(starts).map(|(body, start)| edit(body, body.releases(self.timer.walk(start)))).collect()
    }

    fn in_each_style(&self, blocks: Vec<Vec<Item>>, style: Style) -> Vec<Draft> {
        let other = match self.timer.code.kernel.vocabulary.has_control_codes {
            true => Style { tightens: true, ..style },
            false => Style { foresight: FORESIGHT, ..style },
        };
        vec![(blocks.clone(), style), (blocks, other)]
    }
}
