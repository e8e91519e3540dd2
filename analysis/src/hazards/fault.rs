//! What the checks find, and its wording. A huge kernel can have very many faults, and only a few are put in words.

use warpwave_ir::{Code, InstructionId, Kernel, Register, Release, Wait};

#[derive(Clone, Copy)]
pub(super) struct Fault {
    pub at: InstructionId,
    pub kind: Kind,
}

/// Each `cause` is the instruction whose result is used too soon, and each `remedy` the wait that would cover it.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    MissingWait {
        cause: InstructionId,
        release: Release,
        register: Register,
        is_read: bool,
        remedy: Option<Wait>,
    },
    UnfinishedStore {
        cause: InstructionId,
        remedy: Option<Wait>,
    },
    ShortStall {
        cause: InstructionId,
        register: Register,
        elapsed: u8,
        needed: u32,
    },
    IdleWait(Wait),
    /// The wait is for `first`, which needs only `enough`. A later use may need more.
    StrictWait {
        wait: Wait,
        first: InstructionId,
        enough: u8,
        later: Option<(InstructionId, u8)>,
    },
}

impl Fault {
    pub fn code(&self) -> Code {
        match self.kind {
            Kind::MissingWait { .. } => Code::MissingWait,
            Kind::UnfinishedStore { .. } => Code::UnfinishedStore,
            Kind::ShortStall { .. } => Code::ShortStall,
            Kind::IdleWait(_) => Code::IdleWait,
            Kind::StrictWait { .. } => Code::StrictWait,
        }
    }

    pub fn cause(&self) -> Option<InstructionId> {
        match self.kind {
            Kind::MissingWait { cause, .. } | Kind::UnfinishedStore { cause, .. } | Kind::ShortStall { cause, .. } => {
                Some(cause)
            }
            Kind::IdleWait(_) | Kind::StrictWait { .. } => None,
        }
    }

    pub fn message(&self, kernel: &Kernel) -> String {
        let place = |id| format!("the {} at line {}", kernel.mnemonic_of(&kernel[id]), kernel[id].line);
        let counter = |wait: Wait| kernel.vocabulary.counters[usize::from(wait.counter.0)];
        // A scoreboard is waited on whole.
        let name = |wait: Wait| match counter(wait).capacity {
            Some(_) => format!("{}({})", counter(wait).name, wait.at_most),
            None => counter(wait).name.into(),
        };
        let advise = |remedy: Option<Wait>| {
            remedy.map_or("it sets no scoreboard to wait on".into(), |wait| format!("wait for {} first", name(wait)))
        };
        match self.kind {
            Kind::MissingWait { cause, release, register, is_read, remedy } => format!(
                "{} is {} while {} may still {} it; {}",
                (kernel.vocabulary.register_name)(register),
                if is_read { "read" } else { "overwritten" },
                place(cause),
                if release == Release::Finished { "write" } else { "read" },
                advise(remedy),
            ),
            Kind::UnfinishedStore { cause, remedy } => format!(
                "{} may not have finished at this barrier; if other waves read it next, {}",
                place(cause),
                advise(remedy),
            ),
            Kind::ShortStall { cause, register, elapsed, needed } => format!(
                "{} is read after only {elapsed} of the {needed} or more cycles that {} needs; \
                 the hardware does not wait",
                (kernel.vocabulary.register_name)(register),
                place(cause),
            ),
            Kind::IdleWait(wait) => format!("the wait for {} waits for nothing, on any path", name(wait)),
            Kind::StrictWait { wait, first, enough, later } => {
                let (counter, at_most, line) = (counter(wait).name, wait.at_most, kernel[first].line);
                let then = later.map_or("a later wait for the rest".into(), |(id, own)| {
                    format!("{counter}({own}) before line {}", kernel[id].line)
                });
                format!(
                    "{counter}({at_most}) is stricter than line {line} needs: {counter}({enough}) would do, with {then}"
                )
            }
        }
    }
}
