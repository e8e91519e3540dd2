//! Says which stretches of one wave are sure to have ended before a stretch of another begins.

use crate::execution::rehearsal::{BarrierName, Cue, Script};

pub(super) enum Order {
    /// All waves go from stretch to stretch together, at the block's barrier.
    InStep,
    /// For each wave and each of its stretches: how many stretches each wave has ended by then.
    Clocks(Vec<Vec<Clock>>),
}

type Clock = Vec<u32>;

impl Order {
    /// Each of a wave's cues ends one of its stretches.
    pub fn of_cues(cues: &[&[Cue]], script: &Script) -> Self {
        let (waves, events) = (cues.len(), &script.events);
        let (mut clocks, mut at_events) = (vec![vec![vec![0; waves]]; waves], vec![vec![0; waves]; events.len()]);
        let mut missing = vec![0; events.len()];
        for cue in cues.iter().copied().flatten() {
            if let &Cue::Arrive(event) = cue {
                missing[event] += 1;
            }
        }
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for wave in 0..waves {
                while let Some(&cue) = cues[wave].get(clocks[wave].len() - 1) {
                    let mut clock = clocks[wave][clocks[wave].len() - 1].clone();
                    clock[wave] += 1;
                    match cue {
                        Cue::Await(event) if missing[event] > 0 => break,
                        Cue::Arrive(event) => {
                            missing[event] -= 1;
                            join(&mut at_events[event], &clock);
                        }
                        // The phases of a barrier end in turn.
                        Cue::Await(event) => {
                            let barrier = events[event].barrier;
                            let phases = (0..=event.0).filter(|&phase| events[phase].barrier == barrier);
                            let is_numbered = !matches!(barrier, BarrierName::InMemory(_));
                            let awaited = phases.rev().take(if is_numbered { 1 } else { usize::MAX });
                            awaited.for_each(|phase| join(&mut clock, &at_events[phase]));
                            // The block's barrier also waits for a wave to end.
                            let is_absent = |other: &usize| {
                                clocks[*other].len() > cues[*other].len() && at_events[event][*other] == 0
                            };
                            let absent = (0..waves).filter(|_| barrier == BarrierName::Numbered(0)).filter(is_absent);
                            absent.for_each(|other| clock[other] = u32::MAX);
                        }
                    }
                    clocks[wave].push(clock);
                    has_moved = true;
                }
            }
        }
        Self::Clocks(clocks)
    }

    /// Each is a wave and its stretch. What the clocks do not reach is taken to be in order.
    pub fn precedes(&self, (wave, ended): (u32, u32), (other, begun): (u32, u32)) -> bool {
        match self {
            Self::InStep => ended < begun,
            Self::Clocks(clocks) => {
                clocks[other as usize].get(begun as usize).is_none_or(|it| it[wave as usize] > ended)
            }
        }
    }
}

fn join(clock: &mut Clock, other: &Clock) {
    clock.iter_mut().zip(other).for_each(|(own, &other)| *own = other.max(*own));
}
