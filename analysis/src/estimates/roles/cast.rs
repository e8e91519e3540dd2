//! Finds out whether a hot region's waves have roles, and rehearses a block if they do.

use warpwave_findings::RegionKind;
use warpwave_ir::{BlockShape, Code, Diagnostic, Instruction, InstructionId, Kernel};

use crate::estimates::priced_region::Context;
use crate::execution::{Hitch, Rehearsal, rehearse_loop};
use crate::simulation::Residents;

/// Those to try where none is known: whole warpgroups.
pub(in crate::estimates) const BLOCK_SIZES: [u32; 8] = [128, 256, 384, 512, 640, 768, 896, 1024];

pub(crate) struct Cast {
    pub(super) rehearsal: Rehearsal,
    pub residents: Residents,
    pub(super) threads: u32,
}

/// Why a block's roles cannot be followed.
pub(crate) struct Failure {
    pub diagnostic: Diagnostic,
    /// False where they are seen not to work in such a block.
    pub is_doubt: bool,
}

impl Cast {
    /// `None` where all waves do the same, and meet only at the block's barrier.
    pub fn new(context: Context) -> Option<Result<Self, Failure>> {
        let Context { kernel, finder, region, footprint, .. } = context;
        let known = context.block();
        let handshake = region.instructions(kernel).find(|it| it.is_handshake());
        if matches!(region.kind, RegionKind::Lines | RegionKind::Truncated)
            || kernel.entry.is_none()
            || kernel.truncated
        {
            let message = "this waits for other waves or signals to them, and only a whole kernel shows what those do";
            let diagnostic = Diagnostic::new(Code::UnknownHandshake, handshake?.line, message);
            return Some(Err(Failure { diagnostic, is_doubt: true }));
        }
        let copies = region.instructions(kernel).any(Instruction::is_bulk_copy);
        (handshake.is_some() || copies || known.is_some_and(|block| finder.waves_differ(block))).then_some(())?;
        let fits = |threads: &u32| footprint.with_block_size(*threads).resident_groups().0 > 0;
        let mut sizes = Vec::from_iter(BLOCK_SIZES.into_iter().filter(fits));
        // Waves that trade registers start with all that a block can have.
        sizes.reverse();
        let largest = sizes.first().copied().filter(|_| kernel.trades_registers);
        let mut failure: Option<Hitch> = None;
        let guessed = largest.into_iter().chain(sizes.into_iter().rev()).map(|threads| BlockShape([threads, 1, 1]));
        for block in known.map_or(guessed.collect(), |block| vec![block]) {
            match rehearse_loop(kernel, &finder.flow, region, block) {
                Ok(rehearsal) => return Some(Ok(Self::of(context, rehearsal, block.threads()))),
                Err(hitch) => failure = failure.filter(|it| rank(it) >= rank(&hitch)).or(Some(hitch)),
            }
        }
        let mut hitch = failure.unwrap_or(Hitch::NotReached(region.trace[0]));
        if let Hitch::Stuck { is_certain, .. } = &mut hitch {
            *is_certain &= known.is_some();
        }
        let (code, aside) = match known {
            _ if hitch.is_deadlock() => (Code::Deadlock, ""),
            None if matches!(hitch, Hitch::Stuck { .. }) => {
                (Code::UnknownHandshake, "; that is for an assumed block, so give --block-size")
            }
            _ => (Code::UnknownHandshake, ""),
        };
        let is_doubt =
            matches!(hitch, Hitch::Stuck { is_certain: false, .. } | Hitch::UnknownBarrier(_) | Hitch::UnknownCase(_));
        let diagnostic = Diagnostic::new(code, kernel[hitch.at()].line, hitch.describe(kernel) + aside);
        Some(Err(Failure { diagnostic, is_doubt }))
    }

    fn of(Context { settings, machine, footprint, .. }: Context, rehearsal: Rehearsal, threads: u32) -> Self {
        let (block_waves, simds) = (rehearsal.parts.len(), footprint.simds() as usize);
        let reach = rehearsal.shared_reach.saturating_sub(machine.model.residency.shared_reserved_in_listings());
        let more = if footprint.is_shared_known {
            0
        } else {
            reach.saturating_sub(footprint.occupancy().shared_bytes_counted)
        };
        let waves_per_simd =
            settings.waves_to_simulate(footprint.with_block_size(threads).with_more_shared(more).waves().0);
        let blocks = ((waves_per_simd * simds as f64 / block_waves as f64).round() as usize).max(1);
        Self { rehearsal, residents: Residents { simds, waves: blocks * block_waves, block_waves }, threads }
    }

    pub fn copied_bytes(&self) -> impl Iterator<Item = (InstructionId, u32)> {
        self.rehearsal.copies.iter().map(|(&id, size)| (id, size.received.round() as u32))
    }

    /// What was assumed, and what is still not known.
    pub fn diagnostics(&self, Context { kernel, footprint, finder, .. }: Context) -> Vec<Diagnostic> {
        let size = footprint.block_size().is_none().then(|| {
            let message = format!(
                "the roles are those of a block of {} threads, which is assumed; give --block-size",
                self.threads
            );
            Diagnostic::new(Code::AssumedRoles, kernel.line, message)
        });
        let is_unsized = |id: &InstructionId| kernel[*id].is_bulk_copy() && !self.rehearsal.copies.contains_key(id);
        let steps = self.rehearsal.parts.iter().flat_map(|part| &part.steps).filter(|step| !step.is_off);
        let copy =
            steps.map(|step| step.id).filter(is_unsized).find(|&id| finder.flow.real_loops_around(id).next().is_some());
        let copy = copy.map(|id| {
            let message = format!(
                "only its tensor map has the size of this `{}`, so its time is left out; `predict` takes that map",
                kernel.mnemonic_of(&kernel[id])
            );
            Diagnostic::new(Code::UnknownHandshake, kernel[id].line, message)
        });
        let assumed = self
            .rehearsal
            .copies
            .iter()
            .find(|(id, size)| size.is_assumed && finder.flow.real_loops_around(**id).next().is_some());
        let assumed = assumed.map(|(&id, size)| {
            let message = format!(
                "this copy is assumed to move {} bytes, which is the room up to the next in shared memory",
                size.received
            );
            Diagnostic::new(Code::AssumedRoles, kernel[id].line, message)
        });
        [size, copy, assumed, cluster_note(kernel, &self.rehearsal)].into_iter().flatten().collect()
    }
}

/// A block of the wrong size is likeliest to miss its loop or a barrier, so those say least.
fn rank(hitch: &Hitch) -> u8 {
    match hitch {
        Hitch::NotReached(_) => 0,
        Hitch::UnknownBarrier(_) | Hitch::Overrun(_) | Hitch::Surplus { .. } => 1,
        Hitch::Stuck { .. } => 2,
        Hitch::UnknownCase(_) => 3,
    }
}

pub(in crate::estimates) fn cluster_note(kernel: &Kernel, rehearsal: &Rehearsal) -> Option<Diagnostic> {
    let in_step =
        rehearsal.is_in_cluster.then_some("the other blocks of a cluster are assumed to keep in step with this one");
    let counted =
        rehearsal.inferred.map(|_| "this barrier's count is assumed to be the arrivals that the block itself makes");
    let message = Vec::from_iter([counted, in_step].into_iter().flatten()).join(", and ");
    let line = rehearsal.inferred.map_or(kernel.line, |id| kernel[id].line);
    (!message.is_empty()).then(|| Diagnostic::new(Code::AssumedRoles, line, message))
}
