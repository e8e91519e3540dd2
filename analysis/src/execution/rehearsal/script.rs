//! Holds what a rehearsal has found.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
pub(crate) use warpwave_findings::Awaited;
use warpwave_ir::{InstructionId, Kernel};

use crate::index::EventId;

pub(crate) struct Rehearsal {
    /// For each wave.
    pub parts: Vec<Part>,
    pub script: Script,
    /// For each bulk copy whose size is known, its mean.
    pub copies: BTreeMap<InstructionId, CopySize>,
    /// The end of the furthest of them in shared memory.
    pub shared_reach: u32,
    /// Whether all waves have come to their ends.
    pub is_whole: bool,
    pub is_in_cluster: bool,
    /// The first barrier whose count was not known, or takes other blocks.
    pub inferred: Option<InstructionId>,
}

#[derive(Clone, Default)]
pub(crate) struct Part {
    pub steps: Vec<Played>,
    /// What it last asked for.
    pub registers: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Played {
    pub id: InstructionId,
    /// It is a copy or a product whose guard fails.
    pub is_off: bool,
}

/// All that ties the waves together. Each event happens once, when all its arrivals have.
#[derive(Clone, Default)]
pub(crate) struct Script {
    /// For each wave, with the step that each follows, in order. A step has at most one wait, which comes last.
    pub cues: Vec<Vec<(usize, Cue)>>,
    pub events: Vec<Event>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cue {
    /// When the step is finished.
    Arrive(EventId),
    Await(EventId),
}

#[derive(Clone, Copy)]
pub(crate) struct Event {
    pub barrier: BarrierName,
    pub arrivals: u32,
    pub awaited: Awaited,
    pub has_happened: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BarrierName {
    Numbered(u32),
    Cluster,
    /// By its shared address.
    InMemory(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct CopySize {
    /// What comes through the unit's port. With a multicast, other blocks fetch some of it.
    pub received: f64,
    pub fetched: f64,
    /// It is only the room up to the next copy in shared memory.
    pub is_assumed: bool,
}

/// Why a rehearsal cannot go on, and where.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Hitch {
    /// No wave can go on. The text says what the barrier lacks.
    Stuck {
        at: InstructionId,
        problem: String,
        is_certain: bool,
    },
    UnknownBarrier(InstructionId),
    UnknownCase(InstructionId),
    /// This arrival ends phases faster than anything waits for them.
    Overrun(InstructionId),
    /// The copies of a phase have more bytes than its barrier expects.
    Surplus {
        at: InstructionId,
        brought: u32,
        expected: u32,
    },
    /// The loop that was asked for does not get going.
    NotReached(InstructionId),
}

impl Rehearsal {
    /// The different ways of the waves, and which is each one's.
    pub fn routes(&self) -> (Vec<&[Played]>, Vec<usize>) {
        let mut routes = IndexSet::<&[Played], FxBuildHasher>::default();
        let route_of = self.parts.iter().map(|part| routes.insert_full(&part.steps).0).collect();
        (routes.into_iter().collect(), route_of)
    }
}

impl Script {
    /// A wave and its step, where some wait depends on what comes after it.
    pub fn circular_wait(&self) -> Option<(usize, usize)> {
        let mut missing = Vec::from_iter(self.events.iter().map(|event| event.arrivals));
        let (mut left, mut has_moved) = (Vec::from_iter(self.cues.iter().map(Vec::as_slice)), true);
        while std::mem::take(&mut has_moved) {
            for cues in &mut left {
                while let [(_, cue), rest @ ..] = cues {
                    match *cue {
                        Cue::Await(event) if missing[event] > 0 => break,
                        Cue::Await(_) => {}
                        Cue::Arrive(event) => missing[event] -= 1,
                    }
                    (*cues, has_moved) = (rest, true);
                }
            }
        }
        left.iter().enumerate().find_map(|(wave, cues)| Some((wave, cues.first()?.0)))
    }
}

impl Hitch {
    pub fn at(&self) -> InstructionId {
        let (Self::Stuck { at, .. }
        | Self::UnknownBarrier(at)
        | Self::UnknownCase(at)
        | Self::Overrun(at)
        | Self::Surplus { at, .. }
        | Self::NotReached(at)) = self;
        *at
    }

    pub fn is_deadlock(&self) -> bool {
        matches!(self, Self::Stuck { is_certain: true, .. })
    }

    pub fn describe(&self, kernel: &Kernel) -> String {
        let mnemonic = kernel.mnemonic_of(&kernel[self.at()]);
        match self {
            Self::Stuck { problem, is_certain: true, .. } => format!("deadlock: no wave can go on, and {problem}"),
            Self::Stuck { problem, .. } => {
                format!(
                    "the waves cannot be followed together: with the values that were assumed, none can go on, and {problem}"
                )
            }
            Self::UnknownBarrier(_) => {
                format!("`{mnemonic}` works on a barrier whose place is not known, or that the listing does not set up")
            }
            Self::UnknownCase(_) if kernel.cases.is_empty() => format!(
                "`{mnemonic}` hands out the roles through a table that this listing lacks; give the cubin, or the \
                 output of `nvdisasm -hex` on it"
            ),
            Self::UnknownCase(_) => format!(
                "`{mnemonic}` picks a wave's role by data that is not known, or by a table whose repeats only the cubin shows"
            ),
            Self::Overrun(_) => format!(
                "`{mnemonic}` ends phases of its barrier that no wave waits for, so nothing is seen to hold this role back"
            ),
            Self::Surplus { brought, expected, .. } => format!(
                "`{mnemonic}` brings a barrier to {brought} bytes where it expects {expected}, so its waits may end early or never"
            ),
            Self::NotReached(_) => {
                "no wave gets far in this loop with the values that were assumed; check --block-size".into()
            }
        }
    }
}

impl std::fmt::Display for BarrierName {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Numbered(number) => write!(out, "barrier {number}"),
            Self::Cluster => write!(out, "the cluster's barrier"),
            Self::InMemory(address) => write!(out, "the mbarrier at shared address {address:#x}"),
        }
    }
}
