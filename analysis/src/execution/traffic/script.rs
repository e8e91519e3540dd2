//! Lists a block's accesses in the order of time. Skipped trips get their addresses from the strides of their samples.

use std::cmp::Reverse;
use std::iter::Peekable;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use warpwave_ir::{Class, Command, Effect, InstructionId, Kernel, Register};

use crate::execution::blocks::{BlockTrace, Repeat, Shape, TraceStep, WaveTrace};

/// Past so many sectors, each loop gives only the same share of its skipped trips.
const MOST_SECTORS: f64 = 160_000.0;
const LONGEST_BATCH: usize = 16;

pub(super) struct Request {
    pub step: TraceStep,
    /// How many it stands for.
    pub weight: f64,
    /// Counts the times that a wave has waited for memory. Requests of one tick are in flight together.
    pub tick: u32,
}

enum Node {
    /// With its stride in each repeat around it, the outermost first.
    Access(TraceStep, Vec<i64>),
    Wait,
    Repeat(Vec<Node>, Reruns),
}

#[derive(Clone, Copy)]
struct Reruns {
    times: f64,
    /// So many of them move each address by whole sectors.
    grain: f64,
}

impl Reruns {
    /// With no share, a sample stands for its reruns as it is.
    fn kept(self, share: Option<f64>) -> f64 {
        let Some(share) = share else { return 0.0 };
        (self.grain * (self.times * share / self.grain).ceil().max(1.0)).min(self.times.ceil())
    }
}

/// The waves go in step.
pub(super) fn script(
    kernel: &Kernel,
    trace: &BlockTrace,
    shapes: &[Shape],
    sector_bytes: u32,
    is_whole: bool,
) -> Vec<Request> {
    let trees = Vec::from_iter(trace.waves.iter().map(|wave| TreeBuilder::tree(kernel, wave, sector_bytes)));
    let size = |share: f64| trees.iter().map(|tree| sectors(tree, Some(share), shapes)).sum::<f64>();
    let (mut shares, least) = (std::iter::successors(Some(1.0), |share| Some(share * 0.8)), size(0.0));
    let share = shares.find(|&share| is_whole || size(share) <= MOST_SECTORS.max(1.5 * least));
    let share = share.filter(|_| is_whole || least <= 4.0 * MOST_SECTORS);
    let expand = |tree: &Vec<Node>| {
        let mut writer = Writer { share, counts: Vec::new(), tick: 0, requests: Vec::new() };
        writer.write(tree, 1.0);
        writer
    };
    let waves = Vec::from_iter(trees.iter().map(expand));
    let most = waves.iter().map(|wave| u64::from(wave.tick)).max().unwrap_or(0);
    let stretched = waves.into_iter().flat_map(|Writer { tick: own, requests, .. }| {
        let stretch = move |tick: u32| (u64::from(tick) * most / u64::from(own.max(1))) as u32;
        requests.into_iter().map(move |request| Request { tick: stretch(request.tick), ..request })
    });
    let mut requests = Vec::from_iter(stretched);
    requests.sort_by_key(|request| request.tick);
    requests
}

fn sectors(nodes: &[Node], share: Option<f64>, shapes: &[Shape]) -> f64 {
    let of = |node: &Node| match node {
        Node::Access(step, _) => shapes[step.shape].sectors.len() as f64,
        Node::Wait => 1.0,
        Node::Repeat(inner, reruns) => (1.0 + reruns.kept(share)) * sectors(inner, share, shapes),
    };
    nodes.iter().map(of).sum()
}

struct TreeBuilder<'a> {
    kernel: &'a Kernel,
    sector_bytes: u32,
    steps: &'a [TraceStep],
    /// Outer ones before those inside them.
    repeats: Peekable<std::vec::IntoIter<&'a Repeat>>,
    strides: Vec<FxHashMap<InstructionId, i64>>,
    /// The registers that the accesses since the last wait load, and how many those are.
    awaited: FixedBitSet,
    batch: usize,
}

