//! Describes what the checks find. A huge kernel can have very many faults, and only a few are put in words.

use warpwave_ir::{Code, InstructionId, Kernel, Register, Release, Wait};

pub(super) struct Fault {
    pub at: InstructionId,
    pub kind: Kind,
}

/// Each `cause` is the instruction whose result is used too soon, and each `remedy` the wait that would cover it.
pub(super) enum Kind {
    MissingWait {
        cause: InstructionId,
        release: Release,
        has_passed_barrier: bool,
        register: Register,
        is_read: bool,
        remedy: Vec<Wait>,
    },
    UnfinishedStore {
        cause: InstructionId,
        remedy: Wait,
    },
    ShortStall {
        cause: InstructionId,
        register: Register,
        is_read: bool,
        elapsed: u32,
        needed: u32,
    },
    /// At the flag. `cause` overwrites the register.
    StaleReuse {
        cause: InstructionId,
        reader: InstructionId,
        register: Register,
    },
    IdleWait(Wait),
    /// The wait is for `first`, which needs only `enough`. The wait itself can then move to `place`.
    StrictWait {
        wait: Wait,
        first: InstructionId,
        enough: u8,
        place: Place,
    },
}

/// By its line.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Before(u32),
    After(u32),
}

impl Fault {
    pub fn code(&self) -> Code {
        match self.kind {
            Kind::MissingWait { .. } => Code::MissingWait,
            Kind::UnfinishedStore { .. } => Code::UnfinishedStore,
            Kind::ShortStall { .. } => Code::ShortStall,
            Kind::StaleReuse { .. } => Code::StaleReuse,
            Kind::IdleWait(_) => Code::IdleWait,
            Kind::StrictWait { .. } => Code::StrictWait,
        }
    }

    pub fn is_missing_wait(&self) -> bool {
        matches!(self.kind, Kind::MissingWait { .. })
    }

    pub fn cause(&self) -> Option<InstructionId> {
        match self.kind {
            Kind::MissingWait { cause, .. }
            | Kind::UnfinishedStore { cause, .. }
            | Kind::ShortStall { cause, .. }
            | Kind::StaleReuse { cause, .. } => Some(cause),
            Kind::IdleWait(_) | Kind::StrictWait { .. } => None,
        }
    }

    pub fn message(&self, kernel: &Kernel) -> String {
        let place = |id| format!("the {} at line {}", kernel.mnemonic_of(&kernel[id]), kernel[id].line);
        let counter = |wait: Wait| kernel.vocabulary.counters[wait.counter.index()];
        // A scoreboard is waited on whole.
        let name = |wait: Wait| match counter(wait).capacity {
            Some(_) => format!("{}({})", counter(wait).name, wait.at_most),
            None => counter(wait).name.into(),
        };
        let advise = |remedy: &[Wait]| match remedy {
            [] => "it sets no scoreboard to wait on".into(),
            _ => format!("wait for {} first", Vec::from_iter(remedy.iter().copied().map(name)).join(" and ")),
        };
        let verb = |is_read| if is_read { "read" } else { "overwritten" };
        match self.kind {
            Kind::MissingWait { cause, release, register, is_read, ref remedy, .. } => format!(
                "{} is {} while {} may still {} it; {}",
                (kernel.vocabulary.register_name)(register),
                verb(is_read),
                place(cause),
                if release == Release::Finished { "write" } else { "read" },
                advise(remedy),
            ),
            Kind::UnfinishedStore { cause, remedy } => format!(
                "{} may not have finished at this barrier; if other waves read it next, {}",
                place(cause),
                advise(&[remedy]),
            ),
            Kind::ShortStall { cause, register, is_read, elapsed, needed } => format!(
                "{} is {} after only {elapsed} of the {needed} or more cycles that {} needs; \
                 the hardware does not wait",
                (kernel.vocabulary.register_name)(register),
                verb(is_read),
                place(cause),
            ),
            Kind::StaleReuse { cause, reader, register } => format!(
                "{} is kept for reuse here, but {} overwrites it, so {} may read the old value; remove the flag",
                (kernel.vocabulary.register_name)(register),
                place(cause),
                place(reader),
            ),
            Kind::IdleWait(wait) => format!("the wait for {} waits for nothing, on any path", name(wait)),
            Kind::StrictWait { wait, first, enough, place } => {
                let (counter, at_most, first) = (counter(wait).name, wait.at_most, kernel[first].line);
                let (side, line) = match place {
                    Place::Before(line) => ("before", line),
                    Place::After(line) => ("right after", line),
                };
                format!(
                    "{counter}({at_most}) is stricter than line {first} needs: {counter}({enough}) would do, \
                     with {counter}({at_most}) {side} line {line}"
                )
            }
        }
    }
}
