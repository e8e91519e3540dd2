//! Chooses the hot region, as `docs/metrics.md` defines it.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use warpwave_findings::{LoopFacts, RegionKind};
use warpwave_ir::{BlockShape, Code, Diagnostic, Flow, InstructionId, Kernel, Severity};
use warpwave_models::Residency;

use super::arms::Arms;
use super::calls::{Calls, Inlined};
use super::path::{Counts, KnownTrips, Paths, Trips};
use super::{trips, work_outside_loops};
use crate::execution::survey::Survey;
use crate::index::LoopId;
use crate::passes::{BlockId, ControlFlow, MOST_LEVELS, Reach, Region, line_range};
use crate::settings::{Place, Selection, Settings};

/// A nest is not widened past this many instructions per iteration.
const LONGEST_NEST: u64 = 500_000;

pub(crate) struct RegionFinder<'k> {
    kernel: &'k Kernel,
    pub flow: ControlFlow,
    survey: Survey<'k>,
    paths: Paths,
    trips: KnownTrips,
    /// The first and last line of each loop.
    lines: Vec<(u32, u32)>,
}

impl<'k> RegionFinder<'k> {
    pub fn new(kernel: &'k Kernel, settings: &Settings) -> Self {
        let flow = ControlFlow::new(kernel);
        // A first wave is the same in every block of one dimension.
        let block = settings.block_shape(kernel).filter(|shape| shape.0[0] < shape.threads());
        let (ControlFlow { graph, forest, .. }, survey) = (&flow, Survey::new(kernel, &flow, block));
        let paths = Paths::new(kernel, graph, forest);
        let mut lines: Vec<(u32, u32)> = Vec::new();
        for own in forest.ids().map(|id| &forest[id]) {
            let ends = own.blocks.iter().flat_map(|&block| [graph[block].first(), graph[block].last()]);
            let inner = own.children.iter().map(|inner| lines[*inner]);
            lines.push(inner.fold(line_range(kernel, ends), |all, own| (all.0.min(own.0), all.1.max(own.1))));
        }
        let mut finder = Self { kernel, flow, survey, paths, trips: BTreeMap::new(), lines };
        let first_callee =
            kernel.code.iter().filter_map(|it| if let Flow::Call(callee) = it.flow { callee } else { None }).min();
        let is_called = |id: LoopId| {
            first_callee.is_some_and(|first| finder.flow.graph[finder.flow.forest[id].header].first() >= first)
        };
        let is_inner =
            |id: LoopId| !finder.flow.forest[id].is_retry && (finder.flow.forest[id].parent.is_some() || is_called(id));
        if finder.flow.forest.ids().any(is_inner) {
            finder.trips = trips::derive(kernel, &finder.flow, &finder.paths, is_inner);
        }
        let retries = finder.flow.forest.ids().filter(|&id| finder.flow.forest[id].is_retry);
        finder.trips.extend(retries.map(|id| (id, Trips { count: 1, paths: Vec::new() })));
        for (place, count) in &settings.trips {
            if let Some(id) = finder.find(place) {
                finder.trips.insert(id, Trips { count: *count, paths: Vec::new() });
            }
        }
        finder
    }

    pub fn has_loop(&self, place: &Place) -> bool {
        self.find(place).is_some()
    }

    /// Of an inner loop, or of one that the settings name.
    pub fn known_trips(&self, id: LoopId) -> Option<u32> {
        self.trips.get(&id).map(|trips| trips.count)
    }

    pub fn shared_reach(&self, limits: &Residency) -> Reach {
        self.survey.shared_reach(limits)
    }

    /// Whether the last wave of such a block meets other barriers than the first.
    pub fn waves_differ(&self, block: BlockShape) -> bool {
        self.survey.differs_from_last_wave(&self.flow, block)
    }

    pub fn loops(&self) -> Vec<LoopFacts> {
        let mut depths = BTreeMap::new();
        let describe = |id: LoopId| {
            let depth = self.flow.forest[id].parent.map_or(1, |parent| depths[&parent] + 1);
            depths.insert(id, depth);
            let (first_line, last_line) = self.lines[id];
            let Counts { instructions, fma_instructions, flops, .. } = self.paths.pass(id).counts;
            let trips = self.known_trips(id);
            LoopFacts {
                label: self.label_of(id),
                first_line,
                last_line,
                depth,
                trips,
                instructions,
                fma_instructions,
                flops,
            }
        };
        let mut loops: Vec<_> = self.flow.forest.ids().rev().map(describe).collect();
        loops.sort_by_key(|facts| (facts.first_line, facts.depth));
        loops
    }

