//! Describes the groups of a block's waves that run different code, or the same code at different times.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

findings! {
    pub struct Role {
        /// By what it does, such as `producer` or `consumer 2`.
        pub name: String,
        /// By their places in the block.
        pub waves: Vec<u32>,
        /// The first and last line of the loop that it is in while the hot region runs; null where it is in none.
        pub lines: Option<(u32, u32)>,
        pub runs_hot_region: bool,
        /// What each lane has asked for with `setmaxnreg`; null where it keeps those of the launch.
        pub registers: Option<u32>,
        /// What its bulk copies move through the unit's port while its block does one iteration.
        pub copied_bytes: f64,
        /// The longest first.
        pub waits: Vec<RoleWait>,
    }

    pub struct RoleWait {
        /// The name of the role that comes last.
        pub role: String,
        pub awaited: Awaited,
        /// Where it waits longest.
        pub line: u32,
        /// Of its time. An estimate.
        pub share: f64,
    }
}

words! {
    /// What ends a wait: a role's waves themselves, or what they have started.
    #[non_exhaustive]
    pub enum Awaited {
        Waves,
        Products,
        Copies,
    }
}
