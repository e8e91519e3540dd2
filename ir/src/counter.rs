//! Scoreboards and wait counters as one idea: instructions add to a counter, others wait for it to drain.

/// An index into the kernel's [`crate::Vocabulary::counters`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Counter(pub u8);

#[derive(Clone, Copy, Debug)]
pub struct CounterInfo {
    pub name: &'static str,
    /// An instruction that would take the counter past this cannot issue.
    pub capacity: Option<u8>,
    /// Counts fixed-latency results, so a wait on it is a scheduling hint and is not needed for correctness.
    pub is_hint: bool,
}

/// When an instruction takes back what it added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Release {
    Finished,
    SourcesRead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signal {
    pub counter: Counter,
    pub amount: u8,
    pub release: Release,
    /// Drains in issue order among instructions of its class. If not, only a wait for zero covers it.
    pub in_order: bool,
}

impl Signal {
    pub const fn finished(counter: Counter) -> Self {
        Self { counter, amount: 1, release: Release::Finished, in_order: true }
    }
}

/// The instruction does not issue until the counter is at most this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wait {
    pub counter: Counter,
    pub at_most: u8,
}
