//! Says what to change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::Source;

use crate::region::HotRegion;

findings! {
    /// A change, and the estimate if it removed its cause wholly and cost nothing else.
    pub struct Advice {
        pub kind: AdviceKind,
        pub action: String,
        pub lines: Vec<u32>,
        pub source: Option<Source>,
        pub cycles: f64,
        pub fma_utilization: Option<f64>,
    }
}

words! {
    #[non_exhaustive]
    pub enum AdviceKind {
        RemoveSharedConflicts,
        RemoveRegisterConflicts,
        RemoveSpills,
        PairFmas,
        FewerRegisters,
        LessSharedMemory,
        SplitChain,
        CoverWaits,
        FewerSharedLoads,
        FewerGlobalLoads,
        LessOverhead,
        Coalesce,
        /// This and the next two are given only for a launch.
        FillTheDevice,
        MoreWaves,
        FewerBlocks,
        /// Edits that `tune` makes, of several kinds or of one that has no name above.
        Reschedule,
        /// This and the later ones are for waves that have roles.
        AddStage,
        AddConsumer,
        LagWait,
        OverlapProducts,
        LightenProducer,
    }
}

impl Advice {
    /// The action with its place: `pair or pack the 256 v_fmac that issue singly (lines 120-380)`.
    pub fn describe(&self) -> String {
        with_place(&self.action, &self.lines, &self.source)
    }

    /// `~50% -> up to ~97%`
    pub fn price(&self, now: &HotRegion) -> String {
        match now.fma_utilization.zip(self.fma_utilization) {
            Some((before, after)) => {
                let decimals = usize::from(before < 0.0995 || after - before < 0.02);
                format!("~{:.decimals$}% -> up to ~{:.decimals$}%", 100.0 * before, 100.0 * after)
            }
            None => format!("~{:.0} -> down to ~{:.0} cycles", now.cycles, self.cycles),
        }
    }
}

pub(crate) fn with_place(action: &str, lines: &[u32], source: &Option<Source>) -> String {
    let lines = match *lines {
        [] => return action.into(),
        [line] => format!("line {line}"),
        [first, last] if last > first + 2 => format!("lines {first} and {last}"),
        [first, .., last] => format!("lines {first}-{last}"),
    };
    format!("{action} ({lines}{})", source.as_ref().map(|it| format!(", {it}")).unwrap_or_default())
}
