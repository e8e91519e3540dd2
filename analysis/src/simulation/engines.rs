//! Does the jobs that go on while their wave does: accesses to memory, and groups of copies or products.

use std::ops::Range;

use warpwave_findings::Cause;
use warpwave_ir::Backlog;
use warpwave_models::Machine;

use super::events::Time;
use super::program::Job;
use crate::index::WaveId;
use crate::random::fraction;

pub(super) trait Engine {
    /// Moves the request's times on, if the job is of its kind.
    fn serve(&mut self, job: Job, request: &mut Request);
}

/// A step on its way through the engines.
pub(super) struct Request {
    pub wave: WaveId,
    pub iteration: u64,
    pub issued: Time,
    /// When its wave can go on, and what to blame until then.
    pub accepted: (Time, Cause),
    pub finished: Time,
    /// When DRAM or the copy engine moves its data.
    pub transfer: Range<f64>,
}

impl Request {
    /// `finished` is when the step is done if it has no jobs.
    pub fn new(wave: WaveId, iteration: u64, issued: Time, finished: Time) -> Self {
        Self { wave, iteration, issued, accepted: (0, Cause::OtherWork), finished, transfer: 0.0..0.0 }
    }

    /// A factor on its latency. Uneven latencies keep waves from locking into one order. Each second iteration makes up
    /// for the one before.
    pub fn luck(&self, seed: u64, spread: f64) -> f64 {
        let draw = 2.0 * fraction(&[seed, self.wave.0 as u64, self.iteration / 2]) - 1.0;
        1.0 + spread * if self.iteration.is_multiple_of(2) { draw } else { -draw }
    }
}

/// The engines of one compute unit with so many SIMDs.
pub(super) fn engines(machine: &Machine, simds: usize, seed: u64) -> Vec<Box<dyn Engine>> {
    let memory = &machine.model.memory;
    let dram_rate = simds as f64 * machine.dram_bytes_per_simd_cycle();
    let port = MemoryPort {
        spread: memory.spread,
        seed,
        dram_rate,
        dram_free_at: 0.0,
        copier_free_at: 0,
        longest_queue: memory.dram.into(),
    };
    vec![Box::new(port), Box::new(Backlogs::default())]
}

struct MemoryPort {
    spread: f64,
    seed: u64,
    /// The unit's share, in bytes per cycle.
    dram_rate: f64,
    dram_free_at: f64,
    copier_free_at: Time,
    /// In cycles. A wave that finds more in line has to wait.
    longest_queue: Time,
}

impl Engine for MemoryPort {
    fn serve(&mut self, job: Job, request: &mut Request) {
        let Job::Access(access) = job else { return };
        if access.dram_bytes > 0.0 {
            let start = self.dram_free_at.max(request.issued as f64);
            self.dram_free_at = start + access.dram_bytes / self.dram_rate;
            request.transfer = start..self.dram_free_at;
            request.accepted =
                request.accepted.max(((start as Time).saturating_sub(self.longest_queue), Cause::GlobalMemory));
            request.finished += start as Time - request.issued;
        }
        if access.bulk_cycles > 0 {
            let start = self.copier_free_at.max(request.issued).max(request.transfer.start as Time);
            self.copier_free_at = (start + Time::from(access.bulk_cycles)).max(request.transfer.end as Time);
            request.finished += self.copier_free_at - request.issued.max(request.transfer.start as Time);
            request.transfer = start as f64..self.copier_free_at as f64;
        }
        let misses_by = |iteration: u64| ((iteration + request.wave.0 as u64) as f64 * access.miss_share) as u64;
        let is_miss = misses_by(request.iteration + 1) > misses_by(request.iteration);
        let luck = request.luck(self.seed, self.spread);
        request.finished +=
            (luck * f64::from(if is_miss { access.miss_latency } else { access.hit_latency })).round() as Time;
    }
}

/// For each wave and each kind of job, when those so far are done.
#[derive(Default)]
pub(super) struct Backlogs(Vec<[Time; Backlog::COUNT]>);

impl Engine for Backlogs {
    fn serve(&mut self, job: Job, request: &mut Request) {
        let (Job::Join(backlog) | Job::Close(backlog)) = job else { return };
        self.0.resize(self.0.len().max(request.wave.0 + 1), [0; Backlog::COUNT]);
        let done_at = &mut self.0[request.wave][backlog as usize];
        match job {
            Job::Join(_) => *done_at = request.finished.max(*done_at),
            _ => request.finished = request.finished.max(*done_at),
        }
    }
}
