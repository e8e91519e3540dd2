//! Holds the simulator to a twin that ticks through every cycle, forgets nothing, and asks each wave whether it can go.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use warpwave_findings::Cause;
use warpwave_ir::{Backlog, Class, Counter, Release, Signal, Wait};
use warpwave_models::{Catalog, Machine};

use super::compute_unit::ComputeUnit;
use super::engines::{Engine, Request, engines};
use super::events::{Issue, Listener, Time};
use super::program::{Claim, Input, Job, Meeting, MemoryAccess, Pipe, Program, Step};
use super::register_file::RegisterFile;
use super::residents::Residents;
use crate::index::{PipeId, SimdId, WaveId, WaveSlot};
use crate::passes::banks::Read;

const ISSUES: usize = 300;
const SEED: u64 = 7;

/// One issue.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Record {
    wave: usize,
    index: usize,
    selected: Time,
    issued: Time,
    started: Time,
}

impl Listener for Vec<Record> {
    fn issued(&mut self, &Issue { wave, index, selected, issued, started, .. }: &Issue) {
        self.push(Record { wave: wave.0, index: index.0, selected, issued, started });
    }
}

struct PlainWave<'p> {
    program: &'p Program,
    /// When each of its steps started and finished.
    past: Vec<(Time, Time)>,
    held_until: Time,
    accepted_at: Time,
    /// When it came to each of its barriers.
    arrivals: Vec<Time>,
    priority: u8,
}

impl<'p> PlainWave<'p> {
    fn step(&self, number: usize) -> &'p Step {
        &self.program.steps[number % self.program.steps.len()]
    }

    fn next(&self) -> &'p Step {
        self.step(self.past.len())
    }

    fn is_met(&self, wait: &Wait, now: Time) -> bool {
        let (count, length) = (self.past.len(), self.program.steps.len());
        let first = if self.program.repeats { 0 } else { count - count % length };
        let mut entries = Vec::new();
        for (number, &(started, finished)) in self.past.iter().enumerate().skip(first) {
            let step = self.step(number);
            for signal in step.signals.iter().filter(|signal| signal.counter == wait.counter) {
                let read = started + Time::from(step.release);
                entries.push(if signal.release == Release::Finished { finished } else { read });
            }
        }
        entries.iter().rev().skip(wait.at_most.into()).all(|&leaves| leaves <= now)
    }

    fn inputs_at(&self, in_pipe: bool) -> Time {
        let arrival = |input: &Input| {
            let (started, finished) = self.past[self.past.len().checked_sub(input.distance)?];
            Some(if input.needs_finish { finished } else { started + Time::from(input.delay) })
        };
        self.next().inputs.iter().filter(|it| it.stalls_in_pipe == in_pipe).filter_map(arrival).max().unwrap_or(0)
    }
}

struct PlainSimd {
    registers: Option<RegisterFile>,
    /// When the stall count of each issue runs out.
    stall_ends: Vec<Time>,
    busy_until: Time,
    current: usize,
    has_yielded: bool,
}

/// An instruction's time in a pipe.
struct Stay {
    pipe: PipeId,
    simd: usize,
    start: Time,
    end: Time,
}

struct Twin<'p> {
    machine: &'p Machine,
    residents: Residents,
    waves: Vec<PlainWave<'p>>,
    simds: Vec<PlainSimd>,
    stays: Vec<Stay>,
    engines: Vec<Box<dyn Engine>>,
}

