//! Sorts the waves of a block into roles, and says what each does and whom it waits for.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use warpwave_findings::{Role, RoleWait, rounded};
use warpwave_ir::{Class, Command, Instruction, InstructionId, Space};

use super::performance::{Performance, Run};
use crate::estimates::priced_region::Context;
use crate::execution::{Awaited, Cue, Played};
use crate::index::{LoopId, WaveId};
use crate::passes::line_range;

/// A shorter wait is not worth naming.
const LEAST_SHARE: f64 = 0.02;

/// In the order of their first waves.
pub(in crate::estimates) fn describe(performance: &Performance, run: &Run) -> Vec<Role> {
    let (Context { kernel, finder, region, .. }, size) =
        (performance.priced.context, performance.residents.block_waves);
    let mut groups = IndexMap::<_, Vec<u32>>::new();
    for wave in (0..size).map(WaveId) {
        groups.entry(station(performance, run, wave)).or_default().push(wave.0 as u32);
    }
    let role = |(&Station { own_loop, is_idle, .. }, waves): (&Station, &Vec<u32>)| {
        let trips = Vec::from_iter(
            waves.iter().filter(|_| !is_idle).map(|&wave| trip(performance, WaveId(wave as usize), own_loop)),
        );
        let code = || trips.iter().copied().flatten().filter(|step| !step.is_off);
        let blocks = own_loop.map(|own| finder.flow.forest[own].blocks.iter().map(|&block| &finder.flow.graph[block]));
        let ends = blocks.map(|blocks| blocks.flat_map(|block| [block.first(), block.last()]));
        let runs_hot_region = code().any(|step| step.id == region.trace[0]);
        let own_lines = ends.map(|ends| line_range(kernel, ends.filter(|&id| !is_detour(performance, id))));
        Role {
            name: if is_idle { "idle" } else { name(code().map(|step| &kernel[step.id])) }.into(),
            waves: waves.clone(),
            lines: if runs_hot_region { Some(region.lines) } else { own_lines },
            runs_hot_region,
            registers: performance.cast.rehearsal.parts[waves[0] as usize].registers.map(u32::from),
            copied_bytes: code()
                .map(|step| f64::from(performance.priced.touches.of(step.id).bulk_bytes))
                .fold(0.0, |a, b| a + b),
            waits: Vec::new(),
        }
    };
    let mut roles = Vec::from_iter(groups.iter().map(role));
    let names = Vec::from_iter(roles.iter().map(|role| role.name.clone()));
    for (index, role) in roles.iter_mut().enumerate() {
        let alike = |names: &[String]| names.iter().filter(|name| **name == role.name).count();
        if alike(&names) > 1 {
            role.name = format!("{} {}", role.name, alike(&names[..=index]));
        }
    }
    for index in 0..roles.len() {
        roles[index].waits = waits(performance, run, &roles, index);
    }
    roles
}

/// What the waves of one role have in common.
#[derive(PartialEq, Eq, Hash)]
struct Station {
    own_loop: Option<LoopId>,
    /// It does nothing while the hot region runs.
    is_idle: bool,
    /// How many barriers it has met on its way there.
    lead: usize,
}

fn station(performance: &Performance, run: &Run, wave: WaveId) -> Station {
    let (Context { kernel, finder, region, .. }, played) = (performance.priced.context, performance.played(wave));
    let hot = finder.flow.real_loops_around(region.trace[0]).next();
    let loop_of = |id: InstructionId| {
        let mut around = finder.flow.real_loops_around(id);
        finder.flow.real_loops_around(id).find(|&own| Some(own) == hot).or(around.next())
    };
    let mut steps = BTreeMap::<_, usize>::new();
    for entry in run.log.iter().filter(|it| it.wave == wave && (run.window.0..=run.window.1).contains(&it.issued)) {
        *steps.entry(loop_of(played[entry.index].id)).or_default() += 1;
    }
    let Some((own_loop, _)) = steps.into_iter().max_by_key(|&(_, count)| count) else {
        return Station { own_loop: None, is_idle: true, lead: 0 };
    };
    let before = played.iter().take_while(|step| loop_of(step.id) != own_loop);
    let meets_all = |step: &&Played| kernel[step.id].class == Class::Barrier && !kernel[step.id].is_handshake();
    Station { own_loop, is_idle: false, lead: before.filter(meets_all).count() }
}

