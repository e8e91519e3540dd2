//! Says how often a wave runs each instruction in each made-up launch. No instruction is left out for want of a way to it.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use warpwave_findings::RegionKind;
use warpwave_findings::job::{BySize, Size};
use warpwave_ir::{Flow, InstructionId, Space};

use crate::estimates::priced_region::Context;
use crate::execution::{Census, Touches, made_up_touches};
use crate::index::LoopId;
use crate::passes::ControlFlow;
use crate::settings::Selection;

/// Those of a loop that only other arguments lead to.
const UNREACHED_TRIPS: f64 = 64.0;

#[derive(Default)]
pub(in crate::estimates) struct Counts {
    /// For each instruction, where each open loop makes one trip.
    pub executions: Vec<BySize>,
    /// Those whose length is not known, each before those inside it. `None` is code that is only taken for a loop.
    pub open_loops: Vec<Option<LoopId>>,
    pub own_bytes: BySize,
    pub large: Option<Census>,
    touches: OnceCell<Touches>,
}

impl Counts {
    pub fn new(context: Context) -> Self {
        let Context { kernel, machine, settings, finder, region, .. } = context;
        let mut counts = Self { executions: vec![BySize::default(); kernel.code.len()], ..Self::default() };
        if !matches!(settings.selection, Selection::Hottest) || region.kind == RegionKind::Truncated {
            counts.executions[region.trace[0].index()] = [1.0; _];
            counts.open_loops.push(
                finder.flow.real_loops_around(region.trace[0]).next().filter(|_| region.kind == RegionKind::Loop),
            );
            return counts;
        }
        let take = |size: Size| Census::take((kernel, &finder.flow), &machine.model, context.block(), size.argument());
        let mut censuses = Vec::from_iter(take(Size::Large));
        for size in [Size::Small, Size::Ragged] {
            censuses.extend(censuses.last().map(|larger| take(size).unwrap_or_else(|| larger.clone())));
        }
        for (size, census) in censuses.iter().enumerate() {
            counts.executions.iter_mut().zip(&census.executions).for_each(|(all, &own)| all[size] = own);
            counts.own_bytes[size] = census.own_bytes;
        }
        counts.complete(context, &censuses);
        counts.large = censuses.into_iter().next();
        counts
    }

    /// Adds what the large launch shows of the region's accesses that are not known. Returns whether there are any.
    pub fn fill_in(&self, context: Context, known: &mut Touches) -> bool {
        let Context { kernel, machine, finder, region, .. } = context;
        let is_unknown =
            |id: &InstructionId| match kernel[*id].access.filter(|it| it.address.is_some()).map(|it| it.space) {
                Some(Space::Global) => known.of(*id).stream.is_none(),
                Some(Space::Shared) => known.of(*id).worst.is_none(),
                _ => false,
            };
        let take = || made_up_touches((kernel, &finder.flow), &machine.model, context.block(), Size::Large.argument());
        let made_up = |id| Some((id, *self.touches.get_or_init(|| take().unwrap_or_default()).0.get(&id)?));
        let found = Vec::from_iter(region.trace.iter().copied().filter(is_unknown).filter_map(made_up));
        known.0.extend(found.iter().copied());
        !found.is_empty()
    }

    /// The place of the innermost open loop around an instruction.
    pub fn scope(&self, flow: &ControlFlow, id: InstructionId) -> Option<usize> {
        let mut around = flow.real_loops_around(id).map(Some).chain([None]);
        around.find_map(|own| self.open_loops.iter().position(|&open| open == own))
    }

    /// Adds the code that has not run, and finds the open loops. With no censuses, that is all of both.
    fn complete(&mut self, Context { kernel, finder, region, .. }: Context, censuses: &[Census]) {
        let (flow, counted) = (&finder.flow, self.executions.clone());
        let header = |own: LoopId| flow.graph[flow.forest[own].header].first();
        let has_run = |id: InstructionId| counted[id.index()] != BySize::default();
        // Functions come last. Those that have not run are the slow paths of divisions and the like.
        let callees = kernel.code.iter().filter_map(|it| if let Flow::Call(callee) = it.flow { callee } else { None });
        let (first_callee, rare) = (callees.min(), Vec::from_iter(censuses.iter().flat_map(|it| &it.rare)));
        let is_rare = |id: InstructionId| {
            first_callee.is_some_and(|first| id >= first && !censuses.is_empty())
                || rare.iter().any(|it| it.contains(&id))
        };
        let is_up_to_data = censuses.is_empty() || censuses.iter().any(|it| it.has_guessed_a_way);
        let hot = BTreeSet::from_iter(flow.real_loops_around(region.trace[0]));
        let is_open = |own: LoopId| match has_run(header(own)) {
            true => censuses.iter().any(|it| it.open_loops.contains(&own)),
            false => hot.contains(&own) || is_up_to_data && !is_rare(header(own)),
        };
        let mut open = Vec::from_iter(flow.forest.ids().filter(|&own| !flow.forest[own].is_retry && is_open(own)));
        open.sort_by_key(|&own| flow.place(header(own)));

        for id in flow.graph.order.iter().flat_map(|&block| flow.graph[block].ids()) {
            let (own, around) = (&mut self.executions[id.index()], Vec::from_iter(flow.real_loops_around(id)));
            let unreached = &around[..around.iter().take_while(|&&own| !has_run(header(own))).count()];
            let entries = around.get(unreached.len()).map_or([1.0; _], |&own| counted[header(own).index()]);
            match unreached.first() {
                _ if has_run(id) => {}
                Some(innermost) if open.contains(innermost) => *own = entries,
                _ if censuses.is_empty() => *own = entries,
                _ if is_rare(id) => {}
                innermost => {
                    let trips =
                        innermost.map_or(1.0, |&own| finder.known_trips(own).map_or(UNREACHED_TRIPS, f64::from));
                    own[Size::Ragged as usize] = trips * entries[Size::Ragged as usize];
                }
            }
            let known = around.iter().filter(|own| open.contains(own)).filter_map(|&own| finder.known_trips(own));
            known.for_each(|trips| *own = own.map(|count| count * f64::from(trips)));
        }
        self.open_loops = open.into_iter().filter(|&own| finder.known_trips(own).is_none()).map(Some).collect();
    }
}
