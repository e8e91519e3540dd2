//! Declares the sections of a model that only the time of a whole launch depends on.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;

/// Their names in a file. A loop's estimate is the same whatever they hold.
pub(crate) const SECTIONS: [&str; 2] = ["caches", "launch"];

/// Rates are in bytes per cycle for one SM or CU.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Caches {
    /// Of one SM or CU.
    pub l1_kib: u32,
    /// The blocks' shared memory is taken out of it.
    pub l1_holds_shared: bool,
    /// Lines go to so many sets in rotation, so a stride of a multiple can use only one. 1 where a hash spreads them.
    pub l1_sets: NonZeroU32,
    /// Of the whole device.
    pub l2_mib: f64,
    /// The share of it that data can count on. A split cache keeps copies in both halves.
    pub l2_usable: f64,
    /// Separate caches that make it up, to which blocks go in rotation.
    pub l2_parts: NonZeroU32,
    /// When all ask at once.
    pub l2_rate: f64,
    /// When one asks alone.
    pub port_rate: f64,
    /// The share of bulk loads' hits that L2 has to serve. The rest are merged with other units' on the way.
    pub bulk_share: Option<f64>,
    /// The least that a store moves. One of fewer bytes has to be merged with what is there.
    pub write_bytes: NonZeroU32,
    /// Of a cache between L2 and DRAM; 0 where there is none.
    pub last_level_mib: f64,
    pub last_level_rate: f64,
    /// The mean cycles until a load returns from it.
    pub last_level_latency: u32,
    /// Between two atomic operations on one address.
    pub atomic_cycles: f64,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaunchCosts {
    /// What the vendor calls the unit that a block lives on.
    pub unit_name: String,
    /// What each of many launches in a row adds to its blocks' time.
    pub microseconds: f64,
    /// The least time between the starts of two blocks on the device.
    pub dispatch_nanoseconds: f64,
    /// From a block's end to the start of the next in its place.
    pub block_cycles: f64,
    /// What each of its waves adds to that.
    pub wave_cycles: f64,
    /// What a load waits longer for DRAM when that is fully loaded, apart from its own unit's queue.
    pub queue_cycles: f64,
    /// The shares of the data sheet's bandwidth that reads alone and writes alone reach.
    pub read_efficiency: f64,
    pub write_efficiency: f64,
    /// The sustained clock as a share of the boost clock: with little arithmetic, and with the vector or the matrix
    /// pipes full.
    pub light_clock: f64,
    pub vector_clock: f64,
    pub matrix_clock: f64,
    /// How far a predicted time may be off, either way, as a share of it.
    pub uncertainty: f64,
    /// The timings that predictions for this device were compared with.
    pub timed_with: Option<String>,
}

/// The first entry that is out of its range, with that range.
pub(crate) fn out_of_range(caches: &Caches, costs: &LaunchCosts) -> Option<(&'static str, [f64; 2])> {
    let (share, clock, rate, any) = ([0.01, 1.0], [0.05, 4.0], [0.1, 4096.0], [0.0, 1e6]);
    let entries = [
        ("caches.l1_sets", caches.l1_sets.get().into(), [1.0, 1024.0]),
        ("caches.l2_mib", caches.l2_mib, any),
        ("caches.l2_usable", caches.l2_usable, share),
        ("caches.l2_parts", caches.l2_parts.get().into(), [1.0, 64.0]),
        ("caches.l2_rate", caches.l2_rate, rate),
        ("caches.bulk_share", caches.bulk_share.unwrap_or(1.0), share),
        ("caches.port_rate", caches.port_rate, rate),
        ("caches.last_level_mib", caches.last_level_mib, any),
        ("caches.last_level_rate", caches.last_level_rate, if caches.last_level_mib > 0.0 { rate } else { any }),
        ("caches.atomic_cycles", caches.atomic_cycles, any),
        ("launch.microseconds", costs.microseconds, any),
        ("launch.dispatch_nanoseconds", costs.dispatch_nanoseconds, any),
        ("launch.block_cycles", costs.block_cycles, any),
        ("launch.wave_cycles", costs.wave_cycles, any),
        ("launch.queue_cycles", costs.queue_cycles, any),
        ("launch.read_efficiency", costs.read_efficiency, share),
        ("launch.write_efficiency", costs.write_efficiency, share),
        ("launch.light_clock", costs.light_clock, clock),
        ("launch.vector_clock", costs.vector_clock, clock),
        ("launch.matrix_clock", costs.matrix_clock, clock),
        ("launch.uncertainty", costs.uncertainty, [0.0, 10.0]),
    ];
    let mut faulty = entries.into_iter().filter(|(_, value, [least, most])| !(least..=most).contains(&value));
    faulty.next().map(|(name, _, range)| (name, range))
}
