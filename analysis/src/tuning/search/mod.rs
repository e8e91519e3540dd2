//! Searches for edits that speed up a hot loop. Each kind offers some versions, and the fastest that is proven stays.

mod body;
mod flags;
mod hints;
mod judge;
mod order;
mod pairing;
mod placement;
mod timing;
mod variant;
mod workshop;

use std::collections::BTreeSet;
use std::ops::Range;

use body::Body;
use judge::Judge;
use placement::{Group, Placement};
use rayon::prelude::*;
use timing::Timer;
use variant::Variant;
use warpwave_findings::{Gain, RegionKind, TuningKind};
use warpwave_ir::{Code as Fault, Kernel};
use workshop::{Draft, Workshop};

use super::code::{Code, natures};
use super::equivalence;
use super::spacing::Precedents;
use crate::estimates::{Precision, PricedRegion};
use crate::passes::hazards;

/// Less than this is within the noise of two estimates.
const LEAST_SPEEDUP: f64 = 1.01;
/// So many of the versions that look best are estimated closely.
const FINALISTS: usize = 3;
const LONGEST_REGION: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// For advice.
    Glance,
    Full,
}

pub(super) struct Search<'a> {
    judge: Judge<'a>,
    first: Variant,
    precedents: Precedents,
    effort: Effort,
    best: Variant,
    pub cycles: f64,
    pub gains: Vec<Gain>,
}

impl<'a> Search<'a> {
    /// `kernel` is as it was written. Fails with the reason why it cannot be tuned.
    pub fn new(kernel: &Kernel, priced: &'a PricedRegion<'a>, effort: Effort) -> Result<Self, String> {
        let (region, model) = (priced.context.region, &priced.context.machine.model);
        if let Some((line, reason)) = equivalence::gap(kernel, &kernel.diagnostics) {
            return Err(format!("line {line}: {reason}"));
        } else if !kernel.shows_scheduling || kernel.diagnostics.iter().any(|it| it.code == Fault::NoControlCodes) {
            return Err("the listing lacks control codes; `cuobjdump -sass` and `nvdisasm -hex` show them".into());
        } else if priced.cast.is_some() {
            return Err("its waves have roles, and no edit is tried on those".into());
        } else if region.trace.len() > LONGEST_REGION {
            return Err(format!("the hot region has more than {LONGEST_REGION} instructions"));
        }
        let natures = natures(kernel);
        let code = Code::new(kernel, &natures, model);
        let hazards = hazards::all(kernel, &code.graph, model).ok_or("its waits are too tangled to check")?;
        let illegal = kernel
            .diagnostics
            .iter()
            .filter(|it| it.code == Fault::IllegalInstruction)
            .map(|it| (it.line, &it.message));
        let hazards =
            hazards.iter().filter(|it| it.code != Fault::UnfinishedStore).map(|it| (kernel[it.at].line, &it.message));
        if let Some((line, message)) = illegal.chain(hazards).next() {
            return Err(format!("line {line}: {message}; mend that first"));
        }
        let in_region = BTreeSet::from_iter(region.trace.iter().copied());
        let blocks = code.graph.blocks.iter().filter(|block| block.ids().all(|id| in_region.contains(&id)));
        let hot = blocks.map(|block| block.first().index()..block.last().index() + 1);
        let hot = Vec::from_iter(hot.filter(|block| block.len() > 2 && block.end <= kernel.own_code().len()));
        if hot.is_empty() && region.kind == RegionKind::Lines {
            return Err("the lines hold no whole basic block, from its label to its branch".into());
        }
        let (precedents, origins) = (Precedents::of(&code), kernel.ids().map(Some).collect());
        let first = Variant { kernel: kernel.clone(), natures, origins, hot: hot.clone() };
        let judge = Judge { priced, hot };
        let cycles = judge.cycles(&first, effort.precision());
        Ok(Self { judge, best: first.clone(), first, precedents, effort, cycles, gains: Vec::new() })
    }

    /// The edited kernel, and each block that may have changed as it lies in the old one and in that.
    pub fn into_result(self) -> (Kernel, Vec<[Range<usize>; 2]>) {
        (self.best.kernel, self.first.hot.into_iter().zip(self.best.hot).map(Into::into).collect())
    }