impl<'a> TreeBuilder<'a> {
    fn tree(kernel: &'a Kernel, wave: &'a WaveTrace, sector_bytes: u32) -> Vec<Node> {
        let mut repeats = Vec::from_iter(wave.repeats.iter().rev().filter(|it| !it.steps.is_empty() && it.times > 0.0));
        repeats.sort_by_key(|repeat| (repeat.steps.start, Reverse(repeat.steps.end)));
        let (repeats, awaited) = (repeats.into_iter().peekable(), FixedBitSet::with_capacity(Register::COUNT));
        Self { kernel, sector_bytes, steps: &wave.steps, repeats, strides: Vec::new(), awaited, batch: 0 }
            .nodes(0..wave.steps.len())
    }

    fn nodes(&mut self, Range { start: mut at, end }: Range<usize>) -> Vec<Node> {
        let mut nodes = Vec::new();
        while at < end {
            if let Some(repeat) = self.repeats.next_if(|repeat| repeat.steps.start == at) {
                let strides = self.strides_of(repeat);
                let least = strides.values().map(|stride| stride.unsigned_abs()).filter(|&bytes| bytes > 0).min();
                let grain = least.map_or(1, |bytes| u64::from(self.sector_bytes).div_ceil(bytes)) as f64;
                self.strides.push(strides);
                nodes.push(Node::Repeat(self.nodes(repeat.steps.clone()), Reruns { times: repeat.times, grain }));
                self.strides.pop();
                at = repeat.steps.end;
                continue;
            }
            let (step, instruction) = (self.steps[at], &self.kernel[self.steps[at].id]);
            let waits = || {
                let is_fence = instruction.class == Class::Barrier
                    || instruction.effect == Effect::Commit
                    || matches!(instruction.command(), Some(Command::Test { .. }));
                is_fence || instruction.reads().any(|register| self.awaited[register.dense()])
            };
            if self.batch >= LONGEST_BATCH || self.batch > 0 && waits() {
                nodes.push(Node::Wait);
                self.awaited.clear();
                self.batch = 0;
            }
            if step.address != 0 {
                nodes.push(Node::Access(
                    step,
                    self.strides.iter().map(|it| it.get(&step.id).copied().unwrap_or(0)).collect(),
                ));
                self.awaited.extend(instruction.writes().map(Register::dense));
                self.batch += 1;
            }
            at += 1;
        }
        nodes
    }

    /// For a whole sample: twice what each address moves from its first half to its second.
    fn strides_of(&self, repeat: &Repeat) -> FxHashMap<InstructionId, i64> {
        let firsts = |steps: &[TraceStep]| {
            FxHashMap::from_iter(
                steps.iter().rev().filter(|step| step.address != 0).map(|step| (step.id, step.address)),
            )
        };
        let (earlier, later) = (
            firsts(&self.steps[repeat.steps.start..repeat.middle]),
            firsts(&self.steps[repeat.middle..repeat.steps.end]),
        );
        let factor = if repeat.looks_back { -2 } else { 2 };
        let stride = |(id, from)| Some((id, (later.get(&id)?.wrapping_sub(from) as i64).wrapping_mul(factor)));
        earlier.into_iter().filter_map(stride).collect()
    }
}

struct Writer {
    share: Option<f64>,
    /// How often each open repeat has run.
    counts: Vec<i64>,
    tick: u32,
    requests: Vec<Request>,
}

impl Writer {
    fn write(&mut self, nodes: &[Node], weight: f64) {
        for node in nodes {
            match node {
                Node::Wait => self.tick += 1,
                Node::Access(step, strides) => {
                    let moves = strides.iter().zip(&self.counts).map(|(stride, &count)| stride.wrapping_mul(count));
                    let address = moves.fold(step.address, u64::wrapping_add_signed);
                    self.requests.push(Request { step: TraceStep { address, ..*step }, weight, tick: self.tick });
                }
                Node::Repeat(inner, _) if inner.is_empty() => {}
                Node::Repeat(inner, reruns) => {
                    let kept = reruns.kept(self.share);
                    let first = if kept > 0.0 { weight } else { weight * (1.0 + reruns.times) };
                    for count in 0..=kept as i64 {
                        self.counts.push(count);
                        self.write(inner, if count == 0 { first } else { weight * reruns.times / kept });
                        self.counts.pop();
                    }
                }
            }
        }
    }
}