/// A whole trip of a loop from the middle of a wave's run, or all of that run.
fn trip<'a>(performance: &Performance<'a>, wave: WaveId, own_loop: Option<LoopId>) -> &'a [Played] {
    let (flow, played) = (&performance.priced.context.finder.flow, performance.played(wave));
    let header = own_loop.map(|own| flow.graph[flow.forest[own].header].first());
    let starts = Vec::from_iter((0..played.len()).filter(|&step| Some(played[step].id) == header));
    match starts[starts.len().saturating_sub(1) / 2..] {
        [start, end, ..] => &played[start..end],
        _ => played,
    }
}

/// ptxas puts retry loops, and the jumps back from them, at the kernel's end.
fn is_detour(performance: &Performance, id: InstructionId) -> bool {
    let flow = &performance.priced.context.finder.flow;
    let block = &flow.graph[flow.graph.block_of(id)];
    let is_retry = |&block: &_| flow.is_in_retry(flow.graph[block].first());
    flow.is_in_retry(id) || block.ids().count() == 1 && block.predecessors.iter().chain(&block.successors).any(is_retry)
}

fn name<'k>(code: impl Iterator<Item = &'k Instruction>) -> &'static str {
    let (mut loads, mut multiplies, mut issues, mut stores) = (false, false, false, false);
    for it in code.filter(|it| it.access.is_none_or(|access| access.space != Space::Local)) {
        loads |= it.class == Class::AsyncCopy || it.class == Class::GlobalLoad;
        stores |= it.class == Class::GlobalStore;
        multiplies |= it.work.is_some();
        issues |= matches!(it.command(), Some(Command::Multiply { .. }));
    }
    match () {
        _ if loads && multiplies => "worker",
        _ if issues => "issuer",
        _ if multiplies => "consumer",
        _ if loads => "producer",
        _ if stores => "writer",
        _ => "helper",
    }
}

/// Those of one role. A wait is for the role that arrives last.
fn waits(performance: &Performance, run: &Run, roles: &[Role], index: usize) -> Vec<RoleWait> {
    let (kernel, script, (start, end)) = (performance.priced.context.kernel, &performance.script, run.window);
    let role_of = |wave: WaveId| roles.iter().position(|role| role.waves.contains(&(wave.0 as u32)));
    let cues_at = |wave: WaveId, step: usize| {
        let cues = &script.cues[wave];
        cues[cues.partition_point(|cue| cue.0 < step)..].iter().take_while(move |cue| cue.0 == step).map(|cue| cue.1)
    };
    // A retry loop may lie far from the line that leads to it.
    let line_in_loop = |wave: WaveId, step: usize| {
        let (first, last) = roles[index].lines.unwrap_or((0, u32::MAX));
        let mut lines = performance.played(wave)[..=step].iter().rev().map(|it| kernel[it.id].line);
        lines.find(|line| (first..=last).contains(line)).unwrap_or(first)
    };
    let (mut last_to_come, mut waited) = (vec![None; script.events.len()], BTreeMap::<_, BTreeMap<u32, u64>>::new());
    for entry in run.log.iter().filter(|entry| entry.wave.0 < script.cues.len()) {
        for cue in cues_at(entry.wave, entry.index.0) {
            if let Cue::Arrive(event) = cue {
                last_to_come[event] = role_of(entry.wave);
            }
        }
        let Some(previous) = entry.index.0.checked_sub(1).filter(|_| role_of(entry.wave) == Some(index)) else {
            continue;
        };
        let Some(Cue::Await(event)) = cues_at(entry.wave, previous).last() else { continue };
        let (awaited, line) = (script.events[event].awaited, line_in_loop(entry.wave, previous));
        if let Some(other) = last_to_come[event].filter(|&other| other != index || awaited != Awaited::Waves) {
            let time = entry.stall.end().min(end).saturating_sub(entry.since.max(entry.stall.held_until).max(start));
            *waited.entry((other, awaited)).or_default().entry(line).or_default() += time;
        }
    }
    let all = (end - start).max(1) as f64 * roles[index].waves.len() as f64;
    let describe = |((other, awaited), lines): ((usize, Awaited), BTreeMap<u32, u64>)| {
        let (share, (&line, _)) =
            (lines.values().sum::<u64>() as f64 / all, lines.iter().max_by_key(|(_, time)| **time)?);
        (share >= LEAST_SHARE).then(|| RoleWait {
            role: roles[other].name.clone(),
            awaited,
            line,
            share: rounded(share, 3),
        })
    };
    let mut waits = Vec::from_iter(waited.into_iter().filter_map(describe));
    waits.sort_by(|a, b| b.share.total_cmp(&a.share));
    waits
}