impl Twin<'_> {
    fn run(mut self) -> Vec<Record> {
        let mut records = Vec::new();
        for now in (0..).step_by(self.machine.model.issue.turn.get() as usize) {
            while let Some(wave) = (0..self.residents.simds).find_map(|simd| self.pick(simd, now)) {
                records.push(self.issue(wave, now));
                if records.len() == ISSUES {
                    return records;
                }
            }
        }
        records
    }

    fn pick(&self, simd: usize, now: Time) -> Option<usize> {
        let (own, policy) = (&self.simds[simd], &self.machine.model.issue);
        let counting = own.stall_ends.iter().filter(|&&end| end > now).count();
        let has_counter = policy.stall_counters.is_none_or(|most| counting < most.get() as usize);
        let ready = self
            .residents
            .waves_on(SimdId(simd))
            .map(|wave| wave.0)
            .filter(|&wave| now >= own.busy_until && has_counter && self.can_go(wave, now));
        ready.max_by_key(|&wave| {
            let is_current = policy.greedy && wave == own.current;
            (!(is_current && own.has_yielded), self.waves[wave].priority, is_current, std::cmp::Reverse(wave))
        })
    }

    fn can_go(&self, id: usize, now: Time) -> bool {
        let (wave, simd) = (&self.waves[id], id % self.residents.simds);
        let has_room = |claim: &Claim| {
            let mut own = self.stays.iter().filter(|stay| (stay.pipe, stay.simd) == (claim.pipe, simd));
            match wave.program.pipes[claim.pipe].queue {
                0 => own.all(|stay| stay.end <= now),
                places => own.filter(|stay| stay.start > now).count() < places,
            }
        };
        now >= wave.held_until.max(wave.accepted_at).max(wave.inputs_at(false))
            && self.is_past_barrier(id, now)
            && wave.next().waits.iter().all(|wait| wave.is_met(wait, now))
            && wave.next().claims.iter().skip(self.follows_partner(id).into()).filter(|it| it.waits).all(has_room)
    }

    fn follows_partner(&self, id: usize) -> bool {
        let is_current = self.simds[id % self.residents.simds].current == id;
        is_current && self.waves[id].next().is_paired && self.machine.model.issue.slot.is_some()
    }

    fn is_past_barrier(&self, id: usize, now: Time) -> bool {
        let Some(latest) = self.waves[id].arrivals.len().checked_sub(1) else { return true };
        let mut block =
            self.waves.chunks(self.residents.block_waves).nth(id / self.residents.block_waves).unwrap().iter();
        let latency = Time::from(self.machine.model.issue.barrier);
        block.all(|other| other.arrivals.get(latest).is_some_and(|came| came + latency <= now))
    }

    fn issue(&mut self, id: usize, now: Time) -> Record {
        let (simd, step, has_slot) =
            (id % self.residents.simds, self.waves[id].next(), self.machine.model.issue.slot.is_some());
        let shares_slot = self.follows_partner(id) && now == self.simds[simd].busy_until;
        let own = &mut self.simds[simd];
        let registers = own.registers.as_mut().filter(|_| !step.reads.is_empty());
        let read = registers.map_or(now, |it| it.read(WaveSlot(id / self.residents.simds), &step.reads, now));
        let holds = self.waves.iter_mut().skip(simd).step_by(self.residents.simds).map(|wave| &mut wave.held_until);
        holds.chain(&mut own.stall_ends).filter(|end| has_slot && **end > now).for_each(|end| *end += read - now);
        let issued = read.max(self.waves[id].inputs_at(true));
        own.stall_ends.push(issued + Time::from(step.stall));
        (own.busy_until, own.current, own.has_yielded) = (if has_slot { issued } else { now }, id, step.yields);

        let mut started = issued;
        for claim in &step.claims[shares_slot.into()..] {
            let pipe = &self.waves[id].program.pipes[claim.pipe];
            let group = |simd: usize| simd / pipe.shared_by as usize;
            let ahead =
                self.stays.iter().filter(|it| pipe.queue > 0 && it.pipe == claim.pipe && group(it.simd) == group(simd));
            let start = ahead.map(|stay| stay.end).fold(issued, Time::max);
            self.stays.push(Stay { pipe: claim.pipe, simd, start, end: start + Time::from(claim.cycles) });
            started = started.max(start);
        }

        let wave = &mut self.waves[id];
        let (iteration, index) =
            (wave.past.len() / wave.program.steps.len(), wave.past.len() % wave.program.steps.len());
        let finished = started + Time::from(step.latency);
        let mut request = Request::new(WaveId(id), iteration as u64, issued, finished);
        for &job in &step.jobs {
            self.engines.iter_mut().for_each(|engine| engine.serve(job, &mut request));
        }
        wave.past.push((started, request.finished));
        wave.arrivals.extend(step.meeting.map(|_| issued));
        wave.priority = step.priority.unwrap_or(wave.priority);
        (wave.held_until, wave.accepted_at) = (issued + Time::from(step.hold), request.accepted.0);
        Record { wave: id, index, selected: now, issued, started }
    }
}

/// The issue slot, an ALU, a pipe with a queue, and two that SIMDs share.
fn pipes() -> Vec<Pipe> {
    let pipe = |(queue, shared_by)| Pipe { name: None, queue, shared_by, holds_wave: false, per_wave: false };
    [(0, 1), (0, 1), (2, 1), (1, 2), (3, 4)].map(pipe).into()
}

