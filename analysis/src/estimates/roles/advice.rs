//! Prices changes to the way in which roles work together, by simulating the block again with each.

use std::collections::BTreeSet;

use warpwave_findings::{Advice, AdviceKind, HotRegion, Role, rounded};
use warpwave_ir::{Class, Command, InstructionId, Release};

use super::performance::Performance;
use crate::estimates::priced_region::Context;
use crate::execution::{Awaited, Cue};
use crate::index::{EventId, WaveId};
use crate::simulation::{Job, Residents, Step};

/// A change: its words, its instructions, and the block once it is made.
type Trial<'a> = (String, Vec<InstructionId>, Performance<'a>);

pub(in crate::estimates) fn advise(performance: &Performance, hot: &HotRegion) -> Vec<Advice> {
    let (adviser, kernel) = (Adviser { now: performance, roles: &hot.roles }, performance.priced.context.kernel);
    let price = |kind, trial: Option<Trial>| {
        let (action, ids, changed) = trial.filter(|(.., it)| it.script.circular_wait().is_none())?;
        let estimate = performance.priced.estimate(changed.cycles());
        Some(Advice {
            kind,
            action,
            lines: BTreeSet::from_iter(ids.iter().map(|&id| kernel[id].line)).into_iter().collect(),
            source: kernel.sources.most_common(ids),
            cycles: estimate.cycles,
            fma_utilization: estimate.fma_utilization.filter(|_| hot.flops > 0).map(|share| rounded(share, 4)),
        })
    };
    let advice = [
        price(AdviceKind::AddStage, adviser.another_stage()),
        price(AdviceKind::LagWait, adviser.lagging_wait()),
        price(AdviceKind::AddConsumer, adviser.second_consumer().or_else(|| adviser.shared_softmax())),
        price(AdviceKind::OverlapProducts, adviser.overlap()),
        price(AdviceKind::LightenProducer, adviser.lighter_producer()),
    ];
    advice.into_iter().flatten().collect()
}

struct Adviser<'p, 'a> {
    now: &'p Performance<'a>,
    roles: &'p [Role],
}

