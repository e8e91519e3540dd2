//! Says what kind of GEMM a region is, from its data flow.

mod flow;
mod tile;

use std::collections::BTreeMap;

use flow::Update;
use tile::Tile;
use warpwave_findings::{Accumulator, Gemm, Loads, rounded};
use warpwave_ir::{Class, Effect, Instruction, Kernel};
use warpwave_models::Banks;

use crate::index::StepId;
use crate::passes::Region;

/// Loads that are this share of a K step ahead cannot use the registers of that step.
const DOUBLE_BUFFERED_LEAD: f64 = 0.6;

pub(crate) struct Products<'a> {
    kernel: &'a Kernel,
    region: &'a Region,
    flow: flow::Flow,
}

impl<'a> Products<'a> {
    /// `None` unless most products accumulate two loaded operands.
    pub fn of_gemm(kernel: &'a Kernel, region: &'a Region) -> Option<Self> {
        let mut flow = flow::follow(kernel, region);
        let is_mostly_gemm = 2 * flow.updates.len() >= flow.products;
        // Smaller products beside the main ones, as for a bias, are no part of the tile.
        let mut volumes = BTreeMap::new();
        flow.updates.iter().for_each(|it| {
            *volumes.entry(it.shape).or_insert(0) += it.shape.map(u64::from).into_iter().product::<u64>()
        });
        let (main, _) = volumes.into_iter().max_by_key(|(_, volume)| *volume)?;
        flow.updates.retain(|update| update.shape == main);
        let varies = |side: usize| {
            let mut values = flow.updates.iter().map(|update| update.factors[side]);
            values.next().is_some_and(|first| first.load.is_some() || values.any(|other| other != first))
        };
        (is_mostly_gemm && varies(0) && varies(1)).then_some(Self { kernel, region, flow })
    }

    pub fn describe(&self) -> Option<Gemm> {
        let (updates, tile) = (&self.flow.updates, Tile::new(&self.flow.updates));
        let [rows, columns, depth] = updates.first()?.shape;
        let is_per_wave = self.at(updates.first()?.position).class.is_matrix();
        // A matrix instruction's first factor always has the rows.
        let sides = Vec::from_iter(updates.iter().map(|it| if is_per_wave { it.factors } else { tile.sides(it) }));
        let reach = most_common(sides.iter().map(|values| values.map(|value| tile.reach(value))))?;
        // Each part of a complex factor goes into both parts of a row or a column.
        let is_complex = reach.iter().all(|it| it % 2 == 0) && reach[0] * reach[1] == 2 * tile.chains.len() as u32;
        let parts = 1 + u32::from(is_complex);
        let lengths = [rows * reach[1] / parts, columns * reach[0] / parts];
        let order = if lengths[0] >= lengths[1] { [0, 1] } else { [1, 0] };
        let source = |side: usize| most_common(sides.iter().map(|values| values[side].source));
        let loads = |side: usize| {
            let uses =
                sides.iter().zip(updates).filter_map(|(values, update)| Some((values[side].load?, update.position)));
            self.loads(uses, Some(reach[0] * reach[1]))
        };
        let instructions = || self.region.instructions(self.kernel);
        let loaded = instructions().filter(|it| it.access.is_some() && it.work.is_none()).flat_map(Instruction::writes);
        let loaded = loaded.filter(|register| register.file.is_per_lane()).count();
        let multiply_adds =
            instructions().map(Instruction::flops).sum::<u64>() as f64 / f64::from(2 * self.kernel.wave_size);
        Some(Gemm {
            tile: order.map(|side| lengths[side]),
            is_per_wave,
            is_complex,
            k: depth * most_common(tile.chains.values().map(|chain| chain.len() as u32))? / parts,
            operand_sources: [source(order[0])?, source(order[1])?],
            operand_loads: order.map(loads),
            staging_loads: self.loads(self.flow.staged.iter().copied(), None).or_else(|| self.copies()),
            double_buffers_shared_memory: self.double_buffers_shared_memory(),
            fmas_per_loaded_vector_register: (loaded > 0).then(|| rounded(multiply_adds / loaded as f64, 4)),
        })
    }

