//! Treats scoreboards and wait counters as one idea: instructions add to a counter, others wait for it to drain.

/// An index into the kernel's [`crate::Vocabulary::counters`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Counter(pub u8);

impl Counter {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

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
    /// With wait counters: results land in issue order among instructions that have the same number here.
    pub write_order: Option<u8>,
    /// False where the listing does not show that it counts here. No alarm rests on it then, and no advice.
    pub is_certain: bool,
}

impl Signal {
    pub const fn finished(counter: Counter) -> Self {
        Self { counter, amount: 1, release: Release::Finished, in_order: true, write_order: Some(0), is_certain: true }
    }

    pub const fn unordered(counter: Counter) -> Self {
        Self { in_order: false, write_order: None, ..Self::finished(counter) }
    }
}

/// The instruction does not issue until the counter is at most this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wait {
    pub counter: Counter,
    pub at_most: u8,
}