impl<'a> Adviser<'_, 'a> {
    fn in_region(&self, test: impl Fn(InstructionId) -> bool) -> Option<Vec<InstructionId>> {
        let ids = Vec::from_iter(self.now.priced.context.region.trace.iter().copied().filter(|&id| test(id)));
        (!ids.is_empty()).then_some(ids)
    }

    /// A wave's waits for copies, in groups between which it does something: each is a cue's place, and its event.
    fn stages_of(&self, wave: WaveId) -> Vec<Vec<(usize, EventId)>> {
        let (script, program) = (&self.now.script, self.now.program(wave));
        let (mut stages, mut previous) = (vec![Vec::new()], 0);
        for (place, &(step, cue)) in script.cues[wave].iter().enumerate() {
            if matches!(cue, Cue::Arrive(_)) || program.steps[previous..step].iter().any(|it| it.is_main) {
                stages.push(Vec::new());
            }
            match (cue, stages.last_mut()) {
                (Cue::Await(event), Some(stage)) if script.events[event].awaited == Awaited::Copies => {
                    stage.push((place, event))
                }
                _ => {}
            }
            previous = step;
        }
        stages.retain(|stage| !stage.is_empty());
        stages
    }

    /// With a stage more, the data that a wave needs was asked for as early as that of its stage before is now.
    fn with_stages(&self, more: isize) -> Performance<'a> {
        let mut changed = self.now.clone();
        for wave in (0..changed.residents.block_waves).map(WaveId) {
            let stages = self.stages_of(wave);
            for (index, stage) in stages.iter().enumerate() {
                let Some(other) = index.checked_add_signed(-more).and_then(|it| stages.get(it)) else { continue };
                for (&(place, _), &(_, event)) in stage.iter().zip(other.iter().cycle()) {
                    changed.script.cues[wave][place].1 = Cue::Await(event);
                }
            }
        }
        changed
    }

    /// Only where the block still fits as often.
    fn another_stage(&self) -> Option<Trial<'a>> {
        let (Context { kernel, footprint, .. }, size) = (self.now.priced.context, self.now.residents.block_waves);
        let (script, touches) = (&self.now.script, &self.now.priced.touches);
        let wave = (0..size).map(WaveId).max_by_key(|&wave| self.stages_of(wave).len())?;
        let stages = self.stages_of(wave);
        // The copies from one execution of a wait to its next, or those of one wait where the loop is unrolled.
        let stage = stages.get(stages.len() / 2)?;
        let fills = |cue: Cue| stage.iter().any(|&(_, event)| cue == Cue::Arrive(event));
        let arrivals =
            (0..size).map(WaveId).flat_map(|wave| script.cues[wave].iter().map(move |&(step, cue)| (wave, step, cue)));
        let copies =
            Vec::from_iter(arrivals.filter(|it| fills(it.2)).map(|(wave, step, _)| self.now.played(wave)[step].id));
        let copies = Vec::from_iter(copies.into_iter().filter(|&id| kernel[id].is_bulk_copy()));
        let bytes: u32 = copies.iter().map(|&id| touches.of(id).bulk_bytes).sum();
        let footprint = footprint.with_block_size(self.now.cast.threads);
        let fits = footprint.with_more_shared(bytes).resident_groups().0 >= footprint.resident_groups().0.min(1);
        let blocks = footprint.with_more_shared(bytes).resident_groups().0 as usize;
        let mut changed = (bytes > 0 && fits).then(|| self.with_stages(1))?;
        changed.residents.waves = changed.residents.waves.min(blocks.max(1) * size);
        let room = if footprint.is_shared_known { "" } else { ", if there is room" };
        Some((format!("add a stage of {bytes} bytes{room}, so that these copies start sooner"), copies, changed))
    }

    /// A stage is then released an iteration later, which is as if there were one fewer.
    fn lagging_wait(&self) -> Option<Trial<'a>> {
        let Context { kernel, region, .. } = self.now.priced.context;
        let products = || region.instructions(kernel).filter(|it| it.class == Class::MatrixAsync);
        let counter = products().flat_map(|it| &it.signals).find(|it| it.release == Release::Finished)?.counter;
        let others = || region.instructions(kernel).filter(|it| it.class != Class::MatrixAsync);
        products()
            .all(|product| {
                others().all(|other| {
                    other.operands().all(|own| {
                        !own.first().file.is_per_lane() || product.operands().all(|it| it.overlap(*own).is_none())
                    })
                })
            })
            .then_some(())?;
        let waits =
            self.in_region(|id| kernel[id].waits.iter().any(|wait| (wait.counter, wait.at_most) == (counter, 0)))?;
        let mut changed = self.with_stages(-1);
        changed.edit(
            |_| true,
            |id, step| {
                let own = step.waits.iter_mut().filter(|wait| {
                    wait.counter == counter
                        && self.now.priced.context.finder.flow.real_loops_around(id).next().is_some()
                });
                own.for_each(|wait| wait.at_most = wait.at_most.max(1));
            },
        );
        Some((
            "let this wait lag by one group of products, and release the stage before in place of this one".into(),
            waits,
            changed,
        ))
    }

    /// It is priced as a second block, with stages of its own.
    fn second_consumer(&self) -> Option<Trial<'a>> {
        let (kernel, Residents { simds, waves, block_waves }) = (self.now.priced.context.kernel, self.now.residents);
        let consumers: usize = self
            .roles
            .iter()
            .filter(|role| role.name.starts_with("consumer") || role.name.starts_with("worker"))
            .map(|role| role.waves.len())
            .sum();
        let products = self.in_region(|id| kernel[id].class == Class::MatrixAsync && kernel[id].command.is_none())?;
        let action = "add a second consumer warpgroup, whose products fill this one's gaps".into();
        let residents = Residents { simds, waves: 2 * waves, block_waves };
        (waves == block_waves && consumers <= simds)
            .then(|| (action, products, Performance { residents, ..self.now.clone() }))
    }

    /// Where another role issues the products. Every second instruction of the softmax's role is then another wave's.
    fn shared_softmax(&self) -> Option<Trial<'a>> {
        let (kernel, simds) = (self.now.priced.context.kernel, self.now.residents.simds);
        let code = |role: &Role| {
            let (first, last) = role.lines.unwrap_or_default();
            kernel.ids().filter(move |&id| (first..=last).contains(&kernel[id].line))
        };
        let exponentials = |role| code(role).filter(|&id| kernel[id].subclass == Some(Class::Exponential)).count();
        let others = self.roles.iter().filter(|role| !role.runs_hot_region && role.waves.len() <= simds);
        let role = others.filter(|role| exponentials(role) > 0).max_by_key(|role| exponentials(role))?;
        let given_away = BTreeSet::from_iter(code(role).filter(|&id| kernel[id].command.is_none()).step_by(2));
        let action =
            format!("the {}'s softmax does not keep up with the products: share it with a second warpgroup", role.name);
        Some((action, code(role).collect(), self.without(role, |id, _| given_away.contains(&id))))
    }

    fn without(&self, role: &Role, is_gone: impl Fn(InstructionId, &Step) -> bool) -> Performance<'a> {
        let mut changed = self.now.clone();
        changed.edit(
            |wave| role.waves.contains(&(wave.0 as u32)),
            |id, step| {
                if is_gone(id, step) {
                    step.switch_off(None);
                    (step.hold, step.stall) = (0, 0);
                }
            },
        );
        changed
    }

    /// The products still take their pipe, and nothing waits for their results.
    fn overlap(&self) -> Option<Trial<'a>> {
        let kernel = self.now.priced.context.kernel;
        self.in_region(|id| kernel[id].class == Class::MatrixAsync)?;
        let steps = self.now.cast.rehearsal.parts.iter().flat_map(|part| &part.steps).map(|step| step.id);
        let exponentials = BTreeSet::from_iter(steps.filter(|&id| kernel[id].subclass == Some(Class::Exponential)));
        let is_in_a_loop =
            |id: &InstructionId| self.now.priced.context.finder.flow.real_loops_around(*id).next().is_some();
        let exponentials =
            Some(Vec::from_iter(exponentials.into_iter().filter(is_in_a_loop))).filter(|it| !it.is_empty())?;
        let mut changed = self.now.clone();
        changed.edit(
            |_| true,
            |_, step| {
                step.is_prefetched |=
                    step.class == Class::MatrixAsync || step.jobs.contains(&Job::Close(warpwave_ir::Backlog::Products));
            },
        );
        let action =
            "overlap the softmax with the products: start the next tile's before it, or let two warpgroups take turns";
        Some((action.into(), exponentials, changed))
    }

    /// All but its commands and copies then cost nothing.
    fn lighter_producer(&self) -> Option<Trial<'a>> {
        let kernel = self.now.priced.context.kernel;
        let producer = self.roles.iter().find(|role| role.name.starts_with("producer") && !role.runs_hot_region)?;
        let is_own_work = |id: InstructionId| {
            let is_inside = producer.lines.is_some_and(|(first, last)| (first..=last).contains(&kernel[id].line));
            is_inside
                && kernel[id].class != Class::AsyncCopy
                && matches!(kernel[id].command(), None | Some(Command::LookUp { .. }))
        };
        let changed = self
            .without(producer, |id, step| is_own_work(id) && (producer.copied_bytes > 0.0 || !step.class.is_memory()));
        let action =
            format!("the {}'s own work holds up its copies: hoist it, or give it to another wave", producer.name);
        Some((action, kernel.ids().filter(|&id| is_own_work(id)).collect(), changed))
    }
}