    pub fn accumulators(&self, banks: Option<&Banks>, has_conflict: impl Fn(StepId) -> bool) -> Vec<Accumulator> {
        let tile = Tile::new(&self.flow.updates);
        // A pair's conflict is its first half's.
        let is_first = |update: &Update| {
            std::ptr::eq(update, &self.flow.updates[self.flow.updates.partition_point(|it| it.step < update.step)])
        };
        let describe = |((chain, &[row, column]), visit): ((&Vec<&Update>, &[u32; 2]), u32)| Accumulator {
            row,
            column,
            register: (self.kernel.vocabulary.register_name)(chain[0].result),
            bank: banks.filter(|_| chain[0].shape[0] == 1).map(|it| u32::from(chain[0].result.index) % it.count),
            visit,
            conflicts: chain.iter().filter(|update| has_conflict(update.step) && is_first(update)).count() as u32,
        };
        tile.chains.values().zip(&tile.places).zip(0..).map(describe).collect()
    }

    fn at(&self, position: usize) -> &Instruction {
        &self.kernel[self.region.trace[position % self.region.trace.len()]]
    }

    /// `uses` pairs the position of a load with that of a use of its data, in order. A K step has `step` products.
    fn loads(&self, uses: impl Iterator<Item = (usize, usize)>, step: Option<u32>) -> Option<Loads> {
        let (length, mut leads) = (self.region.trace.len(), BTreeMap::new());
        for (load, first_use) in uses {
            let lead = leads.entry(load % length).or_insert(first_use - load);
            *lead = (first_use - load).min(*lead);
        }
        let steps = Vec::from_iter(self.flow.updates.iter().map(|update| update.step.0));
        let before =
            |position: usize| position / length * steps.len() + steps.partition_point(|&it| it < position % length);
        let products_ahead = median(leads.iter().map(|(&load, &lead)| before(load + lead) - before(load)))?;
        Some(Loads {
            bytes: most_common(leads.keys().filter_map(|&load| Some(self.at(load).access?.bytes.into())))?,
            instructions_ahead: median(leads.values().copied()).map(|lead| lead as u32),
            double_buffers_registers: step
                .is_some_and(|it| products_ahead as f64 >= DOUBLE_BUFFERED_LEAD * f64::from(it)),
        })
    }

    fn copies(&self) -> Option<Loads> {
        let copies = self.region.instructions(self.kernel).filter(|it| it.class == Class::AsyncCopy);
        let bytes = most_common(copies.filter_map(|it| Some(it.access?.bytes.into())))?;
        Some(Loads { bytes, instructions_ahead: None, double_buffers_registers: false })
    }

    /// With one buffer, barriers must keep all stores apart from all loads.
    fn double_buffers_shared_memory(&self) -> Option<bool> {
        let instructions = self.region.instructions(self.kernel);
        let is_copy =
            |it: &&Instruction| it.effect == Effect::Commit || it.class == Class::AsyncCopy && it.control.is_none();
        let counters =
            Vec::from_iter(instructions.clone().filter(is_copy).flat_map(|it| &it.signals).map(|it| it.counter));
        let mut waits =
            instructions.flat_map(|it| &it.waits).filter(|wait| counters.contains(&wait.counter)).peekable();
        // Copies that are never all waited for run on while their neighbours are read.
        if waits.peek().is_some() && waits.all(|wait| wait.at_most > 0) {
            return Some(true);
        }
        let mut classes = Vec::from_iter(self.region.instructions(self.kernel).map(|it| it.class));
        let barrier = classes.iter().position(|&class| class == Class::Barrier)?;
        classes.rotate_left(barrier);
        let stores = |classes: &[Class]| classes.iter().any(|it| matches!(it, Class::SharedStore | Class::AsyncCopy));
        let loads = |classes: &[Class]| {
            classes.iter().any(|it| matches!(it, Class::SharedLoad | Class::SharedMatrixLoad | Class::MatrixAsync))
        };
        let mut phases = classes.split(|&class| class == Class::Barrier);
        (stores(&classes) && loads(&classes)).then(|| phases.any(|phase| stores(phase) && loads(phase)))
    }
}

fn most_common<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0usize) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(item, _)| item)
}

fn median(items: impl Iterator<Item = usize>) -> Option<usize> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.get(items.len() / 2).copied()
}