    /// `None` where the selection matches nothing in this kernel.
    pub fn region(&self, selection: &Selection, diagnostics: &mut Vec<Diagnostic>) -> Option<Region> {
        let region = self.region_without_callees(selection, diagnostics)?;
        let Inlined { trace, uncounted } = self.calls().inline(&region.trace);
        // The assumed path avoids calls, which is right only for those whose code can be seen.
        let is_unseen = |&id: &InstructionId| {
            self.kernel[id].flow == Flow::Call(None)
                && self.flow.forest.innermost(self.flow.graph.block_of(id)).is_some()
        };
        let beside = self.kernel.ids().filter(|&id| (region.lines.0..=region.lines.1).contains(&self.kernel[id].line));
        if let Some(call) = uncounted.or_else(|| { beside }.find(is_unseen)).map(|id| &self.kernel[id]) {
            let why = match call.flow {
                Flow::Call(None) => "the listing does not show the code that it calls",
                _ => "the code that it calls has no known length",
            };
            let message =
                format!("`{}` is in the hot region and is not counted, since {why}", self.kernel.mnemonic_of(call));
            diagnostics.push(Diagnostic::new(Code::CallInLoop, call.line, message));
        }
        Some(Region { trace, ..region })
    }

    fn arms(&self) -> Arms<'_> {
        Arms { kernel: self.kernel, flow: &self.flow, paths: &self.paths, divergent: &self.survey.divergent }
    }

    fn calls(&self) -> Calls<'_> {
        Calls::new(self.kernel, &self.flow.graph, &self.flow.forest, &self.paths, &self.trips, LONGEST_NEST as usize)
    }

    /// Adds to each loop the work of the functions that it calls.
    fn with_callees(&self, mut weighted: Vec<Counts>) -> Vec<Counts> {
        let mut calls = self.calls();
        for id in self.flow.forest.ids() {
            let ends = self.paths.pass(id).blocks.iter().map(|&block| self.flow.graph[block].last());
            for call in ends.filter(|&end| matches!(self.kernel[end].flow, Flow::Call(Some(_)))) {
                weighted[id] = weighted[id] + Counts::of(self.kernel, calls.inline(&[call]).trace.into_iter().skip(1));
            }
        }
        weighted
    }

    fn region_without_callees(&self, selection: &Selection, diagnostics: &mut Vec<Diagnostic>) -> Option<Region> {
        let weighted = self.paths.weighted(&self.flow.graph, &self.flow.forest, &self.trips);
        let mut tail = self.cut_off_tail();
        if let Some(tail) = tail.take_if(|_| !matches!(selection, Selection::Hottest)) {
            let cut = Diagnostic::new(Code::Truncated, tail.lines.1, "the listing stops before the kernel ends");
            diagnostics.push(cut.with_severity(Severity::Warning));
        }
        let chosen = match selection {
            Selection::Lines(lines) => {
                let trace: Vec<_> = self.kernel.ids().filter(|&id| lines.contains(&self.kernel[id].line)).collect();
                return (!trace.is_empty()).then(|| Region::new(self.kernel, RegionKind::Lines, trace));
            }
            Selection::Loop(place) => Some(self.find(place)?),
            Selection::Hottest => self.hottest(&self.with_callees(weighted.clone()), diagnostics),
        };
        if let Some(tail) = tail {
            let tail_fmas = Counts::of(self.kernel, tail.trace.iter().copied()).fma_instructions;
            let loop_fmas = chosen.map(|id| weighted[id].fma_instructions);
            let uses_tail = loop_fmas.is_none_or(|fmas| fmas == 0 && tail_fmas > 0);
            let (severity, message) = match loop_fmas {
                _ if uses_tail => (
                    Severity::Doubt,
                    "the listing stops with no back edge, so the code from its last label on is taken as the loop",
                ),
                Some(fmas) if tail_fmas > fmas => (
                    Severity::Doubt,
                    "the listing stops in code with more FMAs than the hot loop, which may be part of a hotter one",
                ),
                _ => (Severity::Warning, "the listing stops before the kernel ends; the hot loop is whole"),
            };
            diagnostics.push(Diagnostic::new(Code::Truncated, tail.lines.1, message).with_severity(severity));
            if uses_tail {
                return Some(tail);
            }
        }
        let Some(chosen) = chosen else { return Some(self.straight_line()) };
        let body = LazyCell::new(|| self.straight_line());
        let in_body = || Counts::of(self.kernel, body.trace.iter().copied()).fma_instructions;
        if matches!(selection, Selection::Hottest)
            && work_outside_loops::is_main_work(self.kernel, &self.flow, &self.paths, in_body)
        {
            return Some(body.clone());
        }
        Some(self.loop_region(chosen, &weighted, diagnostics))
    }

    fn hottest(&self, weighted: &[Counts], diagnostics: &mut Vec<Diagnostic>) -> Option<LoopId> {
        let has_work = |id: &LoopId| weighted[*id].fma_instructions > 0;
        // Whether all the work inside each loop is counted by known trips.
        let mut is_counted: Vec<bool> = Vec::new();
        for id in self.flow.forest.ids() {
            let mut working = self.flow.forest[id].children.iter().copied().filter(has_work).peekable();
            let is_nest = working.peek().is_some();
            let is_known = working.all(|inner| is_counted[inner] && self.trips.contains_key(&inner));
            let is_too_long = is_nest && is_known && weighted[id].instructions > LONGEST_NEST;
            if is_too_long {
                diagnostics.push(self.too_long(id, "only its inner loops are candidates for the hot region"));
            }
            is_counted.push(is_known && !is_too_long && !self.flow.forest[id].is_too_deep());
        }
        if let Some(id) = self.flow.forest.ids().rev().find(|&id| self.flow.forest[id].is_too_deep()) {
            let message = format!(
                "this nest is more than {MOST_LEVELS} loops deep, so only the inner {MOST_LEVELS} levels are candidates for the hot region"
            );
            diagnostics.push(Diagnostic::new(Code::NestTooLong, self.lines[id].0, message));
        }
        let is_widest =
            |id: &LoopId| is_counted[*id] && self.flow.forest[*id].parent.is_none_or(|parent| !is_counted[parent]);
        // Of two equals the earlier wins: a remainder loop follows its main loop.
        let earlier = |id: LoopId| std::cmp::Reverse(self.flow.forest[id].header);
        let real = || self.flow.forest.ids().filter(|&id| !self.flow.forest[id].is_retry);
        let working = real().filter(has_work).filter(is_widest);
        working.max_by_key(|&id| (weighted[id].flops, weighted[id].fma_instructions, earlier(id))).or_else(|| {
            let innermost = real()
                .filter(|&id| self.flow.forest[id].children.iter().all(|&inner| self.flow.forest[inner].is_retry));
            innermost.max_by_key(|&id| (weighted[id].instructions, earlier(id)))
        })
    }

    fn loop_region(&self, id: LoopId, weighted: &[Counts], diagnostics: &mut Vec<Diagnostic>) -> Region {
        let fits = weighted[id].instructions <= LONGEST_NEST.max(self.paths.pass(id).counts.instructions);
        if !fits {
            diagnostics.push(self.too_long(id, "its inner loops count once").with_severity(Severity::Doubt));
        }
        if self.flow.forest[id].has_second_entry {
            let message = "the hot loop can be entered in more than one place; it is read from the first entry";
            diagnostics.push(Diagnostic::new(Code::IrregularLoop, self.lines[id].0, message));
        }
        let trace = self.paths.unroll_path(
            &self.flow.graph,
            &self.flow.forest,
            &self.paths.pass(id).blocks,
            if fits { &self.trips } else { const { &KnownTrips::new() } },
        );
        let trace = self.arms().added_to(trace);
        Region {
            label: self.label_of(id),
            skipped: self.skipped(&self.flow.forest[id].blocks, &trace),
            ..Region::new(self.kernel, RegionKind::Loop, trace)
        }
    }

    fn skipped(&self, blocks: &[BlockId], trace: &[InstructionId]) -> u64 {
        let mut is_run = vec![false; self.kernel.code.len()];
        trace.iter().for_each(|id| is_run[id.index()] = true);
        blocks.iter().flat_map(|&block| self.flow.graph[block].ids()).filter(|id| !is_run[id.index()]).count() as u64
    }

    fn too_long(&self, id: LoopId, consequence: &str) -> Diagnostic {
        let message =
            format!("one iteration of this nest runs more than {LONGEST_NEST} instructions, so {consequence}");
        Diagnostic::new(Code::NestTooLong, self.lines[id].0, message)
    }

    fn straight_line(&self) -> Region {
        let is_end = |block| {
            !matches!(self.kernel[self.flow.graph[block].last()].flow, Flow::Return)
                && self.flow.graph[block].successors.is_empty()
        };
        let has_end = self.flow.graph.order.iter().copied().any(is_end);
        let path = self.paths.best(self.kernel, &self.flow.graph, &self.flow.forest, &self.flow.graph.order, |block| {
            !has_end || is_end(block)
        });
        let trace = self.arms().added_to(path.iter().flat_map(|&block| self.flow.graph[block].ids()).collect());
        Region {
            skipped: self.skipped(&self.flow.graph.order, &trace),
            ..Region::new(self.kernel, RegionKind::StraightLine, trace)
        }
    }

    fn cut_off_tail(&self) -> Option<Region> {
        let end = self.kernel.truncated.then_some(self.kernel.code.len() as u32)?;
        let label = self.kernel.labels.iter().rev().find(|label| label.target.0 < end);
        let trace = (label.map_or(0, |label| label.target.0)..end).map(InstructionId).collect();
        Some(Region {
            label: label.map(|label| label.name.clone()),
            ..Region::new(self.kernel, RegionKind::Truncated, trace)
        })
    }

    fn find(&self, place: &Place) -> Option<LoopId> {
        let found = match place {
            Place::Label(name) => {
                let label = self
                    .kernel
                    .labels
                    .iter()
                    .find(|it| it.name == *name && it.target.index() < self.kernel.code.len())?;
                self.flow.forest.innermost(self.flow.graph.block_of(label.target))
            }
            Place::Line(line) => {
                self.flow.forest.ids().find(|&id| (self.lines[id].0..=self.lines[id].1).contains(line))
            }
        };
        found.filter(|&id| !self.flow.forest[id].is_too_deep())
    }

    fn label_of(&self, id: LoopId) -> Option<String> {
        self.kernel
            .labels_at(self.flow.graph[self.flow.forest[id].header].first())
            .last()
            .map(|label| label.name.clone())
    }
}