fn any_job() -> impl Strategy<Value = Job> {
    let access = |(hit_latency, dram_bytes): (u32, u32)| {
        Job::Access(MemoryAccess {
            hit_latency,
            miss_latency: 90,
            miss_share: 0.3,
            dram_bytes: dram_bytes.into(),
            bulk_cycles: dram_bytes % 3,
        })
    };
    prop_oneof![
        (1..40u32, 0..64u32).prop_map(access),
        Just(Job::Join(Backlog::Copies)),
        Just(Job::Close(Backlog::Copies))
    ]
}

prop_compose! {
    fn any_input()(distance in 1..12usize, delay in 0..20u32, [needs_finish, stalls_in_pipe] in any::<[bool; 2]>()) -> Input {
        Input { distance, delay, needs_finish, cause: Cause::Dependences, stalls_in_pipe }
    }
}

prop_compose! {
    fn any_step()(
        (pipe, cycles, waits) in (1..5usize, 0..9u32, prop::bool::weighted(0.9)),
        (stall, hold, latency, release) in (0..4u32, 0..3u32, 0..30u32, 0..9u32),
        [is_paired, yields] in any::<[bool; 2]>(),
        priority in prop::option::weighted(0.1, 0..3u8),
        registers in prop::collection::vec(0..8u8, 0..=3),
        job in prop::option::weighted(0.2, any_job()),
        wait in prop::option::weighted(0.2, (0..2u8, 0..3u8)),
        signal in prop::option::weighted(0.4, (0..2u8, prop::sample::select(vec![Release::Finished, Release::SourcesRead]))),
        inputs in prop::collection::vec(any_input(), 0..2),
    ) -> Step {
        Step {
            claims: vec![Claim { pipe: PipeId(0), cycles: 1, waits: true }, Claim { pipe: PipeId(pipe), cycles, waits: waits || pipe > 1 }],
            hold: stall + hold,
            reads: registers.into_iter().zip(0..).map(|(register, slot)| Read::in_two_banks(register, slot)).collect(),
            jobs: job.into_iter().collect(),
            waits: wait.into_iter().map(|(counter, at_most)| Wait { counter: Counter(counter), at_most }).collect(),
            signals: signal.into_iter().map(|(counter, release)| Signal { release, ..Signal::finished(Counter(counter)) }).collect(),
            stall, latency, release, is_paired, yields, priority, inputs,
            ..Step::new(Class::Integer)
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// The waves take turns between two programs, and the targets differ in their rules of issue.
    #[test]
    fn the_simulator_issues_what_its_twin_does(
        target in prop::sample::select(vec!["sm_52", "sm_70", "sm_86", "gfx906", "gfx1100"]),
        bodies in [prop::collection::vec(any_step(), 1..16), prop::collection::vec(any_step(), 1..16)],
        (simds, waves, block_waves) in (1..=4usize, 1..14usize, 1..6usize),
        [repeats, has_barrier]: [bool; 2],
    ) {
        let machine = &Catalog::default().machine(target, None).unwrap();
        let programs = bodies.map(|mut steps| {
            steps[0].meeting = has_barrier.then_some(Meeting::Block);
            Program { steps, pipes: pipes(), slot: None, counters: 2, repeats }
        });
        let (residents, launch) = (Residents { simds, waves, block_waves }, |WaveId(wave)| (&programs[wave % 2], wave as Time * 5 % 13));

        let mut records = Vec::new();
        let mut unit = ComputeUnit::new(machine, residents, SEED, launch, &mut records);
        (0..ISSUES).for_each(|_| unit.step(&mut records));

        let wave = |(program, accepted_at)| PlainWave { program, past: Vec::new(), held_until: 0, accepted_at, arrivals: Vec::new(), priority: 0 };
        let registers = || machine.model.banks.as_ref().map(RegisterFile::new);
        let simd = |current| PlainSimd { registers: registers(), stall_ends: Vec::new(), busy_until: 0, current, has_yielded: false };
        let twin = Twin {
            machine,
            residents,
            waves: (0..waves).map(WaveId).map(launch).map(wave).collect(),
            simds: (0..simds).map(simd).collect(),
            stays: Vec::new(),
            engines: engines(machine, simds, SEED),
        };
        for (own, twins) in records.into_iter().zip(twin.run()) {
            prop_assert_eq!(own, twins);
        }
    }
}