    /// Returns whether that gained anything.
    pub fn attempt(&mut self, kind: TuningKind) -> bool {
        let (cycles, conflicts) = (self.cycles, self.judge.bank_conflicts(&self.best));
        match kind {
            TuningKind::ReuseFlags => self.choose(vec![self.with_flags(self.best.clone())], Some(conflicts * 3 / 4)),
            TuningKind::FmaOrder => self.choose(self.offers(|it| it.reorderings()), Some(conflicts / 2 - 2)),
            TuningKind::Placement => {
                Group::ALL.into_iter().for_each(|group| self.choose(self.offers(|it| it.placements(group)), None))
            }
            TuningKind::Waits => self.choose(self.offers(|it| it.retimings()), None),
            _ => self.choose(self.offers(|it| it.pairings()), None),
        }
        let (cycles_saved, conflicts_removed) =
            (cycles - self.cycles, conflicts - self.judge.bank_conflicts(&self.best));
        let has_gained = cycles_saved > 0.0 || conflicts_removed > 0;
        match self.gains.iter_mut().find(|gain| gain.kind == kind) {
            Some(gain) => {
                gain.cycles_saved += cycles_saved;
                gain.conflicts_removed += conflicts_removed;
            }
            None => self.gains.extend(has_gained.then_some(Gain { kind, cycles_saved, conflicts_removed })),
        }
        has_gained
    }

    /// The estimate with each operand's load right before its first use. `None` where none can move.
    pub fn cycles_with_late_loads(&self) -> Option<f64> {
        let late = Placement { group: Group::OperandLoads, advance: -(LONGEST_REGION as i64), gap: 0, lead: 0 };
        let versions = self.offers(|it| it.placed(&[late]));
        Some(self.judge.cycles(versions.first()?, self.effort.precision()))
    }

    fn with_flags(&self, mut variant: Variant) -> Variant {
        flags::set(&mut variant, self.judge.priced.context.machine.model.banks.as_ref());
        variant
    }

    fn offers(&self, make: impl Fn(&Workshop) -> Vec<Draft>) -> Vec<Variant> {
        let (variant, model) = (&self.best, &self.judge.priced.context.machine.model);
        let code = Code::new(&variant.kernel, &variant.natures, model);
        let Some(planner) = code.planner() else { return Vec::new() };
        let timer = Timer { variant, code: &code, planner: &planner, precedents: &self.precedents };
        let bodies = variant.hot.iter().map(|block| Body::new(variant, &code, block.clone())).collect();
        let workshop = Workshop { timer, bodies, effort: self.effort };
        let finish = |(blocks, style): Draft| self.with_flags(workshop.timer.finish(blocks, style));
        make(&workshop).into_par_iter().map(finish).collect()
    }

    /// Hardware loses more to a bank conflict than some models do. So a version with fewer than `conflicts` need only be
    /// no slower.
    fn choose(&mut self, mut versions: Vec<Variant>, conflicts: Option<i64>) {
        versions.retain(|version| version.kernel.code != self.best.kernel.code);
        let rank = |versions: Vec<Variant>, precision| {
            let mut ranked =
                Vec::from_par_iter(versions.into_par_iter().map(|it| (self.judge.cycles(&it, precision), it)));
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            ranked
        };
        if versions.len() > FINALISTS {
            versions =
                rank(versions, Precision::SETTLED).into_iter().take(FINALISTS).map(|(_, version)| version).collect();
        }
        let model = &self.judge.priced.context.machine.model;
        let is_proven = |version: &Variant| {
            let [old, new] = [&self.first, version].map(|it| Code::new(&it.kernel, &it.natures, model));
            equivalence::prove([&old, &new], &self.precedents).is_ok()
        };
        let is_better = |(cycles, version): &(f64, Variant)| {
            let has_fewer = |most| self.effort == Effort::Full && self.judge.bank_conflicts(version) < most;
            cycles * LEAST_SPEEDUP <= self.cycles || *cycles <= self.cycles && conflicts.is_some_and(has_fewer)
        };
        let mut better = rank(versions, self.effort.precision()).into_iter().filter(is_better);
        if let Some(winner) = better.find(|(_, version)| is_proven(version)) {
            (self.cycles, self.best) = winner;
        }
    }
}

impl Effort {
    fn precision(self) -> Precision {
        if self == Self::Full { Precision::FINE } else { Precision::SETTLED }
    }
}
