//! Names the one thing that bounds a launch.

use warpwave_findings::{Bottleneck, Cause};

use super::timing::{Timing, Workload};

/// What is busy for this share of the time sets the pace.
const SATURATED: f64 = 0.75;
const BUSY: f64 = 0.6;
/// A cost that takes this share of the time is named before any stall.
const DOMINANT: f64 = 0.3;

/// With its load, where it is a pipe or a level of memory.
pub(super) fn bottleneck(workload: &Workload, timing: &Timing) -> (Bottleneck, Option<f64>) {
    let (rounds, profile) = (&workload.plan.rounds, &timing.profile);
    let (all, running) = (timing.microseconds * timing.clock_mhz, profile.cycles + timing.tail_cycles);
    let levels = [Bottleneck::L2Bandwidth, Bottleneck::LastLevelBandwidth, Bottleneck::DramBandwidth];
    let in_memory =
        levels.into_iter().zip(workload.loads.bytes.iter().zip(timing.rates).map(|(bytes, rate)| bytes / rate));
    let in_pipes = workload.loads.pipes().map(|(name, cycles)| (name, cycles / rounds.units as f64));
    let loads = in_memory.chain(in_pipes).chain([(Bottleneck::Atomics, timing.atomic_cycles)]);
    let (busiest, cycles) = loads.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Bottleneck::OtherWork, 0.0));
    let name = match () {
        _ if running < all / 2.0 => Bottleneck::LaunchCost,
        _ if cycles >= SATURATED * running => return (busiest, Some((cycles / running).min(1.0))),
        _ if timing.tail_cycles > DOMINANT * all || (rounds.blocks as f64) < SATURATED * rounds.units as f64 => {
            Bottleneck::Grid
        }
        _ if cycles >= SATURATED * profile.cycles => return (busiest, Some(cycles / running)),
        _ if profile.cycles - profile.attributed() > DOMINANT * all => Bottleneck::BlockStarts,
        _ => {
            let spent = |cause: &Cause| profile.shares.iter().map(|budget| budget[*cause as usize]).sum::<f64>();
            // Waves that mostly wait their turn point to the busiest pipe, unless that is far from full.
            let is_turn = |cause: &Cause| matches!(cause, Cause::FmaAtPeak | Cause::OtherWork);
            let causes = Cause::ALL.iter().copied().filter(|cause| cycles >= BUSY * profile.cycles || !is_turn(cause));
            match causes.filter(|cause| spent(cause) > 0.0).max_by(|a, b| spent(a).total_cmp(&spent(b))) {
                Some(Cause::GlobalMemory) => Bottleneck::GlobalLatency,
                Some(Cause::SharedMemory) => Bottleneck::SharedLatency,
                Some(Cause::ConstantMemory) => Bottleneck::ConstantMemory,
                Some(Cause::Barriers) => Bottleneck::Barriers,
                Some(Cause::Branches) => Bottleneck::Branches,
                Some(Cause::Dependences) => Bottleneck::Dependences,
                _ => return (busiest, Some(cycles / running)),
            }
        }
    };
    (name, None)
}
