//! Prices changes to a launch, by timing it again as if each had been made.

use rayon::prelude::*;
use warpwave_findings::{AdviceKind, Bottleneck, LaunchAdvice, Limiter, rounded};
use warpwave_ir::{InstructionId, Space};
use warpwave_models::Machine;

use super::programs::Change;
use super::timing::{Conditions, Timing, Workload};
use crate::estimates::{arrays, knobs};
use crate::execution::Tally;

/// A smaller gain is within what a simulation varies by.
const LEAST_GAIN: f64 = 0.04;

pub(super) struct Adviser<'a> {
    pub workload: &'a Workload<'a>,
    pub machine: &'a Machine,
    pub timing: &'a Timing,
    pub bottleneck: Bottleneck,
}

impl Adviser<'_> {
    /// The largest gain first.
    pub fn advise(&self) -> Vec<LaunchAdvice> {
        let trials: [fn(&Self) -> Option<LaunchAdvice>; 6] = [
            |it| it.coalesce(false),
            |it| it.coalesce(true),
            Self::remove_spills,
            Self::fill_the_device,
            Self::add_waves,
            Self::start_fewer_blocks,
        ];
        let (priced, unconflicted) =
            rayon::join(|| Vec::from_par_iter(trials.par_iter().filter_map(|it| it(self))), || self.remove_conflicts());
        let gains = |advice: &LaunchAdvice| advice.microseconds < (1.0 - LEAST_GAIN) * self.timing.microseconds;
        let mut advice = Vec::from_iter(priced.into_iter().chain(unconflicted).filter(gains));
        advice.sort_by(|a, b| a.microseconds.total_cmp(&b.microseconds));
        advice
    }

    /// The instructions that run and fit a test, and their tallies in one.
    fn select(&self, test: impl Fn(InstructionId, &Tally) -> bool) -> Option<(Vec<InstructionId>, Tally)> {
        let (plan, mut sum) = (self.workload.plan, Tally::default());
        let fits =
            |id: &InstructionId| plan.tallies[id.index()].executions > 0.0 && test(*id, &plan.tallies[id.index()]);
        let ids = Vec::from_iter(plan.kernel.ids().filter(fits));
        ids.iter().for_each(|id| sum.add(plan.tallies[id.index()], 1.0));
        (!ids.is_empty()).then_some((ids, sum))
    }

    fn is_in(&self, id: InstructionId, space: Space) -> bool {
        self.workload.plan.kernel[id].access.is_some_and(|access| access.space == space)
    }

    fn of_code(&self, kind: AdviceKind, change: Change, ids: &[InstructionId], action: String) -> LaunchAdvice {
        let (plan, conditions) = (self.workload.plan, self.workload.conditions());
        let time = Workload::new(plan, self.machine, Some(change)).time(self.machine, conditions).microseconds;
        let (lines, source) = (
            ids.iter().map(|&id| plan.kernel[id].line).collect(),
            plan.kernel.sources.most_common(ids.iter().copied()),
        );
        LaunchAdvice { kind, action, lines, source, microseconds: rounded(time, 3) }
    }

    fn of_launch(&self, kind: AdviceKind, conditions: Conditions, action: String) -> LaunchAdvice {
        let microseconds = rounded(self.workload.time(self.machine, conditions).microseconds, 3);
        LaunchAdvice { kind, action, lines: Vec::new(), source: None, microseconds }
    }

    fn coalesce(&self, stores: bool) -> Option<LaunchAdvice> {
        let plan = self.workload.plan;
        let is_of_kind = |id: InstructionId| plan.kernel[id].access.is_some_and(|access| access.is_store == stores);
        let (ids, sum) = self.select(|id, _| is_of_kind(id) && plan.is_wasteful(id))?;
        let sector = f64::from(self.machine.model.memory.sector());
        let action = format!(
            "these {} use {:.0} of each {sector} bytes: give neighbouring lanes neighbouring addresses",
            if stores { "stores" } else { "loads" },
            sector * sum.used_bytes / sum.sector_bytes
        );
        Some(self.of_code(AdviceKind::Coalesce, Change::Coalesced { stores }, &ids, action))
    }

    /// Each array apart, and all together where that gains more than any one.
    fn remove_conflicts(&self) -> Vec<LaunchAdvice> {
        let plan = self.workload.plan;
        let conflicted =
            self.select(|id, tally| self.is_in(id, Space::Shared) && tally.cycles > 1.2 * tally.least_cycles);
        let Some((all, _)) = conflicted else { return Vec::new() };
        let conflict = |&id: &InstructionId| {
            let Tally { cycles, least_cycles, .. } = plan.tallies[id.index()];
            (id, (cycles / least_cycles).round() as u32, cycles - least_cycles)
        };
        let without = |ids: &[InstructionId], what: &str| {
            let (ids, sum) = self.select(|id, _| ids.contains(&id))?;
            let times = rounded(sum.cycles / sum.least_cycles, 1);
            let action = format!(
                "bank conflicts make these shared accesses take {times} times the passes: pad or swizzle {what}"
            );
            Some(self.of_code(AdviceKind::RemoveSharedConflicts, Change::NoBankConflicts(&ids), &ids, action))
        };
        let arrays = arrays::conflicted(&plan.kernel, all.iter().map(conflict));
        let mut advice = Vec::from_iter(arrays.iter().filter_map(|ids| without(ids, "the array")));
        let best = advice.iter().map(|it| it.microseconds).fold(self.timing.microseconds, f64::min);
        let together = (arrays.len() > 1).then(|| without(&all, "all their arrays")).flatten();
        advice.extend(together.filter(|it| it.microseconds < (1.0 - LEAST_GAIN) * best));
        advice
    }

    fn remove_spills(&self) -> Option<LaunchAdvice> {
        let (ids, _) = self.select(|id, _| self.is_in(id, Space::Local))?;
        let action = "these accesses go to spills or local arrays: keep the values in registers".into();
        Some(self.of_code(AdviceKind::RemoveSpills, Change::NoSpills, &ids, action))
    }

    fn fill_the_device(&self) -> Option<LaunchAdvice> {
        let (rounds, timing) = (&self.workload.plan.rounds, self.timing);
        let (blocks, units, slots) = (rounds.blocks, rounds.units, rounds.units * rounds.resident_blocks);
        let is_short = self.bottleneck != Bottleneck::LaunchCost && blocks < slots;
        (is_short || timing.tail_cycles > LEAST_GAIN * timing.profile.cycles).then_some(())?;
        let fault = match blocks % slots {
            _ if blocks < slots => format!(" with room for {slots}"),
            0 => ", and the last are long".into(),
            left => format!(" leave {left} for a last round with room for {slots}"),
        };
        let (plural, name) = (if blocks == 1 { "" } else { "s" }, &rounds.unit_name);
        let action =
            format!("{blocks} block{plural} on {units} {name}s{fault}: split the work more finely or more evenly");
        // With full rounds, only the tail is left to gain.
        if blocks > slots && timing.atomic_cycles <= timing.profile.cycles {
            let microseconds = rounded(timing.without_tail(), 3);
            return Some(LaunchAdvice {
                kind: AdviceKind::FillTheDevice,
                action,
                lines: Vec::new(),
                source: None,
                microseconds,
            });
        }
        Some(self.of_launch(
            AdviceKind::FillTheDevice,
            Conditions { is_balanced: true, ..self.workload.conditions() },
            action,
        ))
    }

    fn add_waves(&self) -> Option<LaunchAdvice> {
        let (plan, limits) = (self.workload.plan, &self.machine.model.residency);
        // A block with roles is built to hide its own waits, and fills shared memory to that end.
        plan.rehearsals.is_empty().then_some(())?;
        let (now, waves) = (plan.rounds.resident_blocks, plan.block_waves() as u64);
        let resident =
            (2 * now).min(u64::from(limits.max_waves.get()) * plan.simds as u64 / waves).min(limits.max_groups.into());
        let remedy = match plan.rounds.limiter {
            Limiter::Registers => "fewer registers",
            Limiter::SharedMemory => "less shared memory",
            _ => return None,
        };
        use Bottleneck::*;
        let waits = matches!(self.bottleneck, GlobalLatency | SharedLatency | Dependences | Barriers | BlockStarts);
        let (threads, simds) = (plan.facts.block_size.iter().product(), plan.simds as u32);
        let wanted = (resident * waves) as f64 / f64::from(simds);
        let knob = knobs::knob((&plan.kernel, &plan.variant), plan.rounds.limiter, Some(threads), wanted, simds);
        let action = format!(
            "too few waves hide the waits: use {remedy}{knob}, so that each {} holds {resident} blocks, not {now}",
            plan.rounds.unit_name
        );
        (waits && resident > now && plan.rounds.count > 1.0).then(|| {
            self.of_launch(AdviceKind::MoreWaves, Conditions { resident, ..self.workload.conditions() }, action)
        })
    }

    fn start_fewer_blocks(&self) -> Option<LaunchAdvice> {
        let profile = &self.timing.profile;
        let action = "the blocks are so short that starting them counts: give each more work".into();
        let conditions = Conditions { starts_are_free: true, ..self.workload.conditions() };
        (profile.attributed() < (1.0 - LEAST_GAIN) * profile.cycles)
            .then(|| self.of_launch(AdviceKind::FewerBlocks, conditions, action))
    }
}
